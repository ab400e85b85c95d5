import type { Builder } from "../ir/core/builder.js";
import type { Value } from "../ir/core/nodes.js";

/**
 * `x & mask` in float arithmetic. Each run of ones is taken as a fraction, since a driver may reorder the difference of
 * two large numbers with what is added to it later, and so round it.
 */
function masked(b: Builder, x: Value, mask: number, bits: number): Value {
  let total = b.const("float", 0);
  for (let low = 0, high = 0; low < bits; low = ++high) {
    while (high < bits && (mask >> high) & 1) high++;
    if (high === low) continue;
    const above = low === 0 ? x : b.op("floor", b.op("mul", x, 2 ** -low));
    const scaled = b.op("mul", above, 2 ** (low - high));
    const fraction = b.op("sub", scaled, b.op("floor", scaled));
    total = b.op("add", total, high < bits ? b.op("mul", fraction, 2 ** high) : b.op("mul", above, 2 ** low));
  }
  return total;
}

/** A bitwise operation on integers held in floats. Unless one is a constant, both must be unsigned and fit 16 bits. */
export function bitwise(b: Builder, op: "and" | "or" | "xor", first: Value, second: Value, bits: number): Value {
  const [x, y] = first.op === "const" ? [second, first] : [first, second];
  const both = y.op === "const" ? masked(b, x, y.data, bits) : b.op("and", x, y);
  if (op === "and") return both;
  return b.op("add", op === "or" ? x : b.op("sub", x, both), b.op("sub", y, both));
}
