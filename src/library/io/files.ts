// Where the bytes of every format come from, and where they go.

import { ArgumentError, type Device, type DType, type ResultArray, TYPED_ARRAYS } from "brooklet";
import { pathOf, readBytes, writeBytes } from "#data-files";
import { checkDevice, demand, demandOneOf, demandWhole } from "../shared/checks.js";
import { FormatError } from "../shared/errors.js";
import { gunzip, gzip, isGzip } from "./gzip.js";
import { checkBytes, type Extent } from "./limits.js";

/** A file to read: its bytes, or in Node its path or `file:` URL. It may be gzipped. */
export type Source = string | URL | Blob | ArrayBuffer | ArrayBufferView;

/** In Node, the path or `file:` URL to write. With `null` nothing is written, and the caller takes the bytes. */
export type Target = string | URL | null;

export interface ReadOptions {
  /** The dtype of the result, in place of the file's own. A float dtype may round. */
  readonly dtype?: DType;
  /** The most bytes that the file may unpack to. The default is the device's `maxBytes`. */
  readonly maxBytes?: number;
}

export interface WriteOptions {
  /** Whether to gzip the bytes. By default they are gzipped if the path ends in `.gz`. */
  readonly gzip?: boolean;
}

export const READ_KINDS = { dtype: "string", maxBytes: "number" } as const;

export interface Opened {
  /** The function and the file, with which each message starts. */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly maxBytes: number;
}

const isPath = (file: unknown): file is string | URL => typeof file === "string" || file instanceof URL;

function checkedPath(name: string, file: string | URL): string {
  if (/[\r\n]/.test(String(file)))
    throw new ArgumentError(`${name}: a string is a path, not a file's text; pass new Blob([text])`);
  demand(file !== "", name, "file", "a path", file);
  try {
    return pathOf(file);
  } catch (cause) {
    throw new ArgumentError(`${name}: ${(cause as Error).message}`, { cause });
  }
}

async function bytesOf(name: string, file: Source): Promise<Uint8Array> {
  if (file instanceof Blob) return new Uint8Array(await file.arrayBuffer());
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  demand(file instanceof ArrayBuffer, name, "file", "a path, a file URL, a Blob or bytes", file);
  return new Uint8Array(file);
}

/** A file's contents. It is unpacked if its first bytes say that it is gzipped, whatever its name. */
export async function unpacked(name: string, packed: Uint8Array, extent: Extent, maxBytes: number): Promise<Opened> {
  const bytes = isGzip(packed) ? await gunzip(name, packed, extent, maxBytes) : packed;
  if (bytes.length === 0) throw new FormatError(`${name}: the file is empty`);
  checkBytes(name, bytes.length, Infinity, extent.most);
  return { name, bytes, maxBytes };
}

export async function open(
  name: string,
  gpu: Device,
  file: Source,
  extent: Extent,
  options: ReadOptions,
): Promise<Opened> {
  checkDevice(name, gpu);
  const { dtype, maxBytes } = options;
  if (dtype !== undefined) demandOneOf(name, "dtype", dtype, Object.keys(TYPED_ARRAYS));
  if (maxBytes !== undefined && maxBytes !== Infinity) demandWhole(name, "maxBytes", maxBytes);
  const path = isPath(file) ? checkedPath(name, file) : undefined;
  const packed = await (path === undefined ? bytesOf(name, file) : readBytes(path));
  return unpacked(path === undefined ? name : `${name}: ${path}`, packed, extent, maxBytes ?? gpu.info.maxBytes);
}

export const isGzipName = (path: string): boolean => /\.gz$/i.test(path);

/** The path to write, if any. As in NumPy, `extension` is added to one that lacks it. */
export function targetOf(name: string, file: Target, extension = ""): string | null {
  demand(file === null || isPath(file), name, "file", "a path, a file URL or null", file);
  if (file === null) return null;
  const path = checkedPath(name, file);
  return path.toLowerCase().endsWith(extension) || isGzipName(path) ? path : path + extension;
}

export async function deliver(
  path: string | null,
  plain: ResultArray<"uint8">,
  options: WriteOptions = {},
): Promise<ResultArray<"uint8">> {
  const bytes = (options.gzip ?? isGzipName(path ?? "")) ? await gzip(plain) : plain;
  if (path !== null) await writeBytes(path, bytes);
  return bytes;
}
