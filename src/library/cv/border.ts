import { BORDERS, checkChoice } from "./choices.js";
import {
  BORDER_CONSTANT,
  BORDER_ISOLATED,
  BORDER_REFLECT,
  BORDER_REFLECT_101,
  BORDER_REPLICATE,
  BORDER_WRAP,
} from "./constants.js";
import type { Layout } from "./image.js";

/**
 * Checks a border mode, and returns it without BORDER_ISOLATED. That flag changes nothing, since an operator never
 * reads outside the `domain` that it is given.
 */
export function checkBorder(name: string, what: string, borderType: number, supported?: readonly number[]): number {
  const mode =
    Number.isInteger(borderType) && borderType >= BORDER_ISOLATED ? borderType - BORDER_ISOLATED : borderType;
  const all = [BORDER_CONSTANT, BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP, BORDER_REFLECT_101];
  checkChoice(name, what, mode, BORDERS, supported ?? all);
  return mode;
}

/** After how many pixels the border of an axis of `n` repeats. It is 0 for those that do not. */
export const periodOf = (n: number, mode: number): number =>
  ({ [BORDER_WRAP]: n, [BORDER_REFLECT]: 2 * n, [BORDER_REFLECT_101]: Math.max(2 * n - 2, 1) })[mode] ?? 0;

/** OpenCV's function of this name, on the host. It gives -1 for the constant border. */
export function borderInterpolate(i: number, n: number, mode: number): number {
  if (i >= 0 && i < n) return i;
  if (mode === BORDER_CONSTANT) return -1;
  if (mode === BORDER_REPLICATE) return i < 0 ? 0 : n - 1;
  const period = periodOf(n, mode);
  const turn = ((i % period) + period) % period;
  return turn < n ? turn : period - turn - Number(mode === BORDER_REFLECT);
}

/** Whether reads up to `reach` pixels past an edge reflect or wrap only once, so that border.br needs no division. */
export const wrapsAtMostOnce = ({ height, width }: Layout, reach: number): boolean => reach < Math.min(height, width);
