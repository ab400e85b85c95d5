// Integer products are computed modulo 2³², and again in float32 to see whether they have wrapped.

import type { DType, Stream } from "brooklet";

/** Where integers agree with an estimate whose error is below 2³¹. One that has wrapped is a multiple of 2³² from the truth. */
export const isNear = (exact: Stream, rough: Stream): Stream =>
  exact
    .sub(rough)
    .abs()
    .lt(2 ** 31);

export const overflowOf = (name: string, dtype: DType): string =>
  `the products in ${name}() are too large for ${dtype}; convert an operand with astype("float64"), or "float32"`;
