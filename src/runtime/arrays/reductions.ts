// NumPy's reductions over any axes.

import { type DType, floatOf, isFloat, isNarrow } from "../../base/dtype.js";
import { sizeOf } from "../../base/shape.js";
import { checkDType, describe, tagOf } from "../host/data.js";
import type { View } from "../lazy/node.js";
import { sequence } from "./creation.js";
import { ELEMENTWISE } from "./elementwise.js";
import { countOf, type FoldName, fold } from "./fold.js";
import type { ArrayMethod, MethodCall } from "./method-call.js";
import { prod, sum } from "./totals.js";
import { broadcast, cast, shaped } from "./views.js";

type Reduce = (call: MethodCall, x: View, axes: number[], dtype: DType | undefined, ddof: number) => View;

const best =
  (name: FoldName): Reduce =>
  (call, x, axes) =>
    fold(call, name, [x], axes)[0];

const truths =
  (name: FoldName, empty: number): Reduce =>
  (call, x, axes) =>
    fold(call, name, [ELEMENTWISE.ne(call, x, 0)], axes, empty)[0];

const position =
  (name: FoldName): Reduce =>
  (call, x, axes) => {
    const sizes = x.shape.map((size, axis) => (axes.includes(axis) ? size : 1));
    const indices = shaped(sequence(call, "int32", sizeOf(sizes), 0, 1), sizes);
    return fold(call, name, [x, broadcast(call, indices, x.shape)], axes)[1];
  };

/** Whether float32 would round some of these integers. */
const hasLongIntegers = ({ node }: View): boolean => !isFloat(node.dtype) && !isNarrow(node.dtype);

/** A statistic is computed in float32 at least, where a sum does not overflow early. */
const workingDType = (x: View, dtype = x.node.dtype): DType => (dtype === "float64" ? dtype : "float32");

const average: Reduce = (call, x, axes, dtype, ddof) => {
  const working = workingDType(x, dtype);
  const total = sum(call, x, axes, hasLongIntegers(x) && x.node.dtype !== "int64" ? "int64" : working);
  return ELEMENTWISE.div(call, cast(call, total, working), Math.max(countOf(x, axes) - ddof, 0));
};

/** How far each integer is above the least, which is exact, and keeps the digits that their spread lies in. */
function aboveLeast(call: MethodCall, x: View, axes: number[]): View {
  const above = ELEMENTWISE.sub(call, x, fold(call, "min", [x], axes, 0)[0]);
  return x.node.dtype === "int32" ? cast(call, above, "uint32") : above;
}

/** Two passes, so that a large mean cancels before anything is squared. */
const variance: Reduce = (call, given, axes, dtype, ddof) => {
  const x = cast(call, hasLongIntegers(given) ? aboveLeast(call, given, axes) : given, workingDType(given, dtype));
  const squares = ELEMENTWISE.square(call, ELEMENTWISE.sub(call, x, average(call, x, axes, dtype, 0)));
  return average(call, squares, axes, dtype, ddof);
};

const statistic =
  (reduce: Reduce): Reduce =>
  (call, x, axes, dtype, ddof) =>
    cast(call, reduce(call, x, axes, dtype, ddof), dtype ?? floatOf(x.node.dtype));

function method(reduce: Reduce, names = ["axis", "keepdims", "dtype"]): ArrayMethod {
  return (call, x: View, first: unknown, given: unknown) => {
    // The options may come first.
    if (tagOf(first as object) === "Object" && given === undefined) [first, given] = [undefined, first];
    const options = typeof given === "boolean" ? { keepdims: given } : given;
    const { axis = first, keepdims = false, dtype: named, ddof = 0 }: Record<string, unknown> = Object(options);
    const stray =
      typeof options === "object" ? Object.keys(options ?? {}).find((key) => !names.includes(key)) : options;
    if (stray !== undefined || typeof keepdims !== "boolean")
      call.fail(`takes an axis and then { ${names.join(", ")} }, but is given ${describe(stray ?? keepdims)}`);
    if (axis !== (first ?? axis)) call.fail("is given the axis twice");
    const axes = call.axes(axis, x.shape);
    const dtype = named === undefined ? named : checkDType(named, `the dtype for ${call.name}()`);
    const result = reduce(call, x, axes, dtype, call.whole(ddof, "ddof"));
    return shaped(
      cast(call, result, dtype ?? result.node.dtype),
      result.shape.filter((_, i) => keepdims || !axes.includes(i)),
    );
  };
}

const SPREAD = ["axis", "keepdims", "dtype", "ddof"];

export const REDUCTIONS = {
  sum: method(sum),
  prod: method(prod),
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
