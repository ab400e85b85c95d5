import { type DType, type Stream, TYPED_ARRAYS } from "brooklet";

const WIDER = { bool: "int32", uint8: "uint32", int16: "int32", uint16: "uint32", float16: "float32" } as const;

/** The 32-bit dtype that a narrower one is widened to, so that sums and products do not overflow early. */
export type Wide<D extends DType> = D extends keyof typeof WIDER ? (typeof WIDER)[D] : D;

export const wideOf = <D extends DType>(dtype: D): Wide<D> => (WIDER[dtype as keyof typeof WIDER] ?? dtype) as Wide<D>;

/** The same numbers in another dtype, without an operation if they have it already. */
export const inDType = <D extends DType>(x: Stream, dtype: D): Stream<D> =>
  x.dtype === dtype ? (x as Stream<D>) : x.astype(dtype);

export const widen = <D extends DType>(x: Stream<D>): Stream<Wide<D>> => inDType(x, wideOf(x.dtype));

export const isFloat = (dtype: DType): boolean => dtype.startsWith("float");

/** A bound on the size of a dtype's integers. */
export const magnitudeOf = (dtype: DType): number =>
  dtype === "bool" ? 1 : 256 ** TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT;

/** Whether a total of up to this size can wrap in a dtype. */
export const canOverflow = (dtype: DType, size: number): boolean =>
  (dtype === "int32" && size >= 2 ** 31) || (dtype === "uint32" && size > 2 ** 32);

/** For a library's own indices, which are in range or are meant to be clamped, and so need no check. */
export const CLIP = { mode: "clip" } as const;

/** For sums that are known to fit, and so need no check. */
export const UNCHECKED = { dtype: "int32" } as const;
