// Shader compilers simplify floats as if they were real numbers: x * 0 to 0, (a + b) - b to a, exp2(log2(x)) to x. Each
// such rule needs a known constant, one value seen twice, or a function applied to a result that it can see into. This
// pass hides all three behind `opaque`, a barrier to the optimiser.
// Sums and products of distinct run-time values need none.

import type { Builder } from "../ir/core/builder.js";
import type { Block, Op, Value } from "../ir/core/nodes.js";
import { rewrite } from "../ir/core/rewrite.js";
import { isPure } from "../ir/core/semantics.js";

const ARITHMETIC = new Set<Op>(["add", "sub", "mul", "neg"]);
/** A longer expression is cut by a barrier, which keeps the pass linear. */
const MAX_LEAVES = 64;

const isUnknown = ({ op }: Value): boolean => op === "opaque" || !(isPure(op) || op === "const" || op === "phi");
const isSum = ({ op }: Value): boolean => op === "add" || op === "sub";

const hide = (b: Builder, value: Value): Value => (isUnknown(value) ? value : b.op("opaque", value));

/** `reassociates` says whether the driver reorders even a chain of distinct values, such as `a + b + c + d`. */
export function addBarriers(block: Block, reassociates: () => boolean): Block {
  const leaves = new Map<Value, readonly Value[]>();
  const leavesOf = (value: Value): readonly Value[] => leaves.get(value) ?? [value];

  function arithmetic(b: Builder, value: Value, args: readonly Value[]): Value {
    const isChain = (arg: Value): boolean => arg.op === "neg" || arg.op === value.op || (isSum(arg) && isSum(value));
    let [x, y] = args.map((arg) => (leaves.has(arg) && !(isChain(arg) && reassociates()) ? arg : hide(b, arg)));
    // A driver may cancel or factor what two terms share, but never multiplies a sum out, so a sum is one factor.
    const partsOf = (arg: Value): readonly Value[] => (value.op === "mul" && isSum(arg) ? [arg] : leavesOf(arg));
    const needsBarrier = (): boolean =>
      partsOf(x).length + partsOf(y).length > MAX_LEAVES ||
      (isSum(value) && partsOf(x).some((leaf) => partsOf(y).includes(leaf)));
    if (y && needsBarrier()) {
      if (leaves.has(x) || !leaves.has(y)) x = b.op("opaque", x);
      if (needsBarrier()) y = b.op("opaque", y);
      if (x === y) x = b.op("opaque", x);
    }
    const operands = y ? [x, y] : [x];
    const result = b.copy(value, operands);
    leaves.set(result, [result, ...operands.flatMap(partsOf)]);
    return result;
  }

  return rewrite(block, (value, args, b) => {
    const { op } = value;
    if (!isPure(op) || op === "opaque" || op === "bitcast" || !args.some((arg) => arg.type === "float"))
      return undefined;
    if (ARITHMETIC.has(op)) return arithmetic(b, value, args);
    if (op === "select") {
      // Without a barrier, `a < b ? a : b` becomes `min`, which treats NaN differently. Mesa hoists whatever both arms
      // do out of the select, even a barrier, so the barrier goes in the comparison.
      const [left, right] = args[0].args;
      const isOrder = (args[0].op === "lt" || args[0].op === "le") && left.type === "float";
      const isOpen =
        isOrder && left.op !== "opaque" && right.op !== "opaque" && !(args[1].op === "const" && args[2].op === "const");
      if (isOpen) return b.select(b.copy(args[0], [b.op("opaque", left), right]), args[1], args[2]);
      const tested = args[0].args;
      const apart = (arm: Value): Value => (tested.includes(arm) ? b.op("opaque", arm) : arm);
      return b.select(args[0], apart(args[1]), apart(args[2]));
    }
    const [x, y] = args.map((arg) => hide(b, arg));
    return b.copy(value, y ? [x === y ? b.op("opaque", x) : x, y] : [x]);
  });
}
