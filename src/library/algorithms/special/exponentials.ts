import type { DType, Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import type { Floated } from "../statistics/reduction.js";
import { elementwise, exp, isDouble, log, polynomial, taylor } from "./elementary.js";

/** exp(x) - 1 by `terms` terms of its series after the first, for a small `x`. */
export const expm1Series = (x: Stream, terms: number): Stream =>
  x.add(
    x.square().mul(
      polynomial(
        x,
        taylor(2, terms, () => 1),
      ),
    ),
  );

/** log(1 + x), which keeps its digits where `x` is tiny. */
export function log1p<D extends DType>(x: Stream<D>): Stream<Floated<D>> {
  checkArity("log1p", arguments, 1);
  return elementwise("log1p", x, (x) => {
    const sum = x.add(1);
    // The sum has lost some of x. The slope of the logarithm, 1 / sum, tells what that would have added.
    const lost = x.sub(sum.sub(1)).div(sum);
    return log(sum).add(lost.isfinite().where(lost, 0));
  });
}

/** exp(x) - 1, which keeps its digits where `x` is tiny. */
export function expm1<D extends DType>(x: Stream<D>): Stream<Floated<D>> {
  checkArity("expm1", arguments, 1);
  return elementwise("expm1", x, (x) =>
    x
      .abs()
      .lt(1)
      .where(expm1Series(x, isDouble(x) ? 18 : 10), exp(x).sub(1)),
  );
}

/** The logistic function, 1 / (1 + exp(-x)). It is SciPy's `expit`. */
export function sigmoid<D extends DType>(x: Stream<D>): Stream<Floated<D>> {
  checkArity("sigmoid", arguments, 1);
  return elementwise("sigmoid", x, (x) => {
    // This is at most 1, so it cannot overflow.
    const odds = exp(x.abs().neg());
    return x.lt(0).where(odds, 1).div(odds.add(1));
  });
}
