// The ranges of a shader's uniforms and fragment numbers in one launch, which interval analysis starts from.

import { isNarrow, RANGES } from "../../../base/dtype.js";
import { sizeAt } from "../../../base/shape.js";
import type { Range } from "../../../ir/analysis/ranges.js";
import { DOMAIN, type Value } from "../../../ir/core/nodes.js";
import { type Launch, requireNumbers } from "../../launch.js";
import type { Plan } from "./plan.js";

/** Gives the range to assume for a uniform that has this value. */
export type Widen = (number: number, uniform: Pick<Value, "op" | "type">) => Range | undefined;

export const exactly: Widen = (number) => [number, number];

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
