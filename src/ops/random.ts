// Counter-based random numbers: a hash of the seed, the draw's number and the element's position.

import type { Builder } from "../ir/core/builder.js";
import type { Value } from "../ir/core/nodes.js";

const GOLDEN = 0x9e3779b9;

/** A permutation of the uints in which each bit affects all others. The constants are Chris Wellons's lowbias32. */
function mix(b: Builder, value: Value): Value {
  const fold = (x: Value, shift: number): Value => b.op("xor", x, b.op("shr", x, shift));
  return fold(b.op("mul", fold(b.op("mul", fold(value, 16), 0x7feb352d), 15), 0x846ca68b), 16);
}

/** Seed and position make a key of 64 bits, so no two elements share a sequence. A loop computes it once. */
function bits(b: Builder, seed: Value, n: Value, position: Value): Value {
  const first = mix(b, b.op("add", position, mix(b, b.op("add", seed, GOLDEN))));
  const second = mix(b, b.op("add", mix(b, b.op("add", first, GOLDEN)), seed));
  return mix(b, b.op("xor", mix(b, b.op("add", b.op("mul", n, GOLDEN), first)), second));
}

const toFloat = (b: Builder, word: Value, shift: number): Value =>
  b.convert(b.convert(b.op("shr", word, shift), "int"), "float");

/** A multiple of 2⁻²⁴ in [0, 1). The arguments are uints. */
export function uniform(b: Builder, seed: Value, n: Value, position: Value): Value {
  return b.op("mul", toFloat(b, bits(b, seed, n, position), 8), 2 ** -24);
}

/** By Box and Muller's method, from bits of its own. Its tails reach 6.6 deviations. */
export function normal(b: Builder, seed: Value, n: Value, position: Value): Value {
  const [radial, angular] = [0x68e31da4, 0xb5297a4d].map((salt) => bits(b, b.op("xor", seed, salt), n, position));
  const area = b.op("mul", b.op("add", toFloat(b, radial, 1), 0.5), 2 ** -31);
  const radius = b.op("sqrt", b.op("abs", b.op("mul", b.op("log", area), -2)));
  return b.op("mul", radius, b.op("cos", b.op("mul", toFloat(b, angular, 8), Math.PI * 2 ** -24)));
}
