// Solves in float64 by iterative refinement: the factors are float32, and only the residuals are float64. So the work
// that grows with n³ is done in the arithmetic that a GPU has.

import type { Stream } from "brooklet";
import { store } from "../../shared/state.js";
import { matmul } from "../matmul.js";
import { unitsOf } from "./scale.js";
import { attempt } from "./singular.js";
import { solverOf } from "./solvers.js";

/** A residual of this share of ‖a‖ ‖x‖ is what rounding to float64 leaves. */
const ROUNDING = 2 ** -50;
/** Refinement is given up once a step shrinks the residual by less than this factor. */
const MIN_GAIN = 2;

/** Refinement takes about four products of `a` with all the sides, which for many is more than elimination. */
export const isWorthRefining = (n: number, sides: number): boolean => sides <= 2 + n / 8;

/** The float64 solution, or nothing if a member is too ill-conditioned for float32 factors. Each step reads once. */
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

  const largestOf = (x: Stream): Stream => x.abs().max(-2, { keepdims: true });
  const norm = largestOf(rough.abs().sum(-1, { keepdims: true }));
  function correctionFor(residual: Stream, size: Stream): Stream {
    const unit = size.gt(0).where(size, 1).compute();
    return solver(residual.div(unit).astype("float32")).mul(unit);
  }
  const x = correctionFor(b, largestOf(b)).compute();
  /** Improves `x`, and gives the largest share of ‖a‖ ‖x‖ that the residual had before. */
  function step(): number {
    const residual = b.sub(matmul(a, x)).compute();
    const size = largestOf(residual);
    store(x, x.add(correctionFor(residual, size)));
    const shares = size.div(largestOf(x)).astype("float32").div(norm);
    return size.eq(0).where(0, shares).max().readSync()[0];
  }
  for (let before = Infinity; ; ) {
    const share = gpu.scope(step);
    if (share <= ROUNDING) return x.div(columns.reshape(rows.shape)).compute();
    if (!(share < before / MIN_GAIN)) return undefined;
    before = share;
  }
}
