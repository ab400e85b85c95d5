import type { Shape, Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demand, demandOneOf } from "../shared/checks.js";
import { asComplex } from "./complex.js";
import { complexTransform, type FftOptions, NORMS } from "./fft.js";
import { type Floats, FORWARD, INVERSE } from "./transform.js";

export interface FftnOptions extends Pick<FftOptions, "norm"> {
  /** The length on each of `axes`. The input is cut to fit, or padded with zeros. */
  readonly s?: readonly number[];
  /** By default all, or as many of the last as `s` has. The axis that holds the two parts of a number is not counted. */
  readonly axes?: readonly number[];
}

/** Checks a list of axes, and counts them from the first. */
function checkAxes(name: string, axes: readonly number[], shape: Shape): number[] {
  demand(Array.isArray(axes), name, "axes", "a list of axes", axes);
  return axes.map((axis) => checkAxis(name, axis, shape));
}

function transformAxes(name: string, sign: number, x: Stream, options: FftnOptions): Floats {
  checkStreams(name, { x });
  const { s, axes: given, norm = "backward" } = checkOptions(name, options, { s: "any", axes: "any", norm: "string" });
  demandOneOf(name, "norm", norm, NORMS);
  const isLengths = s === undefined || (Array.isArray(s) && s.every((n) => Number.isInteger(n) && n > 0));
  demand(isLengths, name, "s", "a list of whole numbers from 1 up", s);
  return x.device.scope(() => {
    let z = asComplex(name, x, 1);
    const shape = x.shape.slice(0, -1);
    const axes = checkAxes(name, given ?? (s ?? shape).map((_, i, all) => i - all.length), shape);
    demand(s === undefined || s.length === axes.length, name, "s", "as long as 'axes'", s);
    for (let i = axes.length - 1; i >= 0; i--) {
      const input = z;
      z = complexTransform(name, sign, input, { axis: axes[i], n: s?.[i], norm });
      if (input !== x) input.dispose();
    }
    return z;
  });
}

/** `fft` along several axes of complex numbers, by default all. */
export function fftn(x: Stream, options: FftnOptions = {}): Floats {
  checkArity("fftn", arguments, 2);
  return transformAxes("fftn", FORWARD, x, options);
}

/** The inverse of `fftn`. */
export function ifftn(x: Stream, options: FftnOptions = {}): Floats {
  checkArity("ifftn", arguments, 2);
  return transformAxes("ifftn", INVERSE, x, options);
}
