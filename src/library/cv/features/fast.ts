import { kernelsOf } from "../../shared/kernels.js";
import { emptyOutput } from "../kernels.js";
import source from "./fast.br";
import type { Pair } from "./points.js";
import { joined, type Level } from "./pyramid.js";

export interface Corner {
  readonly octave: number;
  /** In the pixels of its level. */
  readonly at: Pair;
  /** How much it is a corner. FAST gives the highest threshold at which it would still be one. */
  readonly score: number;
}

/** The radius of the ring that FAST looks at. */
export const RING = 3;

/** The corners of all levels that are at least `margin` from the edges. It waits for the GPU. */
export function fastCorners(levels: readonly Level[], threshold: number, margin: number): Corner[] {
  const { score, peaks, list } = kernelsOf(levels[0].pixels.device, source);
  const scores = levels.map(({ pixels }) => score(pixels, threshold, emptyOutput(pixels, pixels.shape, "uint8")));
  const cells = levels.map(({ pixels, width, height }, octave) =>
    peaks.over(pixels.shape.map((side) => Math.ceil(side / 2)))(scores[octave], margin, [width, height]),
  );
  const found = list(joined(cells)).readSync();
  const corners: Corner[] = [];
  for (let i = 0, octave = 0, start = 0; i < found.length; i += 2) {
    while (found[i] >= start + cells[octave].size) start += cells[octave++].size;
    const [cell, row, peak] = [found[i] - start, cells[octave].shape[1], found[i + 1]];
    const at: Pair = [2 * (cell % row) + (peak & 1), 2 * Math.floor(cell / row) + ((peak >> 1) & 1)];
    corners.push({ octave, at, score: (peak >> 2) + threshold - 1 });
  }
  return corners;
}
