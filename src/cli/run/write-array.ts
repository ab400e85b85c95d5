// Files of arrays as the outputs of a kernel.

import { type DType, type Shape, TYPED_ARRAYS } from "brooklet";
import { isFloat, RANGES } from "../../base/dtype.js";
import type { Contents } from "../../library/io/arrays.js";
import { delimiterFor, encodeCsv } from "../../library/io/csv/encode.js";
import { deliver, isGzipName } from "../../library/io/files.js";
import { encodeDense } from "../../library/io/matrix-market/encode.js";
import { encodeNpy } from "../../library/io/numpy/npy.js";
import { zipArrays } from "../../library/io/numpy/npz.js";
import { matrixShapeOf } from "../../library/io/text.js";
import { checkWavLayout, encodeWav } from "../../library/io/wav/encode.js";
import { arrayFormatOf } from "./array-files.js";
import type { Data, PlainParameter, Sound } from "./data.js";
import { kindOf } from "./numbers.js";

const NAME = "its format does not suit the output";

/** Throws if the format cannot hold an output of this shape. */
export function checkArrayFile(path: string, shape: Shape, sound?: Sound): void {
  const format = arrayFormatOf(path);
  if ((format === "csv" || format === "mtx") && shape.length > 0) matrixShapeOf(NAME, shape);
  if (format !== "wav") return;
  checkWavLayout(NAME, shape, "float32");
  if (!sound) throw new Error("no input is a WAV file, so give the frames in a second, such as --rate 44100");
}

/** Integers have no full scale of their own, so they are written as the input's samples were, or else in 16 bits. */
function samplesOf(contents: Contents, { dtype: model }: Sound): Contents {
  if (isFloat(contents.dtype)) return contents;
  const dtype: DType = model === "uint8" || model === "int32" ? model : "int16";
  const [low, high] = RANGES[dtype];
  const outside = contents.values.find((value) => value < low || value > high);
  if (outside !== undefined) throw new Error(`its samples run from ${low} to ${high}, and the output has ${outside}`);
  return { ...contents, values: new TYPED_ARRAYS[dtype](contents.values), dtype };
}

async function encode({ values, shape, sound }: Data, parameter: PlainParameter, path: string) {
  const [format, kind] = [arrayFormatOf(path), kindOf(parameter)];
  const stored: Contents = { values, shape, dtype: kind === "bool" ? "bool" : parameter.dtype };
  if (format === "npy") return encodeNpy(NAME, stored);
  if (format === "npz") return zipArrays([[parameter.name, encodeNpy(NAME, stored)]], false);
  const seen: Contents =
    kind === "fixed" ? { values: Float32Array.from(values, (byte) => byte / 255), shape, dtype: "float32" } : stored;
  if (format === "wav") return encodeWav(NAME, (sound as Sound).rate, samplesOf(seen, sound as Sound));
  const table = { ...seen, shape: shape.length > 0 ? shape : [1] };
  return format === "csv" ? encodeCsv(NAME, table, { delimiter: delimiterFor(path) }) : encodeDense(NAME, table);
}

export async function encodeArray(data: Data, parameter: PlainParameter, path: string): Promise<Uint8Array> {
  return deliver(null, await encode(data, parameter, path), { gzip: isGzipName(path) });
}
