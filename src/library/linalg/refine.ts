// Iterative refinement. Runs of a method in float32 correct a solution that is kept, as its residual is computed, in
// pairs of floats. So the solution can get as near to the true one as float32 can hold it.

import type { Stream } from "brooklet";
import { demandPositive, demandWhole } from "../shared/checks.js";
import { ConvergenceError, NotPositiveDefiniteError } from "../shared/errors.js";
import type { Data } from "../shared/operands.js";
import { convergenceFraction, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { readScalars, store, withState } from "../shared/state.js";
import {
  finalError,
  INCONSISTENCY,
  isAtRounding,
  isBetter,
  isConsistent,
  isStalled,
  type Measures,
  NEGLIGIBLE,
  nextGoal,
} from "./accuracy.js";
import type { Operators, Solver, State } from "./krylov.js";
import {
  type Matrix,
  normalise,
  rescale,
  type SystemStreams,
  seemsSymmetric,
  streamsOf,
  times,
} from "./linear-system.js";
import { checkPreconditioner, type PreconditionerChoice, preconditioned } from "./preconditioner.js";
import { addToPairs, preciseResidual } from "./residual.js";
import { isSparse } from "./sparse.js";
import { norm } from "./vectors.js";

export interface IterativeOptions extends ProgressOptions {
  /** The residual at which to stop. Without one, `x` is refined until it is as accurate as float32 allows. */
  readonly tolerance?: number;
  /** By default 30 times the number of unknowns, and at least 300. */
  readonly maxIterations?: number;
  /** The first guess. */
  readonly initial?: Data;
  /** What `spilu` or `ichol` gives, "diagonal" or "none". By default `gmres` chooses, and the others use the diagonal. */
  readonly preconditioner?: PreconditionerChoice;
}

export type RefineOptions = IterativeOptions & { readonly initial?: Stream };

export const ITERATIVE_KINDS = {
  tolerance: "number",
  maxIterations: "number",
  initial: "any",
  preconditioner: "any",
  onProgress: "any",
  signal: "any",
} as const;

export interface IterativeResult {
  readonly x: Stream<"float32">;
  /** ‖b − a x‖ / ‖b‖, computed afresh from `x` in higher precision. */
  readonly residual: number;
  /** An estimate of ‖x − the true solution‖ / ‖x‖. There is none if the run stopped at a `tolerance`, or if only the residual could be made small, as on a singular matrix. */
  readonly error?: number;
  readonly iterations: number;
}

/** A guess whose residual is this many times b is no help, and could overflow. */
const MAX_START = 1e8;
/** After this many iterations, a residual that is above its start is worth a test of the matrix's symmetry. */
const SUSPECT_ITERATIONS = 64;
/** The goal of a run that must not aim far below the least residual that the system has. */
const SHORT_GOAL = 1 / 4;

/**
 * Sets `r` to the solution's residual, and `weights` for the next run. Unless the residual itself is what counts, each
 * row is divided by its diagonal entry, so that rows of a large scale do not hide the others.
 */
async function measure(
  a: Matrix,
  state: State & SystemStreams,
  length: number,
  isWeighted: boolean,
): Promise<Measures> {
  const { side, solution: pairs, diagonal, weights, x, r } = state;
  const gpu = side.device;
  const [residual, unrounded, size, b, noise, correction, solution, rounding] = await readScalars(gpu, () => {
    store(r, preciseResidual(a, side, pairs));
    store(weights, isWeighted ? diagonal.rdiv(1) : gpu.ones(r.shape));
    const [high, low] = [pairs.take(0, 1), pairs.take(1, 1).compute()];
    const added = times(a, low);
    const weighted = [r, side, added].map((vector) => vector.mul(weights));
    return [r.add(added), r, ...weighted, x, high, low].map((vector) => norm(vector.compute()));
  });
  const shares = { residual: residual / length, unrounded: unrounded / length };
  return { ...shares, size, side: b, noise, correction, solution, rounding };
}

/** Solves a system that `withSystem` has checked. `spent` counts the iterations of an earlier attempt. */
export async function refine(
  method: Solver,
  matrix: Matrix,
  b: Stream,
  options: RefineOptions,
  spent = 0,
): Promise<IterativeResult> {
  const { name } = method;
  const { tolerance, initial, preconditioner = "diagonal", ...rest } = options;
  checkPreconditioner(name, preconditioner, b, method.needsSymmetry);
  const { device: gpu, size: n } = b;
  const { maxIterations = Math.max(300, 30 * n) } = rest;
  if (tolerance !== undefined) demandPositive(name, "tolerance", tolerance);
  demandWhole(name, "maxIterations", maxIterations);
  const report = progressReporter(name, options);
  const make = (): State & SystemStreams & { kept: Stream } => ({
    ...streamsOf(name, matrix, b, initial, preconditioner),
    kept: gpu.zeros([n, 2]),
    x: gpu.zeros([n]),
    r: gpu.zeros([n]),
    z: gpu.zeros([n]),
    p: gpu.zeros([n]),
    shadow: gpu.zeros([n]),
    weights: gpu.zeros([n]),
    rho: gpu.zeros([]),
    isRunning: gpu.zeros([], "bool"),
    steps: gpu.zeros([], "int32"),
  });
  return withState(gpu, make, async (state) => {
    const { solution, kept, diagonal, x, p } = state;
    const a = isSparse(matrix) ? { ...matrix, values: state.entries as Stream<"float32"> } : state.entries;
    const { power, length } = await normalise(name, state);
    if (length === 0) {
      report({ fraction: 1, iterations: 0, residual: 0 });
      return { x: gpu.zeros([n]), residual: 0, error: 0, iterations: 0 };
    }
    if (initial)
      gpu.scope(() =>
        store(
          solution,
          norm(times(a, solution.take(0, 1)))
            .le(MAX_START)
            .where(solution, 0),
        ),
      );

    let isUntested = method.needsSymmetry;
    async function requireSymmetry(): Promise<void> {
      if (isUntested && !(await seemsSymmetric(a, diagonal)))
        throw new NotPositiveDefiniteError(`${name}: the matrix is not symmetric; use bicgstab or gmres`);
      isUntested = false;
    }

    const operators: Operators = {
      times: (v) => times(a, v),
      precondition: (v) => preconditioned(preconditioner, diagonal, v),
      hasFactors: typeof preconditioner !== "string",
    };
    let iterations = spent;
    /** Corrects the solution by a run, and gives the share of the residual that it left. */
    async function improve({ unrounded, size, side }: Measures, goal: number, isAfresh: boolean): Promise<number> {
      if (isAfresh) gpu.scope(() => store(p, gpu.zeros([n])));
      const watch = async (share: number, done: number): Promise<void> => {
        const residual = share * unrounded;
        report({ fraction: convergenceFraction(residual, tolerance ?? NEGLIGIBLE), iterations: done, residual });
        if (share > 1 && done >= SUSPECT_ITERATIONS) await requireSymmetry();
      };
      const fair = tolerance === undefined ? (INCONSISTENCY * side) / size : 0;
      const run = await method.run(operators, state, { goal, fair, iterations, maxIterations, watch });
      gpu.scope(() => store(solution, addToPairs(solution, x)));
      iterations = run.iterations;
      return run.left;
    }

    async function finish(pairs: Stream, { residual }: Measures, error?: number): Promise<IterativeResult> {
      using high = pairs.take(0, 1);
      report({ fraction: 1, iterations, residual });
      return { x: await rescale(name, high, power), residual, error, iterations };
    }

    /** A run that aims below the least residual diverges. So this goes back to `kept`, and nears that in short runs. */
    async function settle(): Promise<Measures> {
      gpu.scope(() => store(solution, kept));
      let best = await measure(a, state, length, true);
      while (!(isAtRounding(best) && isConsistent(best)) && iterations < maxIterations) {
        const left = await improve(best, SHORT_GOAL, true);
        const now = await measure(a, state, length, true);
        if (!(left <= SHORT_GOAL && isBetter(now, best))) break;
        gpu.scope(() => store(kept, solution));
        best = now;
      }
      return best;
    }

    const history: Measures[] = [];
    let wasFinal = false;
    for (let [goal, left, best] = [1, 0, 0]; ; ) {
      const now = await measure(a, state, length, tolerance === undefined);
      history.push(now);
      const { residual } = now;
      const isSolved = left <= goal;
      const error = finalError(history, isSolved);
      if (tolerance === undefined ? error !== undefined : residual <= tolerance) return finish(solution, now, error);
      if (history.length === 1 || isBetter(now, history[best])) {
        gpu.scope(() => store(kept, solution));
        best = history.length - 1;
      }

      const failed = `${name} did not converge: the residual is ${residual.toPrecision(2)} after ${iterations} iterations`;
      const isOut = iterations >= maxIterations;
      if (wasFinal || (error !== undefined && (isOut || now.size === 0)))
        throw new ConvergenceError(
          `${failed}, and float32 allows no less; leave out 'tolerance' to get the most accurate x`,
        );
      // A negligible error can still round a few numbers the wrong way, which the residual magnifies. So one run is left.
      wasFinal = error !== undefined;
      const isStuck = isStalled(history) && (history.length > 2 || !isSolved);
      if (!wasFinal && (isOut || isStuck || !(isSolved || method.mayRestart))) {
        await requireSymmetry();
        const cause = isOut ? "" : ", as on a singular or ill-conditioned matrix";
        const wanted =
          tolerance === undefined
            ? "; with no 'tolerance', x must be as accurate as float32 allows"
            : `, and the tolerance is ${tolerance}`;
        const failure =
          isSolved || isOut ? new ConvergenceError(failed + cause + wanted) : method.breakdown(iterations);
        // Where the caller's own limit cut the work short, a better solution may well exist.
        if (tolerance !== undefined || (isOut && rest.maxIterations !== undefined)) throw failure;
        const settled = await settle();
        if (isConsistent(settled)) return finish(kept, settled);
        throw failure;
      }

      goal = nextGoal(history, wasFinal ? undefined : tolerance);
      // The last run's direction is still of use if its own residual was near the true one.
      left = await improve(now, goal, !(now.size < 1.1 * left * (history.at(-2)?.size ?? 0)));
    }
  });
}
