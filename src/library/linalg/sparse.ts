import { ArgumentError, type Device, formatShape, LimitError, ShapeError, Stream } from "brooklet";
import { asFloat32, checkArity, checkDevice, demand } from "../shared/checks.js";
import { checkFloat32Range, FLOAT32_RANGE, requireExactIndex } from "../shared/float32.js";
import { type Data, withStreams } from "../shared/operands.js";
import type { Ranges } from "../shared/segments.js";
import { sparseMatmul, vectorProduct } from "./sparse-product.js";

/** A matrix in compressed sparse rows. Row `i` has the entries from `starts[i]` up to `starts[i + 1]`. */
export interface SparseMatrix extends Ranges {
  readonly shape: readonly [rows: number, columns: number];
  readonly columns: Stream<"int32">;
  readonly values: Stream<"float32">;
  dispose(): void;
  /** @internal `matmul` calls this, so that a program without sparse matrices bundles no code for them. */
  times?(b: Data, options: object): Stream<"float32">;
}

/** A matrix's entries: with `rows` in any order (COO), or with `starts` in row order (CSR). Duplicates are summed. */
export type SparseEntries = {
  readonly shape: readonly [rows: number, columns: number];
  readonly columns: ArrayLike<number>;
  readonly values: ArrayLike<number>;
} & ({ readonly rows: ArrayLike<number> } | { readonly starts: ArrayLike<number> });

const NAME = "sparseMatrix";

export const isSparse = (a: unknown): a is SparseMatrix => (a as SparseMatrix)?.starts instanceof Stream;

export function checkSparse(name: string, a: unknown): asserts a is SparseMatrix {
  demand(isSparse(a), name, "a", "a sparse matrix, such as sparseMatrix() makes", a);
}

export function requireRoom(name: string, gpu: Device, counts: readonly number[]): void {
  const [most, { maxLength }] = [Math.max(...counts), gpu.info];
  if (most >= maxLength) throw new LimitError(`${name}: a size of ${most} is past this device's limit of ${maxLength}`);
}

function checkIndices(what: string, indices: ArrayLike<number>, count: number, end: number): void {
  demand(Array.isArray(indices) || ArrayBuffer.isView(indices), NAME, what, "an array", indices);
  if (indices.length !== count) throw new ShapeError(`${NAME}: '${what}' has ${indices.length} numbers, not ${count}`);
  for (let i = 0; i < count; i++) {
    const index = indices[i];
    if (!(Number.isInteger(index) && index >= 0 && index < end))
      throw new ArgumentError(`${NAME}: ${what}[${i}] is ${index}, but must be whole, from 0 to ${end - 1}`);
    if (indices instanceof Float32Array) requireExactIndex(NAME, what, index);
  }
}

/** A counting sort by row. */
function compress(height: number, rows: ArrayLike<number>): { starts: Int32Array; order: Int32Array } {
  const [starts, order] = [new Int32Array(height + 1), new Int32Array(rows.length)];
  for (let i = 0; i < rows.length; i++) starts[rows[i]]++;
  for (let row = 1; row <= height; row++) starts[row] += starts[row - 1];
  for (let i = rows.length - 1; i >= 0; i--) order[--starts[rows[i]]] = i;
  return { starts, order };
}

/** Entries at one place add up, which can take them past float32. */
function checkSums({ columns, values }: SparseEntries, starts: Int32Array, order: Int32Array): void {
  for (let row = 0; row + 1 < starts.length; row++) {
    let bound = 0;
    for (let at = starts[row]; at < starts[row + 1]; at++) bound += Math.abs(values[order[at]]);
    if (Math.fround(bound) !== Infinity || bound === Infinity) continue;
    const sums = new Map<number, number>();
    for (const i of order.subarray(starts[row], starts[row + 1]))
      sums.set(columns[i], (sums.get(columns[i]) ?? 0) + values[i]);
    for (const [column, sum] of sums)
      if (Math.abs(Math.fround(sum)) === Infinity)
        throw new ArgumentError(
          `${NAME}: the values at [${row}, ${column}] add up to ${sum}, which is outside ${FLOAT32_RANGE}; scale the values`,
        );
  }
}

/** Puts a sparse matrix on a device. */
export function sparseMatrix(gpu: Device, entries: SparseEntries): SparseMatrix {
  checkArity(NAME, arguments, 2);
  checkDevice(NAME, gpu);
  const { shape, columns, values } = entries ?? {};
  const isShape = Array.isArray(shape) && shape.length === 2 && shape.every((n) => Number.isInteger(n) && n >= 0);
  demand(isShape, NAME, "shape", "[rows, columns]", shape);
  demand(Array.isArray(values) || ArrayBuffer.isView(values), NAME, "values", "an array", values);
  const [[height, width], count] = [shape, values.length];
  requireRoom(NAME, gpu, [height, width, count]);
  checkFloat32Range(NAME, "values", values);
  checkIndices("columns", columns, count, width);
  if ("rows" in entries) checkIndices("rows", entries.rows, count, height);
  else checkIndices("starts", entries.starts, height + 1, count + 1);
  const { starts, order } =
    "rows" in entries
      ? compress(height, entries.rows)
      : { starts: Int32Array.from(entries.starts), order: new Int32Array(count).map((_, i) => i) };
  const lengths = starts.subarray(1).map((end, row) => end - starts[row]);
  if (starts[0] !== 0 || starts[height] !== count || lengths.some((length) => length < 0))
    throw new ArgumentError(`${NAME}: 'starts' must rise from 0 to ${count}, the number of values`);
  checkSums(entries, starts, order);
  const streams = gpu.scope(() => ({
    starts: gpu.stream(starts),
    columns: gpu.stream(order.map((i) => columns[i])),
    values: gpu.stream(Float32Array.from(order, (i) => values[i])),
  }));
  return {
    shape: [height, width],
    ...streams,
    longest: lengths.reduce((most, length) => Math.max(most, length), 0),
    dispose: () => void Object.values(streams).map((stream) => stream.dispose()),
    times(b, options) {
      return sparseMatmul(this, b, options);
    },
  };
}

/** The product of a sparse matrix and a vector. */
export function spmv(a: SparseMatrix, x: Data): Stream<"float32"> {
  checkArity("spmv", arguments, 2);
  checkSparse("spmv", a);
  return withStreams("spmv", { a: a.values, x }, ({ x: vector }) => {
    if (vector.shape.length !== 1 || vector.size !== a.shape[1])
      throw new ShapeError(`spmv cannot multiply ${formatShape(a.shape)} by ${formatShape(vector.shape)}`);
    return vector.device.scope(() => vectorProduct(a, asFloat32("spmv", "x", vector)));
  });
}
