import { ArgumentError, formatShape, LimitError, type Shape, ShapeError } from "brooklet";
import { demand } from "../../shared/checks.js";
import { isFloat } from "../../shared/dtypes.js";
import type { Contents } from "../arrays.js";
import { concatenate } from "../binary.js";
import { FLOAT, PCM } from "./decode.js";

/** More than any recording has. An array with more has its axes the wrong way round. */
const MAX_CHANNELS = 1024;

const bytesOf = (view: ArrayBufferView): Uint8Array => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** The parts of a chunk: its name, its length and its contents, padded to an even length. */
function chunk(id: string, ...parts: ArrayBufferView[]): Uint8Array[] {
  const length = parts.reduce((sum, part) => sum + part.byteLength, 0);
  return [new TextEncoder().encode(id), Uint32Array.of(length), ...parts, new Uint8Array(length % 2)].map(bytesOf);
}

export function checkWavLayout(name: string, shape: Shape, dtype: string): void {
  if (!["uint8", "int16", "int32", "float16", "float32", "float64"].includes(dtype))
    throw new ArgumentError(`${name}: a WAV file holds uint8, int16, int32, float32 or float64, not ${dtype}`);
  const [, channels = 1] = shape;
  if (shape.length < 1 || shape.length > 2 || channels < 1 || channels > MAX_CHANNELS)
    throw new ShapeError(
      `${name}: a recording is [frames] or [frames, channels], with 1 to ${MAX_CHANNELS} channels, not ${formatShape(shape)}`,
    );
}

/** The three high bytes of each int32, which is where the reader puts them. */
function highBytes(values: Int32Array): Uint8Array {
  const bytes = new Uint8Array(3 * values.length);
  for (let i = 0; i < values.length; i++) {
    const sample = Math.min(Math.round(values[i] / 256), 2 ** 23 - 1);
    for (let byte = 0; byte < 3; byte++) bytes[3 * i + byte] = sample >> (8 * byte);
  }
  return bytes;
}

export function encodeWav(name: string, rate: number, contents: Contents, bits?: number): Uint8Array<ArrayBuffer> {
  const { values, shape, dtype } = contents;
  checkWavLayout(name, shape, dtype);
  const own = 8 * values.BYTES_PER_ELEMENT;
  const isPacked = bits === 24 && dtype === "int32";
  demand(bits === undefined || bits === own || isPacked, name, "bits", `${own} for ${dtype}, or 24 for int32`, bits);
  const [frames, channels = 1] = shape;
  const frameSize = (channels * (bits ?? own)) / 8;
  if (Math.max(frames, rate) * frameSize > 2 ** 32 - 64)
    throw new LimitError(`${name}: a WAV file holds less than 4 GB, in all and in a second`);
  const format = [
    Uint16Array.of(isFloat(dtype) ? FLOAT : PCM, channels),
    Uint32Array.of(rate, rate * frameSize),
    Uint16Array.of(frameSize, bits ?? own),
  ];
  // Any format but PCM must give the length of its extension, and count its frames.
  const head = isFloat(dtype)
    ? [...chunk("fmt ", ...format, Uint16Array.of(0)), ...chunk("fact", Uint32Array.of(frames))]
    : chunk("fmt ", ...format);
  const data = chunk("data", isPacked ? highBytes(values as Int32Array) : values);
  return concatenate(chunk("RIFF", new TextEncoder().encode("WAVE"), ...head, ...data));
}
