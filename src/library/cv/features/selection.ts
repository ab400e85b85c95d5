// Chooses the corners to keep. The strongest often crowd into one part of an image, and a homography that is fitted to
// them is then far off in the rest.

import type { Corner } from "./fast.js";
import type { OrbSettings } from "./orb-options.js";
import type { Level } from "./pyramid.js";

/** Each level is cut into this many cells each way. */
const GRID = 8;

/** How many keypoints each level may have: shares of `nfeatures` that fall as the levels' sides do. */
export function quotasOf({ nfeatures, scaleFactor, nlevels }: OrbSettings): number[] {
  const upTo = (octave: number): number =>
    Math.round((nfeatures * (1 - scaleFactor ** -octave)) / (1 - scaleFactor ** -nlevels));
  return Array.from({ length: nlevels }, (_, octave) => upTo(octave + 1) - upTo(octave));
}

const strongestFirst = (a: Corner, b: Corner): number => b.score - a.score;

/**
 * Up to each level's quota of corners, the strongest first. The nth strongest of a cell needs √n times the contrast to
 * compete with the strongest of another. A score grows as the contrast does to the given `power`.
 */
export function selected(
  corners: readonly Corner[],
  levels: readonly Level[],
  quotas: readonly number[],
  power: number,
): Corner[] {
  return levels.flatMap(({ width, height }, octave) => {
    const counts = new Uint32Array(GRID * GRID);
    return corners
      .filter((corner) => corner.octave === octave)
      .sort(strongestFirst)
      .map((corner) => {
        const [x, y] = corner.at;
        const rank = ++counts[GRID * Math.floor((GRID * y) / height) + Math.floor((GRID * x) / width)];
        return { corner, merit: Math.max(corner.score, 0) / rank ** (power / 2) };
      })
      .sort((a, b) => b.merit - a.merit)
      .slice(0, quotas[octave])
      .map(({ corner }) => corner)
      .sort(strongestFirst);
  });
}
