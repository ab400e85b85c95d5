// The least and greatest elements that are not NaN, and their positions.

import { type DType, formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import { isFloat } from "../../shared/dtypes.js";
import { type AxesOr, checkReduction, REDUCTION_KINDS, type ReductionOptions, reducedShape } from "./reduction.js";

type Extreme = "min" | "max";
type Arguments = [AxesOr<ReductionOptions> | undefined, ReductionOptions | undefined];

function check(name: string, x: Stream, args: Arguments): { axes: number[]; keepdims?: boolean } {
  const given = checkReduction(name, x, args, REDUCTION_KINDS);
  if (given.axes.every((axis) => x.shape[axis] > 0)) return given;
  throw new ShapeError(`${name} has no result for an empty axis of the shape ${formatShape(x.shape)}`);
}

/** The axes are kept. Where all is NaN, the result is the infinity that loses to any number. */
function bestNumber(extreme: Extreme, x: Stream, axes: number[]): Stream {
  const numbers: Stream = x.isnan().where(extreme === "min" ? Infinity : -Infinity, x);
  return numbers[extreme](axes, true);
}

function best<D extends DType>(extreme: Extreme, x: Stream<D>, args: Arguments): Stream<D> {
  const { axes, keepdims } = check(`nan${extreme}`, x, args);
  return x.device.scope((): Stream => {
    if (!isFloat(x.dtype)) return x[extreme](axes, { keepdims });
    const result = x
      .isnan()
      .all(axes, true)
      .where(Number.NaN, bestNumber(extreme, x, axes));
    return result.reshape(reducedShape(x, axes, keepdims)).compute();
  }) as Stream<D>;
}

function position(extreme: Extreme, x: Stream, args: Arguments): Stream<"int32"> {
  const name = `nanarg${extreme}`;
  const { axes, keepdims } = check(name, x, args);
  return x.device.scope(() => {
    if (!isFloat(x.dtype)) return x[`arg${extreme}`](axes, { keepdims });
    // A search for the value never picks a NaN, even where the best number is infinite.
    const isBest = x.eq(bestNumber(extreme, x, axes));
    const message = `${name}() is given a slice that holds only NaN, and so has no position to give`;
    return isBest.argmax(axes, { keepdims }).assert(isBest.any(axes), message);
  });
}

/** The least element that is not NaN. Of only NaN, it is NaN. */
export function nanmin<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<D> {
  checkArity("nanmin", arguments, 3);
  return best("min", x, [axis, options]);
}

/** The greatest element that is not NaN. Of only NaN, it is NaN. */
export function nanmax<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<D> {
  checkArity("nanmax", arguments, 3);
  return best("max", x, [axis, options]);
}

/** The position of the first element that equals `nanmin`. A slice of only NaN is an error when the result is read. */
export function nanargmin(x: Stream, axis?: AxesOr<ReductionOptions>, options?: ReductionOptions): Stream<"int32"> {
  checkArity("nanargmin", arguments, 3);
  return position("min", x, [axis, options]);
}

/** The position of the first element that equals `nanmax`. A slice of only NaN is an error when the result is read. */
export function nanargmax(x: Stream, axis?: AxesOr<ReductionOptions>, options?: ReductionOptions): Stream<"int32"> {
  checkArity("nanargmax", arguments, 3);
  return position("max", x, [axis, options]);
}
