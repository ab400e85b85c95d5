// Finds where the edges of a table start, and what its columns are called.

import { isRepeat, widthOf } from "../shared/csv.js";
import type { FormatError } from "../shared/errors.js";
import { faultAt } from "../shared/lines.js";
import { isNumber, type Row, type Table } from "./table.js";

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
  /** Taken for the weight only where no other column could be. The last two are pandas's and R's third columns. */
  measure:
    /^(edge)?(wt|wgt|val|count|freq|frequency|score|rating|strength|capacity|similarity|probability|amount|flow|price|duration|km|miles|minutes|2|v3)$/,
  /** Neither an end nor a weight. */
  other: /^((edge|row)?(id|idx|index|key)|timestamp|unixtime|datetime|date|year|(created|updated)at)$/,
};

/** Whether a column's name is a usual one for a role. A unit in brackets may follow it. */
export const isUsual = (role: keyof typeof USUAL_NAMES, name: string): boolean =>
  USUAL_NAMES[role].test(name.toLowerCase().replace(/[([].*|[^\p{L}\d]/gu, ""));

/** Whether two names differ only as gene1 and gene2, or u and v, do. */
export function isPair(first = "", second = ""): boolean {
  const at = first.split("").findIndex((letter, i) => letter !== second[i]);
  return /^(01|12|ab|ij|uv|xy)$/i.test(first[at] + second[at]) && first.slice(at + 1) === second.slice(at + 1);
}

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
  const last = head.findLast((row) => widthOf(row.fields) > 1 && !isRepeat(row, head[0].fields))?.fields ?? [];
  const hasNumber = ({ fields }: Row): boolean =>
    last.some((field, i) => isNumber(field.replace(",", ".")) && /^[-+.]?\d/.test(fields[i]));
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

/** The header in the first of these rows. With a name too few, it lacks the weight's, or that of R's row numbers. */
function headerIn(name: string, [{ fields: names, line }, ...body]: readonly Row[], options: ColumnOptions): Header {
  if (widthOf(body[0]?.fields ?? []) !== names.length + 1) return { names, body };
  if (typeof options.source === "number") return { body };
  // Row numbers do not repeat, and ids have no fractions.
  const repeats = new Set(body.map(({ fields }) => fields[0])).size < body.length;
  const endsInWeight = options.weight === 2 || repeats || body.some(({ fields }) => Number(fields[2]) % 1);
  if (names.length === 2 && endsInWeight && body.every(({ fields }) => isNumber(fields[2])))
    return { names: [...names, "weight"], body };
  throw faultAt(name, line)("the header has a name too few; name every column, or give { source, target } by place");
}

export function headerOf(name: string, { head, comments, delimiter }: Table, options: ColumnOptions): Header {
  if (options.header === false || head.length === 0) return { body: head };
  const at = (index: number): Header => headerIn(name, head.slice(index), options);
  // Only its number of fields tells a header from a title.
  const fits = (index: number): boolean => {
    const [{ length }, below] = [head[index].fields, (head[index + 1] ?? head[index]).fields];
    return length >= Math.max(widthOf(below) - 1, 2) && (delimiter !== " " || length <= below.length);
  };
  const wordy = wordyRows(head);
  const named = head.findIndex((row, i) => namesBothEnds(row.fields, options) && (delimiter !== " " || fits(i)));
  const [above, row] = [head.slice(0, named), head[named]];
  if (row && !row.attributes && !above.some(({ fields }) => isNumber(fields[0]) && isNumber(fields[1]))) {
    if (options.header || typeof options.source === "string" || named < wordy) return at(named);
    const followsEdge = above.some(({ fields }) => widthOf(fields) === widthOf(row.fields));
    if (followsEdge || row.fields.some(isNumber) || recurs(row, head)) throw unclear(name, row);
    return at(named);
  }

  const isTitle = ({ fields }: Row): boolean => delimiter !== " " && widthOf(fields) === 1 && !isNumber(fields[0]);
  const first = head.every(isTitle) ? 0 : head.findIndex((row) => !isTitle(row));
  if (wordy > first && fits(wordy - 1)) return at(wordy - 1);
  // pandas calls unnamed columns 0, 1 and so on, and leaves its index without a name.
  const isPandas = head[first].fields.every((field, i) => field === (i > 0 ? String(i - 1) : ""));
  if (wordy <= first && (options.header || (isPandas && head[first + 1]?.fields[0]))) return at(first);
  const body = head.slice(Math.max(wordy, first));
  // SNAP and NumPy put the columns' names in a comment.
  const words = comments.findLast(({ line }) => line < head[0].line)?.text.replace(/^\s*[#%]+|"/g, "") ?? "";
  const caption = (/[,;|]/.test(words) ? words.split(/[,;|]/) : words.trim().split(/\s+/)).map((word) => word.trim());
  const hasEnds = namesBothEnds(caption, options) || isPair(caption[1], caption[2]);
  return { body, names: hasEnds && caption.length === body[0].fields.length ? caption : undefined };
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
