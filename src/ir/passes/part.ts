import { times } from "../../base/times.js";
import { Builder } from "../core/builder.js";
import { type KernelIR, makeSlot } from "../core/kernel.js";
import { DOMAIN, type Op, type SourceOp, type Value } from "../core/nodes.js";
import { Rewriter } from "../core/rewrite.js";
import { prune } from "./prune.js";

const OF_SLOT = new Set<Op>(["constant", "element", "gather", "peek", "indexof", "size"]);

/**
 * A kernel that runs over some rows of a domain with `rank` axes, and still sees the positions and sizes of the whole.
 * Its new first slot is the first of those rows, and the rows in all. There must be two rows or more, since that is
 * how an input that was cut differs from one that repeats its only row.
 */
export function partOf(kernel: KernelIR, rank: number): KernelIR {
  const b = new Builder();
  const given = (component: number): Value => b.source("constant", "int", 0, component);
  const outer = rank - 1;
  const values = new Rewriter(b, ({ op, type, slot, data }, args) => {
    if (op === "flat") {
      const sizes = times(outer, (axis) => b.source("size", "int", DOMAIN, axis));
      return b.op(
        "add",
        b.source(op, type, DOMAIN),
        sizes.reduce((skipped, size) => b.op("mul", skipped, size), given(0)),
      );
    }
    if (op !== "position" && !OF_SLOT.has(op)) return undefined;
    const moved = slot === DOMAIN ? slot : slot + 1;
    const own = b.source(op as SourceOp, type, moved, data, args);
    const role = kernel.slots[slot]?.role;
    if (data !== outer || role === "gather" || !["position", "indexof", "size"].includes(op)) return own;
    const whole = op === "size" ? given(1) : b.op("add", own, given(0));
    return role === "input" ? b.select(b.op("eq", b.source("size", "int", moved, outer), 1), own, whole) : whole;
  }).run(kernel.body);
  return { ...kernel, slots: [makeSlot("constant", "int", 2), ...kernel.slots], body: prune(b.finish(values)) };
}
