import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { demand } from "./checks.js";
import { FormatError } from "./errors.js";
import { FLOAT32_RANGE, fitsFloat32 } from "./float32.js";

/** Makes an error that names a line. */
export type Fault = (message: string) => FormatError;

export interface Line {
  readonly words: readonly string[];
  readonly fault: Fault;
}

export const faultAt =
  (name: string, line: number): Fault =>
  (message) =>
    new FormatError(`${name}: line ${line}: ${message}`);

export const quote = (word: string): string => JSON.stringify(word.slice(0, 40));

/** A file's text. Its bytes are UTF-8, unless a byte-order mark says UTF-16. */
export function textOf(name: string, file: string | Uint8Array): string {
  demand(typeof file === "string" || file instanceof Uint8Array, name, "file", "a file's text or bytes", file);
  const text = typeof file === "string" ? file : legacyHookDecode(file);
  if (!text.includes("\0")) return text;
  throw new FormatError(`${name}: the file is not plain text; unpack it if it is compressed, or save it as UTF-8`);
}

/** The lines of a text file that are not blank, split at spaces and commas. A comment after a number is dropped. */
export function* linesOf(name: string, file: string | Uint8Array): Generator<Line, undefined> {
  let count = 0;
  for (const [, line] of textOf(name, file).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const fault = faultAt(name, ++count);
    const words = line.replace(/^(\s*[-+.\d][^#%]*)[#%].*/s, "$1").match(/[^\s,]+/g);
    if (words) yield { words, fault };
  }
}

/** Fortran's `1.5D3` is a number too. */
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?$/i;

/** The word's value, or NaN. */
export const numberOf = (word = ""): number => (DECIMAL.test(word) ? Number(word.replace(/d/i, "e")) : Number.NaN);

/** The word as a number that float32 can hold. One too small for it is an error, or with `flushToZero` is 0. */
export function float32Of(word: string, fault: Fault, flushToZero = false): number {
  const value = numberOf(word);
  if (Number.isNaN(value)) throw fault(`${quote(word)} is not a number`);
  // Even a double takes 1e-400 for 0.
  if (value === 0 ? !/^[^ed]*[1-9]/i.test(word) : fitsFloat32(value)) return value;
  const isSmall = Math.abs(value) < 1;
  if (isSmall && flushToZero) return 0;
  const cure = isSmall ? "{ flushToZero: true } reads it as 0" : "scale the numbers down";
  throw fault(`${quote(word)} is not a number within ${FLOAT32_RANGE}; ${cure}`);
}
