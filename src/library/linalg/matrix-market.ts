import type { Device, Stream } from "brooklet";
import { checkArity, checkDevice, checkOptions } from "../shared/checks.js";
import { FormatError } from "../shared/errors.js";
import { checkFloat32Range } from "../shared/float32.js";
import { float32Of, type Line, linesOf } from "../shared/lines.js";
import { requireRoom, type SparseMatrix, sparseMatrix } from "./sparse.js";

const NAME = "readMatrixMarket";
/** For each symmetry, the factor by which an entry is mirrored across the diagonal, or 0 if it is not. */
const MIRRORS = new Map([
  ["general", 0],
  ["symmetric", 1],
  ["hermitian", 1],
  ["skew-symmetric", -1],
]);

export interface MatrixMarketOptions {
  /** Gives a stream in place of a sparse matrix. A single column is then a vector, as a right-hand side must be. */
  readonly dense?: boolean;
  /** Reads numbers too small for float32 as 0, instead of refusing them. */
  readonly flushToZero?: boolean;
}

function readHeader(line?: Line): { isDense: boolean; isPattern: boolean; mirror: number } {
  if (!line) throw new FormatError(`${NAME}: the file is empty`);
  const [banner, object, format, field, symmetry] = line.words.map((word) => word.toLowerCase());
  if (!/^%%?matrixmarket$/.test(banner) || object !== "matrix")
    throw line.fault('the file must start with "%%MatrixMarket matrix"');
  const expect = (word: string | undefined, choices: string[]): void => {
    if (!choices.includes(word ?? ""))
      throw line.fault(`the header has '${word?.slice(0, 40) ?? ""}' where it needs one of ${choices.join(", ")}`);
  };
  expect(format, ["coordinate", "array"]);
  expect(field, ["real", "double", "integer", "unsigned-integer", ...(format === "array" ? [] : ["pattern"])]);
  expect(symmetry, [...MIRRORS.keys()]);
  return { isDense: format === "array", isPattern: field === "pattern", mirror: MIRRORS.get(symmetry) as number };
}

function* withoutComments(lines: Iterable<Line>): Generator<Line, undefined> {
  for (const line of lines) if (!line.words[0].startsWith("%")) yield line;
}

function numbersOf({ words, fault }: Line, count: number, flushToZero = false): number[] {
  if (words.length === count) return words.map((word) => float32Of(word, fault, flushToZero));
  throw fault(`${count === 1 ? "1 number is" : `${count} numbers are`} due, not ${words.length}`);
}

/** The places of a dense file, counted from 1: column by column, and of a symmetric matrix only the lower triangle. */
function* densePlaces(height: number, width: number, mirror: number): Generator<number[], number[]> {
  for (let column = 1; column <= width; column++)
    for (let row = mirror === 0 ? 1 : mirror > 0 ? column : column + 1; row <= height; row++) yield [row, column];
  return [];
}

/** Reads the text or bytes of a real Matrix Market file. */
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options?: MatrixMarketOptions & { readonly dense?: false },
): SparseMatrix;
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options: MatrixMarketOptions & { readonly dense: true },
): Stream<"float32">;
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options: MatrixMarketOptions = {},
): SparseMatrix | Stream<"float32"> {
  checkArity(NAME, arguments, 3);
  checkDevice(NAME, gpu);
  const { dense, flushToZero } = checkOptions(NAME, options, { dense: "boolean", flushToZero: "boolean" });
  const all = linesOf(NAME, file);
  const { isDense, isPattern, mirror } = readHeader(all.next().value);
  const lines = withoutComments(all);
  const first = lines.next().value;
  if (!first) throw new FormatError(`${NAME}: the file ends before the matrix's size`);
  const sizes = numbersOf(first, isDense ? 2 : 3);
  if (!sizes.every((size) => Number.isInteger(size) && size >= 0)) throw first.fault("sizes must be whole numbers");
  const [height, width, count = mirror === 0 ? height * width : (height * (height + mirror)) / 2] = sizes;
  if (mirror !== 0 && height !== width) throw first.fault("a symmetric matrix must be square");
  requireRoom(NAME, gpu, [height, width, dense ? height * width : count]);

  const [rows, columns, values]: number[][] = [[], [], []];
  const add = (row: number, column: number, value: number): void => {
    rows.push(row - 1);
    columns.push(column - 1);
    values.push(value);
  };
  const places = densePlaces(height, width, mirror);
  let seen = 0;
  for (const line of lines) {
    if (++seen > count) throw line.fault(`there are more than the ${count} entries that the file declares`);
    const numbers = numbersOf(line, isDense ? 1 : isPattern ? 2 : 3, flushToZero);
    const [row, column, value = 1] = isDense ? [...places.next().value, ...numbers] : numbers;
    const isInside = (index: number, end: number): boolean => Number.isInteger(index) && index >= 1 && index <= end;
    if (!isInside(row, height) || !isInside(column, width))
      throw line.fault(`(${row}, ${column}) is no place in a ${height} × ${width} matrix, counted from 1`);
    if (isDense && value === 0) continue;
    add(row, column, value);
    if (mirror !== 0 && row !== column) add(column, row, mirror * value);
  }
  if (seen < count) throw new FormatError(`${NAME}: the file ends after ${seen} of its ${count} entries`);
  if (!dense) return sparseMatrix(gpu, { shape: [height, width], rows, columns, values });
  const cells = new Float64Array(height * width);
  for (const [i, value] of values.entries()) cells[rows[i] * width + columns[i]] += value;
  checkFloat32Range(NAME, "entries", cells);
  return gpu.stream(new Float32Array(cells), width === 1 ? [height] : [height, width]);
}
