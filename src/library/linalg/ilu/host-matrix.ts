// Sparse matrices on the host, where a factorisation is worked out in float64.

/** Compressed rows. No two entries are at one place, unless a function says that it allows that. */
export interface HostMatrix {
  readonly height: number;
  readonly width: number;
  readonly starts: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

/** Builds a matrix row by row. */
export class RowWriter {
  #starts: Int32Array;
  #columns: Int32Array;
  #values: Float64Array;
  #height = 0;
  #count = 0;

  constructor(height: number, capacity: number) {
    this.#starts = new Int32Array(height + 1);
    this.#columns = new Int32Array(capacity + 1);
    this.#values = new Float64Array(capacity + 1);
  }

  add(column: number, value: number): void {
    if (this.#count === this.#columns.length) this.#grow();
    this.#columns[this.#count] = column;
    this.#values[this.#count++] = value;
  }

  #grow(): void {
    const [columns, values] = [this.#columns, this.#values];
    this.#columns = new Int32Array(2 * columns.length);
    this.#values = new Float64Array(2 * values.length);
    this.#columns.set(columns);
    this.#values.set(values);
  }

  endRow(): void {
    this.#starts[++this.#height] = this.#count;
  }

  finish(width: number): HostMatrix {
    const [columns, values] = [this.#columns.subarray(0, this.#count), this.#values.subarray(0, this.#count)];
    return { height: this.#height, width, starts: this.#starts, columns, values };
  }
}

export function transposed({ height, width, starts, columns, values }: HostMatrix): HostMatrix {
  const firsts = new Int32Array(width + 1);
  const [rows, moved] = [new Int32Array(values.length), new Float64Array(values.length)];
  for (let at = 0; at < columns.length; at++) firsts[columns[at]]++;
  for (let column = 1; column <= width; column++) firsts[column] += firsts[column - 1];
  for (let row = height - 1; row >= 0; row--)
    for (let at = starts[row + 1] - 1; at >= starts[row]; at--) {
      const place = --firsts[columns[at]];
      rows[place] = row;
      moved[place] = values[at];
    }
  return { height: width, width: height, starts: firsts, columns: rows, values: moved };
}

/** The size of each row's largest entry. */
export function rowMaxima({ height, starts, values }: HostMatrix): Float64Array {
  const maxima = new Float64Array(height);
  for (let row = 0; row < height; row++) {
    let most = 0;
    for (let at = starts[row]; at < starts[row + 1]; at++) if (Math.abs(values[at]) > most) most = Math.abs(values[at]);
    maxima[row] = most;
  }
  return maxima;
}

export function diagonalOf({ height, starts, columns, values }: HostMatrix): Float64Array {
  const diagonal = new Float64Array(height);
  for (let row = 0; row < height; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++) if (columns[at] === row) diagonal[row] = values[at];
  return diagonal;
}

/** A row whose diagonal entry is not positive, or -1. An empty row, as of a graph's lone vertex, is only semidefinite. */
export const firstIndefiniteRow = (a: HostMatrix): number =>
  diagonalOf(a).findIndex((entry, row) => entry <= 0 && a.starts[row + 1] > a.starts[row]);

export const indices = (count: number): Int32Array => new Int32Array(count).map((_, i) => i);

export function identity(n: number): HostMatrix {
  return { height: n, width: n, starts: indices(n + 1), columns: indices(n), values: new Float64Array(n).fill(1) };
}
