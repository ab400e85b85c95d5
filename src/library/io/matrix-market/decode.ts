// The Matrix Market format: a banner, the sizes, and then a line for each entry.

import { FormatError } from "../../shared/errors.js";
import { type Fault, type Line, linesOf, numberOf, quote } from "../../shared/lines.js";

/** For each symmetry, the factor by which an entry is mirrored across the diagonal, or 0 if it is not. */
const MIRRORS = new Map([
  ["general", 0],
  ["symmetric", 1],
  ["hermitian", 1],
  ["skew-symmetric", -1],
]);

export interface Banner {
  /** Whether the file lists every cell, and not only the entries with their places. */
  readonly isDense: boolean;
  readonly field: string;
  readonly symmetry: string;
}

/** Counted from 0, and with those that a symmetry implies. */
export interface Entries extends Banner {
  readonly shape: readonly [rows: number, columns: number];
  readonly rows: readonly number[];
  readonly columns: readonly number[];
  /** Two for each entry if the field is complex. */
  readonly values: readonly number[];
}

export interface Reading {
  readonly takesComplex?: boolean;
  /** Is told of the matrix before its entries are read, and throws if it is of no use. */
  accept(banner: Banner, height: number, width: number, count: number): void;
  numberOf(word: string, fault: Fault, banner: Banner): number;
}

function bannerOf(name: string, line: Line | undefined, takesComplex = false): Banner {
  if (!line) throw new FormatError(`${name}: the file is empty`);
  const [banner, object, format, field, symmetry] = line.words.map((word) => word.toLowerCase());
  if (!/^%%?matrixmarket$/.test(banner) || object !== "matrix")
    throw line.fault('the file must start with "%%MatrixMarket matrix"');
  const expect = (word: string | undefined, choices: string[]): void => {
    if (!choices.includes(word ?? ""))
      throw line.fault(`the header has '${word?.slice(0, 40) ?? ""}' where it needs one of ${choices.join(", ")}`);
  };
  expect(format, ["coordinate", "array"]);
  const isDense = format === "array";
  const further = [...(takesComplex ? ["complex"] : []), ...(isDense ? [] : ["pattern"])];
  expect(field, ["real", "double", "integer", "unsigned-integer", ...further]);
  expect(symmetry, [...MIRRORS.keys()]);
  return { isDense, field, symmetry };
}

function* withoutComments(lines: Iterable<Line>): Generator<Line, undefined> {
  for (const line of lines) if (!line.words[0].startsWith("%")) yield line;
}

function wordsOf({ words, fault }: Line, count: number): readonly string[] {
  if (words.length === count) return words;
  throw fault(`${count === 1 ? "1 number is" : `${count} numbers are`} due, not ${words.length}`);
}

export function plainNumber(word: string, fault: Fault): number {
  const value = numberOf(word);
  if (Number.isNaN(value)) throw fault(`${quote(word)} is not a number`);
  return value;
}

/** The places of a dense file, counted from 1: column by column, and of a symmetric matrix only the lower triangle. */
function* densePlaces(height: number, width: number, mirror: number): Generator<number[], number[]> {
  for (let column = 1; column <= width; column++)
    for (let row = mirror === 0 ? 1 : mirror > 0 ? column : column + 1; row <= height; row++) yield [row, column];
  return [];
}

export function decodeMatrixMarket(name: string, file: string | Uint8Array, reading: Reading): Entries {
  const all = linesOf(name, file);
  const banner = bannerOf(name, all.next().value, reading.takesComplex);
  const { isDense, field, symmetry } = banner;
  const mirror = MIRRORS.get(symmetry) as number;
  const lines = withoutComments(all);
  const first = lines.next().value;
  if (!first) throw new FormatError(`${name}: the file ends before the matrix's size`);
  const sizes = wordsOf(first, isDense ? 2 : 3).map((word) => plainNumber(word, first.fault));
  if (!sizes.every((size) => Number.isInteger(size) && size >= 0)) throw first.fault("sizes must be whole numbers");
  const [height, width, count = mirror === 0 ? height * width : (height * (height + mirror)) / 2] = sizes;
  if (mirror !== 0 && height !== width) throw first.fault("a symmetric matrix must be square");
  reading.accept(banner, height, width, count);

  const [rows, columns, values]: number[][] = [[], [], []];
  const add = (row: number, column: number, real: number, imaginary: number): void => {
    rows.push(row - 1);
    columns.push(column - 1);
    values.push(real);
    if (field === "complex") values.push(imaginary);
  };
  const [places, indices] = [densePlaces(height, width, mirror), isDense ? 0 : 2];
  const isInside = (index: number, end: number): boolean => Number.isInteger(index) && index >= 1 && index <= end;
  let seen = 0;
  for (const line of lines) {
    if (++seen > count) throw line.fault(`there are more than the ${count} entries that the file declares`);
    const numbers = wordsOf(line, indices + (field === "pattern" ? 0 : field === "complex" ? 2 : 1)).map((word, i) =>
      i < indices ? plainNumber(word, line.fault) : reading.numberOf(word, line.fault, banner),
    );
    const [row, column, real = 1, imaginary = 0] = isDense ? [...places.next().value, ...numbers] : numbers;
    if (!isInside(row, height) || !isInside(column, width))
      throw line.fault(`(${row}, ${column}) is no place in a ${height} × ${width} matrix, counted from 1`);
    if (isDense && real === 0 && imaginary === 0) continue;
    add(row, column, real, imaginary);
    if (mirror !== 0 && row !== column)
      add(column, row, mirror * real, (symmetry === "hermitian" ? -1 : mirror) * imaginary);
  }
  if (seen < count) throw new FormatError(`${name}: the file ends after ${seen} of its ${count} entries`);
  return { ...banner, shape: [height, width], rows, columns, values };
}

/** Every cell of the matrix, row by row. Entries at one place add up. */
export function cellsOf({ shape: [height, width], field, rows, columns, values }: Entries): Float64Array {
  const parts = field === "complex" ? 2 : 1;
  const cells = new Float64Array(height * width * parts);
  for (const [i, value] of values.entries()) {
    const entry = Math.floor(i / parts);
    cells[(rows[entry] * width + columns[entry]) * parts + (i % parts)] += value;
  }
  return cells;
}
