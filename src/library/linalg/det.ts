import type { Stream } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import { UNCHECKED } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { checkSquare, diagonalOf } from "./blocks.js";
import { factor, luKernels } from "./factor.js";

type Floats = Stream<"float32">;

/** The product is kept as a mantissa and an exponent, so that it overflows only if the result does. */
const PRODUCT = `
  kernel void split(float x<>, out float2 r<>) { int power; r.x = frexp(x, power); r.y = power; }
  reduce void multiply(float2 x<>, reduce float2 r<>) { float2 s; split(r.x * x.x, s); r = float2(s.x, r.y + x.y + s.y); }
  kernel void join(float2 x<>, int swaps<>, out float det<>, out float sign<>, out float logarithm<>) {
    float fraction = swaps % 2 == 0 ? x.x : -x.x;
    det = fraction == 0 ? 0 : ldexp(fraction, int(x.y));
    sign = fraction > 0 ? 1 : fraction < 0 ? -1 : abs(fraction);
    logarithm = log(2 * abs(fraction)) + (x.y - 1) * 0.69314718;
  }`;

function determinant(name: string, a: Stream): Floats[] {
  const gpu = a.device;
  const { lu, permutation } = factor(checkSquare(name, a));
  const [n] = lu.shape;
  if (n === 0) return [1, 1, 0].map((value) => gpu.full([], value));
  const { split, multiply, join } = kernelsOf(gpu, PRODUCT);
  const swaps = luKernels(gpu, n).isInverted.over([n, n])(permutation).sum([0, 1], UNCHECKED);
  return join(multiply(split(diagonalOf(lu))).reshape([1, 2]), swaps.reshape([1])).map((x) => x.reshape([]));
}

/** The determinant, as a stream of one number. That of a singular matrix is 0, up to rounding. */
export function det(a: Stream): Floats {
  checkArity("det", arguments, 1);
  checkStreams("det", { a });
  return a.device.scope(() => determinant("det", a)[0]);
}

/**
 * The determinant's sign and the logarithm of its absolute value,
 * which fits float32 even where the determinant does not.
 */
export function slogdet(a: Stream): { sign: Floats; logabsdet: Floats } {
  checkArity("slogdet", arguments, 1);
  checkStreams("slogdet", { a });
  return a.device.scope(() => {
    const [, sign, logabsdet] = determinant("slogdet", a);
    return { sign, logabsdet };
  });
}
