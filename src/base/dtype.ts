/** How a stream's numbers are stored. */
export type DType = "float32" | "int32" | "uint32" | "uint8" | "float16" | "float64";

/** The typed array that holds a dtype on the host. */
export type ArrayOf<D extends DType = DType> = {
  float32: Float32Array;
  int32: Int32Array;
  uint32: Uint32Array;
  uint8: Uint8Array;
  float16: Float32Array;
  float64: Float64Array;
}[D];

/** The class of `ArrayOf` for each dtype. */
export const TYPED_ARRAYS = {
  float32: Float32Array,
  int32: Int32Array,
  uint32: Uint32Array,
  uint8: Uint8Array,
  float16: Float32Array,
  float64: Float64Array,
} as const satisfies Record<DType, unknown>;

export const isFloat = (dtype: DType): boolean => dtype.startsWith("float");

/** The dtype itself if it has fractions, and otherwise float32. */
export const floatOf = (dtype: DType): DType => (isFloat(dtype) ? dtype : "float32");

/** The dtype that array operations compute in, for operands of these two. */
export function promoteTypes(a: DType, b: DType): DType {
  if (a === b || b === "uint8") return a;
  if (a === "uint8") return b;
  return a === "float64" || b === "float64" || !(isFloat(a) || isFloat(b)) ? "float64" : "float32";
}
