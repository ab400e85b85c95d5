import type { PrintField } from "../../ir/core/kernel.js";
import type { Context } from "./context.js";
import { asVector } from "./convert.js";
import { lower } from "./expressions.js";
import type { Token } from "./lexer.js";
import { fail } from "./source.js";
import type { ExpressionOf } from "./syntax.js";

const FIELD = /^%([-+ 0]*)(\d{0,2})(?:\.(\d{0,2}))?l?([diuxXfFeEgG])$/;

/** A format's literal text and its fields, in order. */
function parseFormat(at: Token, format: string): (string | PrintField)[] {
  return format.split(/(%[^a-km-zA-Z%]{0,16}.?)/s).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part === "%%") return "%";
    const [, flags, width, precision, letter] =
      FIELD.exec(part) ?? fail(at, `'printf' has no field ${JSON.stringify(part)}; it has %d, %u, %x, %f, %e and %g`);
    return { flags, width, precision, letter };
  });
}

export function lowerPrintf(cx: Context, { at, args: [first, ...args] }: ExpressionOf<"call">): undefined {
  if (first?.kind !== "string") return fail(first?.at ?? at, "'printf' needs a string in quotes first");
  const pieces = parseFormat(first.at, first.text);
  const fields = pieces.filter((piece) => typeof piece !== "string").length;
  if (fields !== args.length) fail(at, `the format has ${fields} fields, but 'printf' is given ${args.length} values`);
  const vectors = args.map((arg) => asVector(arg.at, lower(cx, arg)).values);
  const { print } = cx.module.options;
  if (print) print(cx, pieces, vectors);
  else cx.warn(at, `'printf' prints only with createDevice({ backend: "cpu" })`);
  return undefined;
}
