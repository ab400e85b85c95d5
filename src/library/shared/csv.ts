// What the readers of tables and of edge lists share: cutting delimited text into rows of fields.

import Papa from "papaparse";
import { demand } from "./checks.js";
import { faultAt } from "./lines.js";

export interface Row {
  readonly line: number;
  /** Without quotes, or blanks around them. */
  readonly fields: readonly string[];
}

/** A file's layout is judged from this many rows. */
export const HEAD_ROWS = 200;

export function checkDelimiter(name: string, delimiter = ","): void {
  demand(/^[^"\r\n\uFEFF]$/.test(delimiter), name, "delimiter", "one character, and no quote", delimiter);
}

/** The text with plain line ends, and the delimiter that its first line may name for Excel. That line is left blank. */
export function plainLines(file: string): { text: string; hinted?: string } {
  const lines = file.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const [hint = "", hinted] = /^"?sep=(.)"?$/im.exec(lines.slice(0, 8)) ?? [];
  return { text: lines.slice(hint.length), hinted };
}

/** The start of each of the first lines, with a letter for whatever is in quotes. */
export function sampleOf(text: string): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/\S.*/g)) {
    const bare = line.slice(0, 1000).replace(/"[^"]*"/g, "x");
    if (lines.push(bare.trim().replace(/([,;])\t/g, "$1")) === HEAD_ROWS) break;
  }
  return lines;
}

/** Takes out the blanks that would count as part of a field. A space as the delimiter stands for tabs too. */
export function tidyBlanks(csv: string, delimiter: string): string {
  if (delimiter === " ") return csv.replace(/\t/g, " ");
  return csv.includes('"') ? csv.replace(/(^|[\t,;|]) +"/gm, '$1"') : csv;
}

/** Visits the rows until `visit` returns true. Those whose fields are all empty go to `visitEmpty`, as blank lines do. */
export function forEachRow(
  name: string,
  csv: string,
  delimiter: string,
  visit: (row: Row) => unknown,
  visitEmpty?: (row: Row) => void,
): void {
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
      let fields = data.map((field) => field.trim());
      if (!fields.some(Boolean)) return visitEmpty?.({ line, fields });
      if (delimiter === " " && fields.includes("")) fields = fields.filter(Boolean);
      if (visit({ line, fields }) === true) parser.abort();
    },
  });
}

/** The number of fields, less the empty ones at the end. */
export const widthOf = (fields: readonly string[]): number => fields.findLastIndex(Boolean) + 1;

/** Whether a row is the header again, as where files were joined. */
export const isRepeat = (row: Row, names: readonly string[]): boolean =>
  row.fields.every((field, i) => field === (names[i] ?? ""));
