// Judges, from the runs so far, how far a solution is from the true one, and what the next run should aim for.
//
// A small residual does not show a small error: the two differ by up to the matrix's condition number. But a run's
// correction was the error of the solution before it, so each run measures a ratio of error to residual: a gain.

/** What is measured before the first run, and after each. */
export interface Measures {
  /** ‖b − a x‖ / ‖b‖, for the solution in float32 and in pairs. */
  readonly residual: number;
  readonly unrounded: number;
  /** The second, in the weights by which runs measure it. */
  readonly size: number;
  /** In those weights too: b, and what rounding the solution to float32 adds to the residual. */
  readonly side: number;
  readonly noise: number;
  /** The lengths of the last correction, of the solution, and of what rounding that to float32 drops. */
  readonly correction: number;
  readonly solution: number;
  readonly rounding: number;
}

/** An error that is small beside rounding to float32. */
export const NEGLIGIBLE = 2 ** -25;
/** A run in float32 gains little by aiming lower than the first, and one that aims higher than the second tells little. */
const [LOWEST_GOAL, HIGHEST_GOAL] = [5e-6, 1e-2];
/** A run aims this much lower than seems enough, which is cheaper than one run more. */
const MARGIN = 16;

/** The relative error of the solution in pairs, as the largest gain bounds it. */
function errorBound(history: readonly Measures[]): number {
  const { size, solution } = history[history.length - 1];
  if (size === 0) return 0;
  const gains = history.slice(1).map(({ correction }, i) => correction / history[i].size);
  const largest = Math.max(0, ...gains);
  // Runs find the slowest parts of the error last, so a gain that has just leapt is likely to grow further.
  const growth = gains.length > 1 ? Math.max(1, largest / Math.max(...gains.slice(0, -1)) / 2) : 1;
  return (size * largest * growth) / solution;
}

/** If no run could improve the solution in float32, its relative error. `isSolved` is whether the last met its goal. */
export function finalError(history: readonly Measures[], isSolved: boolean): number | undefined {
  const { residual, unrounded, size, correction, solution, rounding } = history[history.length - 1];
  // The first gain can be far too small, as where b is a rough vector times the matrix.
  if (history.length < 3 && size > 0) return undefined;
  if (unrounded > Math.max(residual / 8, NEGLIGIBLE)) return undefined;
  const [bound, change] = [errorBound(history), correction / solution];
  // Pairs are rounded too, which can keep the bound up when corrections have all but stopped.
  const isFinal = bound <= NEGLIGIBLE || (isSolved && change <= 4 * NEGLIGIBLE);
  return isFinal ? rounding / solution + (bound <= NEGLIGIBLE ? bound : Math.min(bound, change)) : undefined;
}

/** Whether the last run has halved neither the residual nor the correction. */
export function isStalled(history: readonly Measures[]): boolean {
  const [before, now] = history.slice(-2);
  return now !== undefined && !(now.size < before.size / 2 || now.correction < before.correction / 2);
}

/**
 * A singular system is seldom quite consistent in float32. Rounding can leave this share of b with no solution, as where
 * b is data less their mean.
 */
export const INCONSISTENCY = 1e-5;
/** A solution whose rounding alone leaves a residual above this is mostly a null vector. */
const MAX_RESIDUAL = 0.1;

/** Whether the residual is no more than rounding the solution and b to float32 would leave. */
export const isAtRounding = ({ size, side, noise }: Measures): boolean => size <= noise / 2 + NEGLIGIBLE * side;

/** Whether the solution shows the system to be consistent. The noise is no excuse, since it grows as a run diverges. */
export const isConsistent = ({ residual, size, side }: Measures): boolean =>
  size <= INCONSISTENCY * side && residual <= MAX_RESIDUAL;

/** Whether one solution leaves less of a residual than another, once both are rounded. */
export const isBetter = (one: Measures, other: Measures): boolean => one.size + one.noise < other.size + other.noise;

/** The share of the residual that the next run should leave. */
export function nextGoal(history: readonly Measures[], tolerance?: number): number {
  const { unrounded } = history[history.length - 1];
  const isFirst = history.length === 1;
  // Under 1e-10, inner products would underflow, which looks like a breakdown.
  if (tolerance !== undefined) return Math.min(Math.max(tolerance / 2 / unrounded, 1e-10), isFirst ? 0.5 : 0.1);
  const enough = isFirst ? LOWEST_GOAL / unrounded : NEGLIGIBLE / MARGIN / errorBound(history);
  return Math.min(Math.max(enough, LOWEST_GOAL), HIGHEST_GOAL);
}
