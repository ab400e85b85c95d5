// The files behind brooklet/io in Node. A page gets bytes-browser.ts in its place.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { attempt } from "./failure.js";
import { checkTargets, writeAll } from "./write.js";

export function pathOf(file: string | URL): string {
  if (typeof file === "string" && !/^(file|https?):\/\//.test(file)) return file;
  if (String(file).startsWith("file:")) return fileURLToPath(file);
  throw new Error("only files on this machine are opened; fetch() a URL, and pass on `await response.blob()`");
}

export const readBytes = (path: string): Promise<Uint8Array> => attempt(`cannot read ${path}`, () => readFile(path));

export async function writeBytes(path: string, bytes: Uint8Array): Promise<void> {
  await checkTargets([path], []);
  writeAll([{ path, bytes }]);
}
