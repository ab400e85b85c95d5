import { type DType, formatShape, ShapeError, type Stream, sizeOf } from "brooklet";
import { checkArity, demand, demandOneOf } from "../../shared/checks.js";
import { inDType, isFloat } from "../../shared/dtypes.js";
import { POSITIONS, picksElement, type QuantileMethod } from "./quantile-places.js";
import { quantilesOfRows } from "./quantile-rows.js";
import {
  type AxesOr,
  checkReduction,
  type Floated,
  floatOf,
  REDUCTION_KINDS,
  type ReductionOptions,
  reducedShape,
} from "./reduction.js";

export interface QuantileOptions extends ReductionOptions {
  /** What to give for a quantile that lies between two elements. The default is "linear". */
  readonly method?: QuantileMethod;
}

type Fractions = number | ArrayLike<number>;
type Arguments = [AxesOr<QuantileOptions> | undefined, QuantileOptions | undefined];

/** `whole` is what stands for the greatest element: 1, or 100. */
function checkFractions(name: string, q: Fractions, whole: number): number[] {
  const isList = Array.isArray(q) || ArrayBuffer.isView(q);
  const list = isList ? Array.from(q as ArrayLike<number>) : [q as number];
  for (const each of list) {
    const isRight = typeof each === "number" && each >= 0 && each <= whole;
    demand(isRight, name, "q", `a number from 0 to ${whole}, or a flat array of them`, each);
  }
  return list.map((each) => each / whole);
}

/** Does the function that is called `name`. */
function quantiles(name: string, x: Stream, q: Fractions, args: Arguments): Stream {
  const given: QuantileOptions & { axes: number[] } = name.endsWith("median")
    ? checkReduction<ReductionOptions>(name, x, args, REDUCTION_KINDS)
    : checkReduction<QuantileOptions>(name, x, args, { ...REDUCTION_KINDS, method: "string" });
  const { axes, keepdims, method = "linear" } = given;
  demandOneOf(name, "method", method, Object.keys(POSITIONS));
  const fractions = checkFractions(name, q, name.endsWith("percentile") ? 100 : 1);
  const shape = [...(typeof q === "number" ? [] : [fractions.length]), ...reducedShape(x, axes, keepdims)];
  const dtype = picksElement(method) ? x.dtype : floatOf(x.dtype);
  const gpu = x.device;
  if (sizeOf(shape) === 0) return gpu.zeros(shape, dtype);
  if (x.size === 0) {
    if (isFloat(dtype)) return gpu.full(shape, Number.NaN, dtype);
    throw new ShapeError(`${name} has no element to pick from an empty axis of the shape ${formatShape(x.shape)}`);
  }
  return gpu.scope(() => {
    const order = [...[...x.shape.keys()].filter((axis) => !axes.includes(axis)), ...axes];
    const moved = order.every((axis, i) => axis === i) ? x : x.transpose(order);
    const rows = moved.reshape([sizeOf(reducedShape(x, axes)), -1]);
    return inDType(quantilesOfRows(rows, fractions, method, name.startsWith("nan")), dtype)
      .reshape(shape)
      .compute();
  });
}

/** The middle element in order, or the mean of the two middle ones. It is NaN if an element is. */
export function median<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<Floated<D>> {
  checkArity("median", arguments, 3);
  return quantiles("median", x, 0.5, [axis, options]) as Stream<Floated<D>>;
}

/** The median of the elements that are not NaN. It may wait for the GPU, to learn their number. */
export function nanmedian<D extends DType>(
  x: Stream<D>,
  axis?: AxesOr<ReductionOptions>,
  options?: ReductionOptions,
): Stream<Floated<D>> {
  checkArity("nanmedian", arguments, 3);
  return quantiles("nanmedian", x, 0.5, [axis, options]) as Stream<Floated<D>>;
}

/** The value below which the fraction `q` of the elements lies. An array of fractions adds a first axis to the result. */
export function quantile<D extends DType>(
  x: Stream<D>,
  q: Fractions,
  axis?: AxesOr<QuantileOptions>,
  options?: QuantileOptions,
): Stream<D | Floated<D>> {
  checkArity("quantile", arguments, 4);
  return quantiles("quantile", x, q, [axis, options]) as Stream<D | Floated<D>>;
}

/** The quantile of the elements that are not NaN. It may wait for the GPU, to learn their number. */
export function nanquantile<D extends DType>(
  x: Stream<D>,
  q: Fractions,
  axis?: AxesOr<QuantileOptions>,
  options?: QuantileOptions,
): Stream<D | Floated<D>> {
  checkArity("nanquantile", arguments, 4);
  return quantiles("nanquantile", x, q, [axis, options]) as Stream<D | Floated<D>>;
}

/** As `quantile`, with `q` from 0 to 100. */
export function percentile<D extends DType>(
  x: Stream<D>,
  q: Fractions,
  axis?: AxesOr<QuantileOptions>,
  options?: QuantileOptions,
): Stream<D | Floated<D>> {
  checkArity("percentile", arguments, 4);
  return quantiles("percentile", x, q, [axis, options]) as Stream<D | Floated<D>>;
}

/** As `nanquantile`, with `q` from 0 to 100. */
export function nanpercentile<D extends DType>(
  x: Stream<D>,
  q: Fractions,
  axis?: AxesOr<QuantileOptions>,
  options?: QuantileOptions,
): Stream<D | Floated<D>> {
  checkArity("nanpercentile", arguments, 4);
  return quantiles("nanpercentile", x, q, [axis, options]) as Stream<D | Floated<D>>;
}
