// NumPy's reductions over any axes. The expression that is reduced fuses into the first pass.

import { shapeOperand } from "../../backend/launch.js";
import { type DType, floatOf } from "../../base/dtype.js";
import { memo } from "../../base/memo.js";
import { formatShape, type Shape, sizeOf } from "../../base/shape.js";
import { ShapeError } from "../../errors.js";
import { Builder } from "../../ir/core/builder.js";
import { makeSlot, STORED_AS } from "../../ir/core/kernel.js";
import { isReal, type Value } from "../../ir/core/nodes.js";
import type { ReducerIR } from "../../ir/kernels/fold.js";
import { extreme } from "../../ops/formulas.js";
import { foldAxis } from "../collectives/reduce.js";
import { describe } from "../host/data.js";
import type { View } from "../lazy/node.js";
import { sequence } from "./creation.js";
import { ELEMENTWISE } from "./elementwise.js";
import type { ArrayMethod, MethodCall } from "./method-call.js";
import { broadcast, cast, shaped } from "./views.js";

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
  min: (b, x, y) => [extreme("min")(b, x, y)],
  max: (b, x, y) => [extreme("max")(b, x, y)],
  argmin: locate(true),
  argmax: locate(false),
} satisfies Record<string, Combine>;

type Name = keyof typeof COMBINES;

const cached = memo<Combine>();

function reducerOf(name: Name, dtypes: readonly DType[]): ReducerIR {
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

const countOf = ({ shape }: View, axes: readonly number[]): number => sizeOf(axes.map((axis) => shape[axis]));

/** Reduces `axes` to size 1, and gives the last of the reducer's results, as `dtype`. `empty` is that of no numbers. */
function fold(call: MethodCall, name: Name, inputs: View[], axes: number[], dtype: DType, empty?: number): View {
  const { shape } = inputs[0];
  if (sizeOf(shape) === 0) {
    if (empty === undefined && countOf(inputs[0], axes) === 0)
      call.fail(`has no result for an empty axis of the shape ${formatShape(shape)}`, ShapeError);
    return call.full(kept(shape, axes), empty ?? 0, dtype);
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
  if (!run) return cast(call, inputs.at(-1) as View, dtype);

  const dtypes = inputs.map(({ node }) => node.dtype);
  const merged = shape.toSpliced(run[0], run.length, countOf(inputs[0], run));
  const outputs = dtypes.with(-1, dtype).map((output) => shapeOperand(output));
  const operands = [...inputs.map(({ node }) => node.as(merged)), ...outputs];
  const storages = foldAxis(call.runtime.engine, reducerOf(name, dtypes), operands, merged, run[0], rest.length === 0);
  const results = storages.map((storage) => call.stored(storage, kept(shape, run)));
  return fold(call, name, results, rest.flat(), dtype);
}

type Reduce = (call: MethodCall, x: View, axes: number[], ddof: number) => View;

const total =
  (name: Name, empty: number): Reduce =>
  (call, x, axes) =>
    fold(call, name, [x], axes, x.node.dtype === "uint8" ? "uint32" : x.node.dtype, empty);

const best =
  (name: Name): Reduce =>
  (call, x, axes) =>
    fold(call, name, [x], axes, x.node.dtype);

const truths =
  (name: Name, empty: number): Reduce =>
  (call, x, axes) =>
    fold(call, name, [ELEMENTWISE.ne(call, x, 0)], axes, "uint8", empty);

const position =
  (name: Name): Reduce =>
  (call, x, axes) => {
    const sizes = x.shape.map((size, axis) => (axes.includes(axis) ? size : 1));
    const indices = shaped(sequence(call, "int32", sizeOf(sizes), 0, 1), sizes);
    return fold(call, name, [x, broadcast(call, indices, x.shape)], axes, "int32");
  };

const average: Reduce = (call, x, axes, ddof) =>
  ELEMENTWISE.div(call, total("sum", 0)(call, x, axes, 0), Math.max(countOf(x, axes) - ddof, 0));

/** Two passes, so that a large mean cancels before anything is squared. */
const variance: Reduce = (call, x, axes, ddof) =>
  average(call, ELEMENTWISE.square(call, ELEMENTWISE.sub(call, x, average(call, x, axes, 0))), axes, ddof);

/** Works in float32 at least, where a sum neither wraps nor overflows early. */
const statistic =
  (reduce: Reduce): Reduce =>
  (call, x, axes, ddof) => {
    const { dtype } = x.node;
    return cast(call, reduce(call, cast(call, x, dtype === "float64" ? dtype : "float32"), axes, ddof), floatOf(dtype));
  };

function method(reduce: Reduce, names = ["keepdims"]): ArrayMethod {
  return (call, x: View, axis: unknown, given: unknown = {}) => {
    const options = typeof given === "boolean" ? { keepdims: given } : given;
    const { keepdims = false, ddof = 0 }: Record<string, unknown> = Object(options);
    const stray =
      typeof options === "object" ? Object.keys(options ?? {}).find((key) => !names.includes(key)) : options;
    if (stray !== undefined || typeof keepdims !== "boolean")
      call.fail(`takes an axis and then { ${names.join(", ")} }, but is given ${describe(stray ?? keepdims)}`);
    const axes = call.axes(axis, x.shape);
    const result = reduce(call, x, axes, call.whole(ddof, "ddof"));
    return shaped(
      result,
      result.shape.filter((_, i) => keepdims || !axes.includes(i)),
    );
  };
}

const SPREAD = ["keepdims", "ddof"];

export const REDUCTIONS = {
  sum: method(total("sum", 0)),
  prod: method(total("prod", 1)),
  min: method(best("min")),
  max: method(best("max")),
  any: method(truths("max", 0)),
  all: method(truths("min", 1)),
  argmin: method(position("argmin")),
  argmax: method(position("argmax")),
  mean: method(statistic(average)),
  var: method(statistic(variance), SPREAD),
  std: method(
    statistic((call, ...args) => ELEMENTWISE.sqrt(call, variance(call, ...args))),
    SPREAD,
  ),
};
