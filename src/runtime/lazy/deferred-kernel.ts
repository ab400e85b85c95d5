// The recipes of a kernel's outputs, for a lazy call.

import { memo } from "../../base/memo.js";
import type { Shape } from "../../base/shape.js";
import { cost, stepCost } from "../../ir/analysis/cost.js";
import { clampIndex } from "../../ir/core/address.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import { type Block, contains, type Op, type Step, type Value } from "../../ir/core/nodes.js";
import { Rewriter } from "../../ir/core/rewrite.js";
import { withoutArrays } from "../../ir/passes/arrays.js";
import { computesDoubles } from "../../ir/passes/doubles.js";
import { prune } from "../../ir/passes/prune.js";
import { decode, encode } from "../../ir/passes/specialise.js";
import type { ElementContext, LazyOperation, Recipe, View } from "./node.js";

const POSITIONAL = new Set<Op>(["position", "indexof", "flat", "count", "peek"]);

const pointwise = memo<KernelIR>();
const outputs = memo<KernelIR>();
let keys = 0;

/** Whether each element depends on nothing but its own inputs, the constants and tables of scalars, and cannot fail. */
export function isPointwise(kernel: KernelIR): boolean {
  const { slots, body, reports } = kernel;
  const needsDraw = (step: Step): boolean =>
    step.kind === "value"
      ? POSITIONAL.has(step.op) || step.op === "fail" || (step.op === "size" && slots[step.slot]?.role !== "gather")
      : step.kind === "loop";
  const hasTables = (): boolean => slots.every(({ role, width }) => role !== "gather" || width === 1);
  return pointwise(kernel, "", () => !reports && hasTables() && !computesDoubles(kernel) && !contains(body, needsDraw));
}

/** The part of a kernel that one output needs. */
function outputOf(kernel: KernelIR, output: number): { body: Block; key: string; work: number } {
  return outputs(kernel, String(output), () => {
    const { slots } = kernel;
    const first = slots.slice(0, output).reduce((sum, { role, width }) => sum + (role === "output" ? width : 0), 0);
    const yields = kernel.body.yields.slice(first, first + slots[output].width);
    // Fused into a kernel, a local array could meet another of the same number.
    const body = withoutArrays(prune({ ...kernel.body, yields }));
    // A routine such as `exp` counts for as much as it does in a stream's method, or it could never be fused.
    const work = cost(body, (step) => Math.min(stepCost(step), 6));
    return { body, key: `call ${keys++}`, work: Math.ceil(work / slots[output].width) };
  });
}

/** `given` holds, by slot, a constant's numbers or a stream. Every input has the shape `domain`, in elements. */
export function deferredRecipe(
  kernel: KernelIR,
  output: number,
  domain: Shape,
  given: readonly (View | readonly number[] | undefined)[],
): Recipe {
  const { slots } = kernel;
  const { width, dtype } = slots[output];
  const { body, key, work } = outputOf(kernel, output);
  const inputs: View[] = [];
  const numbers: number[] = [];
  const widths: number[] = [];
  /** By slot: its place among the inputs or the numbers. */
  const places = given.map((value, slot) => {
    if (!value) return -1;
    if (!("node" in value)) return numbers.push(...value) - value.length;
    widths.push(slots[slot].role === "input" ? slots[slot].width : 0);
    return inputs.push(value) - 1;
  });
  const dtypes = inputs.map(({ node }) => node.dtype);

  const build = (cx: ElementContext): Value => {
    const { b } = cx;
    const values = new Rewriter(b, ({ op, type, slot, data }, args) => {
      const at = places[slot];
      if (op === "constant") return cx.number(at + data, type);
      if (op === "size") return cx.sizes(at).at(-1 - data) ?? b.int(1);
      if (op === "element") return decode(b, cx.component(at, data), dtypes[at], type);
      if (op !== "gather") return undefined;
      const indices = cx.sizes(at).map((size, axis) => clampIndex(b, args[args.length - 1 - axis], size));
      return decode(b, cx.read(at, indices), dtypes[at], type);
    }).run(body);
    return encode(b, b.pick(cx.ownComponent(), values), dtype);
  };
  const isScalar = width === 1 && widths.every((each) => each === 1);
  const operation: LazyOperation = { key, isPointwise: isScalar, work, build, vectors: { width, inputs: widths } };
  return { operation, shape: Object.freeze(width > 1 ? [...domain, width] : domain), inputs, numbers };
}
