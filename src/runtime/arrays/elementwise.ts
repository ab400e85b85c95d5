// The table of operations on streams, with NumPy's broadcasting and promotion.

import { type DType, floatOf, isFloat } from "../../base/dtype.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import type { Value } from "../../ir/core/nodes.js";
import { evaluate } from "../../ir/core/semantics.js";
import { type Method, type MethodName, methodsOf } from "../../ops/methods.js";
import { type Build, type Operation, PROMOTIONS, type Promotion } from "../../ops/operation.js";
import { OPERATIONS, type OperationName } from "../../ops/table.js";
import { fits } from "../host/data.js";
import type { ElementContext, View } from "../lazy/node.js";
import { store } from "../lazy/recipes.js";
import { type ArrayOperand, type MethodCall, promote } from "./method-call.js";
import { broadcast, commonShape } from "./views.js";

/** The shader code that a routine such as `sin` adds to a fused kernel, counted in additions. */
const ROUTINE_WORK = 6;

/** Broadcasts the operands, and converts them to `dtype` for `build`. Its value is stored as `result`. */
function zip(
  call: MethodCall,
  key: string,
  given: readonly ArrayOperand[],
  [dtype, result]: readonly [DType, DType],
  build: Build,
  work?: number,
): View {
  const shape = commonShape(call, given);
  const inputs = given.map((operand) => broadcast(call, call.view(operand, dtype, shape), shape));
  const compute = ({ b, read }: ElementContext): Value =>
    store(b, build(b, ...inputs.map((_, i) => b.convert(read(i), STORED_AS[dtype]))), result);
  return call.make(result, shape, { key: key + dtype, isPointwise: true, work, build: compute }, inputs);
}

/**
 * Compares an integer stream with a number that its dtype cannot hold, exactly and with no float64. Each element is
 * first placed below, at or above the nearest number that the dtype can hold.
 */
function compareBeyond(call: MethodCall, name: OperationName, x: View, number: number): View {
  const { dtype } = x.node;
  const near = Math.min(evaluate("convert", STORED_AS[dtype], "double", [number]), dtype === "uint8" ? 255 : Infinity);
  const side = where(call, ELEMENTWISE.eq(call, x, near), 0, where(call, ELEMENTWISE.lt(call, x, near), -2, 2));
  return apply(call, name, [side, Math.sign(number - near)]);
}

function apply(call: MethodCall, name: OperationName, operands: readonly unknown[]): View {
  const { promotion, isRoutine, build }: Operation = OPERATIONS[name];
  const { least, takesFloats, givesBool }: Promotion = PROMOTIONS[promotion];
  const given = operands.map((operand) => call.operand(operand));
  let dtype = promote(given, !givesBool);
  if (least === "float") dtype = floatOf(dtype);
  // Integers are compared exactly, even with numbers that their dtype cannot hold.
  if (givesBool && given.some((operand) => !operand.node && !operand.numbers.every((n) => fits(n, dtype)))) {
    const [[x], [, y]] = [given, operands];
    if (promotion !== "logical" && x.node && typeof y === "number") return compareBeyond(call, name, x, y);
    dtype = "float64";
  }
  if (!takesFloats && isFloat(dtype)) call.fail(`needs integers, but its operands make ${dtype}; use astype()`);
  if (isRoutine && dtype === "float64")
    call.fail(`has no version for float64; if float32's precision will do, use astype("float32") first`);
  return zip(call, name, given, [dtype, givesBool ? "uint8" : dtype], build, isRoutine ? ROUTINE_WORK : 1);
}

const ARGUMENTS = ["no arguments", "one argument", "two arguments"];

export const ELEMENTWISE: Record<MethodName, Method<MethodCall, View>> = methodsOf({
  apply,
  miscounted: (call, _, arity, given) => call.fail(`takes ${ARGUMENTS[arity - 1]}, but is given ${given - 1}`),
});

export function where(call: MethodCall, condition: unknown, yes: unknown, no: unknown): View {
  const given = [condition, yes, no].map((operand) => call.operand(operand));
  const found = given[0].node?.dtype ?? "uint8";
  if (found !== "uint8")
    call.fail(`needs a uint8 condition first, as in x.gt(0).where(yes, no), but the condition is ${found}`);
  const dtype = promote(given.slice(1));
  return zip(call, "where", given, [dtype, dtype], (b, test, x, y) => b.select(b.convert(test, "bool"), x, y));
}
