import { formatShape, ShapeError } from "brooklet";
import { isFloat } from "../../shared/dtypes.js";
import type { Contents } from "../arrays.js";
import { textOfNumber } from "../digits.js";
import { encodeLines, matrixShapeOf } from "../text.js";
import { guardName } from "./names.js";

export const delimiterFor = (path: string | null): string => (/\.tsv(\.gz)?$/i.test(path ?? "") ? "\t" : ",");

function headOf(columns: readonly string[], delimiter: string): string {
  // Papa Parse could quote these, but bundlers cannot drop it, so every page that writes any format would carry it.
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
  // Between semicolons, 1.125 could be read as over a thousand, and 1.1250 cannot.
  const textOf = (cell: number): string =>
    delimiter === ";" ? textOfNumber(cell, dtype).replace(/\.\d{3}$/, "$&0") : textOfNumber(cell, dtype);
  return encodeLines(columns ? headOf(columns, delimiter) : "", height, (row) => {
    const cells = Array.from(values.subarray(row * width, (row + 1) * width));
    // NaN is spelt out where an empty cell could be lost: between spaces, in an empty row, or atop an unnamed column.
    const isSpelt = delimiter === " " || cells.every(Number.isNaN) || (!columns && row === 0);
    const fields = cells.map((cell) => (Number.isNaN(cell) && !isSpelt ? "" : textOf(cell)));
    // A first row that starts with "0" could be the header that pandas gives to columns without names.
    if (!columns && row === 0 && fields[0] === "0" && isFloat(dtype)) fields[0] = "0.0";
    return fields.join(delimiter);
  });
}
