// Where the rank is low, the solution that is shortest for scaled columns is not the shortest for the given ones. The
// two differ by a null vector, which the matrix takes to 0.

import type { Stream } from "brooklet";
import { SingularMatrixError } from "../../shared/errors.js";
import { accurateProduct, accurateResidual } from "./accurate.js";
import { type Fit, prepareFit, solveTall } from "./fit.js";
import { normalize } from "./operand.js";

const MAX_ROUNDS = 3;
/** Null vectors that are this close to parallel cost the solution few digits. */
const GOOD_CONDITION = 100;

/** A fit to the columns that span the null space of the matrix before scaling. */
export function nullBasisOf(name: string, fit: Fit): Fit {
  const { a, scale } = fit;
  let nulls = fit.directions.slice(fit.rank).compute();
  const [count] = nulls.shape;
  for (let round = 1; ; round++) {
    // Undoing the scale magnifies errors, so the vectors are refined first.
    const refined = solveTall(fit, a.device.zeros([count, a.shape[0]], a.dtype), nulls).x;
    const basis = prepareFit(refined.div(scale).transpose());
    if (basis.rank === count && (basis.condition < GOOD_CONDITION || round === MAX_ROUNDS)) return basis;
    if (round === MAX_ROUNDS)
      throw new SingularMatrixError(
        `${name}: the rank is low, and the matrix's numbers differ too much in size for ${a.dtype} to find the shortest solution; scale them, or pass 'rcond'`,
      );
    // It can also leave them nearly parallel. Their differences then hold what is missing.
    nulls = normalize(
      name,
      "a",
      accurateProduct(basis.directions.compute(), basis.aT).mul(scale),
      [1],
    ).scaled.compute();
  }
}

/** Takes from each row of `x` its part in the null space. */
export const withoutNullPart = (basis: Fit, x: Stream): Stream => accurateResidual(x, solveTall(basis, x).x, basis.aT);
