// Inverts the small matrix that elimination leaves. A library's inverse would refuse a singular one, but a preconditioner
// must go on: a consistent singular system can still be solved, and the solver reports one that is not.

import { type HostMatrix, indices, rowMaxima } from "./host-matrix.js";
import { NEGLIGIBLE_PIVOT } from "./pivots.js";

/**
 * A pivot is raised to this share of its row, at the cost of about one iteration. A smaller one would make the inverse so
 * large that to round it to float32 would drown the rest.
 */
const MIN_PIVOT = 1e-5;

function denseRows({ height: n, starts, columns, values }: HostMatrix, isSymmetric: boolean): Float64Array[] {
  const rows = Array.from({ length: n }, () => new Float64Array(n));
  for (let row = 0; row < n; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      rows[row][columns[at]] += isSymmetric ? values[at] / 2 : values[at];
      if (isSymmetric) rows[columns[at]][row] += values[at] / 2;
    }
  return rows;
}

/** By Gauss-Jordan elimination in place. With `isDefinite`, there is no result if the matrix is not. */
export function invert(a: HostMatrix, isDefinite: boolean): Float32Array | undefined {
  const n = a.height;
  const [rows, origins] = [denseRows(a, isDefinite), indices(n)];
  const sizes = rowMaxima(a).map((size) => (size > NEGLIGIBLE_PIVOT ? size : 1));
  const shareOf = (i: number, k: number): number => Math.abs(rows[i][k]) / sizes[origins[i]];
  for (let k = 0; k < n; k++) {
    let best = k;
    if (!isDefinite) for (let i = k + 1; i < n; i++) if (shareOf(i, k) > shareOf(best, k)) best = i;
    [rows[k], rows[best], origins[k], origins[best]] = [rows[best], rows[k], origins[best], origins[k]];
    const [source, least] = [rows[k], MIN_PIVOT * sizes[origins[k]]];
    if (isDefinite && source[k] < -least) return undefined;
    const pivot = Math.abs(source[k]) > least ? source[k] : least;
    source[k] = 1;
    for (let j = 0; j < n; j++) source[j] /= pivot;
    for (const row of rows) {
      const factor = row[k];
      if (row === source || factor === 0) continue;
      row[k] = 0;
      for (let j = 0; j < n; j++) row[j] -= factor * source[j];
    }
  }
  const inverse = new Float32Array(n * n);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) inverse[i * n + origins[j]] = rows[i][j];
  return inverse;
}
