import type { DType } from "brooklet";
import { type Row, widthOf } from "../../shared/csv.js";
import { isFloat } from "../../shared/dtypes.js";
import type { FormatError } from "../../shared/errors.js";
import { faultAt, quote } from "../../shared/lines.js";
import type { Contents } from "../arrays.js";
import { dtypeForText } from "../digits.js";
import { type BodyOptions, forEachDataRow } from "./body.js";
import { type CellOptions, Cells, isNumeral, missingTest } from "./cells.js";
import { type Header, type HeaderOptions, headerOf } from "./header.js";
import { checkEncoding, listOf, namesOf, placeOf } from "./names.js";
import { type Rows, rowsOf } from "./rows.js";

export interface CsvOptions extends BodyOptions, HeaderOptions, CellOptions {}

export interface CsvContents extends Contents {
  readonly columns: string[];
}

/** The most cells that a table may have for each character of its file, so that short rows cannot fill the memory. */
const MAX_GROWTH = 16;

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

  const cells = new Cells(options, wanted !== undefined && isFloat(wanted));
  const fullWidth = all[all.length - 1] + 1;
  const table = { ...header, rows, width, fullWidth, maxPaddedRows: (MAX_GROWTH * text.length) / places.length };
  const height = forEachDataRow(name, table, options, (row) => {
    const fault = faultAt(name, row.line);
    for (const place of places) if (!cells.add(row.fields[place] ?? "", fault)) throw textError(row, place);
  });
  const values = cells.finish(rows.delimiter);
  const columns = places.map((place) => names[place]);
  return { columns, values, shape: [height, places.length], dtype: wanted ?? dtypeForText(values) };
}
