// Checks on data that is on the device. None waits for the GPU: a failure is thrown when the result is read.

import { shapeOperand } from "../../backend/launch.js";
import { type DType, isByte, RANGES } from "../../base/dtype.js";
import { sizeOf } from "../../base/shape.js";
import { OK, statusOf } from "../../ir/core/failures.js";
import type { Value } from "../../ir/core/nodes.js";
import { maxReducer } from "../../ir/kernels/max.js";
import { foldAxis } from "../collectives/reduce.js";
import { compute } from "../lazy/evaluate.js";
import type { ElementContext, View } from "../lazy/node.js";
import type { MethodCall } from "./method-call.js";
import { cast } from "./views.js";

/**
 * The numbers of `x`, computed now, which cannot be read unless all of `tested` lies from `least` to `greatest`. The dtype
 * of `tested` is an integer one.
 */
export function checked(
  call: MethodCall,
  x: View,
  tested: View,
  [least, greatest]: readonly [number, number],
  message: string,
): View {
  const { engine } = call.runtime;
  const [low, high] = RANGES[tested.node.dtype];
  const size = sizeOf(tested.shape);
  if (size === 0 || (least <= low && high <= greatest)) return x;
  const build = ({ b, read, number }: ElementContext): Value => {
    const value = read(0);
    const isWithin = b.op("and", b.op("le", number(0, value.type), value), b.op("le", value, number(1, value.type)));
    return b.select(isWithin, b.const("uint", OK), number(2, "uint"));
  };
  const storage = compute(x.node);
  const numbers = [Math.max(least, low), Math.min(greatest, high), statusOf(message)];
  const statuses = call.make("uint32", tested.shape, { key: "check", isPointwise: true, build }, [tested], numbers);
  const operands = [statuses.node.as([size]), shapeOperand("uint32")];
  const worst = size > 1 ? call.hold(foldAxis(engine, maxReducer(), operands, [size], 0)[0]) : compute(statuses.node);
  return call.stored(engine.withStatus(storage, worst), x.shape);
}

/** The numbers of `x`, which cannot be read unless the mask `isRight` is true everywhere. */
export const asserted = (call: MethodCall, x: View, isRight: View, message: string): View =>
  checked(call, x, isRight, [1, Infinity], message);

/** Integers in another integer dtype, which cannot be read unless they all fit it. */
export function narrow(call: MethodCall, x: View, dtype: DType, what: string, cure: string): View {
  const message = `${what} holds a number that does not fit ${dtype}; ${cure}`;
  return checked(call, cast(call, x, dtype), x, RANGES[dtype], message);
}

export function assert(call: MethodCall, x: View, condition: unknown, message: unknown): View {
  const mask = call.view(call.operand(condition), "bool");
  if (!isByte(mask.node.dtype) || typeof message !== "string")
    call.fail(`needs a mask and then a message, as in x.assert(x.ge(0), "x is negative")`);
  return asserted(call, x, mask, message);
}
