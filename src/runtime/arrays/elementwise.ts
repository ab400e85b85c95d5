// The table of operations on streams, with NumPy's broadcasting and promotion.

import { computedAs, type DType, floatOf, isByte, isFloat, RANGES } from "../../base/dtype.js";
import { sizeOf } from "../../base/shape.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import { FAST, type Op, type PureOp, type Value } from "../../ir/core/nodes.js";
import { evaluate } from "../../ir/core/semantics.js";
import { NEVER_WHOLE } from "../../ir/passes/fast.js";
import { type Method, type MethodName, methodsOf } from "../../ops/methods.js";
import { type Build, type Operation, PROMOTIONS, type Promotion } from "../../ops/operation.js";
import { OPERATIONS, type OperationName } from "../../ops/table.js";
import { fits } from "../host/data.js";
import type { ElementContext, View } from "../lazy/node.js";
import { store } from "../lazy/recipes.js";
import { asserted, checked, narrow } from "./assertions.js";
import { type ArrayOperand, type MethodCall, promote } from "./method-call.js";
import { broadcast, cast, commonShape, computed } from "./views.js";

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
  const inputs = given.map((operand) => {
    const x = call.view(operand, dtype, shape);
    // A total is converted once, and not again for each element that it is broadcast to.
    const isRepeated = x.node.dtype === "int64" && sizeOf(x.shape) < sizeOf(shape);
    return broadcast(call, isRepeated ? computed(cast(call, x, dtype)) : x, shape);
  });
  const type = dtype === "bool" ? dtype : STORED_AS[dtype];
  const compute = ({ b, read }: ElementContext): Value =>
    store(b, build(b, ...inputs.map((_, i) => b.convert(read(i), type))), result);
  return call.make(result, shape, { key: key + dtype, isPointwise: true, work, build: compute }, inputs);
}

/**
 * Compares an integer stream with a number that its dtype cannot hold, exactly and with no float64. Each element is
 * first placed below, at or above the nearest number that the dtype can hold.
 */
function compareBeyond(call: MethodCall, name: OperationName, x: View, number: number): View {
  const { dtype } = x.node;
  const near = Math.min(evaluate("convert", STORED_AS[dtype], "double", [number]), RANGES[dtype][1]);
  const side = where(call, ELEMENTWISE.eq(call, x, near), 0, where(call, ELEMENTWISE.lt(call, x, near), -2, 2));
  return apply(call, name, [side, Math.sign(number - near)]);
}

/** The operations whose results can outgrow their operands. */
const GROWING = new Set<OperationName>(["add", "sub", "mul", "square", "pow"]);

/** An operation on int64 that has no version for doubles on this device. It is done in int32, and fails past that. */
function applyIn32Bits(call: MethodCall, name: OperationName, given: readonly ArrayOperand[]): View {
  const cure = `use astype("float32"), or give sum() a dtype to wrap in`;
  const words = given.map((x) => narrow(call, call.view(x, "int32"), "int32", `an operand of ${name}()`, cure));
  const result = apply(call, name, words);
  const floats = words.map((x) => cast(call, x, "float32"));
  const rough = name === "leftShift" ? apply(call, "ldexp", floats) : GROWING.has(name) && apply(call, name, floats);
  const message = `the result of ${name}() does not fit int32; ${cure}`;
  return rough ? asserted(call, result, isUnwrapped(call, result, rough), message) : result;
}

/** A result that, if it is an int64, cannot be read once it is large enough to have been rounded. */
export function unrounded(call: MethodCall, x: View): View {
  if (x.node.dtype !== "int64") return x;
  const message = `the result of ${call.name}() does not fit int64; use astype("float64")`;
  return checked(call, x, x, [1 - 2 ** 53, 2 ** 53 - 1], message);
}

/** Where 32-bit integers agree with a float estimate of them. One that has wrapped is a multiple of 2³² away from it. */
export const isUnwrapped = (call: MethodCall, x: View, rough: View): View =>
  ELEMENTWISE.lt(call, ELEMENTWISE.abs(call, ELEMENTWISE.sub(call, x, rough)), 2 ** 31);

function apply(call: MethodCall, name: OperationName, operands: readonly unknown[]): View {
  const { promotion, isRoutine, lacksDoubles, keepsMasks, build }: Operation = OPERATIONS[name];
  const { least, takesFloats, givesBool }: Promotion = PROMOTIONS[promotion];
  const given = operands.map((operand) => call.operand(operand));
  const common = promote(given, !givesBool);
  let dtype = least === "float" ? floatOf(common) : common === "bool" && least === "int" ? "int32" : computedAs(common);
  // Integers are compared exactly, even with numbers that their dtype cannot hold.
  if (givesBool && given.some((operand) => !operand.node && !operand.numbers.every((n) => fits(n, dtype)))) {
    const [[x], [, y]] = [given, operands];
    if (promotion !== "logical" && x.node && dtype !== "int64" && typeof y === "number")
      return compareBeyond(call, name, cast(call, x, dtype), y);
    dtype = "float64";
  }
  const cannotGrow = !call.runtime.engine.backend.info.doubles && GROWING.has(name);
  if (dtype === "int64" && (isRoutine || !takesFloats || cannotGrow))
    return cast(call, applyIn32Bits(call, name, given), dtype);
  if (!takesFloats && isFloat(dtype)) call.fail(`needs integers, but its operands make ${dtype}; use astype()`);
  if (lacksDoubles && dtype === "float64")
    call.fail(`has no version for float64; if float32's precision will do, use astype("float32") first`);
  const result = givesBool || (keepsMasks && common === "bool") ? "bool" : dtype;
  // A quotient or a root stays exact, since what is done with it later, such as `floor`, is not yet known.
  const isFast = call.runtime.precision === "fast" && dtype !== "float64" && NEVER_WHOLE.has(name as Op);
  const fast: Build = (b, x) => b.pure(name as PureOp, x.type, [x], FAST);
  const [key, own] = isFast ? [`fast ${name}`, fast] : [name, build];
  const view = zip(call, key, given, [dtype, result], own, isRoutine ? ROUTINE_WORK : 1);
  // A shader has no room for the copies of a double's routine that a sum or a kernel would make, so a GPU stores its result.
  if (isRoutine && dtype === "float64" && !call.runtime.direct) return computed(view);
  return GROWING.has(name) ? unrounded(call, view) : view;
}

const ARGUMENTS = ["no arguments", "one argument", "two arguments"];

export const ELEMENTWISE: Record<MethodName, Method<MethodCall, View>> = methodsOf({
  apply,
  miscounted: (call, _, arity, given) => call.fail(`takes ${ARGUMENTS[arity - 1]}, but is given ${given - 1}`),
});

export function where(call: MethodCall, condition: unknown, yes: unknown, no: unknown): View {
  const given = [condition, yes, no].map((operand) => call.operand(operand));
  const [found = "bool", first = "float32"] = given.map(({ node }) => node?.dtype);
  // Arithmetic on masks gives int32. But before a mask, it is more likely `x.where(mask, other)`, as in pandas.
  if (!isByte(found) && (found !== "int32" || isByte(first)))
    call.fail(`needs a mask first, as in x.gt(0).where(yes, no), but the condition is ${found}`);
  const dtype = promote(given.slice(1));
  return zip(call, "where", given, [dtype, dtype], (b, test, x, y) => b.select(b.convert(test, "bool"), x, y));
}
