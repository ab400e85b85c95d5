// Finds where the edges of a table start, and what its columns are called.

import type { FormatError } from "../shared/errors.js";
import { faultAt, numberOf } from "../shared/lines.js";
import type { Row, Table } from "./table.js";

export interface ColumnOptions {
  /** Whether the first row names the columns. By default that is judged from the file. */
  readonly header?: boolean;
  /** The column where edges start, by its name or its place from 0. */
  readonly source?: string | number;
  readonly target?: string | number;
  /** The column of the weights, or NetworkX's attribute. With `false`, every edge weighs 1. */
  readonly weight?: string | number | false;
}

/** What columns are usually called, in lower case and without punctuation. */
const USUAL_NAMES = {
  source: /^(node|vertex)?(source|src|from|start|origin)(node|vertex)?(id|name)?$/,
  target: /^(node|vertex)?(target|tgt|to|end|dst|dest|destination)(node|vertex)?(id|name)?$/,
  weight: /^(edge)?(weights?|w|cost|distance|dist|length|value)$/,
  other: /^(|unnamed\d+|(edge|row)?(id|index|key|label|name|type)|timestamp|ts|date|year|colou?r)$/,
};
export type Role = keyof typeof USUAL_NAMES;

/** Whether a column's name is a usual one for a role. A unit in brackets may follow it. */
export const isUsual = (role: Role, name: string): boolean =>
  USUAL_NAMES[role].test(name.toLowerCase().replace(/[([].*|[^\p{L}\d]/gu, ""));

export const isNumber = (field?: string): boolean => !Number.isNaN(numberOf(field));

/** The number of fields, less the empty ones at the end. */
export const widthOf = (fields: readonly string[]): number => fields.findLastIndex(Boolean) + 1;

export const isRepeat = (row: Row, names: readonly string[]): boolean =>
  row.fields.every((field, i) => field === (names[i] ?? ""));

/** Whether a word at the start of this row comes again below it, as a vertex's name does and a column's does not. */
function recurs({ fields, line }: Row, head: readonly Row[]): boolean {
  const words = fields.slice(0, 2).filter((field) => field && !isNumber(field));
  const below = head.filter((row) => row.line > line && !isRepeat(row, fields));
  return below.some((row) => row.fields.slice(0, 2).some((field) => words.includes(field)));
}

function namesBothEnds(fields: readonly string[], options: ColumnOptions): boolean {
  return (["source", "target"] as const).every((role) =>
    fields.some((field) => (typeof options[role] === "string" ? field === options[role] : isUsual(role, field))),
  );
}

/** How many rows at the top have words in every column that holds numbers further down. */
function wordyRows(head: readonly Row[]): number {
  const last = head.findLast(({ fields }) => widthOf(fields) > 1)?.fields ?? [];
  const hasNumber = ({ fields }: Row): boolean =>
    last.some((field, i) => isNumber(field) && /^[-+.]?\d/.test(fields[i]));
  const count = Math.max(head.findIndex(hasNumber), 0);
  const wide = head.slice(0, count).filter(({ fields }) => widthOf(fields) === widthOf(last));
  return wide.length > Math.max(head.length - count, 2) || wide.some((row) => recurs(row, head)) ? 0 : count;
}

export interface Header {
  /** The rows of the table's head that are edges. */
  readonly body: readonly Row[];
  readonly names?: readonly string[];
}

const unclear = (name: string, { line }: Row): FormatError =>
  faultAt(name, line)("this row could be an edge or a header; give { header: true } or { header: false }");

const NAME_TOO_FEW = "the header has a name too few; name every column, or give { source, target } by place";

export function headerOf(name: string, { head, caption, delimiter }: Table, options: ColumnOptions): Header {
  if (options.header === false || head.length === 0) return { body: head };
  const at = (index: number): Header => ({ names: head[index].fields, body: head.slice(index + 1) });
  // Where spaces part the fields, only its number of words tells a header from a title.
  const fits = ({ fields }: Row, below?: Row): boolean =>
    delimiter !== " " || !below || (fields.length >= widthOf(below.fields) && fields.length <= below.fields.length);
  const named = head.findIndex((row, i) => namesBothEnds(row.fields, options) && fits(row, head[i + 1]));
  if (named >= 0 && !head.slice(0, named).some(({ fields }) => isNumber(fields[0]) && isNumber(fields[1]))) {
    if (options.header || !recurs(head[named], head)) return at(named);
    if (named === 0 && !head[0].fields.some(isNumber)) throw unclear(name, head[0]);
  }

  const isTitle = ({ fields }: Row): boolean => delimiter !== " " && widthOf(fields) === 1 && !isNumber(fields[0]);
  const first = head.every(isTitle) ? 0 : head.findIndex((row) => !isTitle(row));
  const count = Math.max(wordyRows(head), first);
  // pandas calls unnamed columns 0, 1 and so on, and leaves its index without a name.
  const isPandas = head[first].fields.every((field, i) => field === (i > 0 ? String(i - 1) : ""));
  if (count === first && (options.header || (isPandas && head[first + 1]?.fields[0]))) return at(first);
  const body = head.slice(count);
  if (count > first) {
    const above = head[count - 1];
    const missing = widthOf(body[0].fields) - widthOf(above.fields);
    if (missing <= 0 && fits(above, body[0])) return at(count - 1);
    // R leaves out the name of its first column, which numbers the rows.
    const mayLackIndex = missing === 1 && above.fields.length > 1 && above.line + 1 === body[0].line;
    if (mayLackIndex && typeof options.source !== "number") throw faultAt(name, above.line)(NAME_TOO_FEW);
  }
  const isCaption = namesBothEnds(caption, options) && caption.length === body[0].fields.length;
  return { body, names: isCaption ? caption : undefined };
}

/** Throws if the first edge may as well be a header: it holds only words, and no other edge has either of its `ids`. */
export function checkFirstEdge(
  name: string,
  [row, next]: readonly Row[],
  ids: readonly unknown[],
  delimiter: string,
): void {
  if (!next || row.attributes || row.fields.some(isNumber)) return;
  // A list with spaces is NetworkX's, which has no header, unless it starts as in "node1 node2" and goes on otherwise.
  const stem = /^(\D+)1 \1[2]$/.exec(`${ids[0]} ${ids[1]}`)?.[1];
  if (delimiter === " " && (!stem || String(ids[2]).startsWith(stem))) return;
  if (ids.lastIndexOf(ids[0]) === 0 && ids.lastIndexOf(ids[1]) === 1) throw unclear(name, row);
}
