// ORB's detector: FAST's corners at each level, ranked by Harris's measure, placed between pixels and given a direction.

import { CLIP } from "../../shared/dtypes.js";
import type { Image } from "../image.js";
import { ORB_HARRIS_SCORE } from "./constants.js";
import { type Corner, fastCorners, RING } from "./fast.js";
import type { OrbSettings } from "./orb-options.js";
import { anglesOf, refined } from "./patches.js";
import { type Level, type Pyramid, scaleAt, toImage } from "./pyramid.js";
import { quotasOf, selected } from "./selection.js";

export interface KeyPoint {
  readonly pt: { readonly x: number; readonly y: number };
  /** The width of its patch, in the image's pixels. */
  readonly size: number;
  /** The direction from it to its patch's centre of brightness, in degrees clockwise from the x axis. */
  readonly angle: number;
  /** How much it is a corner. */
  readonly response: number;
  /** Its level of the pyramid. */
  readonly octave: number;
  readonly class_id: number;
}

/** The powers of a corner's contrast that FAST's score and Harris's grow as. */
const FAST_POWER = 1;
const HARRIS_POWER = 4;

export const marginOf = ({ edgeThreshold }: OrbSettings): number => Math.max(edgeThreshold, RING);

/** Whether a point is outside the image's margin. */
export const isInside = ({ x, y }: KeyPoint["pt"], { shape }: Image, { edgeThreshold }: OrbSettings): boolean =>
  [y, x].every((place, axis) => Math.round(place) >= edgeThreshold && Math.round(place) < shape[axis] - edgeThreshold);

/** The corners whose nearest pixel of the image the mask allows. */
function masked(corners: Corner[], levels: readonly Level[], mask?: Image): Corner[] {
  if (!mask || corners.length === 0) return corners;
  const places = Int32Array.from(corners, ({ octave, at }) => {
    const [x, y] = toImage(levels[octave], at).map(Math.round);
    return y * mask.shape[1] + x;
  });
  const isAllowed = mask.take(mask.device.stream(places), CLIP).readSync();
  return corners.filter((_, i) => isAllowed[i]);
}

/** The keypoints, level by level and the strongest first. It waits for the GPU. */
export function findKeypoints(grey: Image, pyramid: Pyramid, settings: OrbSettings, mask?: Image): KeyPoint[] {
  const { levels } = pyramid;
  if (levels.length === 0) return [];
  const quotas = quotasOf(settings);
  const found = masked(fastCorners(levels, settings.fastThreshold, marginOf(settings)), levels, mask);
  // FAST's score also favours edges, so twice as many as are wanted go on to be ranked.
  const doubled = quotas.map((quota) => 2 * quota);
  const shortlist = selected(found, levels, doubled, FAST_POWER);
  if (shortlist.length === 0) return [];
  const pointOf = ({ octave, at }: Corner): KeyPoint["pt"] => {
    const [x, y] = toImage(levels[octave], at);
    return { x, y };
  };
  const isHarris = settings.scoreType === ORB_HARRIS_SCORE;
  const moved = refined(shortlist, pyramid, isHarris);
  const inside = moved.filter((corner) => isInside(pointOf(corner), grey, settings));
  const corners = selected(masked(inside, levels, mask), levels, quotas, isHarris ? HARRIS_POWER : FAST_POWER);
  if (corners.length === 0) return [];
  const angles = anglesOf(corners, pyramid, settings.patchSize >> 1);
  return corners.map((corner, i) => ({
    pt: pointOf(corner),
    size: settings.patchSize * scaleAt(corner.octave, settings),
    angle: angles[i],
    response: corner.score,
    octave: corner.octave,
    class_id: -1,
  }));
}
