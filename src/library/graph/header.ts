// Finds where the edges of a table start, and what its columns are called.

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

/** Whether a word of this row comes again below it, as a vertex's name does and a column's does not. */
function recurs({ fields, line }: Row, head: readonly Row[]): boolean {
  const words = new Set(fields.filter((field) => field && !isNumber(field)));
  return head.some((row) => row.line > line && !isRepeat(row, fields) && row.fields.some((field) => words.has(field)));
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
  return wide.length > Math.max(head.length - count, 1) || wide.some((row) => recurs(row, head)) ? 0 : count;
}

export interface Header {
  /** The rows of the table's head that are edges. */
  readonly body: readonly Row[];
  readonly names?: readonly string[];
}

export function headerOf(name: string, { head, caption, delimiter }: Table, options: ColumnOptions): Header {
  if (options.header === false) return { body: head };
  const at = (index: number): Header => ({ names: head[index].fields, body: head.slice(index + 1) });
  const fits = (fields: readonly string[], below?: Row): boolean =>
    delimiter !== " " ||
    !below ||
    fields.length === below.fields.length + (below.attributes ? 1 : 0) ||
    fields.length === below.fields.length;
  const named = head.findIndex((row, i) => namesBothEnds(row.fields, options) && fits(row.fields, head[i + 1]));
  const hasEdgeAbove = head.slice(0, named).some(({ fields }) => isNumber(fields[0]) && isNumber(fields[1]));
  if (named >= 0 && !hasEdgeAbove && (options.header || !recurs(head[named], head))) return at(named);

  const isTitle = ({ fields }: Row): boolean => delimiter !== " " && widthOf(fields) === 1 && !isNumber(fields[0]);
  const first = Math.max(
    head.findIndex((row) => !isTitle(row)),
    0,
  );
  const count = Math.max(wordyRows(head), first);
  // pandas calls unnamed columns 0, 1 and so on, and leaves its index without a name.
  const isPandas = head[first]?.fields.every((field, i) => field === (i > 0 ? String(i - 1) : ""));
  if (count === first && head[first] && (options.header || (isPandas && head[first + 1]?.fields[0]))) return at(first);
  const body = head.slice(count);
  if (count > first) {
    const { fields, line } = head[count - 1];
    const missing = widthOf(body[0].fields) - widthOf(fields);
    if (missing <= 0 && fits(fields, body[0])) return at(count - 1);
    // R leaves out the name of its first column, which numbers the rows.
    if (missing === 1 && fields.length > 1 && line + 1 === body[0].line && typeof options.source !== "number")
      throw faultAt(
        name,
        line,
      )("the header has a name too few; name every column, or give { source, target } by place");
  }
  const isCaption = namesBothEnds(caption, options) && caption.length === body[0]?.fields.length;
  return { body, names: isCaption ? caption : undefined };
}
