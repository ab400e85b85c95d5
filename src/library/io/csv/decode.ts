import type { DType } from "brooklet";
import { isRepeat, type Row, widthOf } from "../../shared/csv.js";
import { isFloat } from "../../shared/dtypes.js";
import type { FormatError } from "../../shared/errors.js";
import { type Fault, faultAt, quote } from "../../shared/lines.js";
import { type Contents, dtypeForText } from "../arrays.js";
import { type CellOptions, Cells, isNumeral, missingTest } from "./cells.js";
import { type HeaderOptions, headerOf } from "./header.js";
import { listOf, namesOf, placeOf } from "./names.js";
import { type RowOptions, rowsOf } from "./rows.js";

export interface CsvOptions extends RowOptions, HeaderOptions, CellOptions {}

export interface CsvContents extends Contents {
  readonly columns: string[];
}

export function decodeCsv(name: string, text: string, options: CsvOptions, wanted?: DType): CsvContents {
  const rows = rowsOf(name, text, options);
  const { names: fields, body } = headerOf(name, rows, options);
  const width = (fields ?? body[0].fields).length;
  const names = namesOf(fields, width);
  // A delimiter at the end of each line, or a table that does not start in a sheet's first column, leaves empty columns.
  const isBlank = new Set(names.keys());
  for (const place of isBlank) if (fields?.[place] || body.some((row) => row.fields[place])) isBlank.delete(place);
  if (isBlank.size > 0) rows.forEach((row) => void dropFilled(isBlank, row, body[0]?.line));
  const all = [...names.keys()].filter((place) => !isBlank.has(place));
  const places = options.usecols?.map((column) => placeOf(name, column, names)) ?? all;
  const garbled = places.find((place) => names[place].includes("\uFFFD"));
  if (garbled !== undefined)
    throw faultAt(
      name,
      rows.head[0].line,
    )(
      `${quote(names[garbled])} is not UTF-8; save the file so, or give its encoding, such as { encoding: "windows-1252" }`,
    );

  function textFault(place: number, word: string, fault: Fault): FormatError {
    const isMissing = missingTest(options);
    const holdsNumbers = (column: number): boolean => {
      const words = body.map((row) => row.fields[column] ?? "").filter((cell) => !isMissing(cell));
      return 2 * words.filter(isNumeral).length >= words.length;
    };
    if (holdsNumbers(place))
      return fault(
        `${quote(word)} in the column ${quote(names[place])} is not a number; if it marks a missing one, list it in { naValues }, or skip the line with { skiprows }`,
      );
    const numeric = all.filter(holdsNumbers).map((column) => names[column]);
    const cure = numeric.length > 0 ? `leave it out with { usecols: [${listOf(numeric)}] }` : "no column holds numbers";
    return fault(`the column ${quote(names[place])} holds text, such as ${quote(word)}, which no stream can; ${cure}`);
  }

  const cells = new Cells(options, wanted !== undefined && isFloat(wanted));
  let height = 0;
  let short: Row | undefined;
  const wrongWidth = ({ line, fields: { length } }: Row, cause: string): FormatError =>
    faultAt(name, line)(`${width} fields are due, not ${length}; ${cause}`);
  rows.forEach((row) => {
    if (body.length === 0 || row.line < body[0].line || (fields && isRepeat(row, fields))) return;
    if (widthOf(row.fields) > width)
      throw wrongWidth(row, "name every column, and quote a field that holds the delimiter");
    short = row.fields.length <= (all.at(-1) ?? 0) ? row : undefined;
    // Some programs leave out the empty cells at the end of a row. Between blanks, any cell could be the missing one.
    if (short && (rows.delimiter === " " || (row.fields.length === 1 && !isNumeral(row.fields[0]))))
      throw wrongWidth(row, "the file may be cut short, or the line a note to skip with { skiprows }");
    const fault = faultAt(name, row.line);
    for (const place of places)
      if (!cells.add(row.fields[place] ?? "", fault)) throw textFault(place, row.fields[place], fault);
    height++;
  });
  if (short && rows.endsInLine) throw wrongWidth(short, "the file is cut short");
  const values = cells.finish(rows.delimiter);
  const columns = places.map((place) => names[place]);
  return { columns, values, shape: [height, places.length], dtype: wanted ?? dtypeForText(values) };
}

function dropFilled(places: Set<number>, { line, fields }: Row, firstLine = Infinity): void {
  if (line >= firstLine) for (const place of places) if (fields[place]) places.delete(place);
}
