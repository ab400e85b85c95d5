import { type DType, type Stream, sizeOf } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import { UNCHECKED } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { batchOf, diagonalOf } from "./blocks.js";
import { factor, luKernels } from "./factor.js";
import { doubleKernels, factorDoubles } from "./systems/doubles.js";
import { flatBatch, type RealOf, realOf, sideOf } from "./systems/members.js";
import { isSmallBatch, smallKernels } from "./systems/small.js";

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

/** Each is computed only if it is asked for. */
type Results = Record<"det" | "sign" | "logabsdet", () => Stream>;

/** For each member, a count that has the parity of its row swaps. */
function swapsOf(a: Stream, permutation: Stream): Stream {
  const order = permutation.expandDims(-2);
  return luKernels(a).isInverted.over(a.shape)(order).sum([-2, -1], UNCHECKED).flatten();
}

function floatResults(a: Stream<"float32">): Results {
  const gpu = a.device;
  const count = sizeOf(batchOf(a));
  const { split, multiply, join } = kernelsOf(gpu, PRODUCT);
  function blocked(): readonly Stream[] {
    const { lu, permutation } = factor(a);
    const product = multiply.over([count, 1])(split(diagonalOf(lu).reshape([count, -1])));
    return join(product.reshape([count, 2]), swapsOf(a, permutation));
  }
  const [det, sign, logabsdet]: readonly Stream[] = isSmallBatch(a)
    ? join(smallKernels(a).determinant.over([count])(a), gpu.zeros([1], "int32"))
    : blocked();
  return { det: () => det, sign: () => sign, logabsdet: () => logabsdet };
}

function doubleResults(a: Stream): Results {
  const { lu, permutation } = factorDoubles(a);
  const { multiplyDiagonal, applyPower } = doubleKernels(a);
  const [product, power] = multiplyDiagonal
    .over([...batchOf(a), 1, 1])(lu)
    .map((x: Stream) => x.flatten());
  const fraction = swapsOf(a, permutation).and(1).where(product.neg(), product);
  // The power counts in steps of 2⁵¹².
  const logOfPower = (): Stream => power.astype("float64").mul(512 * Math.LN2);
  return {
    det: () => applyPower(fraction, power),
    sign: () => fraction.sign(),
    logabsdet: () => fraction.abs().log().add(logOfPower()),
  };
}

function determinant(name: string, a: Stream): Results {
  sideOf(name, a);
  const [batch, dtype] = [batchOf(a), realOf(a)];
  const full = (value: number) => () => a.device.full(batch, value, dtype);
  if (a.size === 0) return { det: full(1), sign: full(1), logabsdet: full(0) };
  return dtype === "float64" ? doubleResults(flatBatch(a)) : floatResults(flatBatch(a).astype("float32"));
}

/** The determinant of a matrix, or of each in a batch. That of a singular matrix is 0, up to rounding. */
export function det<D extends DType>(a: Stream<D>): Stream<RealOf<D>>;
export function det(a: Stream): Stream {
  checkArity("det", arguments, 1);
  checkStreams("det", { a });
  return a.device.scope(() => determinant("det", a).det().reshape(batchOf(a)));
}

/** The determinant's sign and the logarithm of its absolute value, which is in range even where the determinant is not. */
export function slogdet<D extends DType>(a: Stream<D>): { sign: Stream<RealOf<D>>; logabsdet: Stream<RealOf<D>> };
export function slogdet(a: Stream): { sign: Stream; logabsdet: Stream } {
  checkArity("slogdet", arguments, 1);
  checkStreams("slogdet", { a });
  return a.device.scope(() => {
    const { sign, logabsdet } = determinant("slogdet", a);
    return { sign: sign().reshape(batchOf(a)), logabsdet: logabsdet().reshape(batchOf(a)) };
  });
}
