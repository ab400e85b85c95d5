/** How a stream's numbers are stored. An int64 is held in a float64, so it is exact up to 2⁵³. */
export type DType =
  ("float32" | "float16" | "float64") | ("int32" | "uint32" | "uint8" | "int16" | "uint16" | "int64" | "bool");

/** The typed array that holds a dtype on the host. */
export type ArrayOf<D extends DType = DType> = {
  float32: Float32Array;
  int32: Int32Array;
  uint32: Uint32Array;
  uint8: Uint8Array;
  float16: Float32Array;
  float64: Float64Array;
  bool: Uint8Array;
  int16: Int16Array;
  uint16: Uint16Array;
  int64: Float64Array;
}[D];

/**
 * A typed array that Brooklet makes. It is on an `ArrayBuffer`, never a shared one, so `Blob` and `ImageData` take it.
 * This is `Float32Array<ArrayBuffer>` and so on, in a spelling that TypeScript before 5.7 can read too.
 */
export type ResultArray<D extends DType = DType> = { [Each in DType]: ReturnType<ArrayOf<Each>["slice"]> }[D];

/** The class of `ArrayOf` for each dtype. */
export const TYPED_ARRAYS = {
  float32: Float32Array,
  int32: Int32Array,
  uint32: Uint32Array,
  uint8: Uint8Array,
  float16: Float32Array,
  float64: Float64Array,
  bool: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int64: Float64Array,
} as const satisfies Record<DType, unknown>;

/** The least and the greatest number of each dtype. */
export const RANGES: Readonly<Record<DType, readonly [least: number, greatest: number]>> = {
  float32: [-Infinity, Infinity],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
  uint8: [0, 255],
  float16: [-Infinity, Infinity],
  float64: [-Infinity, Infinity],
  bool: [0, 1],
  int16: [-32768, 32767],
  uint16: [0, 65535],
  int64: [-(2 ** 53), 2 ** 53],
};

export const isFloat = (dtype: DType): boolean => dtype.startsWith("float");

/** Whether a dtype is held in a double, which a GPU has to emulate. */
export const isDouble = (dtype: DType): boolean => dtype.endsWith("64");

export const isByte = (dtype: DType): boolean => dtype === "uint8" || dtype === "bool";

/** Whether a dtype is an integer of fewer than 32 bits. */
export const isNarrow = (dtype: DType): boolean => RANGES[dtype][1] < 2 ** 16;

/** The dtype itself if it has fractions, and otherwise float32. */
export const floatOf = (dtype: DType): DType => (isFloat(dtype) ? dtype : "float32");

/** The dtype that arithmetic is done in: 16-bit integers are only a way to store 32-bit ones. */
export const computedAs = (dtype: DType): DType =>
  dtype === "int16" ? "int32" : dtype === "uint16" ? "uint32" : dtype;

/** The dtype that holds operands of these two. Arithmetic then widens int16 and uint16 to 32 bits. */
export function promoteTypes(a: DType, b: DType): DType {
  if (a === b || b === "bool") return a;
  if (isByte(a)) return b;
  if (isByte(b)) return a;
  const both = [a, b].map(computedAs);
  if (both[0] === both[1]) return both[0];
  if (both.includes("float64")) return "float64";
  return both.some(isFloat) ? "float32" : both.includes("int64") ? "int64" : "float64";
}
