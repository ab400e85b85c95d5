// Which frequency each bin of a transform stands for.

import type { Device, DType, Stream } from "brooklet";
import {
  checkArity,
  checkAxis,
  checkDevice,
  checkOptions,
  checkStreams,
  demand,
  demandWhole,
} from "../shared/checks.js";
import { FLOAT32_RANGE, fitsFloat32 } from "../shared/float32.js";
import type { Floats } from "./transform.js";

export interface ShiftOptions {
  /** All by default. The axis that holds the two parts of a complex number is not counted. */
  readonly axes?: number | readonly number[];
  /** By default, whether there are several axes and the last has the size 2. */
  readonly complex?: boolean;
}

function shift<D extends DType>(name: string, sign: number, x: Stream<D>, options: ShiftOptions): Stream<D> {
  checkStreams(name, { x });
  const endsInPairs = x.shape.at(-1) === 2;
  const { axes: given, complex = endsInPairs && x.shape.length > 1 } = checkOptions(name, options, {
    axes: "any",
    complex: "boolean",
  });
  demand(endsInPairs || !complex, name, "x", "of a shape that ends in 2, to be complex", x.shape);
  const shape = complex ? x.shape.slice(0, -1) : x.shape;
  const axes = (given === undefined ? [...shape.keys()] : [given].flat()).map((axis) => checkAxis(name, axis, shape));
  if (axes.length === 0 || x.size === 0) return x.reshape(x.shape);
  return x.roll(
    axes.map((axis) => sign * (shape[axis] >> 1)),
    axes,
  );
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

/** The time from one sample to the next, which is 1 by default. */
export type Spacing = number | { readonly d?: number };

export function frequenciesOf(name: string, gpu: Device, n: number, spacing: Spacing, isOneSided: boolean): Floats {
  checkDevice(name, gpu);
  demandWhole(name, "n", n);
  const { d = 1 } = typeof spacing === "number" ? { d: spacing } : checkOptions(name, spacing, { d: "number" });
  const fits = Number.isFinite(d) && fitsFloat32(1 / d) && fitsFloat32(1 / (n * d));
  demand(fits, name, "d", `a spacing whose frequencies fit ${FLOAT32_RANGE}`, d);
  return gpu.scope(() => {
    const bins = gpu.arange(isOneSided ? Math.floor(n / 2) + 1 : n);
    const signed = isOneSided ? bins : bins.lt(n / 2).where(bins, bins.sub(n));
    return signed.astype("float32").mul(1 / (n * d));
  });
}

/** The frequency of each bin of an `fft` of `n` samples that are `d` apart: from 0 up, and then the negative ones. */
export function fftfreq(gpu: Device, n: number, d: Spacing = 1): Floats {
  checkArity("fftfreq", arguments, 3);
  return frequenciesOf("fftfreq", gpu, n, d, false);
}

/** The frequency of each bin of an `rfft` of `n` samples that are `d` apart. */
export function rfftfreq(gpu: Device, n: number, d: Spacing = 1): Floats {
  checkArity("rfftfreq", arguments, 3);
  return frequenciesOf("rfftfreq", gpu, n, d, true);
}
