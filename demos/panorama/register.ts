import * as cv from "brooklet/cv";

/** Wrong matches also agree with some homography by chance, but only a few of them. */
const LEAST_INLIERS = 15;

export const cornersOf = ({ shape: [height, width] }) => [
  [0, 0],
  [width - 1, 0],
  [width - 1, height - 1],
  [0, height - 1],
];

function fit(pairs) {
  try {
    return cv.findHomography(...[1, 0].map((side) => pairs.map((pair) => pair[side])), cv.RANSAC);
  } catch (error) {
    if (error instanceof cv.DegeneratePointsError) return { mask: [] };
    throw error;
  }
}

/** Finds the `homography` that takes `second` onto `first`, from `pairs` of points. `mask` marks those that agree with it. */
export function register(first, second) {
  // The photographs overlap at their edges, which the default margin would leave out.
  const orb = new cv.ORB({ nfeatures: 2000, edgeThreshold: 16, fastThreshold: 10 });
  const pairs = first.device.scope(() => {
    const [a, b] = [first, second].map((image) => orb.detectAndCompute(image));
    return new cv.BFMatcher(cv.NORM_HAMMING)
      .knnMatch(b.descriptors, a.descriptors, 2)
      .filter(([best, next]) => next && best.distance < 0.75 * next.distance)
      .map(([{ queryIdx, trainIdx }]) => [a.keypoints[trainIdx].pt, b.keypoints[queryIdx].pt]);
  });
  const { retval: homography, mask } = fit(pairs);
  // Many corners of one photograph may all have been matched to one of the other.
  const inliers = new Set(pairs.filter((_, i) => mask[i]).map(([point]) => point)).size;
  if (inliers < LEAST_INLIERS)
    throw new Error(
      `The photographs do not seem to overlap: only ${inliers} of their corners agree, and ${LEAST_INLIERS} are needed. Take both from one spot, with a third of the view in common.`,
    );
  const [x, y, w] = homography[2];
  if (cornersOf(second).some((corner) => x * corner[0] + y * corner[1] + w <= 0))
    throw new Error("The photographs span too wide an angle for one flat picture.");
  return { homography, pairs, mask, inliers };
}
