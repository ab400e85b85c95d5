// One run of an iterative method in float32, which cuts a residual by a given factor.

import type { Stream } from "brooklet";
import { readScalars, store } from "../shared/state.js";
import { norm } from "./vectors.js";

/**
 * A run solves for `x` from 0. `r` is its residual, whose size is the length of `r × weights`. `p` is the search
 * direction, `rho` the method's ρ, `z` CG's preconditioned residual, and `shadow` BiCGSTAB's shadow residual.
 * Once `isRunning` is false, steps change nothing.
 */
export type State = Record<
  "x" | "r" | "z" | "p" | "rho" | "shadow" | "isRunning" | "steps" | "diagonal" | "weights",
  Stream
>;

export const squaredSize = ({ weights }: State, r: Stream): Stream => r.mul(weights).square().sum();

/** The matrix, and an approximation of its inverse. */
export interface Operators {
  times(v: Stream): Stream;
  precondition(v: Stream): Stream;
  /** Whether `precondition` takes draws of its own. A division fuses into other draws, so its result is not worth storing. */
  readonly hasFactors: boolean;
}

/** What refinement needs of an iterative method. */
export interface Solver {
  readonly name: string;
  run(operators: Operators, state: State, run: Run): Promise<Outcome>;
  /** The error for a run that stopped by itself, short of the goal. */
  breakdown(iterations: number): Error;
  /** Whether a restart may get past a breakdown. */
  readonly mayRestart: boolean;
  readonly needsSymmetry: boolean;
}

/** A method whose steps are all alike. */
export interface Method extends Omit<Solver, "run"> {
  /** What to divide `r` by, so that the method's inner products neither overflow nor underflow. */
  unitOf(state: State): Stream;
  /** Prepares for the first step from `r`. */
  start(state: State, operators: Operators): void;
  /** `goal` is the square of the residual's size at which to stop. */
  step(state: State, operators: Operators, goal: number): void;
}

export interface Run {
  /** The share of the residual's size to cut it to. */
  readonly goal: number;
  /** Once it has been down to this share, a run that no longer gains is given up. */
  readonly fair: number;
  /** The iterations of earlier runs, and the most of all together. */
  readonly iterations: number;
  readonly maxIterations: number;
  /** Is told the share that is left, after each batch of steps. */
  watch(left: number, iterations: number): Promise<void>;
}

export interface Outcome {
  /** The share of the residual's size that is left. */
  readonly left: number;
  /** With those of earlier runs. */
  readonly iterations: number;
}

/** The iterations between two read-backs of the residual. The first batches are short, for a run that is soon over. */
const [FIRST_BATCH, MAX_BATCH] = [6, 16];
/** A residual that has grown this much has drowned the solution in its rounding errors. */
const MAX_GROWTH = 1e7;
/** A run no longer gains if it has had no new low for this many iterations more than all that came before its last. */
const PATIENCE = 64;
/** Factors make short work of a system that has a solution, so with them a run is also given up far from its goal. */
const FACTORS_PATIENCE = 512;

/**
 * Solves `a x = r`, until the method's own residual, which drifts from the true one, meets the goal; or until the method
 * breaks down, is given up or runs out of iterations.
 */
export async function runMethod(
  method: Method,
  operators: Operators,
  state: State,
  { goal, fair, iterations: earlier, maxIterations, watch }: Run,
): Promise<Outcome> {
  const { x, r, p, weights, isRunning, steps } = state;
  const gpu = x.device;
  const start = (): void => {
    method.start(state, operators);
    store(isRunning, gpu.ones([], "bool"));
  };
  using unit = gpu.scope(() => {
    const size = method.unitOf(state);
    for (const vector of [r, p]) store(vector, vector.div(size));
    store(weights, weights.div(norm(r.mul(weights))));
    store(x, gpu.zeros(x.shape));
    start();
    return size;
  });
  let lowest = { left: 1, iterations: earlier };
  for (let [iterations, started, batch] = [earlier, earlier, FIRST_BATCH]; ; ) {
    for (let i = Math.min(batch, maxIterations - iterations); i > 0; i--)
      gpu.scope(() => method.step(state, operators, (0.99 * goal) ** 2));
    const [squared, goesOn, done] = await readScalars(gpu, () => [squaredSize(state, r), isRunning, steps]);
    const left = Math.sqrt(squared);
    iterations = done;
    await watch(left, iterations);
    if (left < lowest.left) lowest = { left, iterations };
    const patience = lowest.left <= fair ? PATIENCE : operators.hasFactors ? FACTORS_PATIENCE : Infinity;
    const isFutile = iterations > 2 * lowest.iterations + patience;
    const mayRestart = method.mayRestart && left > goal && left < MAX_GROWTH && iterations > started + 2;
    if (iterations >= maxIterations || isFutile || !(goesOn || mayRestart)) {
      gpu.scope(() => void [x, p].map((vector) => store(vector, vector.mul(unit))));
      return { left, iterations };
    }
    if (!goesOn) {
      gpu.scope(start);
      started = iterations;
    }
    // Steps past the goal are wasted, so the batch is no longer than the pace so far calls for.
    const needed = left < 1 ? ((iterations - earlier) * Math.log(goal / left)) / Math.log(left) : Infinity;
    batch = Math.min(Math.max(Math.ceil(needed), 2), MAX_BATCH);
  }
}
