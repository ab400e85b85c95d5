import type { Builder } from "../core/builder.js";
import type { Block, Value } from "../core/nodes.js";
import { rewrite } from "../core/rewrite.js";
import { prune } from "./prune.js";

/**
 * The quotient and remainder of an address. No driver divides integers quickly, and llvmpipe does it one
 * lane at a time, so this refines a float estimate: twice, which leaves it off by at most one.
 */
function divide(b: Builder, whole: Value, size: Value): { quotient: Value; rest: Value } {
  const inverse = b.op("div", b.const("float", 1), b.convert(size, "float"));
  const estimate = (value: Value): Value => b.convert(b.op("mul", b.convert(value, "float"), inverse), "int");
  const restOf = (quotient: Value): Value => b.op("sub", whole, b.op("mul", quotient, size));
  const rough = estimate(whole);
  const near = b.op("add", rough, estimate(restOf(rough)));
  const isOver = b.op("lt", restOf(near), 0);
  const isUnder = b.op("le", size, restOf(near));
  const quotient = b.op("add", near, b.select(isOver, b.int(-1), b.convert(isUnder, "int")));
  return { quotient, rest: restOf(quotient) };
}

/** Replaces `quotient` and `rest`, for a GPU that has 32-bit ints. */
export const expandDivisions = (block: Block): Block =>
  prune(rewrite(block, ({ op }, [x, y], b) => (op === "quotient" || op === "rest" ? divide(b, x, y)[op] : undefined)));
