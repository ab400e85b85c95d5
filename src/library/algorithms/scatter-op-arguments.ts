// Checks the arguments of scatterOp and gatherOp.

import {
  ArgumentError,
  formatShape,
  type HostArray,
  type ParameterInfo,
  type Shape,
  ShapeError,
  Stream,
  sameShape,
} from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import { isFloat } from "../shared/dtypes.js";
import { type Path, valueAt } from "../shared/paths.js";

/** One stream of the reducer's type, which has several if it is a struct. */
export interface Field {
  readonly path: Path;
  /** `[]` for a scalar, and for a vector its width. */
  readonly vector: Shape;
  readonly target: Stream;
  /** For messages, as in "at" or "at.x". It follows "target" or "values". */
  readonly suffix: string;
}

export const CURE = `to leave such indices out, pass { mode: "drop" }`;

/** The target's streams, and the shape of its elements. */
export function checkTarget(name: string, input: ParameterInfo, given: unknown): [Field[], Shape] {
  const fields = (input.fields ?? [{ path: [], width: input.width as number }]).map(({ path, width }) => ({
    path,
    vector: width > 1 ? [width] : [],
    target: valueAt(given, path) as Stream,
    suffix: path.map((key) => `.${key}`).join(""),
  }));
  checkStreams(name, Object.fromEntries(fields.map(({ suffix, target }) => [`target${suffix}`, target])));
  const [first] = fields;
  const shape = first.target.shape.slice(0, first.vector.length > 0 ? -1 : undefined);
  for (const { vector, target, suffix } of fields) {
    if (sameShape(target.shape, [...shape, ...vector])) continue;
    const needs = `${input.type} elements in the shape ${formatShape(shape)} need ${formatShape([...shape, ...vector])}`;
    throw new ShapeError(`${name}: 'target${suffix}' has the shape ${formatShape(target.shape)}, but ${needs}`);
  }
  return [fields, shape];
}

/**
 * The indices as a stream, and their shape without the axis of a position's components. `sizes` are those of the axes
 * that they index, from the last.
 */
export function checkIndices(name: string, target: Stream, given: Stream | HostArray, sizes: Shape): [Stream, Shape] {
  const isHost = Array.isArray(given) || ArrayBuffer.isView(given);
  demand(isHost || given instanceof Stream, name, "indices", "a stream or an array", given);
  const indices = given instanceof Stream ? given : target.device.stream(given, null, "int32");
  checkStreams(name, { target, indices });
  if (isFloat(indices.dtype))
    throw new ArgumentError(`${name}: 'indices' must be integers, but are ${indices.dtype}; use astype("int32")`);
  if (sizes.length === 1) return [indices, indices.shape];
  if (indices.shape.at(-1) === sizes.length) return [indices, indices.shape.slice(0, -1)];
  const needs = `positions on ${sizes.length} axes need a last axis of ${sizes.length}`;
  throw new ShapeError(`${name}: 'indices' has the shape ${formatShape(indices.shape)}, but ${needs}`);
}

const numbersIn = (data: unknown): number[] =>
  typeof data === "object" ? Array.from(data as ArrayLike<unknown>).flatMap(numbersIn) : [Number(data)];

/** Throws if an array from the host has an index that is out of range. */
export function checkRange(name: string, indices: HostArray, sizes: Shape): void {
  for (const [i, index] of numbersIn(indices).entries()) {
    const size = sizes[i % sizes.length];
    if (index < 0 || index >= size)
      throw new ArgumentError(`${name}: the index ${index} is out of range for an axis of size ${size}; ${CURE}`);
  }
}

/** A field's values as a stream. `shape` is that of their elements, all of which a number stands for. */
export function checkValues(name: string, { path, vector, target, suffix }: Field, all: unknown, shape: Shape): Stream {
  const [given, what, wanted] = [valueAt(all, path), `values${suffix}`, [...shape, ...vector]];
  if (typeof given === "number") return target.device.full(wanted, given, target.dtype);
  let values = given;
  if (Array.isArray(given)) values = target.device.stream(given, null, target.dtype);
  else if (ArrayBuffer.isView(given)) values = target.device.stream(given as HostArray);
  demand(values instanceof Stream, name, what, "a stream, an array or a number", values);
  checkStreams(name, { target, [what]: values });
  if (values.dtype !== target.dtype)
    throw new ArgumentError(
      `${name}: '${what}' is ${values.dtype}, but 'target${suffix}' is ${target.dtype}; use astype`,
    );
  if (sameShape(values.shape, wanted)) return values;
  const needs = `these indices into ${formatShape(target.shape)} need ${formatShape(wanted)}`;
  throw new ShapeError(`${name}: '${what}' has the shape ${formatShape(values.shape)}, but ${needs}`);
}
