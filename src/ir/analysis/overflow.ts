import { type Block, type Op, walk } from "../core/nodes.js";
import { FULL, type Range, Ranges } from "./ranges.js";

/** An axis is taken to be no longer than this: a stride that overflowed on a longer one would index nothing. */
const AXIS: Range = [0, 2 ** 26];
/** The sources that are a position or a size, and so are never negative. */
export const ON_AXIS: ReadonlySet<Op> = new Set<Op>(["position", "size", "flat"]);

/** The slots that a block gathers from at an index along the row which may be at either end of int. */
export function overflowingSlots(block: Block): Set<number> {
  const ranges = new Ranges(block, ({ op }) => (ON_AXIS.has(op) ? AXIS : undefined));
  const slots = new Set<number>();
  walk(block, (step) => {
    if (step.kind !== "value" || step.op !== "gather") return;
    if (ranges.of(step.args[0]).some((end, i) => end === FULL.int[i])) slots.add(step.slot);
  });
  return slots;
}
