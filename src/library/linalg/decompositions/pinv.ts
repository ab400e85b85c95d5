import type { Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { matmul } from "../matmul.js";
import { prepareFit } from "./fit.js";
import { nullBasisOf, withoutNullPart } from "./null-space.js";
import { noiseOf, normalize, type Real, symmetricOf, transposed, unstack, withStack } from "./operand.js";
import { invert, rankOf, singularTriplets, type Triplets } from "./svd.js";

export interface PinvOptions {
  /** Singular values up to this share of the largest count as 0. By default, those that rounding could have made. */
  readonly rcond?: number;
  /** Takes the matrix to be symmetric, and reads only its lower triangle. */
  readonly hermitian?: boolean;
}

export interface MatrixRankOptions {
  /** Singular values up to this count as 0. By default, those that rounding could have made. */
  readonly tol?: number;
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

function checkCutoff(name: string, what: string, value: number | undefined): void {
  demand(value === undefined || value >= 0, name, what, "a number from 0 up", value);
}

function invertPlainly(stack: Stream, share: number): { inverse: Stream; ranks: number[] } {
  const { scaled, scale } = normalize("pinv", "a", stack, [1, 2]);
  const triplets = singularTriplets("pinv", scaled, "reduced");
  return { inverse: invert(triplets, share).div(scale), ranks: triplets.values.map((row) => rankOf(row, share)) };
}

/** For one matrix whose rank is low, and would seem lower still without scaling. */
function invertByFit(matrix: Stream): Stream {
  if (matrix.shape[0] < matrix.shape[1]) return invertByFit(matrix.transpose()).transpose();
  const fit = prepareFit(matrix);
  const solutions = matmul(matmul(fit.a, fit.root), fit.root, { transposeB: true }).div(fit.scale);
  return withoutNullPart(nullBasisOf("pinv", fit), solutions.compute()).div(fit.unit).transpose();
}

function invertAtAnyScale(stack: Stream): Stream {
  const [batch, m, n] = stack.shape;
  const noise = noiseOf(stack);
  const triplets = balanced("pinv", stack, "reduced");
  const ranks = triplets.values.map((row) => rankOf(row, noise));
  // Scaling is simply undone only where the rank is full.
  const isFull = Uint8Array.from(ranks, (rank) => Number(rank === Math.min(m, n)));
  const full = invert(triplets, noise).div(transposed(triplets.scale));
  if (!isFull.includes(0)) return full;
  const plain = invertPlainly(stack, noise);
  const inverse = stack.device.stream(isFull, [batch, 1, 1]).where(full, plain.inverse).compute();
  for (const [i, rank] of ranks.entries())
    if (!isFull[i] && plain.ranks[i] < rank)
      stack.device.scope(() => {
        const one = invertByFit(stack.slice(i, i + 1).reshape([m, n]));
        inverse.domain([i, 0, 0], [i + 1, n, m]).write(one.expandDims(0) as Real);
      });
  return inverse;
}

/** The Moore–Penrose pseudo-inverse. It waits for the GPU. To fit data, `lstsq` is faster and more accurate. */
export function pinv(a: Stream, options: PinvOptions = {}): Real {
  checkArity("pinv", arguments, 2);
  const { rcond, hermitian } = checkOptions("pinv", options, { rcond: "number", hermitian: "boolean" });
  checkCutoff("pinv", "rcond", rcond);
  return withStack("pinv", a, (given) => {
    const stack = hermitian ? symmetricOf("pinv", given) : given;
    if (stack.size === 0) return unstack(transposed(stack), a);
    return unstack(rcond === undefined ? invertAtAnyScale(stack) : invertPlainly(stack, rcond).inverse, a);
  });
}

/** How many columns of a matrix are independent. It waits for the GPU. */
export function matrixRank(a: Stream, options: MatrixRankOptions = {}): Stream<"int32"> {
  const name = "matrixRank";
  checkArity(name, arguments, 2);
  const { tol, hermitian } = checkOptions(name, options, { tol: "number", hermitian: "boolean" });
  checkCutoff(name, "tol", tol);
  return withStack(name, a, (given) => {
    const stack = hermitian ? symmetricOf(name, given) : given;
    const shape = a.shape.slice(0, -2);
    if (stack.size === 0) return a.device.zeros(shape, "int32");
    const ranks =
      tol === undefined
        ? balanced(name, stack, "values").values.map((row) => rankOf(row, noiseOf(stack)))
        : singularTriplets(name, stack, "values").values.map((row) => row.filter((value) => value > tol).length);
    return a.device.stream(Int32Array.from(ranks), shape);
  });
}
