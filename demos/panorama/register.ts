// Finds how one photograph lies on another, from the corners that they share.
import type { Stream } from "brooklet";
import * as cv from "brooklet/cv";
import type { Pair } from "./photographs.ts";

/** One corner's place in the first photograph, and in the second. */
type Match = [{ x: number; y: number }, { x: number; y: number }];

/** Wrong matches also agree with some homography by chance, but only a few of them. */
const LEAST_INLIERS = 15;

export const cornersOf = ({ shape: [height, width] }: Stream): number[][] => [
  [0, 0],
  [width - 1, 0],
  [width - 1, height - 1],
  [0, height - 1],
];

function fit(pairs: Match[]): { retval: number[][]; mask: Uint8Array } {
  try {
    const inFirst = pairs.map((pair) => pair[0]);
    const inSecond = pairs.map((pair) => pair[1]);
    return cv.findHomography(inSecond, inFirst, cv.RANSAC);
  } catch (error) {
    if (error instanceof cv.DegeneratePointsError) return { retval: [], mask: new Uint8Array() };
    throw error;
  }
}

/** Finds the `homography` that takes `second` onto `first`, from `pairs` of points. `mask` marks those that agree with it. */
export function register(first: Stream<"uint8">, second: Stream<"uint8">) {
  // The photographs overlap at their edges, which the default margin would leave out.
  const orb = new cv.ORB({ nfeatures: 2000, edgeThreshold: 16, fastThreshold: 10 });
  const pairs = first.device.scope(() => {
    const [a, b] = [first, second].map((image) => orb.detectAndCompute(image));
    return new cv.BFMatcher(cv.NORM_HAMMING)
      .knnMatch(b.descriptors, a.descriptors, 2)
      .filter(([best, next]) => next && best.distance < 0.75 * next.distance)
      .map(([{ queryIdx, trainIdx }]): Match => [a.keypoints[trainIdx].pt, b.keypoints[queryIdx].pt]);
  });
  const { retval: homography, mask } = fit(pairs);
  // Many corners of one photograph may all have been matched to one of the other.
  const inliers = new Set(pairs.filter((_, i) => mask[i]).map(([point]) => point)).size;
  if (inliers < LEAST_INLIERS)
    throw new Error(
      `the photographs do not seem to overlap: only ${inliers} of their corners agree, and ${LEAST_INLIERS} are needed. Take both from one spot, with a third of the view in common.`,
    );
  const [x, y, w] = homography[2];
  if (cornersOf(second).some((corner) => x * corner[0] + y * corner[1] + w <= 0))
    throw new Error("the photographs span too wide an angle for one flat picture.");
  return { homography, pairs, mask, inliers };
}

/** How much brighter the first photograph is than the second, where they overlap. */
export function gainOf({ first, second }: Pair, homography: number[][]): number {
  const moved = cv.warpPerspective(second, homography, [first.shape[1], first.shape[0]]);
  const isShared = moved.take(3, 2).eq(255);
  const brightness = (image: Stream) => cv.meanStdDev(cv.cvtColor(image, cv.COLOR_RGBA2GRAY), isShared).mean[0];
  return brightness(first) / brightness(moved) || 1;
}

/** The furthest that the homography puts a point of the overlap from where it belongs, over a grid of points. */
export function errorOf({ first, second }: Pair, homography: number[][], known: number[][]): number {
  const [width, height] = cornersOf(second)[2];
  const grid = Array.from({ length: 33 * 33 }, (_, i) => [((i % 33) * width) / 32, (Math.floor(i / 33) * height) / 32]);
  const found = cv.perspectiveTransform(grid, homography);
  const errors = cv.perspectiveTransform(grid, known).map(([x, y], i) => {
    const isShared = x >= 0 && y >= 0 && x < first.shape[1] && y < first.shape[0];
    return isShared ? Math.hypot(found[i][0] - x, found[i][1] - y) : 0;
  });
  return Math.max(...errors);
}
