// The arguments that the reductions share, which are those of a stream's own `sum` and `mean`.

import { ArgumentError, type Axes, type DType, formatShape, ShapeError, Stream } from "brooklet";
import { checkAxis, checkOptions, checkStreams, demand } from "../../shared/checks.js";

export interface ReductionOptions {
  /** One axis or several. By default, all. */
  readonly axis?: Axes | null;
  /** Leaves the reduced axes in the shape, with size 1. */
  readonly keepdims?: boolean;
}

/** What follows the stream: the axes, or the options with the axes among them. */
export type AxesOr<Options> = Axes | null | Options;

/** The dtype of a statistic, which is float32 for integers. */
export type Floated<D extends DType> = D extends "float16" | "float64" ? D : "float32";

export const floatOf = <D extends DType>(dtype: D): Floated<D> =>
  (dtype === "float16" || dtype === "float64" ? dtype : "float32") as Floated<D>;

/** The dtype that a statistic is computed in. */
export const workingDType = (dtype: DType): "float32" | "float64" => (dtype === "float64" ? dtype : "float32");

export const isOptions = (value: unknown): boolean =>
  Object.prototype.toString.call(value) === "[object Object]" && !(value instanceof Stream);

export const REDUCTION_KINDS = { axis: "any", keepdims: "boolean" } as const;

/** Checks a reduction's arguments. It gives the options, and the axes counted from the first and in order. */
export function checkReduction<Options extends Pick<ReductionOptions, "axis">>(
  name: string,
  x: Stream,
  [first, second]: readonly [AxesOr<Options> | undefined, Options | undefined],
  kinds: Record<keyof Options, "number" | "boolean" | "string" | "any">,
): Options & { readonly axes: number[] } {
  checkStreams(name, { x });
  const isAlone = isOptions(first) && second === undefined;
  demand(second === undefined || isOptions(second), name, "options", "an object", second);
  const options = checkOptions(name, (isAlone ? first : (second ?? {})) as Options, kinds);
  const before = isAlone ? undefined : first;
  if (before !== undefined && options.axis !== undefined) throw new ArgumentError(`${name} is given 'axis' twice`);
  const given = before ?? options.axis ?? [...x.shape.keys()];
  const list: unknown[] = [given].flat();
  const isNumbers = list.every((axis) => typeof axis === "number");
  demand(isNumbers, name, "axis", "a number, or an array of them", given);
  const axes = list.map((axis) => checkAxis(name, axis, x.shape)).sort((a, b) => a - b);
  if (new Set(axes).size < axes.length)
    throw new ShapeError(`${name}: ${formatShape(list)} names an axis of the shape ${formatShape(x.shape)} twice`);
  return { ...options, axes };
}

/** The shape of a reduction's result. */
export const reducedShape = ({ shape }: Stream, axes: readonly number[], keepdims = false): number[] =>
  shape.flatMap((size, axis) => (!axes.includes(axis) ? [size] : keepdims ? [1] : []));
