// JavaScript's ===, !, if and ?: give a traced value no say, so they silently take one side. The callback's text can show
// that. It is used only to refuse a callback, and never to make the kernel.

import { TraceError } from "../../errors.js";

const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const PARAMETERS = /^(?:([\w$]+)\s*=>|[\w$\s]*\(([^()[\]{}]*)\))([\s\S]*)/;

/** How a callback's text uses one of its parameters. */
export interface Use {
  readonly name: string;
  readonly isMentioned: boolean;
  /** Whether JavaScript compares it with a number, which is a mistake for any traced value. */
  readonly isCompared: boolean;
  /** Whether JavaScript tests it in any way. Of a stream or an optional argument, that may only ask if it is there. */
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

/** By position. It is empty if a parameter is a pattern. */
export function usesOf(callback: unknown): Use[] {
  const [, only, list = only ?? "", body] = PARAMETERS.exec(textOf(callback)) ?? [];
  return [...list.matchAll(/([\w$]+)\s*(=[^,]*)?/g)].map(([, name, isOptional]) => {
    const word = `(?<![\\w$.]|typeof )${name.replaceAll("$", "\\$")}(?![\\w$])`;
    const has = (...patterns: string[]): boolean => new RegExp(patterns.join("|")).test(body);
    // Minifiers reuse names, and an inner one may be a plain number.
    const isRebound = has(
      `${word}(\\s*=[^=]| of | in |[\\w$\\s,{}[\\]]*(\\)\\s*=>|[\\]}]\\s*(=[^=]|of)))`,
      `function[^)]*${word}`,
    );
    const whole = `${word}(\\.[xyzw])?(?!\\s*[\\w.[(])`;
    const isCompared = has(
      `${whole}\\s*[=!]==\\s*-?[.\\d]`,
      `(?<!void )\\d\\s*[=!]==\\s*${whole}`,
      `(switch|Number.is\\w+)\\s*\\(${whole}`,
    );
    const isTested = has(
      `${word}\\s*[=!]==(?!\\s*(undefined|null|void))`,
      `(?<!==\\s*)${word}\\s*(\\?[^.?]|&&|\\|\\|)`,
      `((?<!(undefined|null|void 0)\\s*)[=!]==\\s*|!|\\bif\\s*\\()${whole}(?!\\s*[=!])`,
    );
    return {
      name,
      isMentioned: has(word, "arguments"),
      isCompared: isCompared && !isRebound,
      isTested: (isCompared || (isTested && !isOptional)) && !isRebound,
    };
  });
}

export function refuseTest(what: string): never {
  throw new TraceError(
    `JavaScript's ===, if, ?:, &&, || and ! cannot see the value of ${what}; write t.if(x.eq(1), () => …) or t.select(x.eq(1), a, b)`,
  );
}
