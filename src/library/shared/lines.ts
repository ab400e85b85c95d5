import { demand } from "./checks.js";
import { FormatError } from "./errors.js";

export interface Line {
  readonly words: readonly string[];
  /** An error that names this line. */
  fault(message: string): FormatError;
}

/** Windows PowerShell saves text as UTF-16, which starts with this mark. */
const decode = (bytes: Uint8Array): string =>
  new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);

/** The lines of a text file that are not blank, split at spaces and commas. A comment after a number is dropped. */
export function* linesOf(name: string, file: string | Uint8Array): Generator<Line, undefined> {
  demand(typeof file === "string" || file instanceof Uint8Array, name, "file", "a file's text or bytes", file);
  const text = typeof file === "string" ? file : decode(file);
  let count = 0;
  for (const [, line] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const number = ++count;
    const words = line.replace(/^(\s*[-+.\d][^#%]*)[#%].*/s, "$1").match(/[^\s,]+/g);
    if (words) yield { words, fault: (message) => new FormatError(`${name}: line ${number}: ${message}`) };
  }
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?$/i;

/** The line's words as numbers that float32 can hold. Fortran's `1.5D3` is one too. */
export function numbersOf(line: Line, counts: readonly number[]): number[] {
  const { words } = line;
  if (!counts.includes(words.length)) throw line.fault(`${counts.join(" or ")} numbers are due, not ${words.length}`);
  return words.map((word) => {
    const value = DECIMAL.test(word) ? Number(word.replace(/d/i, "e")) : Number.NaN;
    if (Number.isFinite(Math.fround(value))) return value;
    throw line.fault(`${JSON.stringify(word.slice(0, 40))} is not a number that float32 can hold`);
  });
}
