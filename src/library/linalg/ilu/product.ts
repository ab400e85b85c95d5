import { type HostMatrix, RowWriter } from "./host-matrix.js";

/** Which entries of a product are left out. */
export interface Dropping {
  /** Those under this share of their row's largest. */
  readonly tolerance: number;
  /** And the smallest of a row that would have more entries than this, and more than it had. */
  readonly longest: number;
}

/** The chosen `rows` of a b, less what is dropped. `a` may have several entries at one place. */
export function droppedProduct(a: HostMatrix, rows: Int32Array, b: HostMatrix, dropping: Dropping): HostMatrix {
  const writer = new RowWriter(rows.length, a.values.length);
  const [sums, sizes] = [new Float64Array(b.width), new Float64Array(b.width)];
  const [used, lastUser] = [new Int32Array(b.width), new Int32Array(b.width).fill(-1)];
  const { starts, columns, values } = b;
  for (const row of rows) {
    let count = 0;
    for (let at = a.starts[row]; at < a.starts[row + 1]; at++) {
      const factor = a.values[at];
      for (let k = starts[a.columns[at]], end = starts[a.columns[at] + 1]; k < end; k++) {
        const column = columns[k];
        if (lastUser[column] === row) sums[column] += factor * values[k];
        else {
          lastUser[column] = row;
          used[count++] = column;
          sums[column] = factor * values[k];
        }
      }
    }
    let largest = 0;
    for (let i = 0; i < count; i++) if (Math.abs(sums[used[i]]) > largest) largest = Math.abs(sums[used[i]]);
    let kept = 0;
    let least = Math.max(dropping.tolerance * largest, Number.MIN_VALUE);
    for (let i = 0; i < count; i++) {
      sizes[kept] = Math.abs(sums[used[i]]);
      if (sizes[kept] >= least) used[kept++] = used[i];
    }
    const most = Math.max(dropping.longest, a.starts[row + 1] - a.starts[row]);
    if (kept > most) least = sizes.subarray(0, kept).sort()[kept - most];
    // Entries that tie with the least one kept must not take the places of larger ones.
    let ties = kept > most ? sizes.lastIndexOf(least, kept - 1) + 1 - (kept - most) : kept;
    for (let i = 0; i < kept; i++) {
      const sum = sums[used[i]];
      if (Math.abs(sum) > least || (Math.abs(sum) === least && ties-- > 0)) writer.add(used[i], sum);
    }
    writer.endRow();
  }
  return writer.finish(b.width);
}
