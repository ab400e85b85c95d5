// Finds where the numbers of a table start, and what its columns are called.

import { type Row, widthOf } from "../../shared/csv.js";
import { FormatError } from "../../shared/errors.js";
import { faultAt, quote } from "../../shared/lines.js";
import { type CellOptions, isNumeral, missingTest } from "./cells.js";
import type { Rows } from "./rows.js";

export interface HeaderOptions {
  /** Whether the first row names the columns. By default that is judged from the file, and a title is passed over. */
  readonly header?: boolean;
  /** The columns to read, in this order, by name or by place from 0. By default all are read. */
  readonly usecols?: readonly (string | number)[];
}

export interface Header {
  /** As the file has them. */
  readonly names?: readonly string[];
  /** The rows of the table's head that hold data. */
  readonly body: readonly Row[];
}

const filled = ({ fields }: Row): number => fields.filter(Boolean).length;
const isYear = (field: string): boolean => /^(1[89]|20)\d\d$/.test(field);

/** Whether a row of numbers could name the columns: by years, or as pandas does, from 0 up. */
function mayBeNames({ fields }: Row, next?: Row): boolean {
  const numerals = fields.filter(isNumeral);
  if (!next || numerals.length < 2) return false;
  if (numerals.every(isYear)) return !next.fields.filter(isNumeral).every(isYear);
  return numerals.every((field, i) => field === String(i)) && next.fields[0] !== String(numerals.length);
}

export function headerOf(name: string, rows: Rows, options: HeaderOptions & CellOptions): Header {
  const { head, caption, delimiter } = rows;
  if (head.length === 0) throw new FormatError(`${name}: the file has no rows`);
  if (options.header === false) return { body: head };
  const isMissing = missingTest(options);
  const isText = (field = ""): boolean => !isNumeral(field) && !isMissing(field);
  const at = (index: number): Header => ({ names: head[index].fields, body: head.slice(index + 1) });
  const unclear = ({ line }: Row, what: string, cure: string): FormatError =>
    faultAt(name, line)(`this row could be ${what}; ${cure}`);

  // The rows further down show how wide the table is, and which columns hold numbers.
  const lower = head.slice(head.length >> 1);
  const width = lower.map(({ fields }) => widthOf(fields)).sort((a, b) => a - b)[lower.length >> 1];
  const holdsNumbers = (column: number): boolean => {
    const cells = lower.map(({ fields }) => fields[column] ?? "");
    const numerals = cells.filter(isNumeral).length;
    return numerals > 0 && numerals >= cells.filter(isText).length;
  };
  const numeric = Array.from({ length: width }, (_, column) => column).filter(holdsNumbers);
  const isWordy = ({ fields }: Row): boolean => numeric.some((column) => isText(fields[column]));
  const hasNumber = ({ fields }: Row): boolean => numeric.some((column) => isNumeral(fields[column] ?? ""));
  const isData = (row: Row): boolean => hasNumber(row) && !isWordy(row);

  const wanted = options.usecols?.filter((column) => typeof column === "string") ?? [];
  const named = wanted.length > 0 ? head.findIndex(({ fields }) => wanted.every((key) => fields.includes(key))) : -1;
  if (named >= 0 && !head.slice(0, named).some((row) => isData(row) && widthOf(row.fields) >= width)) return at(named);

  // Titles and notes may stand above the header, which is the fullest of the rows before the first full row of data.
  const most = Math.max(...lower.map(filled));
  const end = head.findIndex((row) => isData(row) && (filled(row) >= most || !isText(row.fields.find(Boolean))));
  const top = head.slice(0, end < 0 ? head.length : end);
  const fits = (row: Row): boolean => (delimiter === " " ? row.fields.length === width : row.fields.length >= width);
  const candidates = top.filter(
    (row) =>
      fits(row) && !isData(row) && (isWordy(row) || end < 0) && (filled(row) > 1 || widthOf(row.fields) >= width),
  );
  const fullest = Math.max(...candidates.map(filled));
  // In one column, a title is as full as the header.
  const header = candidates[most === 1 && end > 0 ? "findLast" : "find"]((row) => filled(row) === fullest);
  if (header) {
    const lost = top.slice(0, head.indexOf(header)).find((row) => isData(row) && hasNumber(header));
    if (lost) throw unclear(lost, "a note or data", "give { skiprows } or { header: false }");
    return at(head.indexOf(header));
  }

  const start = Math.max(
    head.findIndex((row) => isData(row) || (fits(row) && !row.fields.some(isText))),
    0,
  );
  const [title, first, next] = [head[start - 1], head[start], head[start + 1]];
  if (options.header) return at(start);
  if (title && !mayBeNames(first, next)) {
    const hasFractions = head.slice(start).some(({ fields }) => fields.some((field) => field.includes(".")));
    const mayBeOneColumn = ", ".includes(delimiter) && filled(title) === 1 && !hasFractions;
    if (mayBeOneColumn)
      throw unclear(title, "a title, or the name of one column", 'give { skiprows }, or { delimiter: ";" }');
    if (filled(title) > 1 && (delimiter !== " " || filled(title) === width - 1))
      throw unclear(title, "a title, or a header that lacks a name", "name every column, or give { skiprows }");
  }
  if (!title && caption.length === first.fields.length && caption.some(isText)) return { names: caption, body: head };
  // A label that comes again below it, or is a date, does not name a column.
  const labels = first.fields.filter(
    (field, column) =>
      isText(field) && !/^\d/.test(field) && !head.slice(start + 1).some((row) => row.fields[column] === field),
  );
  const looksNamed = mayBeNames(first, next);
  // pandas leaves its index without a name.
  const hasIndex = first.fields[0] === "" && next?.fields[0] && first.fields.slice(1).every((f, i) => f === String(i));
  if (hasIndex || (looksNamed && labels.length > 0 && first.fields.some(isYear))) return at(start);
  if (looksNamed || (next && labels.length > 0 && !first.fields.some((field) => /\.\d/.test(field)))) {
    const sample = quote(first.fields.join(delimiter));
    throw unclear(first, `a header or data: ${sample}`, "give { header: true } or { header: false }");
  }
  return { body: head.slice(start) };
}
