// What the integrators share: their arguments, and how the user's right-hand side is called.

import { ArgumentError, formatShape, type Kernel, type KernelArgument, ShapeError, Stream, sameShape } from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import type { ProgressOptions } from "../shared/progress.js";
import { readScalars } from "../shared/state.js";

/** Gives dy/dt from `(t, y, ...args)`: a kernel, or a function of streams. */
// biome-ignore lint/suspicious/noExplicitAny: the further arguments are the user's own.
export type Derivative = Kernel | ((t: Stream<"float32">, y: Stream<"float32">, ...args: any[]) => Stream);

export interface OdeOptions extends ProgressOptions {
  /** The time of `y`, 0 by default. */
  readonly from?: number;
  /** The time to reach. It may be earlier. */
  readonly to: number;
  /** The further arguments of the right-hand side. */
  readonly args?: readonly KernelArgument[];
}

export interface System {
  /** The shape with one number for each system, which broadcasts to the state's. */
  readonly each: readonly number[];
  /** Whether `t` must be one number for all systems. */
  readonly hasOneTime: boolean;
  slope(t: Stream | number, y: Stream): Stream;
  /**
   * Throws if rounding the time to float32 would spoil the state, to judge by the slope of `y` at a `share` of the span.
   * That is harmless where `f` ignores the time, however late it is.
   */
  requireResolvedTime(y: Stream, share: number): Promise<void>;
}

/** A span in which float32 has this many times is resolved, whatever `f` does. */
const MIN_TIMES = 2 ** 16;
/** The share of the state, or of its change, by which rounding the time may not move it. */
const GROSS_ERROR = 0.005;
/** Where to test the first state and the last. They are not round shares, at which a slope is often flat or jumps. */
export const [EARLY, LATE] = [0.382, 0.854];

export function systemOf(name: string, f: Derivative, y0: Stream, { from = 0, to, args = [] }: OdeOptions): System {
  demand(typeof f === "function", name, "f", "a kernel or a function", f);
  checkStreams(name, { y: y0 });
  for (const [what, time] of Object.entries({ from, to, "to - from": to - from }))
    demand(Number.isFinite(Math.fround(time)), name, what, "a finite number that float32 can hold", time);
  demand(Array.isArray(args), name, "args", "an array", args);
  const { shape, device: gpu } = y0;
  const parameters = "over" in f ? f.parameters : [];
  const isVector = (parameters.findLast(({ role }) => role === "output")?.width ?? 1) > 1;
  const domain = isVector ? shape.slice(0, -1) : shape;
  if (domain.length === 0 || y0.size === 0)
    throw new ShapeError(
      `${name}: the first axis of 'y' counts the systems, so its shape cannot be ${formatShape(shape)}`,
    );
  const perSystem = (sizes: readonly number[]): number[] => sizes.map((size, axis) => (axis === 0 ? size : 1));
  const hasOneTime = parameters[0]?.role === "constant";
  const call = ("over" in f ? f.over(domain) : f) as (...args: unknown[]) => unknown;
  const slope = (t: Stream | number, y: Stream): Stream => {
    const time = typeof t !== "number" ? t.reshape(perSystem(domain)) : hasOneTime ? t : gpu.full(perSystem(domain), t);
    const result = call(time, y, ...args);
    if (!(result instanceof Stream)) throw new ArgumentError(`${name}: 'f' must give one stream, the slope of 'y'`);
    if (sameShape(result.shape, shape)) return result.astype("float32").compute();
    throw new ShapeError(
      `${name}: 'f' gives the shape ${formatShape(result.shape)}, but 'y' has ${formatShape(shape)}`,
    );
  };
  const span = Math.abs(to - from);
  const gap = 2 ** (Math.floor(Math.log2(Math.max(Math.abs(from), Math.abs(to)))) - 23);
  async function requireResolvedTime(y: Stream, share: number): Promise<void> {
    if (span === 0 || span >= MIN_TIMES * gap) return;
    const t = Math.fround(from + share * (to - from));
    const [jump, size] = await readScalars(gpu, () => {
      const [before, after, first, last] = [t - gap, t + gap, from, to].map((time) => slope(time, y));
      const rates = [before, first, last].reduce((most, rate) => most.maximum(rate.abs()), y.abs().div(span));
      return [after.sub(before).abs().max().div(2), rates.max()];
    });
    // The roundings of many times mostly cancel.
    if (jump / Math.sqrt(Math.max(span / gap, 1)) > GROSS_ERROR * size)
      throw new ArgumentError(
        `${name}: 'f' depends on the time, which float32 holds only in steps of ${gap.toPrecision(2)} from ${from} to ${to}; count time from the start`,
      );
  }
  return { each: perSystem(shape), hasOneTime, slope, requireResolvedTime };
}

/**
 * Kahan summation: adds `change` to `y`, with what rounding has `lost` from earlier steps, so that small steps do not
 * drift. It gives the new values of both.
 */
export function addCompensated(y: Stream, lost: Stream, change: Stream): [y: Stream, lost: Stream] {
  const whole = change.add(lost).compute();
  const next = y.add(whole).compute();
  return [next, whole.sub(next.sub(y))];
}

/** The sum of each slope times its weight, as a lazy stream. */
export const weightedSum = (slopes: readonly Stream[], weights: readonly number[]): Stream =>
  weights.flatMap((weight, i) => (weight === 0 ? [] : [slopes[i].mul(weight)])).reduce((sum, term) => sum.add(term));
