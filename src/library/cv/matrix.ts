import { type HostArray, Stream } from "brooklet";
import { demand } from "../shared/checks.js";

/**
 * A small matrix argument, such as a filter's kernel: rows of numbers, one flat row, or a stream, which is read back.
 */
export type Matrix = readonly (readonly number[])[] | ArrayLike<number> | Stream;

export interface HostMatrix {
  readonly rows: number;
  readonly columns: number;
  readonly values: readonly number[];
}

export function checkMatrix(name: string, what: string, matrix: Matrix): HostMatrix {
  const isStream = matrix instanceof Stream;
  const isList = Array.isArray(matrix) || ArrayBuffer.isView(matrix);
  demand(isList || (isStream && matrix.shape.length <= 2), name, what, "rows of numbers", matrix);
  const items: unknown[] = Array.from((isStream ? matrix.readSync() : matrix) as HostArray as ArrayLike<unknown>);
  const nested = items.filter(Array.isArray);
  const columns = isStream ? (matrix.shape.at(-1) ?? 1) : (nested[0] ?? items).length;
  const values = items.flat() as number[];
  const isEven =
    nested.length === 0 || (nested.length === items.length && nested.every((row) => row.length === columns));
  demand(
    isEven && values.length > 0 && values.every(Number.isFinite),
    name,
    what,
    "equal rows of finite numbers",
    matrix,
  );
  return { rows: values.length / columns, columns, values };
}
