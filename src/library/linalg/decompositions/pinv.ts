import type { Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { matmul } from "../matmul.js";
import { prepareFit } from "./fit.js";
import { nullBasisOf, withoutNullPart } from "./null-space.js";
import { noiseOf, normalize, type Real, symmetricOf, transposed, unstack, withStack } from "./operand.js";
import { invert, rankOf, singularTriplets, type Triplets } from "./svd.js";

export interface PinvOptions {
  /** Singular values up to this share of the largest count as 0, as do any that rounding could have made. */
  readonly rcond?: number | null;
  /** Takes the matrix to be symmetric, and reads only its lower triangle. */
  readonly hermitian?: boolean;
}

export interface MatrixRankOptions {
  /** Singular values up to this count as 0, as do any that rounding could have made. */
  readonly tol?: number | null;
  readonly hermitian?: boolean;
}

/**
 * The decomposition after each column is scaled to a like size, or each row of a wide matrix. That shows a full rank
 * which rounding would hide if the columns had very different units.
 */
function balanced(name: string, stack: Stream, wanted: "values" | "reduced"): Triplets & { scale: Stream } {
  const { scaled, scale } = normalize(name, "a", stack, [stack.shape[1] < stack.shape[2] ? 2 : 1]);
  return { ...singularTriplets(name, scaled, wanted), scale };
}

/** Like NumPy's None, null leaves the cutoff to the default. */
function cutoffOf(name: string, what: string, value: number | null | undefined): number {
  const cutoff = value ?? 0;
  demand(typeof cutoff === "number" && cutoff >= 0, name, what, "a number from 0 up", value);
  return cutoff;
}

/** The pseudo-inverse with no balancing, and the singular values in some unit. */
function invertPlainly(stack: Stream, share: number): { inverse: Stream; values: number[][] } {
  const { scaled, scale } = normalize("pinv", "a", stack, [1, 2]);
  const triplets = singularTriplets("pinv", scaled, "reduced");
  return { inverse: invert(triplets, share).div(scale), values: triplets.values };
}

/** For one matrix whose rank is low, and would seem lower still without scaling. */
function invertByFit(matrix: Stream): Stream {
  if (matrix.shape[0] < matrix.shape[1]) return invertByFit(matrix.transpose()).transpose();
  const fit = prepareFit(matrix);
  const solutions = matmul(matmul(fit.a, fit.root), fit.root, { transposeB: true }).div(fit.scale);
  return withoutNullPart(nullBasisOf("pinv", fit), solutions.compute()).div(fit.unit).transpose();
}

/** For an `rcond` that is too small to drop what rounding has made. */
function invertAtAnyScale(stack: Stream, rcond: number): Stream {
  const [batch, m, n] = stack.shape;
  const noise = noiseOf(stack);
  const triplets = balanced("pinv", stack, "reduced");
  const ranks = triplets.values.map((row) => rankOf(row, noise));
  // Scaling is simply undone only where the rank is full.
  const isFull = Uint8Array.from(ranks, (rank) => Number(rank === Math.min(m, n)));
  const full = invert(triplets, noise).div(transposed(triplets.scale));
  if (rcond === 0 && !isFull.includes(0)) return full;
  const plain = invertPlainly(stack, noise);
  const perMatrix = (flags: Uint8Array): Stream => stack.device.stream(flags, [batch, 1, 1]);
  const inverse = perMatrix(isFull).where(full, plain.inverse).compute();
  const isCut = Uint8Array.from(ranks, (rank, i) => Number(rcond > 0 && rankOf(plain.values[i], rcond) < rank));
  for (const [i, rank] of ranks.entries())
    if (!isFull[i] && !isCut[i] && rankOf(plain.values[i], noise) < rank)
      stack.device.scope(() => {
        const one = invertByFit(stack.slice(i, i + 1).reshape([m, n]));
        inverse.domain([i, 0, 0], [i + 1, n, m]).write(one.expandDims(0) as Real);
      });
  return isCut.includes(1) ? perMatrix(isCut).where(invertPlainly(stack, rcond).inverse, inverse) : inverse;
}

/** The Moore–Penrose pseudo-inverse. It waits for the GPU. To fit data, `lstsq` is faster and more accurate. */
export function pinv(a: Stream, options: PinvOptions = {}): Real {
  checkArity("pinv", arguments, 2);
  const { hermitian } = checkOptions("pinv", options, { rcond: "any", hermitian: "boolean" });
  const rcond = cutoffOf("pinv", "rcond", options.rcond);
  return withStack("pinv", a, (given) => {
    const stack = hermitian ? symmetricOf("pinv", given) : given;
    if (stack.size === 0) return unstack(transposed(stack), a);
    return unstack(rcond < noiseOf(stack) ? invertAtAnyScale(stack, rcond) : invertPlainly(stack, rcond).inverse, a);
  });
}

/** How many columns of a matrix are independent. It waits for the GPU. */
export function matrixRank(a: Stream, options: MatrixRankOptions = {}): Stream<"int32"> {
  const name = "matrixRank";
  checkArity(name, arguments, 2);
  const { hermitian } = checkOptions(name, options, { tol: "any", hermitian: "boolean" });
  const tol = cutoffOf(name, "tol", options.tol);
  return withStack(name, a, (given) => {
    const stack = hermitian ? symmetricOf(name, given) : given;
    const shape = a.shape.slice(0, -2);
    if (stack.size === 0) return a.device.zeros(shape, "int32");
    const plain = tol > 0 ? singularTriplets(name, stack, "values").values : undefined;
    const ranks = balanced(name, stack, "values").values.map((row, i) =>
      Math.min(rankOf(row, noiseOf(stack)), plain?.[i].filter((value) => value > tol).length ?? Infinity),
    );
    return a.device.stream(Int32Array.from(ranks), shape);
  });
}
