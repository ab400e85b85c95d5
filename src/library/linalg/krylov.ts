// What the iterative solvers share: checks, scaling, restarts, and when to stop.

import { ArgumentError, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { checkOptions, checkStreams, demandPositive, demandWhole, inFloats } from "../shared/checks.js";
import { ConvergenceError } from "../shared/errors.js";
import { fractionOf, PROGRESS_KINDS, type ProgressOptions, reporter } from "../shared/progress.js";
import { foldRanges, ownersOf, SUM } from "../shared/segments.js";
import { measure, store, withState } from "../shared/state.js";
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

/** `r` is the residual, `rho` a method's own number, and `isRunning` a mask: once it is 0, steps change nothing. */
export type State = Record<"x" | "r" | "p" | "rho" | "isRunning" | "steps" | "diagonal", Stream>;

export interface Method {
  readonly name: string;
  /** Sets `p` and `rho` from `r`. */
  start(state: State): void;
  /** `goal` is the square of the residual at which to stop. */
  step(state: State, times: (x: Stream) => Stream, goal: number): void;
  /** The error for a run that stopped by itself, short of the goal. */
  breakdown(iterations: number): Error;
  /** Whether a fresh start may get past that. */
  readonly mayRestart: boolean;
}

/** Iterations between two looks at the residual. */
const BATCH = 16;
/** With no tolerance given, rounding may leave this much. More means that the matrix is as good as singular. */
const MAX_FLOOR = 0.1;
/** A run starts from no larger a residual, and aims no lower, since inner products out of range look like a breakdown. */
const [MAX_START, MIN_GOAL] = [1e8, 1e-10];

function sparseDiagonal(a: SparseMatrix): Stream {
  const rows = ownersOf(a.starts, a.values.size);
  return foldRanges(rows.eq(a.columns).where(a.values, 0), a, SUM);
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
  const report = reporter(name, options);

  const make = (): State & Record<"side" | "entries", Stream> => ({
    side: inFloats(name, "b", b),
    entries: inFloats(name, "a", entries),
    diagonal: (isSparse(a) ? sparseDiagonal(a) : diagonalOf(a).astype("float32")).compute(),
    x: initial ? inFloats(name, "initial", initial) : gpu.zeros([n]),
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
    const [scale, ...areFinite] = await measure(gpu, () => [norm(side), ...inputs.map(([, s]) => s.isfinite().all())]);
    if (areFinite.includes(0))
      throw new ArgumentError(`${name}: '${inputs[areFinite.indexOf(0)][0]}' holds NaN or an infinity`);
    let iterations = 0;
    const finish = async (residual: number): Promise<IterativeResult> => {
      const [fits] = await measure(gpu, () => [x.mul(scale).isfinite().all()]);
      if (!fits) throw new ArgumentError(`${name}: 'b' or the solution is too large for float32`);
      report({ fraction: 1, iterations, residual });
      return { x: gpu.scope(() => x.mul(scale).compute() as Stream<"float32">), residual, iterations };
    };
    if (scale === 0) return finish(0);
    // With a side of length 1, no inner product overflows or vanishes.
    gpu.scope(() => void [side, x].map((stream) => store(stream, stream.div(scale))));
    if (initial) gpu.scope(() => store(x, norm(times(x)).le(MAX_START).where(x, 0)));
    const goal = Math.max(tolerance, MIN_GOAL);

    /** Runs from the true residual until the method's own, which drifts from it, is small. */
    async function run(): Promise<number> {
      gpu.scope(() => method.start(state));
      isRunning.write(Uint8Array.of(1));
      for (;;) {
        for (let i = Math.min(BATCH, maxIterations - iterations); i > 0; i--)
          gpu.scope(() => method.step(state, times, (goal / 2) ** 2));
        const [residual, goesOn, done] = await measure(gpu, () => [norm(r), isRunning, steps]);
        iterations = done;
        report({ fraction: fractionOf(residual, tolerance), iterations, residual });
        if (!goesOn || iterations >= maxIterations) return residual;
      }
    }

    for (let [before, own] = [Infinity, 0]; ; own = await run()) {
      gpu.scope(() => store(r, side.sub(times(x))));
      const [residual] = await measure(gpu, () => [norm(r)]);
      if (residual <= tolerance) return finish(residual);
      const left = `the residual is ${residual.toPrecision(2)} after ${iterations} iterations`;
      if (iterations >= maxIterations && !(own <= goal))
        throw new ConvergenceError(`${name} did not converge: ${left}, and the tolerance is ${tolerance}`);
      const isStalled = !(residual < before / 2) || iterations >= maxIterations;
      if (!(own <= goal) && (isStalled || !method.mayRestart)) throw method.breakdown(iterations);
      if (isStalled && options.tolerance === undefined && residual <= MAX_FLOOR) return finish(residual);
      if (isStalled) throw new ConvergenceError(`${name} did not converge: ${left}, and float32 allows no less`);
      before = residual;
    }
  });
}
