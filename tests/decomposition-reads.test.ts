// @module-tag slow
import { createDevice, Stream } from "brooklet";
import { eigh, lstsq, pinv, qr, svd } from "brooklet/linalg";
import { afterEach, expect, test, vi } from "vitest";
import { uniform } from "./suite/linalg/reference.ts";

afterEach(() => vi.restoreAllMocks());

const fit = (a) => lstsq(a, a);

/** How often each function reads back, for a square matrix of `n` columns. */
async function readsOf(options, n, functions) {
  using gpu = await createDevice(options);
  const a = gpu.stream(uniform([n, n], 1), [n, n]);
  const spies = ["read", "readSync", "item"].map((method) => vi.spyOn(Stream.prototype, method));
  return functions.map((run) => {
    vi.clearAllMocks();
    gpu.scope(() => void run(a));
    return spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  });
}

test("a decomposition reads back a few times, and not for each column", async () => {
  expect(await readsOf({ backend: "cpu" }, 64, [qr, eigh, svd, pinv, fit])).toEqual([1, 2, 2, 3, 7]);
});

// Shaders are slow to compile, and lstsq takes the steps of qr and svd too.
test("it reads no more under a card's profile", async () => {
  expect(await readsOf({ backend: "webgl2", profile: "desktop" }, 12, [eigh, fit])).toEqual([2, 7]);
});
