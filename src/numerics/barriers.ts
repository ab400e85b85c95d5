// Shader compilers simplify floats as if they were real numbers: x * 0 to 0, (a + b) - b to a, exp2(log2(x)) to x. Each
// such rule needs a known constant, one value seen twice, or a function applied to a result that it can see into. This
// pass hides all three behind `opaque`, a barrier to the optimiser.
// Sums and products of distinct run-time values need none.

import { dependencies, reachable } from "../ir/analysis/dependence.js";
import { Builder } from "../ir/core/builder.js";
import { type Block, type Branch, FAST, isRare, type Loop, type Op, type Step, type Value } from "../ir/core/nodes.js";
import { Rewriter } from "../ir/core/rewrite.js";
import { isPure } from "../ir/core/semantics.js";

/** What a driver's optimiser may do. */
export interface Optimiser {
  /** Whether it reorders even a chain of distinct values, such as `a + b + c + d`: one that is output, or only tested. */
  regroups(isInTest: boolean): boolean;
  /** Whether it sees bits as integers. Where those are emulated, it sees the floats behind them. */
  readonly hasIntegers?: boolean;
}

const ARITHMETIC = new Set<Op>(["add", "sub", "mul", "neg"]);
const ORDERINGS = new Set<Op>(["lt", "le", "eq", "ne", "min", "max"]);
/** A longer expression is cut by a barrier, which keeps the pass linear. */
const MAX_LEAVES = 64;

const isSum = ({ op }: Value): boolean => op === "add" || op === "sub";
export const isProduct = ({ op, args }: Value): boolean => op === "mul" || (op === "neg" && isProduct(args[0]));

/** Whether a sum has only products as terms. */
const isDot = (sum: Value): boolean => isSum(sum) && sum.args.every((term) => isProduct(term) || isDot(term));

/** The values that are used more than once, and those that reach a result through floats alone. */
function usesIn(block: Block): [shared: Set<Step>, output: Set<Step>] {
  const graph = dependencies(block);
  const [once, twice] = [new Set<Step>(block.yields), new Set<Step>()];
  for (const [step, inputs] of graph) {
    for (const input of inputs) (once.has(input) ? twice : once).add(input);
    if (step.kind !== "value" || step.type !== "float") graph.delete(step);
  }
  return [twice, reachable(graph, block.yields)];
}

/** Replays a block. It notes what is behind the values where paths join, and hides the first values of sums. */
class JoinRewriter extends Rewriter {
  /** By carried float: its next value. */
  readonly sums = new Map<Value, Value>();

  /** The results of rare branches. Their arms are too unlike for a rule to match both. */
  readonly joins = new Set<Value>();

  protected override branch(branch: Branch): Value[] {
    const { size } = this.b;
    const results = super.branch(branch);
    for (const result of results)
      if (isRare(branch) && result.op === "phi" && result.id >= size) this.joins.add(result);
    return results;
  }

  protected override loop(loop: Loop): Value[] {
    const initial = loop.initial.map((start, i) => {
      const next = loop.body.yields[i];
      if (next.type !== "float" || !isSum(next)) return start;
      this.sums.set(loop.carried[i], next);
      const hidden: Value = { ...start, op: "phi" };
      this.setAll([hidden], [this.b.op("opaque", this.get(start))]);
      return hidden;
    });
    return super.loop({ ...loop, initial });
  }
}

