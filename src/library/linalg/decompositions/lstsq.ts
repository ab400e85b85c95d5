import { formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { inDType } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { matmul } from "../matmul.js";
import { type Fit, prepareFit, solveTall, solveWide } from "./fit.js";
import { nullBasisOf, withoutNullPart } from "./null-space.js";
import { dtypeFor, normalize, type Real, upload } from "./operand.js";
import { invert, rankOf, singularTriplets } from "./svd.js";

export interface LstsqOptions {
  /** Singular values up to this share of the largest count as 0, as do any that rounding could have made. */
  readonly rcond?: number | null;
}

export interface LstsqResult {
  readonly x: Real;
  /** The sum of the squared residuals of each side. It is empty unless `a` is tall and has full rank. */
  readonly residuals: Real;
  readonly rank: number;
  /** The singular values of `a`. */
  readonly s: Real;
}

/** Solves for each row of `sides`, whose numbers are near 1. The solutions are still to be divided by the fit's unit. */
function solveRows(fit: Fit, sides: Stream, isWide: boolean): { x: Stream; residual?: Stream } {
  const basis = fit.rank < fit.a.shape[1] ? nullBasisOf("lstsq", fit) : undefined;
  if (isWide) {
    // Scaling an equation changes the answer unless all can be met, so the part of b that cannot is dropped first.
    // That is done twice, since the rounding of the first time would swamp the smallest equations.
    const met = basis ? withoutNullPart(basis, withoutNullPart(basis, sides)) : sides;
    return { x: solveWide(fit, met.div(fit.scale).compute()) };
  }
  const { x, residual } = solveTall(fit, sides);
  if (!basis) return { x: x.div(fit.scale), residual };
  // The first solution can be far longer than the shortest, and the digits that cancel are found again by a second.
  const shortest = (guess: Stream): Stream => withoutNullPart(basis, guess.div(fit.scale).compute());
  return { x: shortest(solveTall(fit, sides, shortest(x).mul(fit.scale).compute()).x) };
}

/** Multiplies each column by a power of two. That takes two steps, since the power may overflow where the result does not. */
function timesPowers(x: Stream, exponents: readonly number[]): Stream {
  const [first, second] = [Math.floor, Math.ceil].map((round) => exponents.map((exponent) => 2 ** round(exponent / 2)));
  return x
    .mul(upload(x, first, [first.length]))
    .compute()
    .mul(upload(x, second, [second.length]));
}

function solve(a: Stream, b: Stream, rcond: number): LstsqResult {
  const [m, n] = a.shape;
  const count = b.shape[1] ?? 1;
  const result = (x: Stream, rank: number, values: number[], sums?: Stream): LstsqResult => ({
    x: x.reshape([n, ...b.shape.slice(1)]).compute() as Real,
    residuals: (m > n && rank === n && sums ? sums.compute() : upload(a, [], [0])) as Real,
    rank,
    s: upload(a, values, [values.length]) as Real,
  });
  const columns = b.reshape([m, count]);
  const zeros = a.device.zeros([n, count], a.dtype);
  const sides = b.size > 0 ? normalize("lstsq", "b", columns.transpose(), [1]) : undefined;
  if (a.size === 0) return result(zeros, 0, [], columns.square().sum(0));
  const fit = prepareFit(m < n ? a.transpose() : a);
  const rank = rcond > 0 ? Math.min(rankOf(fit.values, rcond), fit.rank) : fit.rank;
  if (!sides || rank === 0) return result(zeros, rank, fit.values);
  if (rank < fit.rank) {
    const inverse = invert(singularTriplets("lstsq", a.expandDims(0), "reduced"), rcond);
    return result(matmul(inverse, columns), rank, fit.values);
  }
  const { x, residual } = solveRows(fit, sides.scaled.compute(), m < n);
  const exponents = sides.sizes.map((size) => Math.log2(size) - Math.log2(fit.unit));
  return result(timesPowers(x.transpose(), exponents), rank, fit.values, residual?.mul(sides.scale).square().sum(1));
}

/**
 * The `x` that makes the length of `a x − b` least, and the shortest such `x` if there are many. `b` is a vector, or has
 * a column for each right-hand side. It waits for the GPU.
 */
export function lstsq(a: Data, b: Data, options: LstsqOptions = {}): LstsqResult {
  checkArity("lstsq", arguments, 3);
  const rcond = checkOptions("lstsq", options, { rcond: "any" }).rcond ?? 0;
  demand(Number.isFinite(rcond), "lstsq", "rcond", "a number", rcond);
  const run = ({ a: matrix, b: sides }: { a: Stream; b: Stream }): LstsqResult => {
    if (matrix.shape.length !== 2)
      throw new ShapeError(`lstsq: 'a' must be a matrix, but its shape is ${formatShape(matrix.shape)}`);
    const [m] = matrix.shape;
    if (sides.shape[0] !== m || sides.shape.length > 2)
      throw new ShapeError(
        `lstsq: 'b' must have the shape [${m}] or [${m}, sides], but has ${formatShape(sides.shape)}`,
      );
    const dtype = dtypeFor(matrix, sides);
    return matrix.device.scope(() => solve(inDType(matrix, dtype), inDType(sides, dtype), rcond));
  };
  // A plain array must not be rounded to a narrow dtype beside it.
  const plain = dtypeFor(a, b);
  return withStreams("lstsq", { a, b }, run, { a: plain, b: plain });
}
