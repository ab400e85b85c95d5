import { ArgumentError, broadcastShapes, type DType, formatShape, ShapeError, type Stream, sizeOf } from "brooklet";
import { checkArity, checkAxis, checkOptions, demand, demandOneOf } from "../../shared/checks.js";
import { inDType, isFloat } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { gatherAlong } from "./gather-along.js";

export interface TakeAlongOptions {
  /** The last one, by default. With `null`, `x` is flattened. */
  readonly axis?: number | null;
  /** For an index that is out of range: "raise", the default, is an error, and "clip" gives the nearest element. */
  readonly mode?: "raise" | "clip";
}

const NAME = "takeAlongAxis";

function take<D extends DType>(x: Stream<D>, indices: Stream, axis: number, mode: string): Stream<D> {
  if (isFloat(indices.dtype) || indices.dtype === "bool")
    throw new ArgumentError(`${NAME}: 'indices' must be integers, but are ${indices.dtype}; use astype("int32")`);
  const shape = x.shape.length === indices.shape.length && broadcastShapes(x.shape.with(axis, 1), indices.shape);
  if (!shape) {
    const shapes = `'indices' has the shape ${formatShape(indices.shape)}, but 'x' has ${formatShape(x.shape)}`;
    throw new ShapeError(`${NAME}: ${shapes}; they need as many axes, which must broadcast apart from axis ${axis}`);
  }
  if (sizeOf(shape) === 0) return x.device.zeros(shape, x.dtype);
  const length = x.shape[axis];
  if (length === 0)
    throw new ShapeError(`${NAME} cannot take from the empty axis ${axis} of the shape ${formatShape(x.shape)}`);
  const message = `${NAME}() is given an index that is out of range; for the nearest element, pass { mode: "clip" }`;
  const checked = mode === "clip" ? indices : indices.assert(indices.ge(-length).and(indices.lt(length)), message);
  const signed = inDType(checked.dtype === "uint32" ? checked.minimum(length) : checked, "int32");
  const places = signed
    .lt(0)
    .where(signed.add(length), signed)
    .clip(0, length - 1);
  return gatherAlong(x, places as Stream<"int32">, axis);
}

/**
 * Picks elements along an axis, with indices of their own for each line, such as `argsort` gives. A negative index counts
 * from the end. One that is out of range is an error when the result is read.
 */
export function takeAlongAxis<D extends DType>(
  x: Data<D>,
  indices: Data,
  options: TakeAlongOptions | number | null = {},
): Stream<D> {
  checkArity(NAME, arguments, 3);
  const { axis = -1, mode = "raise" } = checkOptions<TakeAlongOptions>(NAME, options ?? { axis: null }, {
    axis: "any",
    mode: "string",
  });
  demand(axis === null || typeof axis === "number", NAME, "axis", "a number or null", axis);
  demandOneOf(NAME, "mode", mode, ["raise", "clip"]);
  const run = ({ x, indices }: { x: Stream<D>; indices: Stream }): Stream<D> =>
    x.device.scope(() =>
      axis === null ? take(x.flatten(), indices, 0, mode) : take(x, indices, checkAxis(NAME, axis, x.shape), mode),
    );
  return withStreams(NAME, { x, indices }, run, { x: "own", indices: "int32" });
}
