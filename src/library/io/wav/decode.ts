// A WAV file is a list of chunks. "fmt " says how samples are stored, and "data" holds them, one frame after another.
// No library does this job rightly. wavefile 11 reads the floats of an extensible file as integers, and takes a file
// that is cut short for a whole one. @echogarden/wave-codec 0.4 loses its place after a chunk of odd length.

import type { DType } from "brooklet";
import { isFloat } from "../../shared/dtypes.js";
import { FormatError } from "../../shared/errors.js";
import { type Contents, fromBigInts } from "../arrays.js";
import { latin1, numbersAt } from "../binary.js";
import { type Extent, MAX_FILE } from "../limits.js";

export const PCM = 1;
export const FLOAT = 3;
/** With this tag, the real one comes later in the chunk. */
const EXTENSIBLE = 0xfffe;
/** The size that stands for "to the end of the file", as a recorder leaves it when it writes to a pipe. */
const OPEN_SIZE = 2 ** 32 - 1;

interface Format {
  readonly tag: number;
  readonly channels: number;
  readonly rate: number;
  /** The bytes that one sample takes. */
  readonly size: number;
}

export interface WavContents extends Contents {
  readonly rate: number;
}

/** RIFX is big-endian, and RF64 may be longer than 4 GB. */
function kindOf(name: string, bytes: Uint8Array): string {
  const kind = latin1(bytes, 0, 4);
  if (["RIFF", "RIFX", "RF64"].includes(kind) && "WAVE".startsWith(latin1(bytes, 8, 12))) return kind;
  throw new FormatError(`${name}: it is not a WAV file`);
}

export const WAV_EXTENT: Extent = {
  most: MAX_FILE,
  declared(name, start) {
    const [length] = numbersAt(Uint32Array, start.subarray(4), 1, kindOf(name, start) === "RIFX");
    return length === OPEN_SIZE || length === 0 ? undefined : 8 + length;
  },
};

function formatOf(name: string, chunk: Uint8Array, isBigEndian: boolean): Format {
  const short = (at: number): number => numbersAt(Uint16Array, chunk.subarray(at), 1, isBigEndian)[0];
  const long = (at: number): number => numbersAt(Uint32Array, chunk.subarray(at), 1, isBigEndian)[0];
  if (chunk.length < 16 || (short(0) === EXTENSIBLE && chunk.length < 40))
    throw new FormatError(`${name}: its header is damaged: the format chunk is too short`);
  const [tag, channels, rate, bits] = [short(0) === EXTENSIBLE ? long(24) : short(0), short(2), long(4), short(14)];
  if (tag !== PCM && tag !== FLOAT)
    throw new FormatError(`${name}: its samples are compressed (format ${tag}); save it as PCM or as floats`);
  const size = short(12) / channels;
  const isKnown = tag === FLOAT ? size === 4 || size === 8 : Number.isInteger(size) && size >= 1 && size <= 8;
  if (!isKnown || bits > 8 * size || rate === 0 || (tag === PCM && long(8) !== rate * short(12)))
    throw new FormatError(
      `${name}: its header is damaged: ${channels} channel(s) of ${bits} bits at ${rate} Hz do not make frames of ${short(12)} bytes and ${long(8)} bytes a second`,
    );
  return { tag, channels, rate, size };
}

/** Little-endian samples of `wide` bytes. As in SciPy, narrower ones fill the high bytes, so full scale stays so. */
function widened(data: Uint8Array, size: number, wide: number, isBigEndian: boolean): Uint8Array {
  const bytes = new Uint8Array((data.length / size) * wide);
  for (let from = 0, to = wide - size; from < data.length; from += size, to += wide)
    for (let i = 0; i < size; i++) bytes[to + i] = data[from + (isBigEndian ? size - 1 - i : i)];
  return bytes;
}

function samplesOf(name: string, data: Uint8Array, { tag, size }: Format, isBigEndian: boolean, wanted?: DType) {
  const wide = 2 ** Math.ceil(Math.log2(size));
  const { buffer } = size === wide && !isBigEndian ? new Uint8Array(data) : widened(data, size, wide, isBigEndian);
  const as = (values: Contents["values"], dtype: DType): Omit<Contents, "shape"> => ({ values, dtype });
  if (tag === FLOAT)
    return size === 4 ? as(new Float32Array(buffer), "float32") : as(new Float64Array(buffer), "float64");
  if (wide === 1) return as(new Uint8Array(buffer), "uint8");
  if (wide === 2) return as(new Int16Array(buffer), "int16");
  if (wide === 4) return as(new Int32Array(buffer), "int32");
  return as(fromBigInts(name, new BigInt64Array(buffer), wanted), "int64");
}

/** `wanted` is the dtype that the caller will convert to, if any. */
export function decodeWav(name: string, bytes: Uint8Array, wanted?: DType): WavContents {
  const isBigEndian = kindOf(name, bytes) === "RIFX";
  let format: Format | undefined;
  let longSize: number | undefined;
  for (let at = 20; at <= bytes.length; ) {
    const [id, rest] = [latin1(bytes, at - 8, at - 4), bytes.subarray(at)];
    let [length] = numbersAt(Uint32Array, bytes.subarray(at - 4), 1, isBigEndian);
    if (id === "data" && length === OPEN_SIZE) length = longSize ?? rest.length;
    if (length > rest.length)
      throw new FormatError(
        `${name}: it is cut short: its ${JSON.stringify(id)} chunk needs ${length} bytes, but ${rest.length} are left`,
      );
    const chunk = rest.subarray(0, length);
    // RF64 keeps here the size that does not fit 32 bits.
    if (id === "ds64" && length >= 16) longSize = Number(numbersAt(BigUint64Array, chunk, 2, false)[1]);
    if (id === "fmt ") format = formatOf(name, chunk, isBigEndian);
    if (id === "data") {
      if (!format) throw new FormatError(`${name}: its header is damaged: no format comes before the samples`);
      if (length === 0 && rest.length > 0 && !/^[\w ]{4}$/.test(latin1(rest, 0, 4)))
        throw new FormatError(
          `${name}: its header counts no samples, as when a recording is broken off; save it again`,
        );
      const { rate, channels, size } = format;
      const frames = length / (channels * size);
      if (!Number.isInteger(frames)) throw new FormatError(`${name}: it is cut short in its last frame`);
      const shape = channels === 1 ? [frames] : [frames, channels];
      return { rate, shape, ...samplesOf(name, chunk, format, isBigEndian, wanted) };
    }
    at += length + (length % 2) + 8;
  }
  throw new FormatError(`${name}: it is cut short before its samples`);
}

const FULL_SCALES: Readonly<Record<string, number>> = { uint8: 128, int16: 2 ** 15, int32: 2 ** 31, int64: 2 ** 63 };

/** The samples on a scale from -1 to 1. */
export function normalized(contents: Contents): Contents {
  const { values, shape, dtype } = contents;
  if (isFloat(dtype)) return contents;
  const [silence, scale] = [dtype === "uint8" ? 128 : 0, FULL_SCALES[dtype]];
  return { values: new Float64Array(values).map((sample) => (sample - silence) / scale), shape, dtype: "float64" };
}
