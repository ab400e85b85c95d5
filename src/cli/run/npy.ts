import { extname } from "node:path";
import type { Shape } from "brooklet";
import { formatShape, sizeOf } from "brooklet";
import { dump, parse } from "npyjs";
import type { Encoded } from "../../platform/files/write.js";
import type { Data, PlainParameter } from "./data.js";
import { convert, kindOf } from "./numbers.js";

interface Parsed {
  readonly data: ArrayLike<number | bigint | boolean>;
  readonly shape: Shape;
  readonly dtype: string;
  readonly fortranOrder: boolean;
}

export const isNpy = (path: string): boolean => extname(path).toLowerCase() === ".npy";

const DTYPE_HINT = `only real numbers of up to 64 bits are read, so save it with astype("float32") or astype("int32")`;

/** A copy of the file without what npyjs cannot read: big-endian numbers, and Python 2's sizes such as `2L`. */
function simplified(bytes: Uint8Array): ArrayBuffer {
  const { buffer } = new Uint8Array(bytes);
  const file = Buffer.from(buffer);
  const start = file[6] > 1 ? 12 + file.readUInt32LE(8) : 10 + file.readUInt16LE(8);
  const header = file.toString("latin1", 0, start);
  file.write(header.replace(/(?<=\d)L(?=\s*[,)])/g, " "), "latin1");
  const found = /('descr': *')>[iuf]([248])'/.exec(header);
  if (found) {
    file.write("<", found.index + found[1].length);
    file.subarray(start)[`swap${(Number(found[2]) * 8) as 16 | 32 | 64}`]();
  }
  return buffer;
}

function parseChecked(bytes: Uint8Array): Parsed {
  let parsed: Parsed;
  try {
    parsed = parse(simplified(bytes)) as unknown as Parsed;
  } catch (cause) {
    const dtype = /^Unsupported dtype: (.*)/.exec((cause as Error).message)?.[1];
    const reason = dtype ? `its dtype is ${dtype}; ${DTYPE_HINT}` : "it is cut short, or is not a .npy file of numbers";
    throw new Error(reason, { cause });
  }
  const { data, shape, dtype } = parsed;
  if (!/^[biuf]/.test(dtype)) throw new Error(`its dtype is ${dtype}; ${DTYPE_HINT}`);
  if (data.length !== sizeOf(shape))
    throw new Error(`its shape ${formatShape(shape)} needs ${sizeOf(shape)} numbers, but it holds ${data.length}`);
  return parsed;
}

function fromFortranOrder({ values, shape }: Data): Data {
  const rowMajor = values.slice();
  const strides = shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
  for (let from = 0; from < values.length; from++) {
    let to = 0;
    for (let axis = 0, rest = from; axis < shape.length; rest = Math.floor(rest / shape[axis++]))
      to += (rest % shape[axis]) * strides[axis];
    rowMajor[to] = values[from];
  }
  return { values: rowMajor, shape };
}

export function decodeNpy(bytes: Uint8Array, parameter: PlainParameter): Data {
  const { data, shape, dtype, fortranOrder } = parseChecked(bytes);
  const values = dtype === "u1" && kindOf(parameter) === "fixed" ? (data as Uint8Array) : convert(data, parameter);
  const depth = /^[iu]2/.test(dtype) ? 16 : /^[bu]1/.test(dtype) ? 8 : 32;
  return { ...(fortranOrder ? fromFortranOrder({ values, shape }) : { values, shape }), depth };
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

export function encodeNpy({ values, shape }: Data, parameter: PlainParameter): Encoded {
  const kind = kindOf(parameter);
  const array = kind === "half" ? new Uint16Array(values.map(halfBits)) : values;
  const dtype = kind === "half" ? "f2" : kind === "bool" ? "b1" : undefined;
  return { bytes: new Uint8Array(dump(array, [...shape], { dtype })), losses: [] };
}
