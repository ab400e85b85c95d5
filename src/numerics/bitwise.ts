import type { Builder } from "../ir/core/builder.js";
import type { Value } from "../ir/core/nodes.js";

/** `x & mask` in float arithmetic. A run of ones is the difference of `x` rounded down to two powers of two. */
function masked(b: Builder, x: Value, mask: number, bits: number): Value {
  let total = b.const("float", 0);
  for (let bit = 0, last = 0; bit < bits; bit++) {
    const isSet = (mask >> bit) & 1;
    if (isSet === last) continue;
    const above = bit === 0 ? x : b.op("mul", b.op("floor", b.op("mul", x, 2 ** -bit)), 2 ** bit);
    total = b.op(isSet ? "add" : "sub", total, above);
    last = isSet;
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
