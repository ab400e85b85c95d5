import type { Builder } from "../core/builder.js";
import type { Block, Value } from "../core/nodes.js";
import { rewrite } from "../core/rewrite.js";
import { prune } from "./prune.js";

const inverseOf = (b: Builder, size: Value): Value => b.op("div", b.const("float", 1), b.convert(size, "float"));

/**
 * The quotient and remainder of an address. No driver divides integers quickly, and llvmpipe does it one
 * lane at a time, so this refines a float estimate: twice, which leaves it off by at most one.
 */
function divide(b: Builder, whole: Value, size: Value): { quotient: Value; rest: Value } {
  const inverse = inverseOf(b, size);
  const estimate = (value: Value): Value => b.convert(b.op("mul", b.convert(value, "float"), inverse), "int");
  const restOf = (quotient: Value): Value => b.op("sub", whole, b.op("mul", quotient, size));
  const rough = estimate(whole);
  const near = b.op("add", rough, estimate(restOf(rough)));
  const isOver = b.op("lt", restOf(near), 0);
  const isUnder = b.op("le", size, restOf(near));
  const quotient = b.op("add", near, b.select(isOver, b.int(-1), b.convert(isUnder, "int")));
  return { quotient, rest: restOf(quotient) };
}

/** Below this, half a unit outweighs an error of 3 ulp in the reciprocal, so one estimate is exact. */
export const SMALL_DIVIDEND = 2 ** 20;

function divideSmall(b: Builder, whole: Value, size: Value): { quotient: Value; rest: Value } {
  const middle = b.op("add", b.convert(whole, "float"), 0.5);
  const quotient = b.convert(b.op("mul", middle, inverseOf(b, size)), "int");
  return { quotient, rest: b.op("sub", whole, b.op("mul", quotient, size)) };
}

const isFromFragment = ({ op, args }: Value): boolean =>
  op === "fragment" || ((op === "quotient" || op === "rest") && isFromFragment(args[0]));

/** Replaces `quotient` and `rest`, for a GPU that has 32-bit ints. `isSmall` says that every fragment's number is. */
export const expandDivisions = (block: Block, isSmall = false): Block =>
  prune(
    rewrite(block, ({ op, args }, [x, y], b) => {
      if (op !== "quotient" && op !== "rest") return undefined;
      return (isSmall && isFromFragment(args[0]) ? divideSmall : divide)(b, x, y)[op];
    }),
  );
