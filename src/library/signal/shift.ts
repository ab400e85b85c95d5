import { ArgumentError, type DType, formatShape, type Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demand } from "../shared/checks.js";
import { isKnownComplex, markComplex } from "./complex.js";

export interface ShiftOptions {
  /** All by default. The axis that holds the two parts of a complex number is not counted. */
  readonly axes?: number | readonly number[];
  /**
   * Whether a last axis of 2 holds the parts of complex numbers. It is not needed for the result of a transform, or if
   * `axes` lists only earlier axes, counted from the first.
   */
  readonly complex?: boolean;
}

/** Whether `x` is complex, where the caller has not said. It throws if the result would rest on a guess. */
function inferComplex(name: string, x: Stream, axes: readonly number[] | undefined): boolean {
  if (isKnownComplex(x)) return true;
  const isInDoubt = x.shape.length > 1 && x.shape.at(-1) === 2;
  if (!isInDoubt || axes?.every((axis) => axis >= 0 && axis < x.shape.length - 1)) return false;
  throw new ArgumentError(
    `${name}: the shape ${formatShape(x.shape)} may hold complex numbers or two real columns; give { complex: true } or { complex: false }`,
  );
}

function shift<D extends DType>(name: string, sign: number, x: Stream<D>, options: ShiftOptions): Stream<D> {
  checkStreams(name, { x });
  const given = checkOptions(name, options, { axes: "any", complex: "boolean" });
  const listed = given.axes === undefined ? undefined : [given.axes].flat();
  const isComplex = given.complex ?? inferComplex(name, x, listed);
  demand(!isComplex || x.shape.at(-1) === 2, name, "x", "of a shape that ends in 2, to be complex", x.shape);
  const shape = isComplex ? x.shape.slice(0, -1) : x.shape;
  const axes = (listed ?? [...shape.keys()]).map((axis) => checkAxis(name, axis, shape));
  const steps = axes.map((axis) => sign * (shape[axis] >> 1));
  const shifted = axes.length === 0 || x.size === 0 ? x.reshape(x.shape) : x.roll(steps, axes);
  return isComplex ? markComplex(shifted) : shifted;
}

/** Moves the bin of frequency 0 to the middle of each axis, so that the frequencies rise from first to last. */
export function fftshift<D extends DType>(x: Stream<D>, options: ShiftOptions = {}): Stream<D> {
  checkArity("fftshift", arguments, 2);
  return shift("fftshift", 1, x, options);
}

/** The inverse of `fftshift`, from which it differs at odd lengths. */
export function ifftshift<D extends DType>(x: Stream<D>, options: ShiftOptions = {}): Stream<D> {
  checkArity("ifftshift", arguments, 2);
  return shift("ifftshift", -1, x, options);
}
