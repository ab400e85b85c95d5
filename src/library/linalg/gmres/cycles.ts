// One run of GMRES. A cycle finds the least residual that its steps can reach, and the next one restarts from that.

import type { Stream } from "brooklet";
import { store, withState } from "../../shared/state.js";
import type { Operators, Outcome, Run, State } from "../krylov.js";
import { norm } from "../vectors.js";
import { addRows, arnoldiStep, type Space, setRow, spaceFor } from "./arnoldi.js";
import { Hessenberg } from "./hessenberg.js";

/** What a solver keeps from run to run. */
export interface Cycles {
  /** The steps in a cycle. It doubles, up to `longest`, after a cycle that gains little. */
  restart: number;
  readonly longest: number;
  /** Is told, after each batch, how many steps the run would take in all at its present pace. */
  readonly onForecast?: (steps: number) => void;
}

/** The steps between two read-backs. The first batch is short, since a good preconditioner may need no more. */
const [FIRST_BATCH, MAX_BATCH] = [4, 20];
/** A cycle that leaves more than the first share of its residual is too short. With the second, it has stalled. */
const [SLOW, STALLED] = [0.5, 0.999];

interface Cycle extends Run {
  /** The share of the run's first residual that the cycle starts with. */
  readonly left: number;
}

interface Pace {
  /** Steps past the goal are wasted, so a batch is no longer than the pace so far calls for. */
  batch: number;
  /** Is told how many more steps the goal needs, after so many `iterations`. */
  onNeeded(steps: number, iterations: number): void;
}

/**
 * Takes steps in batches, and works out on the host how far each one got. Any steps after the one that meets the goal
 * are ignored, so it does not matter what they computed.
 */
async function takeSteps(space: Space, step: (j: number) => void, cycle: Cycle, pace: Pace): Promise<Hessenberg> {
  const { columns } = space;
  const [gpu, width] = [columns.device, columns.shape[1]];
  const most = Math.min(columns.shape[0], cycle.maxIterations - cycle.iterations);
  const problem = new Hessenberg();
  const left = (): number => cycle.left * problem.left;
  while (problem.steps < most) {
    const [first, before] = [problem.steps, left()];
    const end = Math.min(first + pace.batch, most);
    for (let j = first; j < end; j++) gpu.scope(() => step(j));
    const numbers = (await gpu.scope(() => columns.domain([first, 0], [end, width]).read())) as Float32Array;
    let isOver = false;
    for (let j = first; j < end && !isOver; j++)
      isOver = !problem.add(numbers.subarray((j - first) * width).subarray(0, j + 2)) || left() <= cycle.goal;
    await cycle.watch(left(), cycle.iterations + problem.steps);
    if (isOver) break;
    const needed = ((end - first) * Math.log(left() / cycle.goal)) / Math.max(Math.log(before / left()), 0);
    pace.batch = Math.min(Math.max(Math.ceil(needed), FIRST_BATCH), MAX_BATCH);
    pace.onNeeded(needed, cycle.iterations + end);
  }
  return problem;
}

/** Solves `a x = r` as `runMethod` does. Meanwhile `r` is the weighted residual, scaled to a length of 1. */
export async function runCycles(cycles: Cycles, operators: Operators, state: State, run: Run): Promise<Outcome> {
  const { x, r, weights } = state;
  const gpu = x.device;
  using unit: Stream = gpu.scope(() => {
    const size = norm(r.mul(weights));
    store(r, r.mul(weights).div(size));
    store(x, gpu.zeros(x.shape));
    return size;
  });
  let [left, iterations] = [1, run.iterations];
  const pace: Pace = {
    batch: FIRST_BATCH,
    onNeeded: (needed, done) => cycles.onForecast?.(done - run.iterations + needed),
  };
  const cycle = async (space: Space): Promise<Hessenberg> => {
    gpu.scope(() => setRow(space.basis, 0, r));
    const step = (j: number): void => arnoldiStep(space, j, operators, weights);
    const problem = await takeSteps(space, step, { ...run, left, iterations }, pace);
    if (problem.steps === 0) return problem;
    const amounts = problem.weights().map((weight) => weight * left);
    gpu.scope(() => {
      store(x, addRows(x, space.directions, amounts));
      store(r, addRows(gpu.zeros(r.shape), space.basis, problem.residual()));
    });
    return problem;
  };
  while (left > run.goal && iterations < run.maxIterations) {
    const { restart, longest } = cycles;
    const { steps, left: share } = await withState(gpu, () => spaceFor(gpu, x.size, restart), cycle);
    left *= share;
    iterations += steps;
    if (share > SLOW && steps === restart) cycles.restart = Math.min(2 * restart, longest);
    if (share > STALLED && cycles.restart === restart) break;
  }
  gpu.scope(() => store(x, x.mul(unit)));
  return { left, iterations };
}
