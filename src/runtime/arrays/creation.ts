// Arrays that are computed from their positions, and take no memory.

import { type DType, isDouble, isFloat } from "../../base/dtype.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import type { Value } from "../../ir/core/nodes.js";
import { checkDType, checkShape, describe } from "../host/data.js";
import type { ElementContext, View } from "../lazy/node.js";
import { store } from "../lazy/recipes.js";
import type { MethodCall } from "./method-call.js";

/** `count` numbers, `step` apart. Floats count from the one nearest zero, so that nothing cancels, and end exactly. */
export function sequence(
  call: MethodCall,
  dtype: DType,
  count: number,
  first: number,
  step: number,
  last = first + (count - 1) * step,
): View {
  if (count > 0) for (const number of [first, count > 1 ? first + step : first, last]) call.number(number, dtype);
  const origin = Math.min(Math.max(Math.round(-first / step) || 0, 0), count - 1);
  const isReal = isFloat(dtype) || isDouble(dtype);
  const numbers = isReal ? [first, step, last, first + origin * step, origin, count - 1] : [first | 0, step | 0];
  const build = ({ b, flat, number }: ElementContext): Value => {
    const type = isReal ? STORED_AS[dtype] : "int";
    const from = (start: number, steps: Value): Value =>
      b.op("add", number(start, type), b.op("mul", b.convert(steps, type), number(1, type)));
    if (type === "int") return store(b, from(0, flat()), dtype);
    const inner = b.select(b.op("eq", flat(), 0), number(0, type), from(3, b.op("sub", flat(), number(4, "int"))));
    return store(b, b.select(b.op("eq", flat(), number(5, "int")), number(2, type), inner), dtype);
  };
  return call.make(dtype, [count], { key: "sequence", isPointwise: true, isFree: true, build }, [], numbers);
}

const dtypeOf = (call: MethodCall, dtype: unknown): DType => checkDType(dtype, `the dtype for ${call.name}()`);

/** From `least` to three finite numbers, and perhaps a dtype after them. */
function parse(call: MethodCall, given: unknown[], least: number): [number[], DType | undefined] {
  const args = given.slice(0, given.findLastIndex((arg) => arg !== undefined) + 1);
  const dtype = typeof args.at(-1) === "string" ? dtypeOf(call, args.pop()) : undefined;
  if (args.length < least || args.length > 3 || !args.every(Number.isFinite))
    call.fail(`needs ${least} to 3 finite numbers, but is given ${args.map(describe).join(", ") || "none"}`);
  return [args as number[], dtype];
}

function arange(call: MethodCall, ...given: unknown[]): View {
  const [numbers, dtype] = parse(call, given, 1);
  const [start, stop, step = 1] = numbers.length > 1 ? numbers : [0, numbers[0]];
  if (step === 0) call.fail("needs a step other than 0");
  const usual = Number.isInteger(start) && Number.isInteger(step) ? "int32" : "float32";
  return sequence(call, dtype ?? usual, Math.max(0, Math.ceil((stop - start) / step)), start, step);
}

function linspace(call: MethodCall, ...given: unknown[]): View {
  const [[start, stop, length = 50], dtype = "float32"] = parse(call, given, 2);
  const [count] = checkShape([length], "the shape for linspace()");
  return count > 1
    ? sequence(call, dtype, count, start, (stop - start) / (count - 1), stop)
    : sequence(call, dtype, count, start, 0);
}

function eye(call: MethodCall, ...given: unknown[]): View {
  const [[rows, columns = rows, offset = 0], dtype = "float32"] = parse(call, given, 1);
  const shape = checkShape([rows, columns], "the shape for eye()");
  const build = ({ b, indices, number }: ElementContext): Value => {
    const [row, column] = indices();
    return b.convert(b.op("eq", b.op("sub", column, row), number(0, "int")), STORED_AS[dtype]);
  };
  const operation = { key: "eye", isPointwise: false, isFree: true, build };
  return call.make(dtype, shape, operation, [], [call.number(offset, "int32")]);
}

const full = (call: MethodCall, shape: unknown, value: unknown, dtype: unknown): View =>
  call.full(checkShape(shape, `the shape for ${call.name}()`), value, dtypeOf(call, dtype ?? "float32"));

export const CREATORS = {
  ...{ arange, linspace, eye, full },
  ones: (call: MethodCall, shape: unknown, dtype: unknown) => full(call, shape, 1, dtype),
};
