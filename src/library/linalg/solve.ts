import { ArgumentError, type DType, formatShape, LimitError, ShapeError, Stream } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import type { Data } from "../shared/operands.js";
import { batchOf } from "./blocks.js";
import type { Factors } from "./factor.js";
import { matmul } from "./matmul.js";
import { isSparse, type SparseMatrix } from "./sparse.js";
import { type Locator, type Real, type RealOf, realOf, sideOf } from "./systems/members.js";
import { isWorthRefining, solveByRefinement } from "./systems/mixed.js";
import { withRealStreams, withSides } from "./systems/sides.js";
import { attempt, requireRegular } from "./systems/singular.js";
import { isSmallBatch } from "./systems/small.js";
import { factorReal, factorSolver, type Solver, solverOf } from "./systems/solvers.js";
import { toDense } from "./to-dense.js";

/** A sparse matrix of this side takes 64 MB once it is dense, and 46 billion operations to factor. */
const MAX_SPARSE_SIDE = 4096;

/** Factors and solves, or throws if a matrix is singular. */
function solveChecked(name: string, a: Stream, b: Stream, locate: Locator): { solver: Solver; x: Stream } {
  const solver = solverOf(a);
  const tried = attempt(a, solver, b);
  requireRegular(name, a, tried, locate);
  return { solver, x: tried.x as Stream };
}

function solveRefined(a: Stream, b: Stream, locate: Locator): Stream {
  const [n, sides] = b.shape.slice(-2);
  const mixed = a.dtype === "float64" && isWorthRefining(n, sides) && a.device.scope(() => solveByRefinement(a, b));
  if (mixed) return mixed;
  const { solver, x } = solveChecked("solve", a, b, locate);
  if (isSmallBatch(a)) return x;
  // One step of iterative refinement corrects for rounding in the factors. Where it overflows, `x` is kept.
  const correction = solver(b.sub(matmul(a, x)));
  return correction.isfinite().where(x.add(correction), x);
}

function solveSparse(a: SparseMatrix, b: Stream): Stream {
  const [rows, columns] = a.shape;
  if (rows !== columns)
    throw new ShapeError(`solve: 'a' must be a square matrix, but its shape is ${formatShape(a.shape)}`);
  if (rows > MAX_SPARSE_SIDE)
    throw new LimitError(
      `solve makes a sparse matrix dense, so it takes at most ${MAX_SPARSE_SIDE} rows, but 'a' has ${rows}; use gmres, or cg if it is symmetric and positive definite`,
    );
  return b.device.scope(() => withSides("solve", toDense(a), b, solveRefined));
}

function solveFactored({ lu, permutation }: Factors<Real>, b: Stream): Stream {
  if (b.dtype === "float64" && lu.dtype !== "float64")
    throw new ArgumentError(
      `solve: the factors are float32, but 'b' is float64; give lu a float64 matrix, or convert 'b' with astype("float32") or Float32Array.from`,
    );
  return withSides("solve", lu, b, (both, sides) => factorSolver({ lu: both as Stream<Real>, permutation })(sides));
}

/**
 * The `x` for which `a x = b`. `b` is a vector if it has one axis, and otherwise has a column for each right-hand side.
 * Batches broadcast. `a` may also be what `lu` gave, or a sparse matrix of up to 4,096 rows.
 */
export function solve<A extends DType = "float32", B extends DType = "float32">(
  a: Data<A> | Factors<A & Real> | SparseMatrix,
  b: Data<B>,
): Stream<RealOf<A | B>>;
export function solve(a: Data | Factors<Real> | SparseMatrix, b: Data): Stream {
  checkArity("solve", arguments, 2);
  if (isSparse(a)) return withRealStreams("solve", a.values, b, (_, b) => solveSparse(a, b));
  const factors = a as Factors<Real>;
  if (factors?.lu instanceof Stream)
    return withRealStreams("solve", factors.lu, b, (_, b) => solveFactored(factors, b));
  return withRealStreams("solve", a as Data, b, (a, b) => withSides("solve", a, b, solveRefined));
}

export interface LU<D extends Real = "float32"> extends Factors<D> {
  /** The two triangles apart, as lazy streams. */
  readonly lower: Stream<D>;
  readonly upper: Stream<D>;
}

/** Factors a square matrix, with partial pivoting. It waits for the GPU, to learn whether the matrix is singular. */
export function lu<D extends DType>(a: Stream<D>): LU<RealOf<D>>;
export function lu(a: Stream): LU<Real> {
  checkArity("lu", arguments, 1);
  checkStreams("lu", { a });
  const [gpu, n, dtype] = [a.device, sideOf("lu", a), realOf(a)];
  if (batchOf(a).length > 0)
    throw new ShapeError(
      `lu takes one square matrix, not the shape ${formatShape(a.shape)}; solve and inv take batches`,
    );
  return gpu.scope(() => {
    const matrix = a.astype(dtype);
    const factors = n > 0 ? factorReal(matrix) : { lu: matrix, permutation: gpu.zeros([0], "int32") };
    if (n > 0) requireRegular("lu", matrix, attempt(matrix, factorSolver(factors)), () => "");
    const isBelow = gpu.arange(n).expandDims(1).gt(gpu.arange(n));
    return { ...factors, lower: isBelow.where(factors.lu, gpu.eye(n)), upper: isBelow.where(0, factors.lu) };
  });
}

/** The inverse of a matrix, or of each in a batch. To solve a system, `solve` is faster and more accurate. */
export function inv<D extends DType>(a: Stream<D>): Stream<RealOf<D>>;
export function inv(a: Stream): Stream {
  checkArity("inv", arguments, 1);
  checkStreams("inv", { a });
  return a.device.scope(() =>
    withSides("inv", a, a.device.eye(sideOf("inv", a)), (a, b, locate) => solveChecked("inv", a, b, locate).x),
  );
}
