import { demand } from "./checks.js";

/** How far a long job has come. */
export interface Progress {
  /** From 0 to 1. It never falls, and is 1 at the end. Where the end is not known, it is an estimate. */
  readonly fraction: number;
  /** The iterations, steps or parts that are done. */
  readonly iterations: number;
  /** For a solver that has one. */
  readonly residual?: number;
}

/** What every long job takes. */
export interface ProgressOptions {
  readonly onProgress?: (progress: Progress) => void;
  /** Stops the job, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** The types of `ProgressOptions`, for `checkOptions`. */
export const PROGRESS_KINDS = { onProgress: "any", signal: "any" } as const;

/** Returns the function that a job calls between batches to report progress. Both throw if the job has been aborted. */
export function progressReporter(name: string, { onProgress, signal }: ProgressOptions): (progress: Progress) => void {
  demand(onProgress === undefined || typeof onProgress === "function", name, "onProgress", "a function", onProgress);
  demand(signal === undefined || signal instanceof AbortSignal, name, "signal", "an AbortSignal", signal);
  signal?.throwIfAborted();
  let fraction = 0;
  return (progress) => {
    signal?.throwIfAborted();
    if (progress.fraction > fraction) fraction = Math.min(progress.fraction, 1);
    onProgress?.({ ...progress, fraction });
    signal?.throwIfAborted();
  };
}

/** Estimates progress for a residual that falls geometrically from 1, as the fraction of the needed digits gained. */
export const convergenceFraction = (residual: number, tolerance: number): number =>
  Math.min(Math.log(residual) / Math.log(tolerance), 0.99);
