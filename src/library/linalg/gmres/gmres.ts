import type { Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { ConvergenceError } from "../../shared/errors.js";
import type { Data } from "../../shared/operands.js";
import { progressReporter } from "../../shared/progress.js";
import { cloneHandle } from "../../shared/state.js";
import { spilu } from "../ilu/spilu.js";
import type { Solver } from "../krylov.js";
import { withSystem } from "../linear-system.js";
import { ITERATIVE_KINDS, type IterativeOptions, type IterativeResult, type RefineOptions, refine } from "../refine.js";
import { isSparse, type SparseMatrix } from "../sparse.js";
import { MAX_RESTART } from "./arnoldi.js";
import { type Cycles, runCycles } from "./cycles.js";

export interface GmresOptions extends IterativeOptions {
  /** The steps between restarts, up to 1,000. By default it starts at 20, and doubles when a cycle gains little. */
  readonly restart?: number;
}

const RESTART = 20;
/** By itself, a cycle grows to no more steps than the first, nor to a basis of more numbers than the second. */
const [MAX_GROWN, MAX_BASIS] = [320, 2 ** 25];

function solverFor({ size: n, device }: Stream, restart?: number, onForecast?: Cycles["onForecast"]): Solver {
  const room = Math.floor(device.info.maxLength / n) - 1;
  const first = Math.max(1, Math.min(restart ?? Math.min(RESTART, room), n));
  const longest = restart ? first : Math.max(first, Math.min(MAX_GROWN, Math.floor(MAX_BASIS / n), room, n));
  const cycles = { restart: first, longest, onForecast };
  return {
    name: "gmres",
    mayRestart: true,
    needsSymmetry: false,
    run: (operators, state, run) => runCycles(cycles, operators, state, run),
    breakdown: (iterations) =>
      new ConvergenceError(
        `gmres did not converge: it stalled after ${iterations} iterations, as on a singular or ill-conditioned matrix; a larger 'restart' may help, or a 'preconditioner' from spilu with a larger 'fillFactor'`,
      ),
  };
}

/**
 * The steps of a run that cost about as much as to factor the matrix on the host. A GPU's step takes hardly longer for a
 * large matrix than for a small one.
 */
const patienceFor = ({ values }: SparseMatrix): number =>
  values.device.info.tuning.hasSlowReads ? 50 : Math.min(50 + values.size / 2000, 1000);

/** Starts with the diagonal, which costs nothing to set up, and factors the matrix if that proves slow. */
async function solveSparse(
  a: SparseMatrix,
  b: Stream,
  given: RefineOptions,
  restart?: number,
): Promise<IterativeResult> {
  const report = progressReporter("gmres", given);
  // The caller may write to these, or free them, before the second attempt.
  using side = cloneHandle(b);
  using initial = given.initial && cloneHandle(given.initial);
  let spent = 0;
  const options: typeof given = {
    ...given,
    initial,
    onProgress(progress) {
      spent = progress.iterations;
      report(progress);
    },
  };
  const trial = solverFor(b, restart, (steps) => {
    if (steps > patienceFor(a) && spent !== given.maxIterations)
      throw new ConvergenceError("gmres is slow with the diagonal");
  });
  try {
    return await refine(trial, a, side, options);
  } catch (error) {
    if (!(error instanceof ConvergenceError) || spent === given.maxIterations) throw error;
  }
  const preconditioner = await spilu(a);
  try {
    return await refine(solverFor(side, restart), a, side, { ...options, preconditioner }, spent);
  } finally {
    preconditioner.dispose();
  }
}

/** The generalised minimal residual method with restarts, for any square matrix. */
export async function gmres(a: SparseMatrix | Data, b: Data, options: GmresOptions = {}): Promise<IterativeResult> {
  checkArity("gmres", arguments, 3);
  const { restart, ...rest } = checkOptions("gmres", options, { ...ITERATIVE_KINDS, restart: "number" });
  const isRestart = restart === undefined || (Number.isInteger(restart) && restart >= 1 && restart <= MAX_RESTART);
  demand(isRestart, "gmres", "restart", `a whole number from 1 to ${MAX_RESTART}`, restart);
  return withSystem("gmres", a, b, rest.initial, (matrix, side, initial) =>
    isSparse(matrix) && rest.preconditioner === undefined
      ? solveSparse(matrix, side, { ...rest, initial }, restart)
      : refine(solverFor(side, restart), matrix, side, { ...rest, initial }),
  );
}
