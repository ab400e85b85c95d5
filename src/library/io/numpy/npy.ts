// NumPy's .npy format: a header that is a Python dictionary, and then the numbers.

import { type ArrayOf, type DType, formatShape, type Shape, ShapeError, sizeOf } from "brooklet";
import { dump, float16ToFloat32 } from "npyjs";
import { FormatError } from "../../shared/errors.js";
import { type Contents, fromBigInts } from "../arrays.js";
import { latin1, numbersAt } from "../binary.js";

export interface NpyContents extends Contents {
  /** NumPy's code for the file's dtype, such as `f4`. */
  readonly code: string;
}

/** For each of NumPy's codes, how a number is stored, and the dtype that it becomes. */
const CODES = {
  b1: [Uint8Array, "bool"],
  u1: [Uint8Array, "uint8"],
  i2: [Int16Array, "int16"],
  u2: [Uint16Array, "uint16"],
  i4: [Int32Array, "int32"],
  u4: [Uint32Array, "uint32"],
  i8: [BigInt64Array, "int64"],
  f2: [Uint16Array, "float16"],
  f4: [Float32Array, "float32"],
  f8: [Float64Array, "float64"],
  i1: [Int8Array, "int32"],
  u8: [BigUint64Array, "int64"],
  c8: [Float32Array, "float32"],
  c16: [Float64Array, "float64"],
} as const;

type Code = keyof typeof CODES;

const isNpy = (bytes: Uint8Array): boolean => latin1(bytes, 0, 6) === "\x93NUMPY";

/** npyjs's own reader knows neither big-endian numbers nor Python 2's sizes, such as `2L`. */
function headerOf(name: string, bytes: Uint8Array): { descr: string; isFortran: boolean; shape: Shape; end: number } {
  if (!isNpy(bytes)) throw new FormatError(`${name}: it is not a .npy file or a .npz archive`);
  const start = bytes[6] > 1 ? 12 : 10;
  const end = start + bytes.subarray(8, start).reduceRight((length, byte) => 256 * length + byte, 0);
  if (end > bytes.length) throw new FormatError(`${name}: it is cut short in its header`);
  const text = latin1(bytes, start, Math.min(end, 2 ** 16)).replaceAll('"', "'");
  if (/'descr'\s*:\s*\[/.test(text))
    throw new FormatError(`${name}: it is not a .npy file of numbers, but of records; save each field as an array`);
  const descr = /'descr'\s*:\s*'([^']{1,20})'/.exec(text)?.[1];
  const order = /'fortran_order'\s*:\s*(True|False)/.exec(text)?.[1];
  const sizes = /'shape'\s*:\s*\(([\d\sL,]*)\)/.exec(text)?.[1];
  if (!descr || !order || sizes === undefined) throw new FormatError(`${name}: its header is damaged`);
  return { descr, isFortran: order === "True", shape: (sizes.match(/\d+/g) ?? []).map(Number), end };
}

function codeOf(name: string, descr: string): Code {
  const code = descr.replace(/^[<>|=]/, "");
  if (Object.hasOwn(CODES, code)) return code as Code;
  throw new FormatError(
    `${name}: its dtype is ${code}; only numbers of up to 64 bits are read, so save it with astype("float32") or astype("int32")`,
  );
}

/** The length of the file that begins with `start`. NumPy's codes end in the bytes that an element takes. */
export function npyLength(name: string, start: Uint8Array): number {
  const { descr, shape, end } = headerOf(name, start);
  return end + sizeOf(shape) * Number(codeOf(name, descr).slice(1));
}

/** In Fortran's order the first axis varies fastest. `parts` numbers make up one element. */
function fromFortranOrder(values: ArrayOf, shape: Shape, parts: number): ArrayOf {
  const rowMajor = values.slice();
  const strides = shape.map((_, axis) => parts * sizeOf(shape.slice(axis + 1)));
  const index = shape.map(() => 0);
  for (let from = 0, to = 0; from < values.length; ) {
    for (let part = 0; part < parts; part++) rowMajor[to + part] = values[from++];
    for (let axis = 0; axis < shape.length; axis++) {
      to += strides[axis];
      if (++index[axis] < shape[axis]) break;
      to -= shape[axis] * strides[axis];
      index[axis] = 0;
    }
  }
  return rowMajor;
}

function valuesOf(name: string, code: Code, stored: ArrayBufferView, wanted?: DType): ArrayOf {
  if (code === "i8" || code === "u8") return fromBigInts(name, stored as BigInt64Array, wanted);
  if (code === "f2") return new Float32Array(stored as Uint16Array).map(float16ToFloat32);
  if (code === "b1") return (stored as Uint8Array).map(Math.sign);
  return code === "i1" ? new Int32Array(stored as Int8Array) : (stored as ArrayOf);
}

/** Complex numbers get a last axis of 2. `wanted` is the dtype that the caller will convert to, if any. */
export function decodeNpy(name: string, bytes: Uint8Array, wanted?: DType): NpyContents {
  const { descr, isFortran, shape, end } = headerOf(name, bytes);
  const code = codeOf(name, descr);
  const [[Stored, dtype], parts] = [CODES[code], code.startsWith("c") ? 2 : 1];
  const held = Math.floor((bytes.length - end) / (parts * Stored.BYTES_PER_ELEMENT));
  if (!(held >= sizeOf(shape)))
    throw new FormatError(
      `${name}: it is cut short: its shape ${formatShape(shape)} needs ${sizeOf(shape)} numbers, but it holds ${held}`,
    );
  const stored = numbersAt<ArrayBufferView>(Stored, bytes.subarray(end), parts * sizeOf(shape), descr[0] === ">");
  const values = valuesOf(name, code, stored, wanted);
  return {
    values: isFortran ? fromFortranOrder(values, shape, parts) : values,
    shape: parts === 2 ? [...shape, 2] : shape,
    dtype,
    code,
  };
}

/** The float16 encoding of a number that float16 holds exactly. */
function halfBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.min(Math.abs(value), 2 ** 16);
  // If log2 of a power of two comes out just too low, the fraction carries into the exponent and corrects it.
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  return sign | (((exponent + 14) << 10) + size * 2 ** (10 - exponent));
}

function storedOf({ values, dtype }: Contents): ArrayOf | BigInt64Array {
  if (dtype === "float16") return new Uint16Array(values.map(halfBits));
  return dtype === "int64" ? BigInt64Array.from(values, BigInt) : values;
}

export function encodeNpy(name: string, contents: Contents, isComplex = false): Uint8Array<ArrayBuffer> {
  const { values, shape, dtype } = contents;
  const code = (Object.keys(CODES) as Code[]).find((key) => CODES[key][1] === dtype);
  if (!isComplex) return new Uint8Array(dump(storedOf(contents), [...shape], { dtype: code }));
  if (shape.at(-1) !== 2 || (code !== "f4" && code !== "f8"))
    throw new ShapeError(
      `${name}: complex numbers are float32 or float64 with a last axis of 2, not ${dtype} ${formatShape(shape)}`,
    );
  return new Uint8Array(dump(values, shape.slice(0, -1), { dtype: code === "f4" ? "c8" : "c16" }));
}
