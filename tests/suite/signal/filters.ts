import { ArgumentError, ShapeError } from "brooklet";
import { convolve, correlate, findSignal, firFilter, firwin, getWindow, istft, stft } from "brooklet/signal";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { uniform } from "../linalg/reference.ts";
import { dft, fullConvolution, near } from "./reference.ts";
import { FILTERS, WINDOWS } from "./scipy.ts";

const it = group("signal", ["slow-on-gpu"]);

it("convolve and correlate agree with the sum of products, by either method and in each mode", (gpu) => {
  for (const [n, m] of [
    [1, 1],
    [9, 4],
    [4, 9],
    [31, 31],
    [700, 301],
  ]) {
    const [x, taps] = [uniform([n], 1), uniform([m], 2)];
    const parts = {
      full: [0, n + m - 1],
      same: [(m - 1) >> 1, ((m - 1) >> 1) + n],
      valid: [Math.min(n, m) - 1, Math.max(n, m)],
    };
    for (const [mode, part] of Object.entries(parts))
      for (const method of ["auto", "direct", "fft"]) {
        const args = [gpu.stream(x), gpu.stream(taps), { mode, method }];
        close(convolve(...args), fullConvolution(x, taps).slice(...part), 0, 1e-7 * (m + 9), `${[n, m, mode, method]}`);
        close(correlate(...args), fullConvolution(x, taps.toReversed()).slice(...part), 0, 1e-7 * (m + 9));
      }
  }
  same(convolve(gpu.stream([1, 2, 3, 4], [2, 2]), gpu.stream([1, 10, 100])), [1, 12, 120, 200, 3, 34, 340, 400]);
  same(convolve(gpu.stream([Infinity, 1, 1, 1]), gpu.stream([1, 1])), [Infinity, Infinity, 2, 2, 1]);
  same(correlate(gpu.ones([9001]), gpu.ones([9000]), { mode: "valid", method: "direct" }), [9000, 9000]);
});

it("windows and filter designs are SciPy's", async (gpu) => {
  for (const [name, [periodic, symmetric]] of Object.entries(WINDOWS)) {
    close(getWindow(gpu, name, 6, { beta: 5 }), periodic, 0, 1e-7, name);
    close(getWindow(gpu, name, 5, { beta: 5, symmetric: true }), symmetric, 0, 1e-7, name);
    same(getWindow(gpu, name, 1), [1]);
  }
  for (const [type, cutoff, taps] of FILTERS)
    close(firwin(gpu, taps.length, cutoff, { type, sampleRate: 100 }), taps, 0, 1e-7, type);
  await failure(() => getWindow(gpu, "hanning", 4), ArgumentError, /"hann"/);
  await failure(() => firwin(gpu, 8, 0.5, { type: "highpass" }), ArgumentError, /odd count/);
  await failure(() => firwin(gpu, 9, 440), ArgumentError, /between 0 and 1/);
});

it("firFilter gives the same block by block", async (gpu) => {
  const [x, taps] = [uniform([50], 3), uniform([12], 4)];
  const expected = fullConvolution(x, taps).slice(0, 50);
  close(firFilter(gpu.stream(x), gpu.stream(taps)), expected, 0, 2e-6);
  const history = gpu.zeros([11]);
  const blocks = [
    [0, 3],
    [3, 4],
    [4, 50],
  ].map((part) => firFilter(gpu.stream(x.slice(...part)), gpu.stream(taps), { history }));
  close(gpu.concatenate(blocks), expected, 0, 2e-6);
  await failure(
    () => firFilter(gpu.stream(x), gpu.ones([3]), { history }),
    ShapeError,
    /'history' must have the shape \[2\]/,
  );
});

