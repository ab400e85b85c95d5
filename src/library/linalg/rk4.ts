import type { Stream } from "brooklet";
import { asFloat32, checkArity, checkOptions, demandWhole } from "../shared/checks.js";
import { ConvergenceError } from "../shared/errors.js";
import { PROGRESS_KINDS, progressReporter } from "../shared/progress.js";
import { cloneHandle, readScalars, store, withState } from "../shared/state.js";
import { addCompensated, type Derivative, EARLY, LATE, type OdeOptions, systemOf, weightedSum } from "./ode-system.js";

export interface Rk4Options extends OdeOptions {
  readonly steps: number;
}

/** Steps between two checks that the state is still finite. */
const BATCH = 32;

/** Integrates many systems with the classical Runge–Kutta method, in equal steps. It gives their last state. */
export async function rk4(f: Derivative, y0: Stream, options: Rk4Options): Promise<Stream<"float32">> {
  checkArity("rk4", arguments, 3);
  const kinds = { from: "number", to: "number", steps: "number", args: "any", ...PROGRESS_KINDS } as const;
  const { from = 0, to, steps } = checkOptions("rk4", options, kinds);
  const { slope, requireResolvedTime } = systemOf("rk4", f, y0, options);
  demandWhole("rk4", "steps", steps);
  const report = progressReporter("rk4", options);
  const gpu = y0.device;
  const h = (to - from) / steps;
  const make = (): Record<"y" | "lost", Stream<"float32">> => ({
    y: asFloat32("rk4", "y", y0),
    lost: gpu.zeros(y0.shape),
  });
  return withState(gpu, make, async ({ y, lost }) => {
    function advance(t: number): void {
      const slopes = [slope(t, y)];
      for (const ahead of [h / 2, h / 2, h]) slopes.push(slope(t + ahead, y.add(slopes[slopes.length - 1].mul(ahead))));
      const [next, dropped] = addCompensated(y, lost, weightedSum(slopes, [h / 6, h / 3, h / 3, h / 6]));
      store(lost, dropped);
      store(y, next);
    }
    await requireResolvedTime(y, EARLY);
    for (let done = 0; done < steps; ) {
      for (const end = Math.min(steps, done + BATCH); done < end && h !== 0; done++)
        gpu.scope(() => advance(from + done * h));
      if (h === 0) done = steps;
      const [isSound] = await readScalars(gpu, () => [y.isfinite().all()]);
      if (!isSound)
        throw new ConvergenceError(
          `rk4: a system has reached NaN or an infinity by t = ${from + done * h}; it may need more steps`,
        );
      report({ fraction: done / steps, iterations: done });
    }
    await requireResolvedTime(y, LATE);
    return cloneHandle(y);
  });
}
