import type { Diagnostic } from "../../errors.js";

export interface Source {
  readonly file: string;
  readonly text: string;
  /** Where each line starts. It is filled when it is first needed. */
  readonly starts: number[];
  /** What `#line` adds to the number of a line. */
  readonly shift: number;
}

/** A place in a source. A token from a macro's expansion is located where the macro is used. */
export interface Site {
  readonly source: Source;
  readonly offset: number;
  /** For a token from a macro's expansion, its place in the macro's definition. */
  readonly spelled?: Site;
}

/** The most of a source line, or of a name, that a message shows. */
const SHOWN = 120;

/** Drops a byte-order mark, and makes every line end a line feed. */
export function makeSource(file: string, text: string): Source {
  return { file, text: text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), starts: [], shift: 0 };
}

export function locate({ source: { text, starts, shift }, offset }: Site): { line: number; column: number } {
  if (starts.length === 0) {
    starts.push(0);
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
  }
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1 + shift, column: offset - starts[low] + 1 };
}

/** Blanks out control characters, which a terminal would take for commands. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\t]/gu, " ");

export function describeSite(site: Site): string {
  const { line, column } = locate(site);
  return `${printable(site.source.file)}:${line}:${column}`;
}

export function diagnose(site: Site, why: string, severity = "error"): Diagnostic {
  const { source, offset, spelled } = site;
  const { line, column } = locate(site);
  const reason = printable(why.replace(/\w+/g, (word) => (word.length > SHOWN ? `${word.slice(0, SHOWN)}…` : word)));
  const from = offset - Math.min(column - 1, SHOWN / 2);
  const code = printable(source.text.slice(from, from + SHOWN).split("\n", 1)[0]);
  const indent = code.slice(0, offset - from).replace(/[^\t]/gu, " ");
  const gutter = " ".repeat(String(line).length);
  const note = spelled ? `\n${diagnose(spelled, "in this macro", "note").text}` : "";
  const text = `${describeSite(site)}: ${severity}: ${reason}\n ${line} | ${code}\n ${gutter} | ${indent}^${note}`;
  return { file: source.file, line, column, reason, text };
}

/** A compile error, collected by `Faults`. It has no stack trace, since trying host code as kernel code throws many. */
export class Fault {
  constructor(
    readonly site: Site,
    readonly reason: string,
    readonly isFatal = false,
  ) {}
}

export function fail(site: Site, reason: string): never {
  throw new Fault(site, reason);
}

/** Throws an error that ends the compilation, with no search for further errors. */
export function failFatally(site: Site, reason: string): never {
  throw new Fault(site, reason, true);
}
