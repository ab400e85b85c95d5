// Scales a matrix, so that the size of an entry tells how much it matters, whatever the units of rows and unknowns.

import { NotPositiveDefiniteError } from "../../shared/errors.js";
import { diagonalOf, firstIndefiniteRow, type HostMatrix } from "./host-matrix.js";

/** With these, a⁻¹ v = `after` × scaled⁻¹ (`before` × v / `rowSizes`). Without `before`, it is ones. */
export interface Scaling {
  readonly scaled: HostMatrix;
  readonly rowSizes: Float64Array;
  readonly before?: Float64Array;
  readonly after: Float64Array;
}

/** The sums need only be near 1. */
const SWEEPS = 8;

function scaledBy(a: HostMatrix, rowFactors: Float64Array, columnFactors: Float64Array): HostMatrix {
  const values = a.values.slice();
  for (let row = 0; row < a.height; row++)
    for (let at = a.starts[row]; at < a.starts[row + 1]; at++)
      values[at] *= rowFactors[row] * columnFactors[a.columns[at]];
  return { ...a, values };
}

/** Keeps a scale, and its reciprocal, within float32. An empty row or column has the scale 1. */
const bounded = (size: number): number => Math.min(Math.max(size || 1, 2 ** -125), 2 ** 125);

/**
 * Sinkhorn's scaling, after which the sizes in each row and each column add up to about 1. That favours the entries which
 * can be matched to a row and a column of their own, and so are fit to be pivots.
 */
export function balance(a: HostMatrix): Scaling {
  const { height: n, starts, columns, values } = a;
  const [rowSizes, after] = [new Float64Array(n), new Float64Array(n).fill(1)];
  for (let sweep = 0; ; sweep++) {
    const columnSums = new Float64Array(n);
    for (let row = 0; row < n; row++) {
      let sum = 0;
      for (let at = starts[row]; at < starts[row + 1]; at++) sum += Math.abs(values[at]) * after[columns[at]];
      rowSizes[row] = bounded(sum);
      const factor = 1 / rowSizes[row];
      for (let at = starts[row]; at < starts[row + 1]; at++) columnSums[columns[at]] += Math.abs(values[at]) * factor;
    }
    if (sweep === SWEEPS) break;
    for (let column = 0; column < n; column++) after[column] = 1 / bounded(columnSums[column]);
  }
  return {
    scaled: scaledBy(
      a,
      rowSizes.map((size) => 1 / size),
      after,
    ),
    rowSizes,
    after,
  };
}

/** Scales rows and columns alike, to a diagonal of ones. */
export function balanceDefinite(name: string, a: HostMatrix): Scaling {
  const [diagonal, row] = [diagonalOf(a), firstIndefiniteRow(a)];
  if (row >= 0)
    throw new NotPositiveDefiniteError(
      `${name}: the matrix is not positive definite, since its entry at [${row}, ${row}] is ${diagonal[row]}`,
    );
  const rowSizes = diagonal.map(bounded);
  const factors = rowSizes.map((size) => 1 / Math.sqrt(size));
  // What is common to all factors cancels, and could make the numbers in between underflow.
  const centre = Math.exp(factors.reduce((sum, factor) => sum + Math.log(factor), 0) / a.height);
  const after = factors.map((factor) => factor / centre);
  return { scaled: scaledBy(a, factors, factors), rowSizes, before: after.map((factor) => 1 / factor), after };
}
