// Plain float64 loops, on flat row-major arrays.
import { range, seeded, sizeOf } from "../../support/check.ts";

export function uniform(shape, seed) {
  const next = seeded(seed);
  return Float32Array.from(range(sizeOf(shape), () => 2 * next() - 1));
}

export function product(a, b, m, k, n) {
  const c = new Float64Array(m * n);
  for (let i = 0; i < m; i++)
    for (let p = 0; p < k; p++) for (let j = 0; j < n; j++) c[i * n + j] += a[i * k + p] * b[p * n + j];
  return c;
}

export const transposed = (a, rows, columns) => a.map((_, i) => a[(i % rows) * columns + Math.floor(i / rows)]);

export const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

export const length = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));

/** LAPACK's unblocked elimination, with each operation passed through `round`. */
export function eliminate(matrix, b, n, round = (x) => x) {
  const rows = range(n, (i) => [...matrix.slice(i * n, (i + 1) * n), b[i], i]);
  let det = 1;
  for (let k = 0; k < n; k++) {
    let p = k;
    for (let i = k; i < n; i++) if (Math.abs(rows[i][k]) > Math.abs(rows[p][k])) p = i;
    [rows[k], rows[p]] = [rows[p], rows[k]];
    det *= p === k ? rows[k][k] : -rows[k][k];
    for (const row of rows.slice(k + 1)) {
      row[k] = round(row[k] / rows[k][k]);
      for (let j = k + 1; j <= n; j++) row[j] = round(row[j] - round(row[k] * rows[k][j]));
    }
  }
  const x = rows.map((row) => row[n]);
  for (let k = n - 1; k >= 0; k--) {
    x[k] = round(x[k] / rows[k][k]);
    for (let i = 0; i < k; i++) x[i] = round(x[i] - round(rows[i][k] * x[k]));
  }
  return { x, det, permutation: rows.map((row) => row[n + 1]) };
}

/** ‖b − A x‖ / (‖A‖ ‖x‖ ε), in the infinity norm. */
export function scaledResidual(a, x, b, n) {
  const rowSums = product(
    a.map(Math.abs),
    range(n, () => 1),
    n,
    n,
    1,
  );
  return largest(product(a, x, n, n, 1).map((value, i) => value - b[i])) / (largest(rowSums) * largest(x) * 2 ** -24);
}
