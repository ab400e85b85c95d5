// @module-tag slow
import { createDevice, Stream } from "brooklet";
import { eigh, lstsq, pinv, qr, svd } from "brooklet/linalg";
import { expect, test, vi } from "vitest";
import { uniform } from "./suite/linalg/reference.ts";

test("under a card's profile, a decomposition reads back a few times, and not for each column", async () => {
  using gpu = await createDevice({ backend: "webgl2", profile: "desktop" });
  const a = gpu.stream(uniform([64, 64], 1), [64, 64]);
  const spies = ["read", "readSync", "item"].map((method) => vi.spyOn(Stream.prototype, method));
  const readsOf = (run) => {
    vi.clearAllMocks();
    gpu.scope(() => void run(a));
    return spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  };
  expect([qr, eigh, svd, pinv, () => lstsq(a, a)].map(readsOf)).toEqual([1, 2, 2, 3, 7]);
  vi.restoreAllMocks();
}, 120_000);