it("stft transforms windowed frames, and istft undoes it", async (gpu) => {
  for (const [n, size, hop] of [
    [101, 16, 4],
    [1, 16, 8],
    [40, 15, 7],
  ]) {
    const x = uniform([2, n], n);
    const spectra = stft(gpu.stream(x, [2, n]), { size, hop });
    assert.deepEqual(spectra.shape, [2, Math.ceil(n / hop) + 1, (size >> 1) + 1, 2]);
    const sample = (k, i) => (x.subarray(n)[k * hop + i - (size >> 1)] ?? 0) * Math.sin((Math.PI * i) / size) ** 2;
    const frame = (k) => dft(range(size, (i) => [sample(k, i), 0]).flat(), range((size >> 1) + 1));
    near(spectra.take(1, 0), range(spectra.shape[1], frame).flat(), 1e-6);
    near(istft(spectra, { size, hop, length: n }), x, 1e-6);
  }
  const gaps = { size: 16, hop: 16 };
  await failure(() => istft(stft(gpu.ones([64]), gaps), gaps), ArgumentError, /miss some/);
});

/** Complex noise of power 1, and echoes `[delay, cycles a sample, amplitude]` of a code of ±1. */
function radar(gpu, length, echoes) {
  const next = seeded(7);
  const code = range(4096, () => next.pick([-1, 1]));
  const samples = range(2 * length, () => Math.sqrt(-Math.log(1 - next())) * Math.cos(2 * Math.PI * next()));
  for (const [delay, shift, amplitude] of echoes)
    for (const [t, chip] of code.entries()) {
      samples[2 * (delay + t)] += amplitude * chip * Math.cos(2 * Math.PI * shift * t + 1);
      samples[2 * (delay + t) + 1] += amplitude * chip * Math.sin(2 * Math.PI * shift * t + 1);
    }
  return [gpu.stream(samples, [length, 2]), gpu.stream(code)];
}

it("findSignal finds a coded pulse 20 dB under the noise, and nothing in noise alone", async (gpu) => {
  const options = { sampleRate: 8192, maxDoppler: 6 };
  const peaks = await findSignal(
    ...radar(gpu, 8001, [
      [1234, -3 / 8192, 0.1],
      [3905, 5 / 8192, 0.15],
    ]),
    options,
  );
  assert.deepEqual(
    peaks.map(({ delay, doppler }) => [delay, doppler]),
    [
      [3905, 5],
      [1234, -3],
    ],
  );
  close(
    peaks.map(({ amplitude }) => amplitude),
    [0.15, 0.1],
    0,
    0.03,
  );
  close([peaks[1].snr], [10 * Math.log10(4096 / 100)], 0, 3);
  assert.deepEqual(await findSignal(...radar(gpu, 8001, []), options), []);
});

it("findSignal takes the smallest input, and names a bad one", async (gpu) => {
  const [peak] = await findSignal(gpu.stream([6e20]), gpu.stream([2]), { threshold: -1 });
  close(Object.values(peak), [0, 0, 3e20, 0], 1e-6, 1e-6);
  await failure(() => findSignal(gpu.ones([2]), gpu.ones([3])), ShapeError, /longer than/);
  await failure(() => findSignal(gpu.stream([NaN]), gpu.ones([1])), ArgumentError, /NaN/);
  await failure(() => findSignal(gpu.ones([9]), gpu.ones([3]), { maxDoppler: 50 }), ArgumentError, /from 0 to 0.5/);
});

it("findSignal tells apart echoes at one delay whose listed shifts are far apart", async (gpu) => {
  const inputs = radar(gpu, 5000, [
    [40, 0.1, 0.2],
    [40, -0.2, 0.15],
  ]);
  const peaks = await findSignal(...inputs, { dopplers: [0.1, 0.1001, -0.2] });
  same(
    peaks.map(({ delay }) => delay),
    [40, 40],
  );
  close(
    peaks.map(({ doppler }) => doppler),
    [0.1, -0.2],
    0,
    2e-4,
  );
  await failure(() => findSignal(...inputs, { threshold: NaN }), ArgumentError, /'threshold'/);
});
