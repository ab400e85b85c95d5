// @module-tag slow
import { join } from "node:path";
import { createDevice, Stream } from "brooklet";
import { load, readWav } from "brooklet/io";
import { butter, convolve, resamplePoly, sosfilt, sosfiltfilt, welch } from "brooklet/signal";
import { expect, test, vi } from "vitest";
import SCIPY from "../reference/recording.json" with { type: "json" };
import { close, range } from "../support/check.ts";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

test("the recording job saves SciPy's results", async () => {
  const cwd = folderWith();
  const { stdout, stderr, status } = await runTypeScript([join(ROOT, "demos/jobs/recording.ts"), "cpu"], {
    cwd,
  });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toContain(`${SCIPY.peak.toFixed(2)} Hz`);

  using gpu = await createDevice({ backend: "cpu" });
  const { rate, data } = await readWav(gpu, join(cwd, "recording.wav"));
  expect([rate, data.shape]).toEqual([100, [SCIPY.length]]);
  close(data.slice(null, null, SCIPY.step), SCIPY.samples, 0, 3e-6);
  const { f, Pxx } = await load(gpu, join(cwd, "spectrum.npz"));
  close(
    f,
    range(513, (k) => (100 * k) / 1024),
    2e-7,
  );
  close(Pxx, SCIPY.Pxx, 1e-4);
});

test("on a card, the filters and spectra read nothing back, and a state takes three reads however many signals it has", async () => {
  using gpu = await createDevice({ backend: "webgl2", profile: "desktop" });
  const [sos, x] = [butter(6, 0.1, { output: "sos" }), gpu.ones([40, 64]).compute()];
  const readsOf = (run) => {
    const spies = ["read", "readSync"].map((method) => vi.spyOn(Stream.prototype, method));
    gpu.scope(() => void run());
    const reads = spies.flatMap((spy) => spy.mock.calls).length;
    vi.restoreAllMocks();
    return reads;
  };
  const runs = [
    () => sosfiltfilt(sos, sosfilt(sos, x)),
    () => welch(resamplePoly(x, 3, 2)),
    () => convolve(x, gpu.ones([3, 3]), { method: "fft" }),
    () => sosfilt(sos, x, { zi: gpu.ones([3, 40, 2]) }),
  ];
  expect(runs.map(readsOf)).toEqual([0, 0, 0, 3]);
});
