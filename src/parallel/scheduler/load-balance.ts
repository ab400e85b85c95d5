// How much of a job a worker should take next.

import { type Job, MIN_ROWS } from "./protocol.js";

/** A job that would take the fastest worker less than this is not split. */
const SMALL_MS = 8;
/** Until a speed has been measured, a job with fewer elements than this is not split. */
const SMALL_ELEMENTS = 16_384;
/** A part's time lies between these: long enough to be worth a message, and short enough to report and to abort. */
const [SHORTEST_MS, LONGEST_MS] = [8, 250];
/** A worker that has not been measured gets this share of a job. */
const PROBE_SHARE = 1 / 64;
/** A page's clock ticks this coarsely at best, so a short part can seem to take no time. */
const CLOCK_TICK_MS = 0.1;

export interface Speed {
  /** Elements a millisecond. */
  readonly rate: number;
  /** Set if the rate is from a part that included compiling. The next measurement replaces it. */
  readonly isGuess: boolean;
}

/** Updates a worker's speed with one more part. The rate is never 0 or infinite, since shares are ratios of rates. */
export function updateSpeed(known: Speed | undefined, elements: number, ms: number, hasCompiled: boolean): Speed {
  if (hasCompiled && known) return known;
  const rate = Math.max(elements, 1) / Math.max(ms, CLOCK_TICK_MS);
  return { rate: known && !known.isGuess ? (known.rate + rate) / 2 : rate, isGuess: hasCompiled };
}

export function isSmall({ rows, rowElements }: Job, speeds: readonly (Speed | undefined)[]): boolean {
  const best = Math.max(0, ...speeds.map((speed) => (speed && !speed.isGuess ? speed.rate : 0)));
  const elements = rows * rowElements;
  return speeds.length === 1
    ? elements < SMALL_ELEMENTS
    : best > 0
      ? elements / best < SMALL_MS
      : elements < SMALL_ELEMENTS;
}

/**
 * How many rows a worker should take next: half its share, by speed, of those `left`, so that parts shrink toward the
 * end. It is 0 if the others would finish sooner without it.
 */
export function nextPartRows(
  { rows, rowElements }: Job,
  left: number,
  own: Speed | undefined,
  all: readonly (Speed | undefined)[],
  shortestMs = SHORTEST_MS,
): number {
  if (!own) return Math.min(rows * PROBE_SHARE, (4 * SMALL_ELEMENTS) / rowElements);
  const [mine, ...rates] = [own, ...all].map((speed) => (speed ?? own).rate / rowElements);
  const total = rates.reduce((sum, rate) => sum + rate);
  const isSlower = mine < Math.max(...rates);
  if (isSlower && !own.isGuess && MIN_ROWS / mine > left / (total - mine)) return 0;
  const due = (left * mine) / total;
  return Math.min(Math.max(due / 2, Math.min(due, shortestMs * mine)), LONGEST_MS * mine);
}
