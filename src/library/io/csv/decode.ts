import type { DType } from "brooklet";
import { isRepeat, type Row, widthOf } from "../../shared/csv.js";
import { isFloat } from "../../shared/dtypes.js";
import type { FormatError } from "../../shared/errors.js";
import { faultAt, quote } from "../../shared/lines.js";
import type { Contents } from "../arrays.js";
import { dtypeForText } from "../digits.js";
import { type CellOptions, Cells, isNumeral, missingTest } from "./cells.js";
import { type Header, type HeaderOptions, headerOf } from "./header.js";
import { checkEncoding, listOf, namesOf, placeOf } from "./names.js";
import { type RowOptions, type Rows, rowsOf } from "./rows.js";

export interface CsvOptions extends RowOptions, HeaderOptions, CellOptions {}

export interface CsvContents extends Contents {
  readonly columns: string[];
}

/** The most cells that a table may have for each character of its file. */
const MAX_GROWTH = 16;
/** What starts a line under a table that is no part of its data. */
const FOOTER = /^(((grand |sub-?)?totals?|sum):?$|(sources?|notes?):)/i;

/**
 * The places of the columns, less the empty ones without a name at either side. Those are left by a delimiter at the
 * end of each line, or by a table that does not start in a sheet's first column.
 */
function placesIn(rows: Rows, { names, body }: Header): number[] {
  let [start, end] = [Infinity, 0];
  const width = (names ?? body[0].fields).length;
  const widen = (fields: readonly string[]): void => {
    [start, end] = [Math.min(start, fields.findIndex(Boolean)), Math.max(end, widthOf(fields))];
  };
  widen(names ?? body[0].fields);
  if (start > 0 || end < width) rows.forEach((row) => void (row.line >= body[0]?.line && widen(row.fields)));
  return Array.from({ length: Math.min(end, width) - start }, (_, i) => start + i);
}

/** `wanted` is the dtype that the caller will convert to, if any. */
export function decodeCsv(name: string, text: string, options: CsvOptions, wanted?: DType): CsvContents {
  const rows = rowsOf(name, text, options);
  const header = headerOf(name, rows, options);
  const { names: fields, body } = header;
  const width = (fields ?? body[0].fields).length;
  const [names, all] = [namesOf(fields, width), placesIn(rows, header)];
  checkEncoding(name, names, options.usecols);
  const places = options.usecols?.map((column) => placeOf(name, column, names)) ?? all;

  function textError({ line, fields: cells }: Row, place: number): FormatError {
    const isMissing = missingTest(options);
    const holdsNumbers = (column: number): boolean => {
      const words = body.map((row) => row.fields[column] ?? "").filter((cell) => !isMissing(cell));
      return 2 * words.filter(isNumeral).length >= words.length;
    };
    const [fault, word, column] = [faultAt(name, line), quote(cells[place]), quote(names[place])];
    if (holdsNumbers(place))
      return fault(
        `${word} in the column ${column} is not a number; list it in { naValues } to read it as NaN, or leave out the line with { skiprows: [${line - 1}] }`,
      );
    const numeric = all.filter(holdsNumbers).map((i) => names[i]);
    const cure = numeric.length > 0 ? `leave it out with { usecols: [${listOf(numeric)}] }` : "no column holds numbers";
    return fault(`the column ${column} holds text, such as ${word}, and a stream holds only numbers; ${cure}`);
  }

  const widthError = ({ line, fields: { length } }: Row, cause: string): FormatError =>
    faultAt(name, line)(`${width} fields are due, not ${length}; ${cause}`);
  const isShort = (row: Row): boolean => row.fields.length <= all[all.length - 1];
  const cells = new Cells(options, wanted !== undefined && isFloat(wanted));
  let height = 0;
  let last: Row | undefined;
  rows.forEach((row) => {
    if (!(row.line >= body[0]?.line) || (fields && isRepeat(row, fields) && !fields.some(isNumeral))) return;
    if (widthOf(row.fields) > width)
      throw widthError(row, "name every column, and quote a field that holds the delimiter");
    // Some programs leave out the empty cells at the end of a row. Between blanks, any cell could be the missing one.
    if (isShort(row) && (rows.delimiter === " " || (row.fields.length === 1 && !isNumeral(row.fields[0]))))
      throw widthError(
        row,
        `the file is cut short, or this is a note to leave out with { skiprows: [${row.line - 1}] }`,
      );
    // Filling in such rows must not make a small file take all the memory.
    if (isShort(row) && height * places.length > MAX_GROWTH * text.length)
      throw widthError(row, "too many rows end this early; give each all its fields");
    const fault = faultAt(name, row.line);
    for (const place of places) if (!cells.add(row.fields[place] ?? "", fault)) throw textError(row, place);
    height++;
    last = row;
  });
  if (last && isShort(last) && rows.endsInLine) throw widthError(last, "the file is cut short");
  const label = last?.fields.find(Boolean) ?? "";
  if (last && options.skipfooter === undefined && FOOTER.test(label))
    throw faultAt(name, last.line)(`${quote(label)} could start a footer or data; give { skipfooter: 1 } or 0`);
  const values = cells.finish(rows.delimiter);
  const columns = places.map((place) => names[place]);
  return { columns, values, shape: [height, places.length], dtype: wanted ?? dtypeForText(values) };
}
