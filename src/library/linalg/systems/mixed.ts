// Solves in float64 by iterative refinement: the factors are float32, and only the residuals are float64. So the work
// that grows with n³ is done in the arithmetic that a GPU has.

import type { Stream } from "brooklet";
import { store } from "../../shared/state.js";
import { matmul } from "../matmul.js";
import { unitsOf } from "./scale.js";
import { attempt } from "./singular.js";
import { solverOf } from "./solvers.js";

/** Rounding to float64 leaves an equation a residual of this share of the sizes of its terms. */
const ROUNDING = 2 ** -50;
/** Refinement is given up once a step shrinks the residual by less than this factor. */
const MIN_GAIN = 2;

/** Refinement takes about four products of `a` with all the sides, which for many is more than elimination. */
export const isWorthRefining = (n: number, sides: number): boolean => sides <= 2 + n / 8;

/** Applies a float32 function that scales as its argument does to float64 columns, which may be of any size. */
function inFloat32(apply: (columns: Stream) => Stream, columns: Stream): Stream {
  const largest = columns.abs().max(-2, { keepdims: true });
  const unit = largest.gt(0).where(largest, 1).compute();
  return apply(columns.div(unit).astype("float32").compute()).mul(unit).compute();
}

/**
 * The float64 solution, or nothing if float32 is of no use: where a member is too ill-conditioned, or its unknowns differ
 * too much in size. Each step reads once.
 */
export function solveByRefinement(matrix: Stream, sides: Stream): Stream | undefined {
  const gpu = matrix.device;
  // Rows, columns and residuals are all scaled to about 1, which brings them into float32's range.
  const rows = unitsOf(matrix, -1);
  const even = matrix.div(rows).compute();
  const columns = unitsOf(even, -2);
  const [a, b] = [even.div(columns).compute(), sides.div(rows).compute()];
  const rough = a.astype("float32").compute();
  const solver = solverOf(rough);
  if (attempt(rough, solver).singular >= 0) return undefined;

  const sizes = rough.abs().compute();
  const x = inFloat32(solver, b);
  /**
   * Improves `x`, and gives the largest share that a residual had before. Each equation is judged by its own terms, so
   * that a large unknown cannot hide the error of a small one.
   */
  function step(): number {
    const residual = b.sub(matmul(a, x)).compute();
    const terms = inFloat32((v) => matmul(sizes, v.abs()), x).minimum(Number.MAX_VALUE);
    store(x, x.add(inFloat32(solver, residual)));
    const shares = residual.eq(0).where(0, residual.div(terms).astype("float32").abs());
    return shares.max().readSync()[0];
  }
  for (let before = Infinity; ; ) {
    const share = gpu.scope(step);
    if (share <= ROUNDING) return x.div(columns.reshape(rows.shape)).compute();
    if (!(share < before / MIN_GAIN)) return undefined;
    before = share;
  }
}
