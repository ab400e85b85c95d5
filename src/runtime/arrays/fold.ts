// Folds over any axes of an array. The expression that is reduced fuses into the first pass.

import { shapeOperand } from "../../backend/launch.js";
import type { DType } from "../../base/dtype.js";
import { memo } from "../../base/memo.js";
import { formatShape, type Shape, sizeOf } from "../../base/shape.js";
import { ShapeError } from "../../errors.js";
import { Builder } from "../../ir/core/builder.js";
import { makeSlot, STORED_AS } from "../../ir/core/kernel.js";
import { isReal, type Value } from "../../ir/core/nodes.js";
import type { ReducerIR } from "../../ir/kernels/fold.js";
import { extreme } from "../../ops/formulas.js";
import { foldAxis } from "../collectives/reduce.js";
import type { View } from "../lazy/node.js";
import type { MethodCall } from "./method-call.js";

/** From the scalars of the accumulator and then those of an element, the new accumulator. */
type Combine = (b: Builder, ...values: Value[]) => Value[];

/** The best value and its index. NaN is the best of all, and of equals the first is. */
const locate =
  (isLeast: boolean): Combine =>
  (b, x, i, y, k) => {
    const beats = (p: Value, q: Value): Value => {
      const isBetter = isLeast ? b.op("lt", p, q) : b.op("lt", q, p);
      if (!isReal(p.type)) return isBetter;
      return b.op("or", isBetter, b.op("and", b.op("isnan", p), b.op("not", b.op("isnan", q))));
    };
    const isNew = b.op("or", beats(y, x), b.op("and", b.op("lt", k, i), b.op("not", beats(x, y))));
    return [b.select(isNew, y, x), b.select(isNew, k, i)];
  };

const COMBINES = {
  sum: (b, x, y) => [b.op("add", x, y)],
  prod: (b, x, y) => [b.op("mul", x, y)],
  /** Of 64-bit integers, as a low and a high word. */
  wideSum(b, low, high, otherLow, otherHigh) {
    const sum = b.op("add", low, otherLow);
    return [sum, b.op("add", b.op("add", high, otherHigh), b.convert(b.op("lt", sum, low), "int"))];
  },
  /** Of whole floats. It stops short of infinity, which a later 0 would make NaN. */
  roughProd: (b, x, y) => [b.clamp(b.op("mul", x, y), -(2 ** 40), 2 ** 40)],
  min: (b, x, y) => [extreme("min")(b, x, y)],
  max: (b, x, y) => [extreme("max")(b, x, y)],
  argmin: locate(true),
  argmax: locate(false),
} satisfies Record<string, Combine>;

export type FoldName = keyof typeof COMBINES;

const cached = memo<Combine>();

function reducerOf(name: FoldName, dtypes: readonly DType[]): ReducerIR {
  const types = dtypes.map((dtype) => STORED_AS[dtype]);
  const combine: Combine = COMBINES[name];
  return cached(combine, `${types}`, () => {
    const b = new Builder();
    const slots = (["input", "output"] as const).flatMap((role) => types.map((type) => makeSlot(role, type)));
    return { name, slots, body: b.finish(combine(b, ...slots.map(({ type }, i) => b.source("argument", type, 0, i)))) };
  });
}

const kept = (shape: Shape, axes: readonly number[]): Shape =>
  shape.map((size, axis) => (axes.includes(axis) ? 1 : size));

export const countOf = ({ shape }: View, axes: readonly number[]): number => sizeOf(axes.map((axis) => shape[axis]));

/** Reduces `axes` to size 1, and gives each of the reducer's results. `empty` is that of no numbers. */
export function fold(
  call: MethodCall,
  name: FoldName,
  inputs: View[],
  axes: number[],
  empty?: number,
  dtypes = inputs.map(({ node }) => node.dtype),
): View[] {
  const { shape } = inputs[0];
  if (sizeOf(shape) === 0) {
    if (empty === undefined && countOf(inputs[0], axes) === 0)
      call.fail(`has no result for an empty axis of the shape ${formatShape(shape)}`, ShapeError);
    return dtypes.map((dtype) => call.full(kept(shape, axes), empty ?? 0, dtype));
  }
  // Neighbouring axes are one run of memory. The longest run goes first, which leaves the least behind.
  const runs: number[][] = [];
  for (const axis of axes.toSorted()) {
    if (runs.at(-1)?.includes(axis - 1)) runs.at(-1)?.push(axis);
    else runs.push([axis]);
  }
  const [run, ...rest] = runs
    .filter((some) => countOf(inputs[0], some) > 1)
    .sort((a, b) => countOf(inputs[0], b) - countOf(inputs[0], a));
  if (!run) return inputs;

  const merged = shape.toSpliced(run[0], run.length, countOf(inputs[0], run));
  const outputs = dtypes.map((output) => shapeOperand(output));
  const operands = [...inputs.map(({ node }) => node.as(merged)), ...outputs];
  const storages = foldAxis(call.runtime.engine, reducerOf(name, dtypes), operands, merged, run[0], rest.length === 0);
  const partial = storages.map((storage) => call.stored(storage, kept(shape, run)));
  // A partial result has a wider dtype than a narrow input.
  return fold(call, name, partial, rest.flat(), empty, dtypes);
}
