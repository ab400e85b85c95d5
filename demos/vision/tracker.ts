// Finds corners, and follows them from frame to frame by Lucas and Kanade's method.
import type { Device, Stream } from "brooklet";
import * as cv from "brooklet/cv";

type Grey = Stream<"uint8">;

/** Corners are found afresh at least this often, in frames. No other frame reads anything back. */
const RENEWAL = 120;
/** A point is lost if the grey levels around it change by more than this on average, as at a cut to another scene. */
const MAX_CHANGE = 16;

export const cornersOf = (grey: Grey, count: number) => cv.goodFeaturesToTrack(grey, count, 0.01, grey.shape[0] / 22);

export const follow = (before: Grey, after: Grey, points: Stream) =>
  cv.calcOpticalFlowPyrLK(before, after, points, null, [11, 11], 2, [
    cv.TERM_CRITERIA_COUNT | cv.TERM_CRITERIA_EPS,
    6,
    0.03,
  ]);

/** Follows up to `count` points. Each has a place `behind` it, where it lately was. */
export function createTracker(gpu: Device, shape: number[], count: number) {
  const state = {
    before: gpu.zeros(shape, "uint8"),
    points: gpu.zeros([count, 2]),
    behind: gpu.zeros([count, 2]),
    isFollowed: gpu.zeros([count], "uint8"),
  };
  const { before, points, behind, isFollowed } = state;
  let framesLeft = 0;
  let found = 0;

  function renew(grey: Grey): void {
    const corners = cornersOf(grey, count);
    found = corners.shape[0];
    const padded = corners.concatenate(gpu.zeros([count - found, 2])).compute();
    points.write(padded);
    behind.write(padded);
    isFollowed.write(gpu.arange(count).lt(found).compute());
    before.write(grey);
    framesLeft = RENEWAL;
  }

  function advance(grey: Grey): void {
    const { nextPts, status, err } = follow(before, grey, points);
    points.write(nextPts);
    behind.write(behind.add(points.sub(behind).mul(0.06)).compute());
    isFollowed.write(isFollowed.and(status).and(err.lt(MAX_CHANGE)).compute());
    framesLeft--;
  }

  return {
    state,
    step(grey: Grey): void {
      if (framesLeft === 0) renew(grey);
      // New points do not move, but this has the first frame compile every kernel, while the page still shows progress.
      advance(grey);
      before.write(grey);
    },
    reset(): void {
      framesLeft = 0;
    },
    /** Counts the points that are still followed. If half are lost, or none were found, the next step looks again. */
    async check(): Promise<number> {
      const followed = (await isFollowed.read()).filter(Boolean).length;
      if (followed <= found / 2) framesLeft = 0;
      return followed;
    },
  };
}
