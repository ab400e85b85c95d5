// Estimates the work in IR, in units of one addition.

import { type Block, blocksOf, isRare, type Loop, type Op, type Step, walk } from "../core/nodes.js";

const READS = new Set<Op>(["gather", "peek", "fetch"]);
/** Most drivers need a long routine in place of each of these. */
const COSTLY = new Set<Op>([
  ...(["rem", "pow", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan"] as const),
  ...(["asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"] as const),
]);
/** On doubles, a GPU runs a long routine for each. */
const EMULATED = new Set<Op>(["add", "sub", "mul", "div", "sqrt", "rsqrt", "convert"]);
/** The iterations to assume for a loop whose end depends on the data. */
const UNKNOWN_TRIPS = 128;

/** A rough measure of the work, and the code, in a step apart from its blocks. */
export function stepCost(step: Step): number {
  if (step.kind !== "value") return 1;
  if (step.body) return cost(step.body);
  if (step.type === "double" && EMULATED.has(step.op)) return 200;
  if (COSTLY.has(step.op)) return step.type === "float" ? 200 : step.type === "double" ? 8000 : 6;
  return READS.has(step.op) ? 6 : 1;
}

/** The cost of one pass through a block, with each loop's body counted once. */
export function cost(block: Block, weigh = stepCost): number {
  let total = 0;
  walk(block, (step) => {
    total += weigh(step);
  });
  return total;
}

/** The work of running a block, with its loops counted and its rare branches left out. A loop with more `trips` than `bound` is guessed at. */
export function runCost(block: Block, trips: (loop: Loop) => number, bound: number): number {
  let total = 0;
  for (const step of block.steps) {
    if (isRare(step)) continue;
    const inner = blocksOf(step).reduce((sum, arm) => sum + runCost(arm, trips, bound), 0);
    total += stepCost(step) + inner * (step.kind !== "loop" ? 1 : trips(step) <= bound ? trips(step) : UNKNOWN_TRIPS);
  }
  return total;
}
