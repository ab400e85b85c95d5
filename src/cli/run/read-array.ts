// Files of arrays as the inputs of a kernel.

import type { Contents } from "../../library/io/arrays.js";
import { type Opened, unpacked } from "../../library/io/files.js";
import { type Extent, TEXT_EXTENT } from "../../library/io/limits.js";
import { decodeMatrixMarket } from "../../library/io/matrix-market/decode.js";
import { cellOf, checkCells, denseOf } from "../../library/io/matrix-market/dense.js";
import { decodeNpy } from "../../library/io/numpy/npy.js";
import { NUMPY_EXTENT, unzipArrays } from "../../library/io/numpy/npz.js";
import { decodeWav, normalized, WAV_EXTENT } from "../../library/io/wav/decode.js";
import { textOf } from "../../library/shared/lines.js";
import type { ArrayFormat } from "./array-files.js";
import type { Data, PlainParameter } from "./data.js";
import { convert, kindOf } from "./numbers.js";

/** Starts each of the library's messages. The command names the file in its own way. */
const NAME = "file";
/** The readers may round, since `convert` then holds each number to the parameter's type. */
const WANTED = "float64";

type Reader = (file: Opened, parameter: PlainParameter, part?: string) => Data | Promise<Data>;

function fromNpy(bytes: Uint8Array, parameter: PlainParameter): Data {
  const { values, shape, code } = decodeNpy(NAME, bytes, WANTED);
  if (code.startsWith("c") && parameter.width !== 2)
    throw new Error(`its dtype is ${code}; take complex numbers as a float2, or save it with astype("float32")`);
  const depth = /^[iu]2/.test(code) ? 16 : /^[bu]1/.test(code) ? 8 : 32;
  return { values: code === "u1" && kindOf(parameter) === "fixed" ? values : convert(values, parameter), shape, depth };
}

/** As with NumPy's `loadtxt`, one column is a list, unless a gather wants two axes. */
function fromTable({ values, shape }: Contents, parameter: PlainParameter): Data {
  const isList = shape.length === 2 && shape[1] === 1 && !(parameter.role === "gather" && parameter.rank === 2);
  return { values: convert(values, parameter), shape: isList ? [shape[0]] : shape, depth: 32 };
}

const EXTENTS: Readonly<Record<ArrayFormat, Extent>> = {
  npy: NUMPY_EXTENT,
  npz: NUMPY_EXTENT,
  csv: TEXT_EXTENT,
  wav: WAV_EXTENT,
  mtx: TEXT_EXTENT,
};

const READERS: Readonly<Record<ArrayFormat, Reader>> = {
  npy: ({ bytes }, parameter) => fromNpy(bytes, parameter),
  async npz(file, parameter, part) {
    const [[, npy]] = await unzipArrays(file, (names) => {
      if (part !== undefined || names.length === 1) return [part ?? names[0]];
      if (names.includes(parameter.name)) return [parameter.name];
      throw new Error(
        `choose one of its arrays, as in FILE.npz:NAME; it has ${names.slice(0, 20).join(", ") || "none"}`,
      );
    });
    return fromNpy(npy, parameter);
  },
  async csv({ bytes }, parameter, part) {
    const usecols = part?.split(",").map((key) => (/^@\d+$/.test(key) ? Number(key.slice(1)) : key));
    const { decodeCsv } = await import("../../library/io/csv/decode.js");
    return fromTable(decodeCsv(NAME, textOf(NAME, bytes), { usecols }, WANTED), parameter);
  },
  wav({ bytes }, parameter) {
    const own = decodeWav(NAME, bytes, WANTED);
    const isInteger = parameter.scalar === "int" || parameter.scalar === "uint";
    const { values, shape } = isInteger ? own : normalized(own);
    return { values: convert(values, parameter), shape, depth: 32, sound: { rate: own.rate, dtype: own.dtype } };
  },
  mtx({ bytes, maxBytes }, parameter) {
    const entries = decodeMatrixMarket(NAME, bytes, {
      takesComplex: parameter.width === 2,
      accept: (_, height, width) => checkCells(NAME, height * width, maxBytes),
      numberOf: (word, fault, { field }) => cellOf(word, fault, field, WANTED),
    });
    return fromTable(denseOf(entries), parameter);
  },
};

/** The library's cures are options of its functions, of which the command has only the choice of columns. */
function forTheCommand(message: string): string {
  const cure = (_: string, names: string): string =>
    `by naming the others, as in FILE.csv:${names.replace(/"| (?=")/g, "")}`;
  const plain = message.replace(`${NAME}: `, "").replace(/with \{ usecols: \[(.*)\] \}$/, cure);
  return /\{ \w+(: .*)? \}/.test(plain) ? `${plain} (brooklet/io has such options, and can save a .npy file)` : plain;
}

export async function readArray(
  format: ArrayFormat,
  bytes: Uint8Array,
  parameter: PlainParameter,
  maxBytes: number,
  part?: string,
): Promise<Data> {
  try {
    return await READERS[format](await unpacked(NAME, bytes, EXTENTS[format], maxBytes), parameter, part);
  } catch (cause) {
    throw new Error(forTheCommand((cause as Error).message), { cause });
  }
}
