// Both functions subtract the greatest element first, so that no exponential overflows.

import type { DType, Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import {
  type AxesOr,
  checkReduction,
  type Floated,
  REDUCTION_KINDS,
  type ReductionOptions,
  reducedShape,
} from "../statistics/reduction.js";
import { elementwise, exp } from "./elementary.js";
import { log1p } from "./exponentials.js";

/** exp(x), scaled so that its sum along the axes is 1. With no axis, as in SciPy, that is the sum of all. */
export function softmax<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<Pick<ReductionOptions, "axis">>,
): Stream<Floated<D>> {
  checkArity("softmax", arguments, 2);
  const { axes } = checkReduction("softmax", x, [axis, undefined], { axis: "any" });
  return elementwise("softmax", x, (x) => {
    if (x.size === 0) return x.reshape(x.shape);
    const powers = exp(x.sub(x.max(axes, true))).compute();
    return powers.div(powers.sum(axes, true));
  });
}

/** The logarithm of the sum of exp(x). Of no numbers, it is -Infinity. */
export function logsumexp<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<Floated<D>> {
  checkArity("logsumexp", arguments, 3);
  const { axes, keepdims } = checkReduction("logsumexp", x, [axis, options], REDUCTION_KINDS);
  const shape = reducedShape(x, axes, keepdims);
  return elementwise("logsumexp", x, (x) => {
    if (x.size === 0) return x.device.full(shape, -Infinity, x.dtype);
    const greatest = x.max(axes, true);
    const isGreatest = x.eq(greatest);
    // One term of 1 is left to log1p, since adding it would round away the small ones.
    const ties = isGreatest.sum(axes, { keepdims: true, dtype: x.dtype }).sub(1);
    const others = isGreatest.where(0, exp(x.sub(greatest))).sum(axes, true);
    return greatest.add(log1p(others.add(ties))).reshape(shape);
  }).compute();
}
