// Matrices that are hard to decompose, and checks of their factors by plain loops in float64.
import { eigh, lstsq, matrixRank, pinv, qr, svd } from "brooklet/linalg";
import { assert } from "chai";
import numpy from "../reference/decompositions.json";
import { largest, product, transposed, uniform } from "../suite/linalg/reference.ts";
import { close, range, same } from "./check.ts";

export const matrix = (m, n, at) => range(m * n, (i) => at(Math.floor(i / n), i % n));
export const identity = (n) => matrix(n, n, (i, j) => Number(i === j));
export const random = (m, n) => Array.from(uniform([m, n], m + n));

/** A few dozen roundings. */
const toleranceOf = ({ dtype }) => (dtype === "float64" ? 2e-14 : 5e-6);

/** Each number is within a share of the largest that is expected. */
export const near = (actual, expected, share, label) => close(actual, expected, 0, share * largest(expected), label);

function isOrthonormal(q, label) {
  const [m, k] = q.shape;
  const numbers = q.readSync();
  near(product(transposed(numbers, m, k), numbers, k, m, k), identity(k), toleranceOf(q), `${label}: QᵀQ`);
}

/** left × diag(values) × right is `a`, to within a share of the largest value. */
function isProduct(a, left, values, right, label) {
  const [[m, width], [, n], k] = [left.shape, right.shape, values.length];
  const numbers = left.readSync();
  const scaled = matrix(m, k, (i, j) => numbers[i * width + j] * values[j]);
  close(product(scaled, right.readSync(), m, k, n), a, 0, toleranceOf(left) * largest(values), label);
}

export function checkQr(a, label, mode) {
  const { Q, R } = qr(a, { mode });
  const [[m, n], [k], r, numbers] = [a.shape, R.shape, R.readSync(), a.readSync()];
  isOrthonormal(Q, label);
  assert.isTrue(r.every((x, i) => x === 0 || i % n >= Math.floor(i / n)));
  // Each column is right at its own scale.
  const [got, wanted] = [product(Q.readSync(), r, m, k, n), numbers].map((x) => transposed(x, m, n));
  for (let j = 0; j < n; j++) {
    const column = wanted.subarray(j * m, (j + 1) * m);
    close(got.subarray(j * m, (j + 1) * m), column, 0, toleranceOf(a) * Math.hypot(...column), `${label}: Q R`);
  }
}

export function checkSvd(a, label, fullMatrices = false) {
  const { U, S, Vh } = svd(a, { fullMatrices });
  const values = S.readSync();
  assert.isTrue(values.every((value, i) => value >= (values[i + 1] ?? 0)));
  isOrthonormal(U, label);
  isOrthonormal(Vh.transpose(), label);
  isProduct(a.readSync(), U, values, Vh, `${label}: U S Vh`);
}

export function checkEigh(a, label) {
  const { eigenvalues, eigenvectors } = eigh(a);
  const [[n], values, numbers] = [a.shape, eigenvalues.readSync(), a.readSync()];
  assert.isTrue(values.every((value, i) => value <= (values[i + 1] ?? Infinity)));
  isOrthonormal(eigenvectors, label);
  const symmetric = matrix(n, n, (i, j) => numbers[Math.max(i, j) * n + Math.min(i, j)]);
  isProduct(symmetric, eigenvectors, values, eigenvectors.transpose(), `${label}: V Λ Vᵀ`);
}

export const KINDS = {
  random,
  zeros: (m, n) => matrix(m, n, () => 0),
  constant: (m, n) => matrix(m, n, () => 0.1),
  "rank 3": (m, n) => Array.from(product(random(m, 3), random(3, n), m, 3, n)),
  huge: (m, n) => random(m, n).map((x) => x * 1e35),
  tiny: (m, n) => random(m, n).map((x) => x * 1e-28),
  graded: (m, n) => random(m, n).map((x, i) => x * 10 ** ((-25 * (i % n)) / n)),
  clustered: (m, n) => random(m, n).map((x, i) => Number(i % n === Math.floor(i / n)) + 1e-7 * x),
  shift: (m, n) => matrix(m, n, (i, j) => Number(i === j + 1)),
  // Wilkinson's matrix has pairs of nearly equal values, and weak links between its copies make clusters of those.
  "glued Wilkinson": (m, n) =>
    matrix(m, n, (i, j) =>
      i === j ? Math.abs((i % 21) - 10) : Math.abs(i - j) > 1 ? 0 : Math.max(i, j) % 21 ? 1 : 1e-7,
    ),
};

export function checkKinds(gpu, dtype, shapes, kinds = KINDS) {
  for (const [kind, make] of Object.entries(kinds))
    for (const [m, n] of shapes)
      gpu.scope(() => {
        const a = gpu.stream(make(m, n), [m, n], dtype);
        for (const check of m === n ? [checkQr, checkSvd, checkEigh] : [checkQr, checkSvd])
          check(a, `${kind} ${a.shape}`);
      });
}

/** One of the systems of decompositions.json. */
export function checkFit(gpu, name) {
  const { a, b, shape, ...expected } = numpy.fits[name];
  gpu.scope(() => {
    const stream = gpu.stream(a, shape);
    const { x, residuals, rank, s } = lstsq(stream, gpu.stream(b, [shape[0], 2]));
    assert.deepEqual([rank, x.shape], [expected.rank, [shape[1], 2]], name);
    near(x, expected.x, 2e-6, `${name}: x`);
    near(residuals, expected.residuals, 2e-6, `${name}: residuals`);
    near(s, expected.s, 2e-6, `${name}: s`);
    near(pinv(stream), expected.pinv, 2e-5, `${name}: pinv`);
    same(matrixRank(stream), [expected.rank], name);
  });
}
