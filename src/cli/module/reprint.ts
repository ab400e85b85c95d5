// Writes preprocessed tokens as Brook source again, with `#line` wherever that keeps their original places.

import type { Token } from "../../frontend/brook/lexer.js";
import { locate } from "../../frontend/brook/source.js";

/** Blank lines up to this many read better than a `#line`. */
const MAX_BLANK_LINES = 2;
const MAX_COLUMN = 160;

/** Whether two tokens that were not adjacent in the source would lex as one if printed with no space between. */
function wouldMerge(left: Token, right: Token): boolean {
  const wereAdjacent = left.source === right.source && left.offset + left.text.length === right.offset;
  if (wereAdjacent && !left.spelled && !right.spelled) return false;
  const pair = left.text.slice(-1) + right.text[0];
  return /[\w.]{2}|[-+*/%&|^<>=!]{2}/.test(pair) || (left.kind === "number" && /e[+-]/i.test(pair));
}

const quote = (file: string): string =>
  `"${file.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, (letter) => `\\x${letter.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;

/** `file` is the name that the printed text is compiled under. `rename` gives a file's name in `#line` directives. */
export function reprint(tokens: readonly Token[], file: string, rename: (file: string) => string): string {
  const lines = [""];
  let [currentFile, currentLine] = [file, 1];
  let previous: Token | undefined;
  for (const token of tokens) {
    const { line, column } = locate(token);
    const isElsewhere = token.source.file !== currentFile;
    const down = line - currentLine;
    if (isElsewhere || down < 0 || down > MAX_BLANK_LINES + 1)
      lines.push(`#line ${line}${isElsewhere ? ` ${quote(rename(token.source.file))}` : ""}`, "");
    else for (let i = 0; i < down; i++) lines.push("");
    [currentFile, currentLine] = [token.source.file, line];
    const { length } = lines[lines.length - 1];
    const least = length > 0 && previous && (token.gap || wouldMerge(previous, token)) ? 1 : 0;
    // After an expanded macro, padding back to the original column would only leave a gap. Loops are the exception,
    // since run-time errors quote their position.
    const keepsColumn =
      column <= MAX_COLUMN && (length === 0 || !previous?.spelled || /^(for|while|do)$/.test(token.text));
    const isSpaced = length === 0 || token.gap;
    lines[lines.length - 1] +=
      " ".repeat(Math.max(least, keepsColumn && isSpaced ? column - 1 - length : 0)) + token.text;
    previous = token;
  }
  return `${lines.join("\n").replace(/^\n#line/, "#line")}\n`;
}
