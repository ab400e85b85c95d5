// Incomplete LU factors by multiple elimination (Saad's ILUM). With a level's pivots D moved to the front, a matrix is
//
//   D F
//   E C
//
// and what is left for the next level is C − E D⁻¹ F, less its small entries. A triangular solve goes row by row, but
// here each level takes one sparse product on the way down, and one on the way up.

import { firstIndefiniteRow, type HostMatrix, indices, RowWriter, transposed } from "./host-matrix.js";
import { invert } from "./last-level.js";
import { choosePivots, type Pivots } from "./pivots.js";
import { type Dropping, droppedProduct } from "./product.js";

/** For a right-hand side v, the solution is `up` × (the next level's solution for `down` × v) + `factors` × v[`sources`]. */
export interface Level {
  readonly down: HostMatrix;
  readonly up: HostMatrix;
  readonly sources: Int32Array;
  readonly factors: Float64Array;
}

export interface HostFactors {
  readonly levels: readonly Level[];
  /** Of the square matrix that the last level leaves. */
  readonly inverse: Float32Array;
  readonly isDefinite: boolean;
}

/** A matrix of this size is inverted whole. It is nearly full by then, so more levels would each gain little. */
const LAST_SIZE = 256;
/** More levels make better factors, but each costs two draws in every iteration. So they have a budget. */
const [MIN_LEVELS, LEVELS_PER_HALVING] = [24, 4];

/** The rows, or columns, that have no pivot. */
const unmatched = (partners: Int32Array): Int32Array => indices(partners.length).filter((i) => partners[i] < 0);

/** −D⁻¹ F above the identity: all unknowns, in terms of those that are left. */
function upward({ height: n, starts, columns, values }: HostMatrix, { rowOf, values: pivots }: Pivots): HostMatrix {
  const [places, left] = [new Int32Array(n), unmatched(rowOf)];
  for (let i = 0; i < left.length; i++) places[left[i]] = i;
  const writer = new RowWriter(n, 2 * n);
  for (let column = 0; column < n; column++) {
    const row = rowOf[column];
    if (row < 0) writer.add(places[column], 1);
    else
      for (let at = starts[row]; at < starts[row + 1]; at++)
        if (rowOf[columns[at]] < 0) writer.add(places[columns[at]], -values[at] / pivots[row]);
    writer.endRow();
  }
  return writer.finish(left.length);
}

/** −E D⁻¹ beside the identity: the right-hand side of the rows that are `left`. */
function downward({ height: n, starts, columns, values }: HostMatrix, left: Int32Array, pivots: Pivots): HostMatrix {
  const writer = new RowWriter(left.length, 2 * n);
  for (const row of left) {
    writer.add(row, 1);
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const source = pivots.rowOf[columns[at]];
      if (source >= 0) writer.add(source, -values[at] / pivots.values[source]);
    }
    writer.endRow();
  }
  return writer.finish(n);
}

/** Its work is in proportion to the entries. With `isDefinite`, there is no result if what is left turns indefinite. */
export function eliminate(matrix: HostMatrix, dropping: Dropping, isDefinite: boolean): HostFactors | undefined {
  const most = Math.max(MIN_LEVELS, Math.ceil(LEVELS_PER_HALVING * Math.log2(matrix.height / LAST_SIZE)));
  const levels: Level[] = [];
  let a = matrix;
  while (a.height > LAST_SIZE) {
    if (isDefinite && firstIndefiniteRow(a) >= 0) return undefined;
    // At this pace the last level reaches the last size.
    const share = 1 - (LAST_SIZE / a.height) ** (1 / Math.max(most - levels.length, 1));
    const pivots = choosePivots(a, { isDefinite, tolerance: dropping.tolerance, wanted: Math.ceil(share * a.height) });
    const [left, up] = [unmatched(pivots.columnOf), upward(a, pivots)];
    levels.push({
      down: isDefinite ? transposed(up) : downward(a, left, pivots),
      up,
      sources: pivots.rowOf.map((row) => Math.max(row, 0)),
      factors: new Float64Array(a.height).map((_, i) => (pivots.rowOf[i] < 0 ? 0 : 1 / pivots.values[pivots.rowOf[i]])),
    });
    a = droppedProduct(a, left, up, dropping);
  }
  const inverse = invert(a, isDefinite);
  return inverse && { levels, inverse, isDefinite };
}
