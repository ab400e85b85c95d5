// One run of an iterative method in float32, which cuts a residual by a given factor.

import type { Stream } from "brooklet";
import { readScalars, store } from "../shared/state.js";
import { type Matrix, times } from "./linear-system.js";
import { norm } from "./vectors.js";

/**
 * A run solves for `x` from 0. `r` is its residual, whose size is the length of `r × weights`. `p` is the search
 * direction, `rho` the method's ρ, and `shadow` BiCGSTAB's. Once `isRunning` is false, steps change nothing.
 */
export type State = Record<"x" | "r" | "p" | "rho" | "shadow" | "isRunning" | "steps" | "diagonal" | "weights", Stream>;

export const squaredSize = ({ weights }: State, r: Stream): Stream => r.mul(weights).square().sum();

export interface Method {
  readonly name: string;
  /** What to divide `r` by, so that the method's inner products neither overflow nor underflow. */
  unitOf(state: State): Stream;
  /** Prepares for the first step from `r`. */
  start(state: State): void;
  /** `goal` is the square of the residual's size at which to stop. */
  step(state: State, times: (x: Stream) => Stream, goal: number): void;
  /** The error for a run that stopped by itself, short of the goal. */
  breakdown(iterations: number): Error;
  /** Whether a restart may get past a breakdown. */
  readonly mayRestart: boolean;
  readonly needsSymmetry: boolean;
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

/** The iterations between two read-backs of the residual. The first batches are short, for a run that is soon over. */
const [FIRST_BATCH, MAX_BATCH] = [6, 16];
/** A residual that has grown this much has drowned the solution in its rounding errors. */
const MAX_GROWTH = 1e7;
/** A run no longer gains if it has had no new low for this many iterations more than all that came before its last. */
const PATIENCE = 64;

/**
 * Solves `a x = r`, until the method's own residual, which drifts from the true one, meets the goal; or until the method
 * breaks down, is given up or runs out of iterations. It gives the share of the residual that is `left`.
 */
export async function runMethod(
  method: Method,
  a: Matrix,
  state: State,
  { goal, fair, iterations: earlier, maxIterations, watch }: Run,
): Promise<{ left: number; iterations: number }> {
  const { x, r, p, weights, isRunning, steps } = state;
  const gpu = x.device;
  const start = (): void => {
    method.start(state);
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
      gpu.scope(() => method.step(state, (v) => times(a, v), (0.99 * goal) ** 2));
    const [squared, goesOn, done] = await readScalars(gpu, () => [squaredSize(state, r), isRunning, steps]);
    const left = Math.sqrt(squared);
    iterations = done;
    await watch(left, iterations);
    if (left < lowest.left) lowest = { left, iterations };
    const isFutile = lowest.left <= fair && iterations > 2 * lowest.iterations + PATIENCE;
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
