// Finds whether a WebGL2 driver compiles with fast math, and the cheapest way to turn it off.

import { StrictGlsl300, UncachedGlsl300 } from "../../../emit/glsl/strict.js";
import type { Builder } from "../../../ir/core/builder.js";
import type { Value } from "../../../ir/core/nodes.js";
import type { Dialect } from "../compile/dialect.js";

/** Counts a compiler's shortcuts: `x * 0`, `x - x` and `x != x` as constants, and `!(x < y)` as `x >= y`. */
export function countShortcuts(b: Builder): Value {
  const [infinity, nan, one] = [Infinity, Number.NaN, 1].map((x) => b.op("opaque", b.const("float", x)));
  const isNonZero = (x: Value): Value => b.op("ne", b.pure("bitcast", "uint", [x]), 0);
  const truths = [
    isNonZero(b.op("mul", infinity, 0)),
    isNonZero(b.op("sub", infinity, infinity)),
    b.op("ne", nan, nan),
    b.op("and", b.op("not", b.op("lt", nan, one)), isNonZero(one)),
  ];
  return truths.reduce((left, truth) => b.op("sub", left, b.convert(truth, "uint")), b.const("uint", truths.length));
}

/**
 * `draw` links a program of its own in a dialect, and gives the uint that it draws. `known` is the count of shortcuts
 * in the plain dialect, if that has been drawn already.
 */
export function withoutFastMath(
  plain: Dialect,
  draw: (dialect: Dialect, make: (b: Builder) => Value) => number,
  known?: number,
): Dialect {
  const [strict, uncached] = [StrictGlsl300, UncachedGlsl300].map((Printer) => ({ ...plain, Printer }));
  const shortcuts = (dialect: Dialect): number => draw(dialect, countShortcuts);
  const usual = known ?? shortcuts(plain);
  // A driver may take some shortcuts whatever the shader says. Those are left to the barriers and corrections.
  const fewest = usual && shortcuts(uncached);
  if (!(fewest < usual)) return plain;
  // The second program comes from the cache, which is worth keeping on Direct3D, whose compiler is slow.
  return shortcuts(strict) === fewest && shortcuts(strict) === fewest ? strict : uncached;
}
