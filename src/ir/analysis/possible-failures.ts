import { split } from "../core/algebra.js";
import { type Block, blocksOf, type Value } from "../core/nodes.js";
import { ON_AXIS } from "./overflow.js";
import { FULL, type Range, Ranges } from "./ranges.js";
import { type Reason, reasons } from "./trip-count.js";

/** The tests whose outcomes are known where `condition` has this one. */
const factsOf = (condition: Value, outcome: number): Reason[] =>
  reasons(condition, 1 - outcome).map(([test, opposite]) => [test, 1 - opposite]);

/** An order of two ints as `small + gap <= large`. */
function orderOf([{ op, args }, outcome]: Reason): [small: Value, gap: number, large: Value] | undefined {
  if ((op !== "lt" && op !== "le") || args[0].type !== "int") return undefined;
  return outcome ? [args[0], Number(op === "lt"), args[1]] : [args[1], Number(op === "le"), args[0]];
}

/** The statuses of the `fail` steps that may be taken, by their ranges and by the branches and exits before them. */
export function possibleFailures(block: Block): Set<number> {
  const ranges = new Ranges(block, ({ op }) => (ON_AXIS.has(op) ? [0, FULL.int[1]] : undefined), false);
  const possible = new Set<number>();

  const rangeOf = (value: Value, facts: readonly Reason[]): Range => {
    let [low, high] = ranges.of(value);
    const { base, offset } = split(value);
    const moved = base && offset ? rangeOf(base, facts).map((end) => end + offset) : FULL.int;
    if (moved[0] >= FULL.int[0] && moved[1] <= FULL.int[1])
      [low, high] = [Math.max(low, moved[0]), Math.min(high, moved[1])];
    for (const order of facts.map(orderOf)) {
      if (order?.[2] === value) low = Math.max(low, ranges.of(order[0])[0] + order[1]);
      if (order?.[0] === value) high = Math.min(high, ranges.of(order[2])[1] - order[1]);
    }
    return [low, high];
  };

  const visit = ({ steps }: Block, outer: readonly Reason[]): void => {
    const facts = [...outer];
    for (const step of steps) {
      if (step.kind === "exit") facts.push(...factsOf(step.condition, 0));
      for (const [arm, inner] of blocksOf(step).entries())
        visit(inner, step.kind === "branch" ? [...facts, ...factsOf(step.condition, 1 - arm)] : facts);
      if (step.kind !== "value" || step.op !== "fail") continue;
      const holds = (needed: Reason): boolean => {
        const order = orderOf(needed);
        return order !== undefined && rangeOf(order[0], facts)[1] + order[1] <= rangeOf(order[2], facts)[0];
      };
      if (!factsOf(step.args[0], 0).every(holds)) possible.add(step.data);
    }
  };
  visit(block, []);
  return possible;
}
