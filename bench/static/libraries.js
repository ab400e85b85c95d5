// The shaders that the libraries' main jobs give a desktop card.
import { createDevice } from "brooklet";
import { argsort, cumsum, sort } from "brooklet/algorithms";
import * as cv from "brooklet/cv";
import { det, matmul, solve } from "brooklet/linalg";
import { butter, fft, fft2, rfft, sosfilt } from "brooklet/signal";
import { drawsOf } from "../../tests/support/draws.js";

const M = 2 ** 20;
const SQUARE = [2048, 2048];
const GREY = [[1080, 1920], "uint8"];
const COLOUR = [[1080, 1920, 3], "uint8"];
const FLOATS = [[1080, 1920]];
const ramp = (length) => Array.from({ length }, (_, y) => Array.from({ length }, (_, x) => (x + 2 * y + 1) / 999));

/** Zeros would be refused as singular, so identities of their shape are solved for. */
const solveBatch = (a, b) => solve(a.device.eye(a.shape[1]).broadcastTo(a.shape), b);

/** By name: the job, and then the shape and dtype of each of its inputs. */
const JOBS = {
  "sum, 4M": [(x) => x.sum(), [[4 * M]]],
  "sum, 16M": [(x) => x.sum(), [[16 * M]]],
  "sum of int32, 4M": [(x) => x.sum(), [[4 * M], "int32"]],
  "sum of products, 4M": [(x, y) => x.mul(y).sum(), [[4 * M]], [[4 * M]]],
  "argmax, 4M": [(x) => x.argmax(), [[4 * M]]],
  "sums of rows, 2048²": [(x) => x.sum(1), [SQUARE]],
  "sums of columns, 2048²": [(x) => x.sum(0), [SQUARE]],
  "sums of rows, 2047²": [(x) => x.sum(1), [[2047, 2047]]],
  "sums of columns, 2047²": [(x) => x.sum(0), [[2047, 2047]]],
  "cumsum, 1M": [cumsum, [[M]]],
  "cumsum of columns, 2048²": [(x) => cumsum(x, { axis: 0 }), [SQUARE]],
  "sort, 1M": [sort, [[M]]],
  "argsort, 1M": [argsort, [[M]]],
  "FFT, 1M": [fft, [[M, 2]]],
  "FFT, 1,000,000": [fft, [[1e6, 2]]],
  "FFT, 1024²": [fft2, [[1024, 1024, 2]]],
  "sosfilt, 1M": [(x) => sosfilt(butter(4, 0.1, { output: "sos" }), x), [[M]]],
  "real FFT, 2M": [rfft, [[2 * M]]],
  "matmul, 1024²": [matmul, [[1024, 1024]], [[1024, 1024]]],
  "matmul, 1000 × 999 × 1001": [matmul, [[1000, 999]], [[999, 1001]]],
  "matrix × vector, 4096²": [matmul, [[4096, 4096]], [[4096]]],
  "vector × matrix, 4096²": [matmul, [[4096]], [[4096, 4096]]],
  "solve, 50,000 systems of 4×4": [solveBatch, [[50_000, 4, 4]], [[50_000, 4, 1]]],
  "solve, 50,000 systems of 6×6": [solveBatch, [[50_000, 6, 6]], [[50_000, 6, 1]]],
  "det, 100,000 matrices of 4×4": [det, [[100_000, 4, 4]]],
  "GaussianBlur 5×5": [(x) => cv.GaussianBlur(x, [5, 5], 0), GREY],
  "GaussianBlur 7×7, colour": [(x) => cv.GaussianBlur(x, [7, 7], 0), COLOUR],
  "GaussianBlur 31×31": [(x) => cv.GaussianBlur(x, [31, 31], 0), GREY],
  "blur 15×15, floats": [(x) => cv.blur(x, [15, 15]), FLOATS],
  "filter2D 5×5, floats": [(x) => cv.filter2D(x, -1, ramp(5)), FLOATS],
  "filter2D 9×9, colour": [(x) => cv.filter2D(x, -1, ramp(9)), COLOUR],
  Sobel: [(x) => cv.Sobel(x, cv.CV_16S, 1, 0), GREY],
  "medianBlur 3": [(x) => cv.medianBlur(x, 3), GREY],
  "medianBlur 5": [(x) => cv.medianBlur(x, 5), GREY],
  "medianBlur 7": [(x) => cv.medianBlur(x, 7), GREY],
  erode: [(x) => cv.erode(x), GREY],
  bilateralFilter: [(x) => cv.bilateralFilter(x, 9, 50, 50), GREY],
  "bilateralFilter, colour": [(x) => cv.bilateralFilter(x, 9, 50, 50), COLOUR],
};

/** Each distinct shader of each job, with the fragments of its largest draw. */
export async function libraryShaders() {
  const gpu = await createDevice({ backend: "webgl2", profile: "desktop" });
  try {
    return Object.entries(JOBS).flatMap(([job, [run, ...inputs]]) =>
      gpu.scope(() => {
        const streams = inputs.map(([shape, dtype]) => gpu.zeros(shape, dtype).compute());
        const draws = () => drawsOf(() => gpu.scope(() => void run(...streams).compute()), { isDry: true });
        // The first run also draws the driver's probes.
        draws();
        const largest = new Map();
        for (const { source, fragments } of draws()) largest.set(source, Math.max(fragments, largest.get(source) ?? 0));
        return [...largest].map(([source, fragments]) => ({ job, source, fragments }));
      }),
    );
  } finally {
    gpu.dispose();
  }
}
