// The algebra of homographies, on the host. A matrix is its nine numbers, row by row.

import type { Pair } from "./points.js";

export type Matrix3 = readonly number[];

export const product = (a: Matrix3, b: Matrix3): Matrix3 =>
  a.map((_, i) => [0, 1, 2].reduce((sum, k) => sum + a[i - (i % 3) + k] * b[3 * k + (i % 3)], 0));

/** The inverse times the determinant. A homography's scale does not matter, so this undoes it. */
export function adjugate(m: Matrix3): Matrix3 {
  const at = (row: number, column: number): number => m[3 * (row % 3) + (column % 3)];
  return m.map((_, i) => {
    const [row, column] = [i % 3, Math.floor(i / 3)];
    return at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  });
}

/** The square of the distance from where `h` puts `from`, to `to`. */
export function squaredError(h: Matrix3, from: Pair, to: Pair): number {
  const w = h[6] * from[0] + h[7] * from[1] + h[8];
  const dx = (h[0] * from[0] + h[1] * from[1] + h[2]) / w - to[0];
  const dy = (h[3] * from[0] + h[4] * from[1] + h[5]) / w - to[1];
  return dx * dx + dy * dy;
}

/** Points moved to have their mean at the origin, and scaled by `scale` to lie about 1 from it. `matrix` does that. */
export function normalised(points: readonly Pair[]): { points: Pair[]; matrix: Matrix3; scale: number } {
  const mean = (of: (point: Pair) => number): number =>
    points.reduce((sum, point) => sum + of(point) / points.length, 0);
  const [x, y] = [mean((point) => point[0]), mean((point) => point[1])];
  const scale = 1 / (mean((point) => Math.hypot(point[0] - x, point[1] - y)) || 1);
  return {
    points: points.map((point) => [(point[0] - x) * scale, (point[1] - y) * scale]),
    matrix: [scale, 0, -x * scale, 0, scale, -y * scale, 0, 0, 1],
    scale,
  };
}

/** A triangle whose area is under this share of its sides' squares is a line, as far as float32 coordinates can tell. */
const FLAT = 1e-6;

/** Twice the signed area of the triangle that is left without each of four points, or 0 for one that is flat. */
export function areasOf([a, b, c, d]: readonly Pair[]): number[] {
  const area = (p: Pair, q: Pair, r: Pair): number => {
    const [ux, uy, vx, vy] = [q[0] - p[0], q[1] - p[1], r[0] - p[0], r[1] - p[1]];
    const cross = ux * vy - uy * vx;
    return Math.abs(cross) > FLAT * (ux * ux + uy * uy + vx * vx + vy * vy) ? cross : 0;
  };
  return [area(d, b, c), area(a, d, c), area(a, b, d), area(a, b, c)];
}

/** Takes the three axes to the first three points, and their sum to the fourth. */
function basisOf(points: readonly Pair[]): Matrix3 {
  const weights = areasOf(points).slice(0, 3);
  return [0, 1, 2].flatMap((row) => weights.map((weight, i) => weight * (row < 2 ? points[i][row] : 1)));
}

/** The homography that takes four points to four others. No three of either may lie on a line. */
export const throughFour = (from: readonly Pair[], to: readonly Pair[]): Matrix3 =>
  product(basisOf(to), adjugate(basisOf(from)));
