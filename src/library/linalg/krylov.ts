// What the iterative solvers share: checks, scaling, restarts, and when to stop.

import { ArgumentError, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { asFloat32, checkOptions, checkStreams, demandPositive, demandWhole } from "../shared/checks.js";
import { ConvergenceError } from "../shared/errors.js";
import { convergenceFraction, PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { SUM, segmentedReduce, segmentIdsOf } from "../shared/segments.js";
import { readScalars, store, withState } from "../shared/state.js";
import { diagonalOf } from "./blocks.js";
import { matmul } from "./matmul.js";
import { isSparse, type SparseMatrix, spmv } from "./sparse.js";
import { norm } from "./vectors.js";

export interface IterativeOptions extends ProgressOptions {
  /** The residual to reach. By default 1e-5, or the least that float32 allows for this system. */
  readonly tolerance?: number;
  /** By default ten times the number of unknowns, and at least 100. */
  readonly maxIterations?: number;
  /** The first guess. */
  readonly initial?: Stream;
}

export interface IterativeResult {
  readonly x: Stream<"float32">;
  /** ‖b − a x‖ / ‖b‖, computed afresh from `x`. */
  readonly residual: number;
  readonly iterations: number;
}

/**
 * `r` is the residual, `p` the search direction, and `rho` the method's ρ. Once `isRunning` is 0, steps change nothing.
 */
export type State = Record<"x" | "r" | "p" | "rho" | "isRunning" | "steps" | "diagonal", Stream>;

export interface Method {
  readonly name: string;
  /** Sets `p` and `rho` from `r`. */
  start(state: State): void;
  /** `goal` is the square of the residual at which to stop. */
  step(state: State, times: (x: Stream) => Stream, goal: number): void;
  /** The error for a run that stopped by itself, short of the goal. */
  breakdown(iterations: number): Error;
  /** Whether a restart may get past a breakdown. */
  readonly mayRestart: boolean;
}

/** Iterations between two read-backs of the residual. */
const BATCH = 16;
/**
 * With no tolerance given, a solver that stalls at up to this residual succeeds.
 * Above it, the matrix is as good as singular.
 */
const MAX_STALLED_RESIDUAL = 0.1;
/**
 * The largest starting residual and the smallest goal. Beyond them, inner products overflow or underflow, which looks
 * like a breakdown.
 */
const [MAX_START, MIN_GOAL] = [1e8, 1e-10];

function sparseDiagonal(a: SparseMatrix): Stream {
  const rows = segmentIdsOf(a.starts, a.values.size);
  return segmentedReduce(rows.eq(a.columns).where(a.values, 0), a, SUM);
}

export async function iterate(
  method: Method,
  a: SparseMatrix | Stream,
  b: Stream,
  options: IterativeOptions,
): Promise<IterativeResult> {
  const { name } = method;
  const kinds = { tolerance: "number", maxIterations: "number", initial: "any", ...PROGRESS_KINDS } as const;
  const { tolerance = 1e-5, initial, ...rest } = checkOptions(name, options, kinds);
  const entries = isSparse(a) ? a.values : a;
  checkStreams(name, { a: entries, b, ...(initial !== undefined && { initial }) });
  const { device: gpu, size: n } = b;
  const { maxIterations = Math.max(100, 10 * n) } = rest;
  demandPositive(name, "tolerance", tolerance);
  demandWhole(name, "maxIterations", maxIterations);
  if (!sameShape(a.shape, [n, n]) || b.shape.length !== 1)
    throw new ShapeError(
      `${name} needs a square matrix and a vector to match, not ${formatShape(a.shape)} and ${formatShape(b.shape)}`,
    );
  if (initial && !sameShape(initial.shape, [n]))
    throw new ShapeError(`${name}: 'initial' has the shape ${formatShape(initial.shape)}, but 'b' has [${n}]`);
  const report = progressReporter(name, options);

  const make = (): State & Record<"side" | "entries", Stream> => ({
    side: asFloat32(name, "b", b),
    entries: asFloat32(name, "a", entries),
    diagonal: (isSparse(a) ? sparseDiagonal(a) : diagonalOf(a).astype("float32")).compute(),
    x: initial ? asFloat32(name, "initial", initial) : gpu.zeros([n]),
    r: gpu.zeros([n]),
    p: gpu.zeros([n]),
    rho: gpu.zeros([]),
    isRunning: gpu.zeros([], "uint8"),
    steps: gpu.zeros([], "int32"),
  });
  return withState(gpu, make, async (state) => {
    const { side, x, r, isRunning, steps } = state;
    const times = (v: Stream): Stream => (isSparse(a) ? spmv(a, v) : matmul(state.entries, v));
    const inputs = Object.entries({ a: state.entries, b: side, initial: x });
    const [scale, ...areFinite] = await readScalars(gpu, () => [
      norm(side),
      ...inputs.map(([, s]) => s.isfinite().all()),
    ]);
    if (areFinite.includes(0))
      throw new ArgumentError(`${name}: '${inputs[areFinite.indexOf(0)][0]}' holds NaN or an infinity`);
    let iterations = 0;
    const finish = async (residual: number): Promise<IterativeResult> => {
      const [fits] = await readScalars(gpu, () => [x.mul(scale).isfinite().all()]);
      if (!fits) throw new ArgumentError(`${name}: 'b' or the solution is too large for float32`);
      report({ fraction: 1, iterations, residual });
      return { x: gpu.scope(() => x.mul(scale).compute() as Stream<"float32">), residual, iterations };
    };
    if (scale === 0) return finish(0);
    // `b` is scaled to a norm of 1, so that no inner product overflows or underflows.
    gpu.scope(() => void [side, x].map((stream) => store(stream, stream.div(scale))));
    if (initial) gpu.scope(() => store(x, norm(times(x)).le(MAX_START).where(x, 0)));
    const goal = Math.max(tolerance, MIN_GOAL);

    /** Starts from the true residual, and iterates until the method's recurrence for it, which drifts, is small. */
    async function run(): Promise<number> {
      gpu.scope(() => method.start(state));
      isRunning.write(Uint8Array.of(1));
      for (;;) {
        for (let i = Math.min(BATCH, maxIterations - iterations); i > 0; i--)
          gpu.scope(() => method.step(state, times, (goal / 2) ** 2));
        const [residual, goesOn, done] = await readScalars(gpu, () => [norm(r), isRunning, steps]);
        iterations = done;
        report({ fraction: convergenceFraction(residual, tolerance), iterations, residual });
        if (!goesOn || iterations >= maxIterations) return residual;
      }
    }

    for (let [before, own] = [Infinity, 0]; ; own = await run()) {
      gpu.scope(() => store(r, side.sub(times(x))));
      const [residual] = await readScalars(gpu, () => [norm(r)]);
      if (residual <= tolerance) return finish(residual);
      const left = `the residual is ${residual.toPrecision(2)} after ${iterations} iterations`;
      if (iterations >= maxIterations && !(own <= goal))
        throw new ConvergenceError(`${name} did not converge: ${left}, and the tolerance is ${tolerance}`);
      const isStalled = !(residual < before / 2) || iterations >= maxIterations;
      if (!(own <= goal) && (isStalled || !method.mayRestart)) throw method.breakdown(iterations);
      if (isStalled && options.tolerance === undefined && residual <= MAX_STALLED_RESIDUAL) return finish(residual);
      if (isStalled) throw new ConvergenceError(`${name} did not converge: ${left}, and float32 allows no less`);
      before = residual;
    }
  });
}
