import { formatShape, ShapeError } from "brooklet";
import { type Contents, textOfNumber } from "../arrays.js";
import { encodeLines, matrixShapeOf } from "../text.js";
import { guardName } from "./names.js";

export const delimiterFor = (path: string | null): string => (/\.tsv(\.gz)?$/i.test(path ?? "") ? "\t" : ",");

function headOf(columns: readonly string[], delimiter: string): string {
  const fields = columns.map(guardName).map((name) => {
    const isBare = /^[\p{L}\d_]+$/u.test(name) && !name.includes(delimiter);
    return isBare ? name : `"${name.replaceAll('"', '""')}"`;
  });
  const line = `${fields.join(delimiter)}\n`;
  // Excel reads UTF-8 only after a byte-order mark.
  return /^\p{ASCII}*$/u.test(line) ? line : `\uFEFF${line}`;
}

export function encodeCsv(
  name: string,
  { values, shape, dtype }: Contents,
  { columns, delimiter = "," }: { readonly columns?: readonly string[]; readonly delimiter?: string },
): Uint8Array<ArrayBuffer> {
  const [height, width] = matrixShapeOf(name, shape);
  if (columns && columns.length !== width)
    throw new ShapeError(`${name}: there are ${columns.length} names for the columns of ${formatShape(shape)}`);
  return encodeLines(columns ? headOf(columns, delimiter) : "", height, (row) => {
    const cells = Array.from(values.subarray(row * width, (row + 1) * width));
    // Readers pass over a row of empty cells, and blanks cannot part them. A column with no name needs a first cell.
    const isSpelt = delimiter === " " || cells.every(Number.isNaN) || (!columns && row === 0);
    return cells.map((cell) => (Number.isNaN(cell) && !isSpelt ? "" : textOfNumber(cell, dtype))).join(delimiter);
  });
}