export function addBarriers(block: Block, { regroups, hasIntegers }: Optimiser): Block {
  /** By sum or product: the values in it that a rule could match with the same value elsewhere. */
  const leaves = new Map<Value, readonly Value[]>();
  const leavesOf = (value: Value): readonly Value[] => leaves.get(value) ?? [value];

  const [shared, output] = usesIn(block);

  /** A driver inlines a call, and so sees into its result. What it makes of a fast operation is within the bounds. */
  function isUnknown({ op, args, data }: Value): boolean {
    if (op === "bitcast") return Boolean(hasIntegers) && (args[0].op === "and" || args[0].op === "add");
    return isPure(op)
      ? op === "opaque" || data === FAST
      : op !== "const" && op !== "phi" && op !== "call" && op !== "read" && op !== "lookup";
  }

  const hide = (b: Builder, value: Value): Value =>
    isUnknown(value) || rewriter.joins.has(value) ? value : b.op("opaque", value);

  /** Only an optimiser that regroups can reach the factors of a chain's earlier terms. */
  const termsOf = (value: Value): Value[] =>
    isSum(value) || value.op === "neg" ? [value, ...value.args.flatMap(termsOf)] : [value];

  function arithmetic(b: Builder, value: Value, args: readonly Value[]): Value {
    const isChain = (arg: Value): boolean => arg.op === "neg" || arg.op === value.op || (isSum(arg) && isSum(value));
    // A driver that unrolls a loop sees the sum behind a carried value. It finds no rule for a product of that, or
    // for a running total that goes on in the same way.
    const isCarriedSum = (i: number): boolean => {
      const next = rewriter.sums.get(value.args[i]);
      if (!next || value.op === "mul") return next !== undefined;
      const goesOn = next.op === value.op && (next.op === "add" || i === 0) && args[1 - i].op !== "neg";
      return goesOn && !next.args.every(isProduct) && !regroups(!output.has(value));
    };
    let [x, y] = args.map((arg, i) =>
      (leaves.has(arg) ? !(isChain(arg) && regroups(!output.has(value))) : isCarriedSum(i)) ? arg : hide(b, arg),
    );
    // A driver may cancel or factor what two terms share, but never multiplies a sum out. It does look one step into
    // a factor, to find `a + t * (b - a)`.
    const partsOf = (arg: Value): readonly Value[] =>
      !isSum(arg) ? leavesOf(arg) : value.op === "mul" ? [arg, ...arg.args] : termsOf(arg);
    const isLong = (): boolean => partsOf(x).length + partsOf(y).length > MAX_LEAVES;
    const needsBarrier = (): boolean =>
      isLong() || (isSum(value) && partsOf(x).some((leaf) => partsOf(y).includes(leaf)));
    if (y && needsBarrier()) {
      // A barrier on a product would keep it from being fused.
      if (leaves.has(x) && !leaves.has(y) && !isLong()) y = b.op("opaque", y);
      else if (leaves.has(x) || !isLong()) x = b.op("opaque", x);
      if (needsBarrier()) y = b.op("opaque", y);
      if (needsBarrier() || x === y) x = b.op("opaque", x);
    }
    // Mesa makes `a * b + (c * d + e)` of `a * b + c * d + e`, unless it can fuse `e`. A product with a hidden 1 stops
    // that, and costs a GPU nothing, since it is fused with the sum.
    const fenced = (term: Value, other: Value, own: Value): Value =>
      isSum(value) && isDot(term) && (other.op !== "mul" || shared.has(own))
        ? b.op("mul", term, hide(b, b.const("float", 1)))
        : term;
    const operands = y ? [fenced(x, y, value.args[1]), fenced(y, x, value.args[0])] : [x];
    const result = b.copy(value, operands);
    leaves.set(result, [result, ...operands.flatMap(partsOf)]);
    return result;
  }

  const rewriter = new JoinRewriter(new Builder(), (value, args, b) => {
    const { op } = value;
    const isExempt = isPure(op) ? op === "opaque" || op === "bitcast" : op !== "call";
    if (isExempt || !args.some((arg) => arg.type === "float")) return undefined;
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
    if (value.data === FAST && isPure(op)) return undefined;
    // No rule compares a plain result with a constant that it cannot see, and those for `abs` change only signs.
    const isAgainstConstant = (arg: Value, i: number): boolean =>
      ORDERINGS.has(op) && args[1 - i].op === "const" && !mentions(arg, hide(b, args[1 - i]));
    const isSafe = (arg: Value, i: number): boolean =>
      (leaves.has(arg) || /^(abs|min|max)$/.test(arg.op)) && (op === "abs" || isAgainstConstant(arg, i));
    const hidden = args.map((arg, i) => (arg.type !== "float" || isSafe(arg, i) ? arg : hide(b, arg)));
    if (hidden[0] === hidden[1]) hidden[0] = b.op("opaque", hidden[0]);
    return b.copy(value, hidden);
  });
  return rewriter.b.finish(rewriter.run(block));
}

const mentions = ({ args }: Value, constant: Value): boolean =>
  args.some((arg) => arg === constant || arg.args.includes(constant));
