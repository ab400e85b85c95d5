// WebAssembly has arithmetic and roots, all exact. Every other operation becomes a formula or a routine made of those, so
// it runs on vectors, and keeps the bounds that it has on a GPU.

import { Builder } from "../ir/core/builder.js";
import { type Block, contains, type Op, type Value } from "../ir/core/nodes.js";
import { Rewriter, rewrite } from "../ir/core/rewrite.js";
import { isElementary } from "../ir/passes/doubles.js";
import { prune } from "../ir/passes/prune.js";
import { isSmallPower } from "./correct.js";
import { expandElementary } from "./double.js";
import { routineNamed } from "./excerpts.js";
import { functionTest } from "./library.js";

const ROUTINES = new Set<Op>([
  ...(["rem", "ldexp", "half", "pow", "exp", "exp2", "log", "log2", "log10"] as const),
  ...(["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"] as const),
]);

/** Each routine as a function, by its name. */
const functions = new Map<string, Block>();

function inline(b: Builder, name: string, args: readonly Value[]): Value {
  const body = routineNamed(name) as Block;
  return new Rewriter(b, (inner, operands) => {
    if (inner.op === "argument") return args[inner.data];
    // A short routine names its own operation for the rare arguments that it leaves to the full one.
    return needsRoutine(inner, operands) ? callOf(b, `${inner.op}_float`, operands) : formula(inner, operands, b);
  }).run(body)[0];
}

function callOf(b: Builder, name: string, args: readonly Value[]): Value {
  let body = functions.get(name);
  if (!body) {
    const inner = new Builder();
    const parameters = args.map(({ type }, k) => inner.source("argument", type, 0, k));
    body = prune(inner.finish([inline(inner, name, parameters)]));
    functions.set(name, body);
  }
  return b.call(body, args);
}

const isConstant = (args: readonly Value[]): boolean => args.every((arg) => arg.op === "const");

const needsRoutine = ({ op, type }: Value, args: readonly Value[]): boolean =>
  type === "float" && ROUTINES.has(op) && !isConstant(args);

function formula({ op, type }: Value, args: readonly Value[], b: Builder): Value | undefined {
  const [x, y] = args;
  if (isConstant(args)) return undefined;
  switch (op) {
    case "isnan":
      return b.op("ne", x, x);
    case "isinf":
      return b.op("eq", b.op("abs", x), Infinity);
    case "rsqrt":
      return b.op("div", b.const(type, 1), b.op("sqrt", x));
    case "join":
      return b.op("add", b.op("mul", b.convert(y, "double"), 2 ** 32), b.convert(x, "double"));
    case "round": {
      // What is left after the whole part is exact, and twice it has a whole part from a half on.
      const whole = b.op("trunc", x);
      const step = b.op("trunc", b.op("mul", b.op("sub", x, whole), 2));
      return b.select(b.op("eq", x, whole), x, b.op("add", whole, step));
    }
    default:
      return undefined;
  }
}

export function inlineRoutines(given: Block): Block {
  const block = contains(given, isElementary) ? expandElementary(given) : given;
  const isFunction = functionTest(block);
  return prune(
    rewrite(block, (value, args, b) => {
      if (!needsRoutine(value, args)) return formula(value, args, b);
      const { op } = value;
      // The full routine then folds to plain products.
      if (isSmallPower(value, args)) return inline(b, "pow_float", args);
      const name = routineNamed(`${op}_short`) ? `${op}_short` : `${op}_float`;
      const result = (isFunction(value, routineNamed(name) as Block) ? callOf : inline)(b, name, args);
      // A float16 that is only copied keeps all its bits, and the routine would lose the sign of a zero.
      return op === "half" ? b.select(b.op("eq", args[0], 0), args[0], result) : result;
    }),
  );
}
