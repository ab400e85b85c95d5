// Marks the operations that fast precision may leave to the GPU.

import { dependencies } from "../analysis/dependence.js";
import { type Block, FAST, isReal, type Op, type PureOp, type Step, walk } from "../core/nodes.js";
import { rewrite } from "../core/rewrite.js";

/** These are exact for whole numbers by default, as `91.0 / 7` is, and code that rounds their results relies on it. */
const OFTEN_WHOLE = new Set<Op>(["div", "sqrt", "exp2", "log2", "pow"]);
/** These promise no exact result, so they can be fast whatever is done with it. */
export const NEVER_WHOLE = new Set<Op>(["rsqrt", "exp", "log", "log10", "sin", "cos", "tanh"]);
const ROUNDING = new Set<Op>(["floor", "ceil", "trunc", "round", "index", "rem"]);

/** The steps whose results reach a rounding, where the last bit may make a difference of 1. */
function roundedLater(block: Block): Set<Step> {
  const graph = dependencies(block);
  const found = new Set<Step>();
  walk(block, (step) => {
    if (step.kind !== "value" || !isReal(step.args[0]?.type)) return;
    if (ROUNDING.has(step.op) || (step.op === "convert" && !isReal(step.type))) found.add(step);
  });
  // The way leads through floats alone. A local array is followed too, by its versions.
  const isOnWay = (step: Step, user: Step): boolean =>
    step.kind === "value" &&
    !NEVER_WHOLE.has(step.op) &&
    (isReal(step.type) || (user.kind === "value" && (user.op === "read" || !isReal(user.type)) && isVersion(step.op)));
  for (const user of found) for (const step of graph.get(user) ?? []) if (isOnWay(step, user)) found.add(step);
  return found;
}

const isVersion = (op: Op): boolean => op === "array" || op === "store" || op === "phi";

export function markFast(block: Block): Block {
  const rounded = roundedLater(block);
  return rewrite(block, (value, args, b) => {
    const { op, type } = value;
    const isFast = type === "float" && (NEVER_WHOLE.has(op) || (OFTEN_WHOLE.has(op) && !rounded.has(value)));
    return isFast ? b.pure(op as PureOp, type, args, FAST) : undefined;
  });
}
