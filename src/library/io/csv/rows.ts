// Cuts the text of a table into rows, without its comments.

import { forEachRow, HEAD_ROWS, plainLines, type Row, sampleOf, tidyBlanks } from "../../shared/csv.js";
import { isNumeral } from "./cells.js";

export interface RowOptions {
  /** One character, judged from the file by default. A space stands for any run of spaces and tabs. */
  readonly delimiter?: string;
  /** How many lines to skip at the top, or a list of the lines to skip, counted from 0. */
  readonly skiprows?: number | readonly number[];
  /** How many lines to skip at the bottom, not counting blank ones after them. */
  readonly skipfooter?: number;
  /** Whether a line that starts with `#` and a space is a comment. By default it is. */
  readonly comments?: boolean;
}

export interface Rows {
  readonly delimiter: string;
  /** The first rows, from which the layout is judged. */
  readonly head: readonly Row[];
  /** The fields of the comment just above the first row, where NumPy puts the columns' names. */
  readonly caption: readonly string[];
  /** Whether the last line lacks its line end, as it does in a file that is cut short. */
  readonly endsInLine: boolean;
  /** Rows without a filled cell go to `visitEmpty`. So do blank lines, comments and skipped lines, as one empty cell. */
  forEach(visit: (row: Row) => void, visitEmpty?: (row: Row) => void): void;
  /** Whether a line is blank in the file itself, and is not one to skip. */
  isBlank(line: number): boolean;
}

/** In order of preference, since a field is more likely to hold a comma than a tab. */
const DELIMITERS = ["\t", ";", "|", ","];
/** Without the space it could be a cell, such as Excel's #N/A. */
const COMMENT = /^[ \t]*#+(?: .*)?$/gm;

/** Of the delimiters that many lines have, the one that leaves the most in numbers. Papa Parse's guess knows no titles. */
function delimiterOf(lines: readonly string[]): string {
  const numerals = (delimiter: string): string[] =>
    lines.flatMap((line) => line.split(delimiter).filter((field) => isNumeral(field.trim())));
  const rivals = DELIMITERS.filter((delimiter) => {
    const count = lines.filter((line) => line.includes(delimiter)).length;
    return 2 * count >= lines.length || (count > 1 && lines[lines.length - 1].includes(delimiter));
  });
  const scores = rivals.map((rival) => numerals(rival).join("").length);
  if (rivals.length > 0) return rivals[scores.indexOf(Math.max(...scores))];
  const spaced = lines.filter((line) => /\s/.test(line) && line.split(/\s+/).some(isNumeral));
  return 2 * spaced.length >= lines.length ? " " : "\t";
}

function skipTest(skiprows: RowOptions["skiprows"] = 0): (index: number) => boolean {
  if (typeof skiprows === "number") return (index) => index < skiprows;
  const listed = new Set(skiprows);
  return (index) => listed.has(index);
}

function withoutLines(text: string, isSkipped: (index: number) => boolean): string {
  let index = 0;
  return text.replace(/[^\n]*(\n|$)/g, (all, end) => (isSkipped(index++) ? end : all));
}

function withoutFooter(text: string, skipfooter = 0): string {
  if (skipfooter === 0) return text;
  let end = text.trimEnd().length;
  for (let line = 0; line < skipfooter && end > 0; line++) end = text.lastIndexOf("\n", end - 1);
  return text.slice(0, end + 1);
}

/** Each step leaves every line at its number, for messages. */
export function rowsOf(name: string, file: string, options: RowOptions): Rows {
  const { text, hinted } = plainLines(file);
  // DOS marks the end of a file with this character.
  const whole = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  const isSkipped = skipTest(options.skiprows);
  const body = withoutFooter(whole, options.skipfooter);
  const lines = options.skiprows ? withoutLines(body, isSkipped) : body;
  const hasComments = options.comments !== false && lines.includes("#");
  let csv = hasComments ? lines.replace(COMMENT, "") : lines;
  const delimiter = options.delimiter ?? hinted ?? delimiterOf(sampleOf(csv));
  csv = tidyBlanks(csv, delimiter);
  // pandas writes "" for a missing number that would otherwise leave a blank line, or only blanks between its neighbours.
  if (delimiter === " ") csv = csv.replace(/(?<=^| )""(?= |$)/gm, "NaN");
  else if (!csv.replace(/"[^"]*"/g, "").includes(delimiter)) csv = csv.replace(/^""$/gm, "NaN");
  const head: Row[] = [];
  forEachRow(name, csv, delimiter, (row) => head.push(row) === HEAD_ROWS);
  const above = hasComments && head.length > 0 ? (lines.split("\n", head[0].line - 1).at(-1) ?? "") : "";
  const words = above.replace(/^\s*#+|"/g, "").trim();
  let ownLines: string[] | undefined;
  return {
    delimiter,
    head,
    caption: words ? words.split(delimiter === " " ? /\s+/ : delimiter).map((word) => word.trim()) : [],
    endsInLine: !/\n[ \t]*$/.test(csv.slice(-100)),
    forEach: (visit, visitEmpty) => forEachRow(name, csv, delimiter, visit, visitEmpty),
    isBlank(line) {
      ownLines ??= whole.split("\n");
      return !isSkipped(line - 1) && ownLines[line - 1].trim() === "";
    },
  };
}
