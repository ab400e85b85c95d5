// Cuts the text of an edge list into rows of fields.

import { type Row as Fields, forEachRow, HEAD_ROWS, plainLines, sampleOf, tidyBlanks } from "../shared/csv.js";
import { FormatError } from "../shared/errors.js";
import { numberOf } from "../shared/lines.js";

export interface TableOptions {
  /** One character, judged from the file by default. A space stands for any run of spaces and tabs. */
  readonly delimiter?: string;
  /** Whether `#` and `%` start comments. By default they do, but a comment that could be an edge is an error. */
  readonly comments?: boolean;
}

export interface Row extends Fields {
  /** The dictionary with which NetworkX ends a line. Its field is left empty. */
  readonly attributes?: string;
}

export interface Comment {
  readonly line: number;
  readonly text: string;
}

export interface Table {
  readonly delimiter: string;
  /** The first rows, from which the layout is judged. Like all rows, they leave out blank lines and comments. */
  readonly head: readonly Row[];
  readonly comments: readonly Comment[];
  forEach(visit: (row: Row) => void): void;
}

export const isNumber = (field?: string): boolean => !Number.isNaN(numberOf(field));

const COMMENT = /^[ \t]*[#%].*/gm;
const TWO_NUMBERS = /^\d[-+.\deE]*[\s,;|]+\d/;
const COMMENT_AFTER_NUMBERS = /^([ \t]*\d[-+.\deE \t,;|]*?)(?:[\t ][#%]|(?<=[.\d])#).*/gm;
/** Two or three numbers, which a list that was typed by hand may part with blanks here and commas there. */
const LOOSE_ROW = /^[ \t]*(\d+)(?:[ \t]*,[ \t]*|[ \t]+)(\d+)(?:(?:[ \t]*,[ \t]*|[ \t]+)([-+.\deE]+))?(?: "\{\}")? *$/gm;
/** A line up to a dictionary that is not in quotes, and the rest of it. */
const BARE_DICTIONARY = /^((?:[^"\n]|"[^"\n]*")*?[ \t,;|])(\{['"}].*)/gm;
/** What shows that a line may have each delimiter. Names have spaces too, so for those it takes two whole words. */
const SIGNS = { "\t": /\t/, ";": /;/, "|": /\|/, ",": /,/, " ": /^[^\s,;|]+ +[^\s,;|]+(?: +[^\s,;|]|$)/ };

/** The delimiter that most lines have. Papa Parse's own guess knows neither runs of blanks nor titles. */
function delimiterOf(name: string, lines: readonly string[]): string {
  const counts = Object.values(SIGNS).map((sign) => lines.filter((line) => sign.test(line)).length);
  const rivals = Object.keys(SIGNS).filter((_, i) => counts[i] === Math.max(...counts));
  // Numbers may be lined up with several tabs.
  const isAligned = lines.length > 1 && lines.slice(1).every((line) => /^[-+.\deE\s]+$/.test(line));
  const isEven = new Set(lines.map((line) => line.split(/\s+/).length)).size === 1;
  if (!counts.some(Boolean) || (isAligned && isEven && lines.some((line) => line.includes("\t\t")))) return " ";
  if (rivals.length === 1) return rivals[0];
  const endsBy = (delimiter: string): string[] => lines[lines.length - 1].split(new RegExp(` *[${delimiter}] *`), 2);
  const found =
    rivals.find((rival) => endsBy(rival).filter(isNumber).length === 2) ??
    rivals.find((rival) => rival === "\t" || (/[;|]/.test(rival) && !/[,;|]/.test(endsBy(rival).join(""))));
  if (found) return found;
  throw new FormatError(`${name}: the fields could be parted by "${rivals.join('" or "')}"; choose with { delimiter }`);
}

/** Visits rows until `visit` returns true. */
function parse(name: string, csv: string, delimiter: string, visit: (row: Row) => unknown): void {
  const hasQuotes = csv.includes('"');
  forEachRow(name, csv, delimiter, ({ line, fields }) => {
    const at = hasQuotes ? fields.findIndex((field) => /^\{['"}]/.test(field)) : -1;
    const rest = at < 0 ? fields : fields.with(at, "");
    return rest.some(Boolean) && visit({ line, fields: rest, attributes: fields[at] });
  });
}

/** Each step rewrites something that is not CSV, and keeps every line at its number. */
export function tableOf(name: string, file: string, options: TableOptions): Table {
  const { text: lines, hinted } = plainLines(file);
  const hasMarks = options.comments !== false && /[#%]/.test(lines);
  const comments: Comment[] = [];
  let csv = lines;
  if (hasMarks) {
    for (const [i, text] of csv.split("\n").entries()) if (/^\s*[#%]/.test(text)) comments.push({ line: i + 1, text });
    csv = csv.replace(COMMENT, "");
  }
  if (csv.includes("{"))
    csv = csv.replace(BARE_DICTIONARY, (_, start, rest: string) => `${start}"${rest.replaceAll('"', '""')}"`);
  // Names may hold marks, blanks and commas, so only a table of numbers is tidied.
  const sample = sampleOf(csv);
  const isNumeric = 2 * sample.filter((line) => TWO_NUMBERS.test(line)).length >= sample.length;
  if (hasMarks && isNumeric) csv = csv.replace(COMMENT_AFTER_NUMBERS, "$1");
  const delimiter = options.delimiter ?? hinted ?? delimiterOf(name, sampleOf(csv));
  const isMixed = isNumeric && !options.delimiter && new RegExp(`[\\d ][${" \t,".replace(delimiter, "")}]`).test(csv);
  // Where tabs are the delimiter, two of them hold an empty field.
  if (isMixed)
    csv = csv.replace(LOOSE_ROW, (row, ...fields) =>
      delimiter === "\t" && /^\t|\t *\t/.test(row) ? row : fields.slice(0, fields[2] ? 3 : 2).join(delimiter),
    );
  csv = tidyBlanks(csv, delimiter);
  if (delimiter === " " && hasMarks) csv = csv.replace(/^([^"\n]*? )#.*/gm, "$1");
  const head: Row[] = [];
  parse(name, csv, delimiter, (row) => head.push(row) === HEAD_ROWS);
  return { delimiter, head, comments, forEach: (visit) => parse(name, csv, delimiter, visit) };
}
