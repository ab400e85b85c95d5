import { ArgumentError, type Stream } from "brooklet";
import { asFloat32, checkArity, checkOptions, demandPositive, demandWhole } from "../shared/checks.js";
import { ConvergenceError } from "../shared/errors.js";
import { kernelsOf } from "../shared/kernels.js";
import { PROGRESS_KINDS, progressReporter } from "../shared/progress.js";
import { cloneHandle, readScalars, store, withState } from "../shared/state.js";
import { addCompensated, type Derivative, EARLY, LATE, type OdeOptions, systemOf, weightedSum } from "./ode-system.js";
import { demandReachable } from "./tolerance.js";

export interface Rk45Options extends OdeOptions {
  /** A step's error may be `atol + rtol × |y|`. The defaults are 1e-7 and 1e-5, and `rtol` is at least 1e-7. */
  readonly rtol?: number;
  readonly atol?: number;
  /** The most attempts for any one system, 10,000 by default. */
  readonly maxSteps?: number;
}

export interface Rk45Result {
  readonly y: Stream<"float32">;
  /** The number of steps that each system took. */
  readonly steps: Stream<"int32">;
}

/** The Dormand-Prince tableau. The last stage is evaluated at the result, and is reused as the next step's first. */
const NODES = [1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1];
const STAGES = [
  [1 / 5],
  [3 / 40, 9 / 40],
  [44 / 45, -56 / 15, 32 / 9],
  [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
  [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
  [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
];
const ERROR = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40];

const BATCH = 8;
/** As a fraction of the whole interval. Steps can grow tenfold, so a short first one costs little and skips nothing. */
const FIRST_STEP = 2 ** -14;

/**
 * Step-size control, with time as the fraction of the interval that is `done`.
 * Steps are rounded so that they add exactly.
 */
const CONTROL = `
  kernel void control(float done<>, float step<>, float error<>, out float nextDone<>, out float nextStep<>) {
    nextDone = error <= 1 ? done + step : done;
    float longer = step * clamp(0.9 * rsqrt(sqrt(sqrt(error))), 0.2, 10);
    nextStep = min(nextDone + longer, 1) - nextDone;
    if (!(error <= 1) && nextStep >= step) nextStep = 0;
  }`;

/** Integrates many systems, each with its own adaptive steps. */
export async function rk45(f: Derivative, y0: Stream, options: Rk45Options): Promise<Rk45Result> {
  checkArity("rk45", arguments, 3);
  const numbers = { from: "number", to: "number", rtol: "number", atol: "number", maxSteps: "number" } as const;
  const given = checkOptions("rk45", options, { ...numbers, args: "any", ...PROGRESS_KINDS });
  const { from = 0, to, rtol = 1e-5, atol = 1e-7, maxSteps = 10_000 } = given;
  const { slope, each, hasOneTime, requireResolvedTime } = systemOf("rk45", f, y0, options);
  if (hasOneTime) throw new ArgumentError("rk45: each system has its own time, so declare it as a stream: float t<>");
  demandReachable("rk45", "rtol", rtol);
  demandPositive("rk45", "atol", atol);
  demandWhole("rk45", "maxSteps", maxSteps);
  const report = progressReporter("rk45", options);
  const gpu = y0.device;
  const span = to - from;
  const make = (): Record<"y" | "lost" | "first" | "done" | "step" | "steps", Stream> => {
    const y = asFloat32("rk45", "y", y0);
    const [done, step] = [gpu.zeros(each), gpu.full(each, FIRST_STEP)];
    return { y, lost: gpu.zeros(y.shape), first: slope(from, y), done, step, steps: gpu.zeros(each, "int32") };
  };
  return withState(gpu, make, async ({ y, lost, first, done, step, steps }) => {
    function attempt(): void {
      const h = step.mul(span);
      const slopes = [first];
      let [next, dropped] = [y, lost];
      for (const [i, weights] of STAGES.entries()) {
        const change = weightedSum(slopes, weights).mul(h);
        if (i < STAGES.length - 1) next = y.add(change).compute();
        else [next, dropped] = addCompensated(y, lost, change);
        slopes.push(slope(done.add(step.mul(NODES[i])).mul(span).add(from), next));
      }
      const allowed = y.abs().maximum(next.abs()).mul(rtol).add(atol);
      const shares = next.isfinite().where(weightedSum(slopes, ERROR).mul(h).div(allowed).abs(), Infinity);
      const error = shares.reshape([each[0], -1]).max(1).reshape(each).compute();
      const isTaken = error.le(1).and(step.gt(0));
      store(lost, isTaken.where(dropped, lost));
      store(y, isTaken.where(next, y));
      store(first, isTaken.where(slopes[6], first));
      store(steps, steps.add(isTaken));
      kernelsOf(gpu, CONTROL).control(done, step, error, done, step);
    }
    await requireResolvedTime(y, EARLY);
    for (let attempts = 0; ; ) {
      for (const end = Math.min(maxSteps, attempts + BATCH); attempts < end; attempts++) gpu.scope(attempt);
      const [least, slowest, isStuck, stuck] = await readScalars(gpu, () => {
        const cannotMove = step.eq(0).and(done.lt(1));
        return [done.min(), done.argmin(), cannotMove.any(), cannotMove.argmax()];
      });
      if (isStuck) {
        const t = from + span * (await done.read())[stuck];
        const cause =
          "its steps are too short for float32, as where a solution blows up or 'f' gives NaN; if 'f' jumps there, raise 'atol'";
        throw new ConvergenceError(`rk45: system ${stuck} cannot pass t = ${t.toPrecision(6)}: ${cause}`);
      }
      if (least === 1) await requireResolvedTime(y, LATE);
      report({ fraction: least, iterations: attempts });
      if (least === 1) return { y: cloneHandle(y), steps: steps.reshape([each[0]]) } as Rk45Result;
      if (attempts === maxSteps) {
        const t = (from + span * least).toPrecision(6);
        throw new ConvergenceError(
          `rk45: system ${slowest} is only at t = ${t} after ${maxSteps} steps; it may be stiff`,
        );
      }
    }
  });
}
