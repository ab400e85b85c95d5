import { ArgumentError, ShapeError } from "brooklet";
import {
  complex,
  conjugate,
  convolve,
  divide,
  fftfreq,
  fftshift,
  findSignal,
  firFilter,
  ifftshift,
  multiply,
  resamplePoly,
  rfftfreq,
  stft,
  welch,
} from "brooklet/signal";
import { assert } from "chai";
import SCIPY from "../../reference/filters.json" with { type: "json" };
import { close, failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { near, samples, variants } from "./reference.ts";

const it = group("spectra", ["slow-on-gpu"]);

it("resamplePoly gives SciPy's results for each ratio, window and padding", (gpu, _, device) => {
  for (const [up, down, options, shape, expected] of variants(device, SCIPY.resamplePoly, 0, 3, 5)) {
    const y = resamplePoly(samples(gpu, 21, 2), up, down, options);
    assert.deepEqual(y.shape, shape);
    near(y, expected, 1e-6, JSON.stringify([up, down, options]));
  }
});

it("welch gives SciPy's results for each option, whatever the offset", (gpu, _, device) => {
  for (const [options, frequencies, powers] of variants(device, SCIPY.welch, 1, 2)) {
    const { f, Pxx } = welch(samples(gpu, 64, 2).add(options.detrend === false ? 0 : 5e4), { axis: 0, ...options });
    assert.deepEqual(Pxx.shape, [frequencies.length, 2]);
    close(f, frequencies, 2e-7);
    near(Pxx, powers, 1e-6, JSON.stringify(options));
  }
  const spoilt = gpu.stream(samples(gpu, 64, 2).readSync().with(0, NaN), [64, 2]);
  same(
    welch(spoilt, { axis: 0, ...SCIPY.welch[2][0] }).Pxx.isnan(),
    range(18, (i) => 1 - (i % 2)),
  );
});

it("fftfreq and fftshift give NumPy's order, and keep a complex number's parts together", (gpu) => {
  close(fftfreq(gpu, 5, 0.1), [0, 2, 4, -4, -2], 1e-7);
  same(fftshift(fftfreq(gpu, 4)), [-0.5, -0.25, 0, 0.25]);
  same(rfftfreq(gpu, 4, { d: 0.25 }), [0, 1, 2]);
  const [plane, pairs] = [gpu.arange(6).reshape([2, 3]), gpu.arange(6).reshape([3, 2])];
  same(fftshift(plane), [5, 3, 4, 2, 0, 1]);
  same(ifftshift(plane, { axes: -1 }), [1, 2, 0, 4, 5, 3]);
  same(fftshift(pairs, { complex: true }), [4, 5, 0, 1, 2, 3]);
  same(fftshift(pairs, { axes: 0 }), [4, 5, 0, 1, 2, 3]);
  same(fftshift(pairs, { complex: false }), [5, 4, 1, 0, 3, 2]);
  const z = complex(gpu.stream([1, 2, 3], null, "uint8"), [-1]);
  same(fftshift(z), [3, -1, 1, -1, 2, -1]);
  same(ifftshift(fftshift(z)), z.readSync());
  for (const options of [{}, { axes: -1 }, { axes: 1 }])
    assert.throws(() => fftshift(pairs, options), ArgumentError, /complex numbers or two real columns/);
});

it("complex numbers are multiplied, divided and conjugated, at any scale", (gpu) => {
  const z = gpu.stream([1, 2, -3, 4], [2, 2]);
  same(multiply(z, [3, 4]), [-5, 10, -25, 0]);
  same(conjugate(z), [1, -2, -3, -4]);
  close(divide([-5, 10], z), [3, 4, 2.2, -0.4], 3e-7);
  for (const [a, b, expected] of [
    [
      [3e38, 3e38],
      [3e38, 3e38],
      [1, 0],
    ],
    [
      [3e38, 3e38],
      [2, 2],
      [1.5e38, 0],
    ],
    [
      [-5e-30, 1e-29],
      [3e-30, 4e-30],
      [1, 2],
    ],
    [
      [1, 2],
      [Infinity, 1],
      [0, 0],
    ],
    [
      [1, -2],
      [0, 0],
      [Infinity, -Infinity],
    ],
    [
      [1, 2],
      [NaN, 1],
      [NaN, NaN],
    ],
  ])
    close(divide(gpu.stream(a), b), expected, 3e-7, 0, `${a} / ${b}`);
});

it("host arrays may stand beside a stream", async (gpu) => {
  const x = gpu.stream([1, 2, 3], null, "uint8");
  same(convolve(x, [1, -1]), [1, 1, 1, -3]);
  same(convolve(x, Float64Array.of(1, -1)), [1, 1, 1, -3]);
  same(firFilter([1, 0, -1], x), [1, 2, 2]);
  same(complex(x, [-1]), [1, -1, 2, -1, 3, -1]);
  same(stft(x, { window: [1, 2] }), stft(x, { window: gpu.stream([1, 2]) }).readSync());
  const [peak] = await findSignal(gpu.stream([0, 0, 1, -1, 1, 0, 0, 0]), [1, -1, 1], { threshold: 0 });
  assert.equal(peak.delay, 2);
});

it("bad options are refused by name, and nothing leaks", async (gpu) => {
  const [x, doubles, pairs] = [samples(gpu, 21, 2), gpu.zeros([4], "float64"), gpu.zeros([3, 2])];
  const { liveBytes } = gpu.stats();
  for (const [run, type, message] of [
    [() => welch(x, 360), ArgumentError, /such as { fs }/],
    [() => welch(x, { axis: 0, nperseg: 8, noverlap: 8 }), ArgumentError, /'noverlap' must be a whole number below 8/],
    [() => welch(x, { axis: 0, nfft: 8 }), ArgumentError, /'nfft' must be a whole number from 21/],
    [() => welch(x, { window: [1, 1, 1] }), ArgumentError, /no longer than the signal/],
    [() => welch(x), ShapeError, /give the signals' 'axis'/],
    [() => welch(doubles), ArgumentError, /astype/],
    [() => resamplePoly(x, 1.5, 2), ArgumentError, /'up' must be a whole number/],
    [() => resamplePoly(x, 1e9 + 1, 1e9), ArgumentError, /simpler ratio/],
    [() => resamplePoly(x, 1, 2, { padtype: "smooth" }), ArgumentError, /'padtype' must be one of/],
    [() => resamplePoly(x, 1, 2, { padtype: "mean", cval: 1 }), ArgumentError, /'cval' must be left out/],
    [() => resamplePoly(gpu.zeros([0]), 1, 2), ShapeError, /no samples/],
    [() => fftfreq(gpu, 4, 0), ArgumentError, /'d' must be/],
    [() => multiply(x, [1, 2, 3]), ShapeError, /takes complex numbers/],
    [() => divide(x, pairs), ShapeError, /divide cannot broadcast/],
  ])
    await failure(run, type, message);
  for (const y of [resamplePoly(x, 3, 2), resamplePoly(x, 1, 1), ...Object.values(welch(x, { axis: 0, nperseg: 16 }))])
    y.dispose();
  assert.equal(gpu.stats().liveBytes, liveBytes);
  assert.deepEqual(welch(gpu.zeros([0, 8])).Pxx.shape, [0, 5]);
  assert.deepEqual(resamplePoly(gpu.zeros([8, 0]), 1, 2).shape, [4, 0]);
  same(x, samples(gpu, 21, 2).readSync());
});
