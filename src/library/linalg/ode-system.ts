// What the integrators share: their arguments, and how the user's right-hand side is called.

import { ArgumentError, formatShape, type Kernel, type KernelArgument, ShapeError, Stream, sameShape } from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import type { ProgressOptions } from "../shared/progress.js";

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
}

export function systemOf(name: string, f: Derivative, y0: Stream, { from = 0, to, args = [] }: OdeOptions): System {
  demand(typeof f === "function", name, "f", "a kernel or a function", f);
  checkStreams(name, { y: y0 });
  demand(Number.isFinite(from), name, "from", "a finite number", from);
  demand(Number.isFinite(to), name, "to", "a finite number", to);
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
  return { each: perSystem(shape), hasOneTime, slope };
}

/** The sum of each slope times its weight, as a lazy stream. */
export const weightedSum = (slopes: readonly Stream[], weights: readonly number[]): Stream =>
  weights.flatMap((weight, i) => (weight === 0 ? [] : [slopes[i].mul(weight)])).reduce((sum, term) => sum.add(term));
