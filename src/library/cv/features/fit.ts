// The homography that fits pairs of points best, by least squares.

import { determinant, EigenvalueDecomposition, Matrix, solve } from "ml-matrix";
import type { Pair } from "./points.js";
import { adjugate, type Matrix3, normalised, product, squaredError } from "./projective.js";

/** Below this share of the largest, an eigenvalue of the normal equations is the rounding of float32 coordinates. */
const NO_EIGENVALUE = 1e-12;
/** A matrix of norm 1 whose determinant is under this flattens the plane to a line. */
const NO_DETERMINANT = 1e-7;
const MAX_STEPS = 30;

/** The 9 × 9 normal equations: the product with itself of a matrix that has two rows for each point. */
function normalMatrix(count: number, rowsOf: (i: number) => number[][], weights?: readonly number[]): Matrix {
  const sums = new Float64Array(81);
  for (let i = 0; i < count; i++)
    for (const row of rowsOf(i))
      for (let a = 0; a < 9; a++) for (let b = 0; b < 9; b++) sums[9 * a + b] += (weights?.[i] ?? 1) * row[a] * row[b];
  return Matrix.from1DArray(9, 9, sums);
}

/** Minimises the error of equations that are linear in the matrix. It needs no first guess, but weighs points unevenly. */
function linearFit(from: readonly Pair[], to: readonly Pair[]): Matrix3 | undefined {
  const normal = normalMatrix(from.length, (i) => {
    const [[x, y], [u, v]] = [from[i], to[i]];
    return [
      [x, y, 1, 0, 0, 0, -u * x, -u * y, -u],
      [0, 0, 0, x, y, 1, -v * x, -v * y, -v],
    ];
  });
  const { realEigenvalues: rising, eigenvectorMatrix } = new EigenvalueDecomposition(normal, { assumeSymmetric: true });
  const h = eigenvectorMatrix.getColumn(0);
  const isFixed = rising[1] > NO_EIGENVALUE * rising[8];
  return isFixed && Math.abs(determinant(Matrix.from1DArray(3, 3, h))) > NO_DETERMINANT ? h : undefined;
}

/** Lowers the sum of squared distances by Levenberg and Marquardt's method. The last entry stays, which fixes the scale. */
function refined(start: Matrix3, from: readonly Pair[], to: readonly Pair[], weights?: readonly number[]): Matrix3 {
  const costOf = (h: Matrix3): number =>
    from.reduce((sum, point, i) => sum + (weights?.[i] ?? 1) * squaredError(h, point, to[i]), 0);
  let [h, cost, damping] = [start, costOf(start), 1e-6];
  for (let step = 0; step < MAX_STEPS && cost > 0 && cost < Infinity; step++) {
    // Each row has the derivatives by the first eight entries, and then the error.
    const normal = normalMatrix(
      from.length,
      (i) => {
        const w = h[6] * from[i][0] + h[7] * from[i][1] + h[8];
        const [x, y, z] = [from[i][0] / w, from[i][1] / w, 1 / w];
        const [u, v] = [h[0] * x + h[1] * y + h[2] * z, h[3] * x + h[4] * y + h[5] * z];
        return [
          [x, y, z, 0, 0, 0, -u * x, -u * y, to[i][0] - u],
          [0, 0, 0, x, y, z, -v * x, -v * y, to[i][1] - v],
        ];
      },
      weights,
    );
    const damped = normal.subMatrix(0, 7, 0, 7).add(Matrix.eye(8).mul(damping * normal.get(2, 2)));
    const move = [...solve(damped, normal.subMatrix(0, 7, 8, 8)).getColumn(0), 0];
    if (!(Math.hypot(...move) > 1e-10)) break;
    const next = h.map((entry, i) => entry + move[i]);
    const nextCost = costOf(next);
    if (nextCost < cost) [h, cost, damping] = [next, nextCost, Math.max(damping / 10, 1e-9)];
    else damping *= 10;
  }
  return h;
}

/** The homography with the least sum of squared distances in `to`, each times its weight, or none if the points fix none. */
export function leastSquares(
  from: readonly Pair[],
  to: readonly Pair[],
  weights?: readonly number[],
): Matrix3 | undefined {
  const [a, b] = [normalised(from), normalised(to)];
  const start = linearFit(a.points, b.points);
  return start && product(adjugate(b.matrix), product(refined(start, a.points, b.points, weights), a.matrix));
}
