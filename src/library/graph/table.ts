// Cuts the text of an edge list into rows of fields.

import Papa from "papaparse";
import { faultAt } from "../shared/lines.js";

export interface Row {
  readonly line: number;
  /** Without quotes, or blanks around them. */
  readonly fields: readonly string[];
  /** The dictionary with which NetworkX ends a line. Its field is left empty. */
  readonly attributes?: string;
}

export interface Table {
  /** A space stands for any run of spaces and tabs. */
  readonly delimiter: string;
  /** The first rows, from which the layout is judged. Like all rows, they leave out blank lines and comments. */
  readonly head: readonly Row[];
  /** The words of the comment just above the first row, where SNAP and NumPy put the columns' names. */
  readonly caption: readonly string[];
  forEach(visit: (row: Row) => void): void;
}

const HEAD_ROWS = 200;
/** In order of preference: a file with semicolons may have decimal commas. */
const DELIMITERS = ["\t", ";", ",", "|"];
const COMMENT = /^[ \t]*[#%].*/gm;
/** After numbers, any `#` or `%` starts a comment. After names, which may hold them, only a `#` between blanks does. */
const LATE_COMMENT = /^(?=[ \t]*[-+.\d])([-+.\deE \t,;|]*[.\d \t])[#%].*|^([^"\n]*?[ \t])#(?:[ \t].*)?$/gm;
/** A line up to a dictionary that is not in quotes, and the rest of it. */
const BARE_DICTIONARY = /^((?:[^"\n]|"[^"\n]*")*?[ \t,;|])(\{['"}].*)/gm;

/** The delimiter that most lines have. Papa Parse's own guess knows neither runs of blanks nor titles. */
function delimiterOf(text: string): string {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/\S.*/g)) {
    const bare = line.slice(0, 1000).replace(/"[^"]*"/g, "x");
    if (lines.push(bare.trim().replace(/([,;])\t/g, "$1")) === HEAD_ROWS) break;
  }
  const spaced = lines.filter((line) => /^\d+ +\d+(\s|$)/.test(line)).length;
  const counts = DELIMITERS.map((delimiter) => lines.filter((line) => line.includes(delimiter)).length);
  const most = Math.max(...counts);
  const best = DELIMITERS[counts.indexOf(most)];
  // Numbers may be parted by spaces on some lines and tabs on others, or be lined up with several tabs.
  const hasBlanks = spaced > 0 || (lines.length > 1 && isAligned(lines));
  return most === 0 || 2 * most < lines.length || 2 * spaced > lines.length || (best === "\t" && hasBlanks)
    ? " "
    : best;
}

/** Whether some lines have runs of tabs, though all have as many numbers. */
function isAligned(lines: readonly string[]): boolean {
  const widths = new Set(lines.map((line) => (/^[-+.\deE\t]+$/.test(line) ? line.split(/\t+/).length : 0)));
  return widths.size === 1 && !widths.has(0) && lines.some((line) => line.includes("\t\t"));
}

/** Rewrites what is not CSV in the text, and keeps every line at its number. */
function asCsv(text: string, delimiter: string): string {
  if (delimiter === " ") return text.replace(/\t/g, " ").replace(/^([^"\n]*? )#.*/gm, "$1");
  if (!text.includes('"')) return text;
  // A quote after a blank would count as part of the field.
  return text.replace(/(^|[\t,;|]) +"/gm, '$1"');
}

function fieldsOf(raw: string[], delimiter: string): string[] {
  const trimmed = raw.map((field) => field.trim());
  const fields = delimiter === " " && trimmed.includes("") ? trimmed.filter(Boolean) : trimmed;
  // A line of numbers that was added by hand may have another delimiter than the rest.
  return fields.length === 1 && /^\d+[\s,]+\d/.test(fields[0]) ? fields[0].split(/\s+,?\s*|,\s*/) : fields;
}

/** The words of the last line above this one that is not blank, without a comment's mark. */
function captionAbove(text: string, line: number): string[] {
  const above = text.split("\n", line - 1).findLast((line) => line.trim()) ?? "";
  const words = above.replace(/^\s*[#%]+|"/g, "").trim();
  return words.split(/[,;|]/.test(words) ? /[,;|]/ : /\s+/).map((word) => word.trim());
}

/** Visits rows until `visit` returns true. */
function parse(name: string, csv: string, delimiter: string, visit: (row: Row) => unknown): void {
  const hasQuotes = csv.includes('"');
  let next = 1;
  Papa.parse<string[]>(csv, {
    delimiter,
    newline: "\n",
    // That mode would hold all lines at once.
    fastMode: false,
    step({ data, errors }, parser) {
      const line = next++;
      if (errors.length > 0) throw faultAt(name, line)("a quote is not closed at the end of its field");
      if (hasQuotes) for (const field of data) if (field.includes("\n")) next += field.split("\n").length - 1;
      const fields = fieldsOf(data, delimiter);
      const at = hasQuotes ? fields.findIndex((field) => /^"?\{['"}]/.test(field)) : -1;
      const [attributes] = at < 0 ? [] : fields.splice(at, 1, "");
      if (fields.some(Boolean) && visit({ line, fields, attributes }) === true) parser.abort();
    },
  });
}

export function tableOf(name: string, file: string, given?: string): Table {
  const lines = file.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // Excel takes its delimiter from such a first line.
  const [hint = "", hinted] = /^"?sep=(.)"?$/im.exec(lines.slice(0, 8)) ?? [];
  let text = lines.slice(hint.length).replace(COMMENT, "");
  if (text.includes("{"))
    text = text.replace(BARE_DICTIONARY, (_, start, rest: string) => `${start}"${rest.replaceAll('"', '""')}"`);
  if (/[#%]/.test(text)) text = text.replace(LATE_COMMENT, "$1$2");
  const delimiter = given ?? hinted ?? delimiterOf(text);
  const csv = asCsv(text, delimiter);
  const head: Row[] = [];
  parse(name, csv, delimiter, (row) => head.push(row) === HEAD_ROWS);
  const caption = captionAbove(lines, head[0]?.line ?? 1);
  return { delimiter, head, caption, forEach: (visit) => parse(name, csv, delimiter, visit) };
}
