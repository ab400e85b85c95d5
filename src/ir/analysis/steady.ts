import { type Block, contains, exitsOf, hasLoop, type Loop, type Value } from "../core/nodes.js";
import { dependents } from "./dependence.js";
import { bare } from "./ranges.js";
import { reasons } from "./trip-count.js";

function isCounted({ carried, body }: Loop, { op, args }: Value): boolean {
  const isCounter = (value: Value): boolean => {
    const next = body.yields[carried.indexOf(bare(value))];
    return next?.op === "add" && bare(next.args[1]).op === "const";
  };
  return (op === "lt" || op === "le") && args.some(isCounter);
}

/** Whether a fragment takes as long on any data: each loop is always entered, and is ended by a counter alone. */
export function isSteady(block: Block): boolean {
  const onData = dependents(block, (step) => step.kind === "value" && step.op === "fetch");
  return !contains(block, (step) => {
    if (step.kind !== "loop") return step.kind === "branch" && step.arms.some(hasLoop);
    const tests = exitsOf(step).flatMap((exit) => reasons(exit.condition, 1));
    return onData.has(step) || !tests.every(([test]) => isCounted(step, test));
  });
}
