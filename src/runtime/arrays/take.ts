import { isFloat } from "../../base/dtype.js";
import { formatShape, sizeOf } from "../../base/shape.js";
import { ShapeError } from "../../errors.js";
import { clampIndex } from "../../ir/core/address.js";
import { isTypedArray, tagOf } from "../host/data.js";
import { check, type Rule } from "../host/options.js";
import type { View } from "../lazy/node.js";
import { checked } from "./assertions.js";
import type { MethodCall } from "./method-call.js";
import { flatten, move } from "./views.js";

const OPTIONS: Record<string, Rule> = { mode: [`"raise" or "clip"`, (value) => value === "raise" || value === "clip"] };
const CURE = `for the nearest element, pass { mode: "clip" }`;

/** The indices on the device. Those from the host are checked now, and those of a stream when the result is read. */
function indicesOf(call: MethodCall, given: unknown, size: number, isClipped: boolean): View {
  const operand = call.operand(given);
  const picks = call.view(operand, "int32");
  if (isFloat(picks.node.dtype)) call.fail(`needs integers as indices, but they are ${picks.node.dtype}; use astype()`);
  if (isClipped) return picks;
  const known = isTypedArray(given) ? given : !operand.node && operand.numbers;
  if (!known)
    return checked(call, picks, picks, [-size, size - 1], `take() is given an index that is out of range; ${CURE}`);
  for (const index of known)
    if (index < -size || index >= size)
      call.fail(`is given the index ${index}, which is out of range for an axis of size ${size}; ${CURE}`);
  return picks;
}

export function take(call: MethodCall, x: View, given: unknown, along?: unknown, more?: unknown): View {
  if (tagOf(along as object) === "Object" && more === undefined) return take(call, x, given, null, along);
  if (along === undefined || along === null) return take(call, flatten(x), given, 0, more);
  const options: { mode?: string } = more ?? {};
  check(options, OPTIONS, "option");
  const axis = call.axis(along, x.shape);
  const isEmpty = x.shape[axis] === 0;
  const picks = indicesOf(call, given, x.shape[axis], isEmpty || options.mode === "clip");
  if (isEmpty && sizeOf(picks.shape) > 0)
    call.fail(`cannot take from the empty axis ${axis} of the shape ${formatShape(x.shape)}`, ShapeError);
  const rank = picks.shape.length;
  const shape = x.shape.toSpliced(axis, 1, ...picks.shape);
  return move(call, [x, picks], shape, `take ${axis}`, [], ({ b, read, sizes }, indices) => {
    const size = sizes(0)[axis];
    const pick = b.convert(b.op("min", read(1, indices.slice(axis, axis + rank)), 2 ** 31 - 1), "int");
    const index = b.select(b.op("lt", pick, 0), b.op("add", pick, size), pick);
    return read(0, indices.toSpliced(axis, rank, clampIndex(b, index, size)));
  });
}
