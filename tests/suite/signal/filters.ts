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

group("signal")("one NaN spoils only the results whose sums it is in", ["smoke"], (gpu) => {
  const [x, taps] = [uniform([5000], 1).with(4990, NaN), uniform([201], 2)];
  const [streams, expected] = [[gpu.stream(x), gpu.stream(taps)], fullConvolution(x, taps)];
  assert.equal(
    firFilter(...streams)
      .readSync()
      .filter(Number.isNaN).length,
    10,
  );
  close(firFilter(...streams), expected.slice(0, 5000), 0, 2e-5);
  close(convolve(...streams), expected, 0, 2e-5);
  close(correlate(...streams), fullConvolution(x, taps.toReversed()), 0, 2e-5);
});

it("a transform spreads neither a NaN nor an infinity", ["smoke"], (gpu) => {
  const [x, taps] = [uniform([200], 1).with(50, NaN).with(120, -Infinity), [1, 0, -2, 3]];
  close(convolve(gpu.stream(x), gpu.stream(taps), { method: "fft" }), fullConvolution(x, taps), 0, 2e-6);
});

it("transforms give the direct sum's NaN and infinities, from signals or taps, in each row alone", (gpu) => {
  const next = seeded(14);
  function spoilt(n) {
    const values = uniform([n], next.int(0, 999)).map(next.pick([(x) => x, Math.abs, (x) => Math.max(x, 0)]));
    for (let runs = next.pick([0, 0, 1, 1, 3]); runs > 0; runs--) {
      const at = next.int(0, n - 1);
      values.fill(next.pick([NaN, Infinity, -Infinity, -Infinity]), at, at + next.pick([1, 1, 40]));
    }
    return values;
  }
  for (let round = 0; round < 40; round++) {
    const [n, m] = next.pick([
      [1, 1],
      [37, 300],
      [900, 20],
      [1300, 330],
    ]);
    const [rows, taps] = [[spoilt(n), spoilt(n)], spoilt(m)];
    const [mode, start, end] = next.pick([
      ["full", 0, n + m - 1],
      ["valid", Math.min(n, m) - 1, Math.max(n, m)],
    ]);
    const x = gpu.stream(
      rows.flatMap((row) => [...row]),
      [2, n],
    );
    const expected = rows.flatMap((row) => [...fullConvolution(row, taps).slice(start, end)]);
    close(convolve(x, gpu.stream(taps), { mode, method: "fft" }), expected, 1e-6, 1e-7 * (m + 9), `round ${round}`);
  }
});

/** Each result is as near to the true one as a sum of its own terms in float32 would be, or within `floor`. */
function closeByTerms(actual, x, taps, floor) {
  const [values, expected] = [actual.readSync(), fullConvolution(x, taps)];
  const sizes = fullConvolution(x.map(Math.abs), taps.map(Math.abs));
  const isRight = (value, i) =>
    Number.isNaN(expected[i]) ? Number.isNaN(value) : Math.abs(value - expected[i]) <= floor + 2e-6 * sizes[i];
  assert.equal(
    values.findIndex((value, i) => !isRight(value, i)),
    -1,
  );
}

it("a huge sample spoils no result whose sum it is not in", ["smoke"], (gpu) => {
  const [x, taps] = [uniform([200], 1).with(50, 1e20).with(120, -9.97e36), [1, 0, -2, 3]];
  closeByTerms(convolve(gpu.stream(x), gpu.stream(taps), { method: "fft" }), x, taps, 2e-6);
});

it("nor does a run of fill values, beside NaN or silence, or under a long filter", ["slow"], (gpu) => {
  const next = seeded(15);
  for (const [n, m, fill, run, scale = 1] of [
    [9000, 201, 1e20, 1],
    [9001, 201, 9.97e36, 4000],
    [9002, 202, -1e7, 300],
    [9003, 201, 1e20, 5, 0],
    [9000, 201, 1, 5, 1e-12],
    [7000, 1100, 1e9, 3],
    [7000, 1100, 1e20, 2500],
  ]) {
    const [at, taps] = [next.int(2000, n - run), firwin(gpu, m, 0.2)];
    const x = uniform([n], m).map((value) => scale * value);
    x.fill(fill, at, at + run)[at - 9] = n % 2 ? NaN : 0;
    const check = (result) => closeByTerms(result, x, taps.readSync(), 1e-6 * scale);
    check(firFilter(gpu.stream(x), taps));
    check(convolve(taps, gpu.stream(x)));
  }
});

it("a long filter carries an infinity in its history, and no further", (gpu) => {
  const [x, taps] = [uniform([12000], 3).with(5900, -Infinity), uniform([301], 4)];
  const history = gpu.zeros([300]);
  const blocks = [0, 6000].map((at) => firFilter(gpu.stream(x.slice(at, at + 6000)), gpu.stream(taps), { history }));
  close(gpu.concatenate(blocks), fullConvolution(x, taps).slice(0, 12000), 0, 3e-5);
});

it("a NaN stays in the frames of stft that hold it, and istft spreads it no further", (gpu) => {
  const options = { size: 16, hop: 8 };
  const spectra = stft(gpu.stream(uniform([2, 64], 5).with(20, NaN), [2, 64]), options);
  same(
    spectra.isnan().any([2, 3]),
    range(18, (frame) => frame === 2 || frame === 3),
  );
  same(
    istft(spectra, options).isnan(),
    range(128, (i) => i >= 8 && i < 32),
  );
});

it("windows and filter designs are SciPy's, for the same type", async (gpu) => {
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
  await failure(() => findSignal(gpu.stream([0, 1, 0]), gpu.ones([1])), ArgumentError, /too few .* 'threshold'/);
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
