// Each contender computes all the factors, and hands them over as arrays, which are checked by multiplying them out.
import * as linalg from "brooklet/linalg";
import { EigenvalueDecomposition, Matrix, SingularValueDecomposition, solve } from "ml-matrix";
import { javascript } from "../contenders.js";
import { noise, race, verify } from "../measure.js";
import { product } from "./linalg.js";

const SIDE = 512;

const centred = (length, seed) => noise(length, seed).map((u) => u - 0.5);
const transposed = (a) => a.map((_, i) => a[(i % SIDE) * SIDE + Math.floor(i / SIDE)]);
const times = (a, b) => product(a, b, SIDE, SIDE, SIDE);

/** `ours` gives a list of streams, and `theirs` the same list as arrays. */
function against(gpu, inputs, ours, theirs, options) {
  const sync = () => gpu.scope(() => ours(...inputs).map((stream) => stream.readSync()));
  const dispose = () => inputs.map((input) => input.dispose());
  const contenders = [
    { ...javascript(sync), name: "Brooklet", dispose },
    { ...javascript(theirs), name: "ml-matrix" },
  ];
  return race(contenders, { rounds: 5, tolerance: 1e-4, ...options });
}

/** a = left diag(values) rightᵀ, and both sides are orthogonal. */
function checkFactors(name, [values, left, right = left], a, tolerance) {
  const scaled = left.map((x, i) => x * values[i % SIDE]);
  verify(name, times(scaled, transposed(right)), a, tolerance);
  const identity = a.map((_, i) => Number(i % (SIDE + 1) === 0));
  for (const side of new Set([left, right])) verify(name, times(transposed(side), side), identity, tolerance);
}

function svd({ gpu }, warmUp) {
  const a = centred(SIDE * SIDE, 5);
  const matrix = Matrix.from1DArray(SIDE, SIDE, a);
  const ours = (stream) => {
    const { U, S, Vh } = linalg.svd(stream);
    return [S, U, Vh.T];
  };
  const theirs = () => {
    const { diagonal, leftSingularVectors, rightSingularVectors } = new SingularValueDecomposition(matrix);
    return [diagonal, leftSingularVectors.to1DArray(), rightSingularVectors.to1DArray()];
  };
  return against(gpu, [gpu.stream(a, [SIDE, SIDE])], ours, theirs, { expected: a, check: checkFactors, warmUp });
}

function eigh({ gpu }, warmUp) {
  const half = centred(SIDE * SIDE, 6);
  const a = transposed(half).map((x, i) => x + half[i]);
  const matrix = Matrix.from1DArray(SIDE, SIDE, a);
  const ours = (stream) => Object.values(linalg.eigh(stream));
  const theirs = () => {
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
    return [realEigenvalues, eigenvectorMatrix.to1DArray()];
  };
  return against(gpu, [gpu.stream(a, [SIDE, SIDE])], ours, theirs, { expected: a, check: checkFactors, warmUp });
}

function lstsq({ gpu }, warmUp) {
  const [m, n] = [50_000, 50];
  const [a, errors] = [centred(m * n, 7), centred(m, 8)];
  const b = Float32Array.from(product(a, noise(n, 9), m, n, 1), (x, i) => x + errors[i]);
  const [left, right] = [Matrix.from1DArray(m, n, a), Matrix.columnVector(b)];
  // For a tall matrix, this is ml-matrix's QR, its quickest way.
  const theirs = () => [solve(left, right).to1DArray()];
  const options = { expected: theirs()[0], check: (name, [x], expected) => verify(name, x, expected, 1e-6), warmUp };
  return against(gpu, [gpu.stream(a, [m, n]), gpu.stream(b)], (...both) => [linalg.lstsq(...both).x], theirs, options);
}

/** Their target is for the better back end, and is held on the CPU's rows. */
export const DECOMPOSITIONS = {
  "svd, 512": { run: svd, targets: {} },
  "eigh, 512": { run: eigh, targets: {} },
  "lstsq, 50,000 × 50": { run: lstsq, targets: {} },
};
