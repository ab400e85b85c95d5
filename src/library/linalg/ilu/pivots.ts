// Chooses pivots that can all be eliminated at once, since no pivot's row has a large entry in another's column.

import { type HostMatrix, rowMaxima, transposed } from "./host-matrix.js";

export interface Pivots {
  /** The column of each row's pivot, and the row of each column's; or -1. */
  readonly columnOf: Int32Array;
  readonly rowOf: Int32Array;
  /** For each row. */
  readonly values: Float64Array;
}

export interface PivotRules {
  /** Takes pivots from the diagonal alone. */
  readonly isDefinite: boolean;
  /** An entry between two pivots is neglected if it is under this share of its row. */
  readonly tolerance: number;
  /** Larger entries are neglected too, if that is the only way to find this many pivots. */
  readonly wanted: number;
}

/** In a scaled matrix whose entries came from float32, a pivot this small is rounding error. */
export const NEGLIGIBLE_PIVOT = 1e-10;
/** A pivot is at least this share of its row's largest entry, which limits the growth of the others. */
const MIN_PIVOT = 0.25;
/** A row or column that is this many times as long as the mean would fill the matrix, so it waits for a later level. */
const MAX_LENGTH = 4;

const lengthOf = ({ starts }: HostMatrix, row: number): number => starts[row + 1] - starts[row];

/** Short rows come first, since they cause the least fill. Rows of like length keep their order, which packs a grid well. */
function shortestFirst(a: HostMatrix): Int32Array {
  const classOf = (row: number): number => 32 - Math.clz32(lengthOf(a, row));
  const [ends, order] = [new Int32Array(33), new Int32Array(a.height)];
  for (let row = 0; row < a.height; row++) ends[classOf(row)]++;
  for (let i = 1; i < ends.length; i++) ends[i] += ends[i - 1];
  for (let row = a.height - 1; row >= 0; row--) order[--ends[classOf(row)]] = row;
  return order;
}

/**
 * Where a pivot outweighs the rest of its row, as in diffusion, the entries that are neglected are added to it. The row then
 * keeps its sum, and so its effect on smooth vectors, which are the ones that a solver is slow to find.
 */
function lumped({ height, starts, columns, values }: HostMatrix, pivots: Pivots): Pivots {
  for (let row = 0; row < height; row++) {
    if (pivots.columnOf[row] < 0) continue;
    let [others, neglected] = [0, 0];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      if (columns[at] === pivots.columnOf[row]) continue;
      const share = values[at] / pivots.values[row];
      others += Math.abs(share);
      if (pivots.rowOf[columns[at]] >= 0) neglected += share;
    }
    if (others < 1.05 && neglected < 0) pivots.values[row] *= Math.max(1 + neglected, MIN_PIVOT);
  }
  return pivots;
}

export function choosePivots(a: HostMatrix, { isDefinite, tolerance, wanted }: PivotRules): Pivots {
  const { height: n, starts, columns, values } = a;
  const [byColumn, maxima, order] = [transposed(a), rowMaxima(a), shortestFirst(a)];
  const longest = MAX_LENGTH * (values.length / n + 1);
  const [columnOf, rowOf, pivots] = [new Int32Array(n).fill(-1), new Int32Array(n).fill(-1), new Float64Array(n)];
  // The largest share that would be neglected if this row, or this column, had a pivot too.
  const [rowLoss, columnLoss] = [new Float64Array(n), new Float64Array(n)];
  let count = 0;

  function take(row: number, column: number, value: number): void {
    columnOf[row] = column;
    rowOf[column] = row;
    pivots[row] = value;
    count++;
    for (let at = starts[row]; at < starts[row + 1]; at++)
      columnLoss[columns[at]] = Math.max(columnLoss[columns[at]], Math.abs(values[at] / pivots[row]));
    for (let at = byColumn.starts[column]; at < byColumn.starts[column + 1]; at++) {
      const other = byColumn.columns[at];
      rowLoss[other] = Math.max(rowLoss[other], Math.abs(byColumn.values[at]) / maxima[other]);
    }
  }

  function tryRow(row: number, loss: number): void {
    if (columnOf[row] >= 0 || rowLoss[row] > loss || lengthOf(a, row) > longest) return;
    let [best, least] = [-1, Math.max(isDefinite ? 0 : MIN_PIVOT * maxima[row], NEGLIGIBLE_PIVOT)];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const column = columns[at];
      if (Math.abs(values[at]) <= least || (isDefinite && column !== row)) continue;
      if (rowOf[column] >= 0 || columnLoss[column] > loss || lengthOf(byColumn, column) > longest) continue;
      best = at;
      least = Math.abs(values[at]);
    }
    if (best >= 0) take(row, columns[best], values[best]);
  }

  for (const row of order) tryRow(row, tolerance);
  for (let loss = Math.max(2 * tolerance, 1e-4); count < wanted && loss < 2 / MIN_PIVOT; loss *= 2)
    for (let i = 0; i < n && count < wanted; i++) tryRow(order[i], loss);
  // Only a matrix that is singular, or nearly, runs out of pivots. It gets some that are made up.
  for (let [i, free] = [0, 0]; i < n && count < wanted; i++) {
    while (free < n && (rowOf[free] >= 0 || lengthOf(byColumn, free) > longest)) free++;
    const row = order[i];
    if (columnOf[row] < 0 && free < n) take(row, isDefinite ? row : free, Math.max(1, maxima[row]));
  }
  return lumped(a, { columnOf, rowOf, values: pivots });
}
