import { report } from "./checks.js";
import type { Context } from "./context.js";
import { asVector } from "./convert.js";
import { lower } from "./expressions.js";
import { parseFormat } from "./format.js";
import { fail } from "./source.js";
import type { ExpressionOf } from "./syntax.js";

export function lowerPrintf(cx: Context, { at, args: [first, ...args] }: ExpressionOf<"call">): undefined {
  if (first?.kind !== "string") return fail(first?.at ?? at, "'printf' needs a string in quotes first");
  const pieces = parseFormat(first.text, (reason) => fail(first.at, reason));
  const fields = pieces.filter((piece) => typeof piece !== "string").length;
  if (fields !== args.length) fail(at, `the format has ${fields} fields, but 'printf' is given ${args.length} values`);
  const vectors = args.map((arg) => asVector(arg.at, lower(cx, arg)).values);
  if (!cx.module.options.prints) {
    cx.warn(at, `'printf' prints only with createDevice({ backend: "cpu" })`);
    return undefined;
  }
  const widths = vectors.map(({ length }) => length);
  report(cx, cx.b.const("bool", 1), vectors.flat(), {
    isFault: false,
    describe(numbers) {
      const rest = [...numbers];
      let field = 0;
      return pieces
        .map((piece) => (typeof piece === "string" ? piece : rest.splice(0, widths[field++]).map(piece).join(", ")))
        .join("");
    },
  });
  return undefined;
}
