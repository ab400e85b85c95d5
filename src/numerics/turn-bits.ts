// The bits of 1 / (2 pi), which reduce a large angle. A page fetches fewer bytes for this than for their table.

import { times } from "../base/times.js";

/** In fixed point, with enough bits that rounding does not reach the table's last. */
const ONE = 1n << 1280n;

/** atan(1 / x), by its Taylor series. */
function arccot(x: bigint): bigint {
  let sum = 0n;
  for (let term = ONE / x, k = 1n; term; term /= -x * x, k += 2n) sum += term / k;
  return sum;
}

/** 39 words of 32 bits, from the bit that is worth 2^63. */
export function turnBits(): bigint[] {
  // Machin's formula gives 2 pi.
  const inverse = (ONE * ONE) / (32n * arccot(5n) - 8n * arccot(239n));
  return times(39, (i) => BigInt.asUintN(32, inverse >> BigInt(1312 - 32 * i)));
}
