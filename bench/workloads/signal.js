import { createDevice } from "brooklet";
import { butter, fft, fft2, sosfilt } from "brooklet/signal";
import FFT from "fft.js";
import { brooklet, javascript, tensorflow } from "../contenders.js";
import { noise, race } from "../measure.js";

/** Scaled so that the results are near 1, which the tolerance is relative to. */
const signalOf = (n) => noise(2 * n, 9).map((u) => (u - 0.5) / Math.sqrt(n));

function onCpu(z, n) {
  const [plan, input] = [new FFT(n), Float64Array.from(z)];
  return () => {
    const output = new Float64Array(2 * n);
    plan.transform(output, input);
    return output;
  };
}

/** Transforms the rows and writes them as columns, twice. */
function planeOnCpu(z, n) {
  const [plan, input, row] = [new FFT(n), Float64Array.from(z), new Float64Array(2 * n)];
  const pass = (from) => {
    const to = new Float64Array(from.length);
    for (let y = 0; y < n; y++) {
      plan.transform(row, from.subarray(2 * n * y, 2 * n * (y + 1)));
      for (let x = 0; x < n; x++) {
        to[2 * (n * x + y)] = row[2 * x];
        to[2 * (n * x + y) + 1] = row[2 * x + 1];
      }
    }
    return to;
  };
  return () => pass(pass(input));
}

const transform =
  (shape, withTensorFlow = false) =>
  ({ gpu, peers }) => {
    const [n] = shape;
    const z = signalOf(n ** shape.length);
    const [x, run] = [gpu.stream(z, [...shape, 2]), (shape.length === 1 ? onCpu : planeOnCpu)(z, n)];
    const contenders = [
      brooklet(() => (shape.length === 1 ? fft : fft2)(x), [x]),
      { ...javascript(run), name: "fft.js" },
    ];
    if (peers && withTensorFlow) {
      const { tf } = peers;
      const input = tf.complex(...[0, 1].map((part) => z.filter((_, i) => i % 2 === part)));
      contenders.push(tensorflow(tf, () => tf.spectral.fft(input), [input], 1e-2));
    }
    return race(contenders, { expected: run(), tolerance: 2e-6, rounds: 11 });
  };

/** SciPy's loop: each sample goes through every section, in float64. */
function sectionsOnCpu(sos, x, n) {
  const c = Float64Array.from(sos.flat());
  return () => {
    const [y, z] = [new Float32Array(x.length), new Float64Array(2 * sos.length)];
    for (let first = 0; first < x.length; first += n) {
      z.fill(0);
      for (let i = first; i < first + n; i++) {
        let value = x[i];
        for (let k = 0, at = 0; k < z.length; k += 2, at += 6) {
          const result = c[at] * value + z[k];
          z[k] = c[at + 1] * value - c[at + 4] * result + z[k + 1];
          z[k + 1] = c[at + 2] * value - c[at + 5] * result;
          value = result;
        }
        y[i] = value;
      }
    }
    return y;
  };
}

const recursiveFilter =
  (rows, n) =>
  ({ gpu }) => {
    const sos = butter(8, 20, { btype: "highpass", fs: 48_000, output: "sos" });
    const samples = noise(rows * n, 9).map((u) => u - 0.5);
    const [x, run] = [gpu.stream(samples, [rows, n]), sectionsOnCpu(sos, samples, n)];
    return race([brooklet(() => sosfilt(sos, x), [x]), javascript(run)], {
      expected: run(),
      tolerance: 2e-6,
      rounds: 11,
    });
  };

const onCpuBackEnd = (job) => ({
  isCpuOnly: true,
  targets: {},
  async run() {
    const gpu = await createDevice({ backend: "cpu" });
    return job({ gpu }).finally(() => gpu.dispose());
  },
});

export const SIGNAL = {
  "fft, 4096": { run: transform([4096], true), targets: { "TensorFlow.js": 1 / 50 } },
  "fft, 2²⁰": { run: transform([2 ** 20]), targets: { "fft.js": 1 / 1.25 } },
  "fft2, 1024²": { run: transform([1024, 1024]), targets: { "fft.js": 1 / 1.25 } },
  "sosfilt, order 8, 4M": { run: recursiveFilter(1, 2 ** 22), targets: {} },
  "sosfilt, order 8, 16,384 × 256": { run: recursiveFilter(2 ** 14, 256), targets: {} },
  "sosfilt, order 8, 4M, on the CPU": onCpuBackEnd(recursiveFilter(1, 2 ** 22)),
  "sosfilt, order 8, 16,384 × 256, on the CPU": onCpuBackEnd(recursiveFilter(2 ** 14, 256)),
};
