import type { Device, ResultArray, Stream } from "brooklet";
import { checkArity, checkOptions, demand, demandWhole } from "../../shared/checks.js";
import { isFloat } from "../../shared/dtypes.js";
import { contentsOf, type Saveable, upload } from "../arrays.js";
import {
  deliver,
  open,
  READ_KINDS,
  type ReadOptions,
  type Source,
  type Target,
  targetOf,
  type WriteOptions,
} from "../files.js";
import { decodeWav, normalized, WAV_EXTENT } from "./decode.js";
import { encodeWav } from "./encode.js";

export interface Recording {
  /** Frames in a second. */
  readonly rate: number;
  /** `[frames]` for one channel, and otherwise `[frames, channels]`. */
  readonly data: Stream;
}

export interface ReadWavOptions extends ReadOptions {
  /** Scales integer samples to floats from -1 to 1, which are float32 unless `dtype` says otherwise. */
  readonly normalize?: boolean;
}

export interface WriteWavOptions extends WriteOptions {
  /** With 24, int32 samples are rounded to their three high bytes. By default the dtype gives the bits. */
  readonly bits?: number;
}

/** Reads a WAV file in SciPy's dtypes: uint8, int16, int32 (for 24 bits too, in its high bytes), float32 or float64. */
export async function readWav(gpu: Device, file: Source, options: ReadWavOptions = {}): Promise<Recording> {
  checkArity("readWav", arguments, 3);
  const { normalize } = checkOptions("readWav", options, { ...READ_KINDS, normalize: "boolean" });
  const { dtype = normalize ? "float32" : undefined } = options;
  demand(!normalize || isFloat(dtype ?? "float32"), "readWav", "dtype", "a float dtype beside normalize", dtype);
  const { name, bytes } = await open("readWav", gpu, file, WAV_EXTENT, options);
  const contents = decodeWav(name, bytes, dtype);
  return { rate: contents.rate, data: upload(name, gpu, normalize ? normalized(contents) : contents, dtype) };
}

/** Writes a WAV file with samples of the data's dtype, and gives its bytes. Floats are at full scale at -1 and 1. */
export async function writeWav(
  file: Target,
  rate: number,
  data: Saveable,
  options: WriteWavOptions = {},
): Promise<ResultArray<"uint8">> {
  checkArity("writeWav", arguments, 4);
  const { bits } = checkOptions("writeWav", options, { bits: "number", gzip: "boolean" });
  const path = targetOf("writeWav", file);
  demandWhole("writeWav", "rate", rate);
  return deliver(path, encodeWav("writeWav", rate, await contentsOf("writeWav", "data", data), bits), options);
}
