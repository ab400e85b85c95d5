import { ArgumentError, type DType, type Stream } from "brooklet";

/** The 32-bit dtype that uint8 or float16 is widened to, so that sums do not overflow. */
export type Wide<D extends DType> = D extends "uint8" ? "uint32" : D extends "float16" ? "float32" : D;

export function widen<D extends DType>(x: Stream<D>): Stream<Wide<D>> {
  const wide = x.dtype === "uint8" ? x.astype("uint32") : x.dtype === "float16" ? x.astype("float32") : x;
  return wide as Stream<Wide<D>>;
}

/** The same numbers in another dtype, without an operation if they have it already. */
export const inDType = <D extends DType>(x: Stream, dtype: D): Stream<D> =>
  x.dtype === dtype ? (x as Stream<D>) : x.astype(dtype);

/** Rejects float64, since sort keys have 32 bits. */
export function checkSortable(name: string, { dtype }: Stream): void {
  if (dtype === "float64") throw new ArgumentError(`${name} cannot order float64; convert it with astype("float32")`);
}
