// Which rows of a table hold its data, and whether each is whole.

import { isRepeat, type Row, widthOf } from "../../shared/csv.js";
import type { FormatError } from "../../shared/errors.js";
import { faultAt, quote } from "../../shared/lines.js";
import { isNumeral } from "./cells.js";
import type { Header } from "./header.js";
import type { RowOptions, Rows } from "./rows.js";

export interface BodyOptions extends RowOptions {
  /** Whether a blank line is no row. With `false` it is a row of NaN. A table of one column that has one must say. */
  readonly skipBlankLines?: boolean;
}

export interface Table extends Header {
  readonly rows: Rows;
  /** The fields that a row may have. */
  readonly width: number;
  /** The fields that a row has if it does not end early. */
  readonly fullWidth: number;
  /** How many rows may be read before one that ends early is an error. */
  readonly maxPaddedRows: number;
}

/** What starts a line under a table that is no part of its data. */
const FOOTER = /^(((grand |sub-?)?totals?|sum):?$|(sources?|notes?):)/i;

function checkFooter(name: string, last: Row, lastLine: number, skipfooter?: number): void {
  const label = last.fields.find(Boolean) ?? "";
  if (skipfooter === 0 || !FOOTER.test(label)) return;
  const count = (skipfooter ?? 0) + lastLine - last.line + 1;
  throw faultAt(name, last.line)(`${quote(label)} could start a footer or data; give { skipfooter: ${count} } or 0`);
}

/** Visits the rows of data, of which some may be empty or end early, and counts them. */
export function forEachDataRow(name: string, table: Table, options: BodyOptions, visit: (row: Row) => void): number {
  const { rows, names, firstLine, width, fullWidth, maxPaddedRows } = table;
  const { skipBlankLines } = options;
  const isShort = (row: Row): boolean => row.fields.length < fullWidth;
  const widthError = ({ line, fields: { length } }: Row, cause: string): FormatError =>
    faultAt(name, line)(`${width} fields are due, not ${length}; ${cause}`);
  let height = 0;
  let last: Row | undefined;
  let lastFilled: Row | undefined;

  function take(row: Row): void {
    if (isShort(row) && height > maxPaddedRows)
      throw widthError(row, "too many rows end this early; give each all its fields");
    visit(row);
    height++;
    last = row;
  }

  function takeBlankLinesBefore(end: number): void {
    if (skipBlankLines || (skipBlankLines === undefined && width > 1)) return;
    for (let line = last ? last.line + 1 : firstLine; line < end; line++) {
      if (!rows.isBlank(line)) continue;
      if (skipBlankLines === undefined)
        throw faultAt(
          name,
          line,
        )(
          "in a table of one column, a blank line could be an empty cell; write NaN in it, or give { skipBlankLines: false } or true",
        );
      take({ line, fields: [""] });
    }
  }

  function takeFilled(row: Row): void {
    if (row.line < firstLine || (names && isRepeat(row, names) && !names.some(isNumeral))) return;
    if (widthOf(row.fields) > width)
      throw widthError(row, "name every column, and quote a field that holds the delimiter");
    // Some programs leave out the empty cells at the end of a row. Between blanks, any cell could be the missing one.
    if (isShort(row) && (rows.delimiter === " " || (row.fields.length === 1 && !isNumeral(row.fields[0]))))
      throw widthError(
        row,
        `the file is cut short, or this is a note to leave out with { skiprows: [${row.line - 1}] }`,
      );
    takeBlankLinesBefore(row.line);
    take(row);
    lastFilled = row;
  }

  function takeEmpty(row: Row): void {
    const { length } = row.fields;
    // Spaces make a row only if there is just one between each two cells, as pandas writes it.
    if (row.line < firstLine || length === 1 || (rows.delimiter === " " && length !== width)) return;
    takeBlankLinesBefore(row.line);
    take(row);
  }

  rows.forEach(takeFilled, takeEmpty);
  if (last && isShort(last) && rows.endsInLine) throw widthError(last, "the file is cut short");
  if (last && lastFilled) checkFooter(name, lastFilled, last.line, options.skipfooter);
  return height;
}
