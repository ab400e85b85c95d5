// JavaScript's ===, !, if and ?: give a traced value no say, so they silently take one side. The callback's text can show
// that. It is used only to refuse a callback, and never to make the kernel.

const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const PARAMETERS = /^(?:([\w$]+)\s*=>|[\w$\s]*\(([\w$,\s]*)\))([\s\S]*)/;

/** How a callback's text uses one of its parameters. */
export interface Use {
  readonly name: string;
  readonly isMentioned: boolean;
  /** Whether JavaScript compares it, or takes it for true or false. */
  readonly isTested: boolean;
}

function textOf(callback: unknown): string {
  try {
    return `${callback}`.replace(COMMENTS_AND_STRINGS, "$1$1");
  } catch {
    // A host may hide the text of functions, and no kernel depends on it.
    return "";
  }
}

/** By position. It is empty unless all the parameters are plain names. */
export function usesOf(callback: unknown): Use[] {
  const [, only, list = only, body] = PARAMETERS.exec(textOf(callback)) ?? [];
  return (list?.match(/[\w$]+/g) ?? []).map((name) => {
    const word = `(?<![\\w$.]|typeof )${name.replaceAll("$", "\\$")}(?![\\w$])`;
    const has = (...patterns: string[]): boolean => new RegExp(patterns.join("|")).test(body);
    // Minifiers reuse names, and an inner one may be a plain number.
    const isRebound = has(`${word}[\\w$\\s,\\]})]*(=[^=]| of | in )`, `function[^)]*${word}`);
    const isTested = has(
      `${word}\\s*[=!]==(?!\\s*(undefined|null|void))`,
      `(?<!==\\s*)${word}\\s*(\\?[^.?]|&&|\\|\\|)`,
      `((?<!(undefined|null|void 0)\\s*)[=!]==\\s*|!|\\b(if|switch)\\s*\\()${word}(?!\\s*[.[=!])`,
    );
    return { name, isMentioned: has(word, "arguments"), isTested: isTested && !isRebound };
  });
}
