// Solves with a tall matrix `a` or with its transpose, by the corrected semi-normal equations. The R of a = Q R gives
// (aᵀ a)⁻¹ with no need to form aᵀ a or Q. Each step then corrects the solution by its accurate residual, and leaves a
// share of the error that is about the condition number times the dtype's precision. Vectors are rows here.

import type { Stream } from "brooklet";
import { cloneHandle, store } from "../../shared/state.js";
import { matmul } from "../matmul.js";
import { accurateProduct, accurateResidual } from "./accurate.js";
import { epsilonOf, noiseOf, normalize, upload } from "./operand.js";
import { triangularize } from "./reduce.js";
import { rankOf, singularTriplets } from "./svd.js";

const MAX_STEPS = 24;

export interface Fit {
  /** The matrix with each column divided by its `scale` and by `unit`, and the transpose of that. */
  readonly a: Stream;
  readonly aT: Stream;
  readonly scale: Stream;
  /** The part of the scale that stays on the host, so that steps on the way to a solution cannot overflow. */
  readonly unit: number;
  readonly rank: number;
  /** The singular values before scaling. */
  readonly values: number[];
  /** Rows that `a` takes to orthogonal vectors. Those from `rank` on it takes to about 0. */
  readonly directions: Stream;
  /** (aᵀ a)⁺ is `root` times its transpose. */
  readonly root: Stream;
  readonly condition: number;
}

/** The rank is judged with columns of one length, so that it does not depend on their units. */
export function prepareFit(matrix: Stream): Fit {
  const [, n] = matrix.shape;
  const { scaled, sizes } = normalize("lstsq", "a", matrix, [0]);
  const a = scaled.compute();
  const r = a.device.scope(() => triangularize(a.expandDims(0)).r);
  const squares = r.square().sum(1).readSync();
  const inverseLengths = Array.from(squares, (sum) => (sum > 0 ? 1 / Math.sqrt(sum) : 1));
  const toUnit = upload(a, inverseLengths, [n]);
  const { values, vectors } = singularTriplets("lstsq", r.mul(toUnit), "reduced");
  const v = vectors[1].reshape([n, n]).mul(toUnit.expandDims(1));
  const rank = rankOf(values[0], noiseOf(a));
  const inverses = values[0].map((value, i) => (i < rank ? 1 / value : 0));
  // A column of zeros has no size of its own, and is given the least of the others.
  const used = sizes.filter((_, i) => squares[i] > 0 || rank === 0);
  const [least, most] = [Math.min(...used), Math.max(...used)];
  const unit = 2 ** Math.round((Math.log2(least) + Math.log2(most)) / 2);
  const scales = sizes.map((size, i) => (squares[i] > 0 ? size : least) / unit);
  const shares = scales.map((scale) => scale / (most / unit));
  const [unscaled] = singularTriplets("lstsq", r.mul(upload(a, shares, [n])), "values").values;
  return {
    a,
    aT: a.transpose().compute(),
    scale: upload(a, scales, [n]),
    unit,
    rank,
    values: unscaled.map((value) => value * most),
    directions: v.transpose(),
    root: v.mul(upload(a, inverses, [n])).compute(),
    condition: rank > 0 ? values[0][0] / values[0][rank - 1] : 1,
  };
}

/** Enough steps for the last digit, since an error in `a x` is larger in x by up to the condition number. */
function stepsOf({ a, condition }: Fit): number {
  const rounding = epsilonOf(a) / 2;
  return Math.min(Math.ceil(Math.log(rounding / condition) / Math.log(4 * rounding * condition)), MAX_STEPS);
}

const timesInverse = ({ root }: Fit, x: Stream): Stream => matmul(matmul(x, root), root, { transposeB: true });

/** An x that makes |b − a x| least, near the guess if there are many, and that residual. */
export function solveTall(fit: Fit, b: Stream, guess?: Stream): { x: Stream; residual: Stream } {
  const { a, aT } = fit;
  const x = guess ? cloneHandle(guess) : a.device.zeros([b.shape[0], a.shape[1]], a.dtype);
  const residual = cloneHandle(b);
  for (let step = 0; step < stepsOf(fit); step++)
    a.device.scope(() => {
      if (guess || step > 0) store(residual, accurateResidual(b, x, aT));
      store(x, x.add(timesInverse(fit, accurateProduct(residual, a))));
    });
  return { x, residual };
}

/** The shortest x for which aᵀ x = b. There must be one. */
export function solveWide(fit: Fit, b: Stream): Stream {
  const { a, aT } = fit;
  const x = a.device.zeros([b.shape[0], a.shape[0]], a.dtype);
  for (let step = 0; step < stepsOf(fit); step++)
    a.device.scope(() => store(x, x.add(accurateProduct(timesInverse(fit, accurateResidual(b, x, a)), aT))));
  return x;
}
