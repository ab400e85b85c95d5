import { type Device, type ResultArray, Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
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
import { decodeNpy, encodeNpy } from "./npy.js";
import { isZip, NUMPY_EXTENT, unzipArrays, zipArrays } from "./npz.js";

/** The arrays of a .npz file, by name. */
export type Archive = Record<string, Stream>;

export interface LoadOptions extends ReadOptions {
  /** The arrays to take from a .npz file. By default all are taken. */
  readonly names?: readonly string[];
}

export interface SaveOptions extends WriteOptions {
  /** Saves a last axis of 2 as complex numbers. */
  readonly complex?: boolean;
}

export interface SavezOptions {
  /** The names of the arrays whose last axis of 2 is saved as complex numbers. */
  readonly complex?: readonly string[];
}

const isNames = (names: unknown): boolean => Array.isArray(names) && names.every((key) => typeof key === "string");

/** Reads a .npy file as a stream, or a .npz file as an object of streams. Complex numbers get a last axis of 2. */
export function load(gpu: Device, file: `${string}.npz`, options?: LoadOptions): Promise<Archive>;
export function load<Result extends Stream | Archive = Stream>(
  gpu: Device,
  file: Source,
  options?: LoadOptions,
): Promise<Result>;
export async function load(gpu: Device, file: Source, options: LoadOptions = {}): Promise<Stream | Archive> {
  checkArity("load", arguments, 3);
  const { dtype, names } = checkOptions("load", options, { ...READ_KINDS, names: "any" });
  demand(names === undefined || isNames(names), "load", "names", "a list of names", names);
  const opened = await open("load", gpu, file, NUMPY_EXTENT, options);
  const streamOf = (name: string, npy: Uint8Array): Stream => upload(name, gpu, decodeNpy(name, npy, dtype), dtype);
  if (!isZip(opened.bytes)) {
    demand(names === undefined, "load", "names", "left out for a file that is no .npz archive", names);
    return streamOf(opened.name, opened.bytes);
  }
  const arrays = await unzipArrays(opened, (all) => names ?? all);
  return gpu.scope(() =>
    Object.fromEntries(arrays.map(([key, npy]) => [key, streamOf(`${opened.name}: the array '${key}'`, npy)])),
  );
}

/** Writes a .npy file, and gives its bytes. */
export async function save(file: Target, arr: Saveable, options: SaveOptions = {}): Promise<ResultArray<"uint8">> {
  checkArity("save", arguments, 3);
  const { complex } = checkOptions("save", options, { complex: "boolean", gzip: "boolean" });
  const path = targetOf("save", file, ".npy");
  return deliver(path, encodeNpy("save", await contentsOf("save", "arr", arr), complex), options);
}

type Named = Readonly<Record<string, Saveable>> | readonly Saveable[];

async function saveArchive(name: string, file: Target, arrays: Named, options: SavezOptions, isCompressed: boolean) {
  const { complex = [] } = checkOptions(name, options, { complex: "any" });
  const path = targetOf(name, file, ".npz");
  const isObject = Object.prototype.toString.call(arrays) === "[object Object]" && !(arrays instanceof Stream);
  demand(isObject || Array.isArray(arrays), name, "arrays", "an object of arrays, such as { a, b }", arrays);
  const entries = Object.entries(arrays).map(([key, x]) => [isObject ? key : `arr_${key}`, x] as const);
  const areKnown = isNames(complex) && complex.every((key) => entries.some(([known]) => known === key));
  demand(areKnown, name, "complex", "a list of the arrays' names", complex);
  for (const [key] of entries)
    demand(/^(?!\/)(?!(.*\/)?\.\.\/)[^\\\0]+$/.test(key), name, "arrays", "named as files within a folder are", key);
  const encoded = entries.map(async ([key, x]) => {
    const contents = await contentsOf(name, key, x);
    return [key, encodeNpy(`${name}: '${key}'`, contents, complex.includes(key))] as const;
  });
  return deliver(path, await zipArrays(await Promise.all(encoded), isCompressed));
}

/** Writes a .npz file, and gives its bytes. The arrays of a list are named `arr_0`, `arr_1` and so on. */
export async function savez(file: Target, arrays: Named, options: SavezOptions = {}): Promise<ResultArray<"uint8">> {
  checkArity("savez", arguments, 3);
  return saveArchive("savez", file, arrays, options, false);
}

/** As `savez`, but the arrays are compressed. */
export async function savezCompressed(
  file: Target,
  arrays: Named,
  options: SavezOptions = {},
): Promise<ResultArray<"uint8">> {
  checkArity("savezCompressed", arguments, 3);
  return saveArchive("savezCompressed", file, arrays, options, true);
}
