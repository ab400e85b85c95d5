// Sums, means and variances that leave out NaN.

import type { DType, Stream } from "brooklet";
import { checkArity, demandWhole } from "../../shared/checks.js";
import { inDType, isFloat, UNCHECKED } from "../../shared/dtypes.js";
import { type AxesOr, checkReduction, type ReductionOptions, reducedShape, workingDType } from "./reduction.js";

export interface TotalOptions extends ReductionOptions {
  /** The dtype of the result, in which it is also computed. */
  readonly dtype?: DType;
}

export interface VarianceOptions extends TotalOptions {
  /** The divisor is the count of numbers less this, which is 0 by default. */
  readonly ddof?: number;
}

const TOTAL_KINDS = { axis: "any", keepdims: "boolean", dtype: "string" } as const;

const replaceNan = (x: Stream, value: number): Stream => (isFloat(x.dtype) ? x.isnan().where(value, x) : x);

/** How many elements along the axes are not NaN. The axes are kept. */
export const countNumbers = (x: Stream, axes: number[]): Stream<"int32"> =>
  x
    .isnan()
    .not()
    .sum(axes, { ...UNCHECKED, keepdims: true });

/** The sum, with NaN taken as 0. */
export function nansum(x: Stream, axis?: AxesOr<TotalOptions>, options?: TotalOptions): Stream {
  checkArity("nansum", arguments, 3);
  const { axes, keepdims, dtype } = checkReduction("nansum", x, [axis, options], TOTAL_KINDS);
  return x.device.scope(() => replaceNan(x, 0).sum(axes, { keepdims, dtype }));
}

/** The product, with NaN taken as 1. */
export function nanprod(x: Stream, axis?: AxesOr<TotalOptions>, options?: TotalOptions): Stream {
  checkArity("nanprod", arguments, 3);
  const { axes, keepdims, dtype } = checkReduction("nanprod", x, [axis, options], TOTAL_KINDS);
  return x.device.scope(() => replaceNan(x, 1).prod(axes, { keepdims, dtype }));
}

type Statistic = "mean" | "var" | "std";

/** The axes are kept. A variance takes two passes, so that a large mean cancels before anything is squared. */
function ofNumbers(statistic: Statistic, x: Stream, axes: number[], ddof: number): Stream {
  const count = countNumbers(x, axes);
  const mean = replaceNan(x, 0).sum(axes, true).div(count.astype(x.dtype));
  if (statistic === "mean") return mean;
  const squares = x.isnan().where(0, x.sub(mean.compute()).square()).sum(axes, true);
  const variance = count.gt(ddof).where(squares.div(count.sub(ddof).astype(x.dtype)), Number.NaN);
  return statistic === "var" ? variance : variance.sqrt();
}

function nanStatistic(
  statistic: Statistic,
  x: Stream,
  args: [AxesOr<VarianceOptions> | undefined, VarianceOptions | undefined],
): Stream {
  const name = `nan${statistic}`;
  const given: VarianceOptions & { axes: number[] } =
    statistic === "mean"
      ? checkReduction<TotalOptions>(name, x, args, TOTAL_KINDS)
      : checkReduction<VarianceOptions>(name, x, args, { ...TOTAL_KINDS, ddof: "number" });
  const { axes, keepdims, dtype, ddof = 0 } = given;
  demandWhole(name, "ddof", ddof, 0);
  return x.device.scope(() => {
    // Integers have no NaN, and their own methods keep digits that float32 would round.
    if (!isFloat(x.dtype))
      return statistic === "mean" ? x.mean(axes, { keepdims, dtype }) : x[statistic](axes, { keepdims, dtype, ddof });
    const result = ofNumbers(statistic, inDType(x, workingDType(dtype ?? x.dtype)), axes, ddof);
    return inDType(result, dtype ?? x.dtype)
      .reshape(reducedShape(x, axes, keepdims))
      .compute();
  });
}

/** The mean of the elements that are not NaN. Of none, it is NaN. */
export function nanmean(
  x: Stream<"float32">,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<"float32">;
export function nanmean(x: Stream, axis?: AxesOr<TotalOptions>, options?: TotalOptions): Stream;
export function nanmean(x: Stream, axis?: AxesOr<TotalOptions>, options?: TotalOptions): Stream {
  checkArity("nanmean", arguments, 3);
  return nanStatistic("mean", x, [axis, options]);
}

type Spread = Omit<VarianceOptions, "dtype">;

/** The variance of the elements that are not NaN. Of no more than `ddof`, it is NaN. */
export function nanvar(x: Stream<"float32">, axis?: AxesOr<Spread>, options?: Spread): Stream<"float32">;
export function nanvar(x: Stream, axis?: AxesOr<VarianceOptions>, options?: VarianceOptions): Stream;
export function nanvar(x: Stream, axis?: AxesOr<VarianceOptions>, options?: VarianceOptions): Stream {
  checkArity("nanvar", arguments, 3);
  return nanStatistic("var", x, [axis, options]);
}

/** The square root of `nanvar`. */
export function nanstd(x: Stream<"float32">, axis?: AxesOr<Spread>, options?: Spread): Stream<"float32">;
export function nanstd(x: Stream, axis?: AxesOr<VarianceOptions>, options?: VarianceOptions): Stream;
export function nanstd(x: Stream, axis?: AxesOr<VarianceOptions>, options?: VarianceOptions): Stream {
  checkArity("nanstd", arguments, 3);
  return nanStatistic("std", x, [axis, options]);
}
