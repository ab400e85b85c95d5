// Finds where the numbers of a table start, and what its columns are called.

import { type Row, widthOf } from "../../shared/csv.js";
import { FormatError } from "../../shared/errors.js";
import { faultAt, quote } from "../../shared/lines.js";
import { type CellOptions, isNumeral, missingTest } from "./cells.js";
import { isCalled } from "./names.js";
import type { Rows } from "./rows.js";

export interface HeaderOptions {
  /** Whether a row names the columns. By default that is judged from the file. A title above it is passed over. */
  readonly header?: boolean;
  /** The columns to read, in this order, by name or by place from 0. By default all are read. */
  readonly usecols?: readonly (string | number)[];
}

export interface Header {
  /** As the file has them. */
  readonly names?: readonly string[];
  /** The rows of the table's head that hold data. */
  readonly body: readonly Row[];
  /** The first line that may hold data. */
  readonly firstLine: number;
}

const filled = ({ fields }: Row): number => fields.filter(Boolean).length;
const isYear = (field: string): boolean => /^(1[89]|20)\d\d$/.test(field);

/** Whether the numbers in a row look like names: they are years, or count from 0 as pandas's do. */
function hasNumbersAsNames({ fields }: Row, next?: Row): boolean {
  const numerals = fields.filter(isNumeral);
  if (!next || numerals.length === 0) return false;
  if (numerals.every(isYear)) return fields.some((field, i) => isYear(field) && !isYear(next.fields[i]));
  return numerals.every((field, i) => field === String(i)) && next.fields[0] !== String(numerals.length);
}

/** Tells kinds of rows apart, by what the rows further down show: how wide the table is, and where its numbers are. */
function judgeOf({ head, delimiter }: Rows, options: CellOptions) {
  const isMissing = missingTest(options);
  const isText = (field = ""): boolean => !isNumeral(field) && !isMissing(field);
  const lower = head.slice(head.length >> 1);
  const width = lower.map(({ fields }) => widthOf(fields)).sort((a, b) => a - b)[lower.length >> 1];
  const numeric = Array.from({ length: width }, (_, column) => column).filter((column) => {
    const cells = lower.map(({ fields }) => fields[column] ?? "");
    return cells.filter(isNumeral).length >= Math.max(cells.filter(isText).length, 1);
  });
  const hasWords = ({ fields }: Row): boolean =>
    numeric.length > 0 ? numeric.some((column) => isText(fields[column])) : fields.some(isText);
  const hasNumbers = ({ fields }: Row): boolean => numeric.some((column) => isNumeral(fields[column] ?? ""));
  const fits = ({ fields }: Row): boolean => (delimiter === " " ? fields.length === width : fields.length >= width);
  const most = Math.max(...lower.map(filled));
  return {
    ...{ isText, hasWords, hasNumbers, width },
    /** A note such as "Year:,2024" has a number too, but starts with a word and is less full than the table. */
    isData: (row: Row): boolean =>
      hasNumbers(row) && !hasWords(row) && (filled(row) >= most || !isText(row.fields.find(Boolean))),
    mayBeHeader: (row: Row): boolean => fits(row) && hasWords(row) && (filled(row) > 1 || widthOf(row.fields) >= width),
  };
}

export function headerOf(name: string, rows: Rows, options: HeaderOptions & CellOptions): Header {
  const { head, caption, delimiter } = rows;
  if (head.length === 0) throw new FormatError(`${name}: the file has no rows`);
  if (options.header === false) return { body: head, firstLine: 1 };
  const { isText, hasWords, hasNumbers, width, isData, mayBeHeader } = judgeOf(rows, options);
  const after = (row: Row): Row[] => head.slice(head.indexOf(row) + 1);
  const under = (row: Row): Header => ({ names: row.fields, body: after(row), firstLine: row.line + 1 });
  const unclear = ({ line, fields }: Row, what = "a header or data", cure = "{ header: true } or { header: false }") =>
    faultAt(name, line)(`${quote(fields.join(delimiter))} could be ${what}; give ${cure}`);
  const top = head.slice(0, head.some(isData) ? head.findIndex(isData) : head.length);

  const keys = options.usecols?.filter((column) => typeof column === "string") ?? [];
  const hasKeys = ({ fields }: Row): boolean => keys.every((key) => fields.some((field) => isCalled(field, key)));
  const named =
    keys.length > 0 && head.slice(0, top.length + 1).find((row) => hasKeys(row) && row.fields.length >= width);
  if (named) return under(named);

  // Titles and notes may stand above the header, which is the fullest row of words before the data.
  const fullest = Math.max(...top.filter(mayBeHeader).map(filled));
  const [first, second] = top.filter((row) => mayBeHeader(row) && filled(row) === fullest);
  // Of two such rows, the second holds units or faulty data, unless a blank line sets the first apart as a title.
  const isTitled = second && second.line > first.line + 1 && after(second)[0]?.line === second.line + 1;
  const header = isTitled && top.length < head.length && !hasNumbers(second) ? second : first;
  if (header) {
    if (options.header || !hasNumbers(header) || hasNumbersAsNames(header, after(header)[0])) return under(header);
    throw unclear(header);
  }

  const start = head.find((row) => !hasWords(row) && (hasNumbers(row) || row.fields.length >= width)) ?? head[0];
  if (options.header) return under(start);
  const [title, below] = [head[head.indexOf(start) - 1], after(start)];
  const body = [start, ...below];
  if (!title && caption.length === start.fields.length && caption.some(isText))
    return { names: caption, body, firstLine: start.line };
  // A label that comes again below it, or is a date, does not name a column.
  const hasLabel = start.fields.some(
    (field, i) => isText(field) && !/^\d/.test(field) && !below.some(({ fields }) => fields[i] === field),
  );
  const hasFraction = ({ fields }: Row): boolean => fields.some((field) => /\.\d/.test(field));
  if (hasNumbersAsNames(start, below[0]) && start.fields.length > 1) {
    // pandas leaves its index without a name.
    if (start.fields[0] === "" ? below[0].fields[0] : hasLabel && start.fields.some(isYear)) return under(start);
    if (start.fields.filter(isNumeral).length > 1) throw unclear(start);
  }
  // pandas calls a lone column "0", and gives each float under it a point or an exponent.
  const isWhole = ({ fields }: Row): boolean => /^[+-]?\d+$/.test(fields[0]);
  if (start.fields.join() === "0" && below.some(hasFraction) && !below.some(isWhole)) throw unclear(start);
  if (hasLabel && below.length > 0 && !hasFraction(start)) throw unclear(start);
  if (title && filled(title) === 1 && ", ".includes(delimiter) && !body.some(hasFraction))
    throw unclear(title, "a title, or the name of one column", '{ skiprows }, or { delimiter: ";" }');
  if (title && filled(title) > 1 && (delimiter !== " " || filled(title) === width - 1))
    throw unclear(title, "a title, or a header that lacks a name", "every column a name, or { skiprows }");
  return { body, firstLine: title ? start.line : 1 };
}
