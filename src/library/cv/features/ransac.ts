// RANSAC: fits four pairs at random, again and again, and keeps the homography that the pairs agree with best.

import { leastSquares } from "./fit.js";
import type { Pair } from "./points.js";
import { areasOf, type Matrix3, squaredError, throughFour } from "./projective.js";
import { seededRandom } from "./random.js";

export interface Trials {
  /** The distance within which a pair agrees, and so is an inlier. */
  readonly threshold: number;
  readonly maxIters: number;
  readonly confidence: number;
}

/** A sample that cannot be two views of a plane is no trial. After so many in a row, the search gives up. */
const MAX_MISSES = 10_000;
/** Four inliers that lie close together fit the rest badly, so one good sample is not enough. */
const MIN_TRIALS = 200;
const REFITS = 8;
/** In a refit, the weights fall off at this many times the inliers' median error. */
const WIDTH = 2;

/** In two views of a plane, every triangle keeps its direction of turning, or with a mirror every one changes it. */
function isPlausible(from: readonly Pair[], to: readonly Pair[]): boolean {
  const others = areasOf(to);
  return Math.abs(areasOf(from).reduce((sum, area, i) => sum + Math.sign(area * others[i]), 0)) === 4;
}

const pick = (points: readonly Pair[], indices: number[]): Pair[] => indices.map((i) => points[i]);

const inliersOf = (h: Matrix3, from: readonly Pair[], to: readonly Pair[], threshold: number): number[] =>
  [...from.keys()].filter((i) => squaredError(h, from[i], to[i]) <= threshold ** 2);

/** An inlier costs its error, and an outlier the threshold. A bare count would bend the fit to take in one more pair. */
function costOf(h: Matrix3, from: readonly Pair[], to: readonly Pair[], threshold: number): number {
  let cost = 0;
  for (let i = 0; i < from.length; i++) cost += Math.min(Math.sqrt(squaredError(h, from[i], to[i])), threshold);
  return cost;
}

/**
 * Four noisy pairs give a rough fit, and one to all of its inliers is better. Those that are far off beside the rest
 * count for less, since a near miss is often a wrong match, or a corner that was found in a much smaller image.
 */
function refit(start: Matrix3, from: readonly Pair[], to: readonly Pair[], threshold: number): Matrix3 {
  let h = start;
  for (let round = 0; round < REFITS; round++) {
    const inliers = inliersOf(h, from, to, threshold);
    const errors = inliers.map((i) => squaredError(h, from[i], to[i]));
    // A fit can pass through any four pairs, so their errors say nothing of the noise.
    const median = errors.toSorted((a, b) => a - b)[(errors.length + 4) >> 1];
    const weights =
      round > 0 && median > 0 ? errors.map((error) => (1 + error / (WIDTH ** 2 * median)) ** -2) : undefined;
    const next = leastSquares(pick(from, inliers), pick(to, inliers), weights);
    if (!next || inliersOf(next, from, to, threshold).length < 4) break;
    h = next;
  }
  return h;
}

/** The homography and the indices of its inliers, or nothing if no four pairs give one. */
export function ransac(
  from: readonly Pair[],
  to: readonly Pair[],
  { threshold, maxIters, confidence }: Trials,
): { h: Matrix3; inliers: number[] } | undefined {
  const random = seededRandom(1);
  let best: Matrix3 | undefined;
  let [least, needed] = [Infinity, maxIters];
  for (let trials = 0, misses = 0; trials < needed && misses < MAX_MISSES; misses++) {
    // A pair that is drawn twice makes a flat triangle.
    const sample = [0, 1, 2, 3].map(() => Math.floor(random() * from.length));
    const [corners, images] = [pick(from, sample), pick(to, sample)];
    if (!isPlausible(corners, images)) continue;
    [trials, misses] = [trials + 1, 0];
    const h = throughFour(corners, images);
    const cost = costOf(h, from, to, threshold);
    if (!(cost < least)) continue;
    [best, least] = [h, cost];
    // So many trials draw four inliers at least once, with the chance `confidence`.
    const share = inliersOf(h, from, to, threshold).length / from.length;
    needed = Math.min(Math.max(Math.log1p(-confidence) / Math.log1p(-(share ** 4)), MIN_TRIALS), maxIters);
  }
  const h = best && refit(best, from, to, threshold);
  return h && { h, inliers: inliersOf(h, from, to, threshold) };
}
