// The ranges of a shader's uniforms and fragment numbers in one launch, which interval analysis starts from.

import { isNarrow, RANGES } from "../../../base/dtype.js";
import { sizeAt } from "../../../base/shape.js";
import { FULL, type Range } from "../../../ir/analysis/ranges.js";
import { DOMAIN, isReal, type Value } from "../../../ir/core/nodes.js";
import { type Launch, requireNumbers } from "../../launch.js";
import type { Plan } from "./plan.js";

/** Gives the range to assume for a uniform that has this value. */
type Widen = (number: number, uniform: Pick<Value, "op" | "type">) => Range | undefined;

export const exactly: Widen = (number) => [number, number];

const CONSTANT_BITS = [4, 8, 12, 16, 20, 23];

/** Calls whose numbers are about as large get one range, and so one program. */
export const roughly: Widen = (number, { op, type }) => {
  if (isReal(type) || type === "bool") return undefined;
  if (op !== "constant") {
    const high = 2 ** Math.ceil(Math.log2(Math.max(number, 1)));
    return [high >>> 1, Math.min(high, FULL.int[1])];
  }
  const bits = CONSTANT_BITS.find((bits) => Math.abs(number) <= 2 ** bits);
  return bits === undefined ? undefined : [number < 0 ? -(2 ** bits) : 0, 2 ** bits];
};

export function sourceRanges(
  { dtypes }: Plan,
  { shape, count, operands }: Launch<unknown>,
  fragments: Range,
  widen: Widen,
): (value: Value) => Range | undefined {
  return (value) => {
    const { op, slot, data } = value;
    if (op === "fragment") return fragments;
    if (op === "count") return widen(count, value);
    if (op === "size") return widen(sizeAt(slot === DOMAIN ? shape : operands[slot].shape, data), value);
    if (op === "constant") return widen(requireNumbers(operands[slot])[data], value);
    const dtype = op === "channel" && dtypes[value.args[0].slot];
    return dtype && isNarrow(dtype) ? RANGES[dtype] : undefined;
  };
}
