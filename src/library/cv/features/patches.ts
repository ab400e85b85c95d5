// Measures the patch around each corner.

import type { Device, Kernels, Stream } from "brooklet";
import { UNCHECKED } from "../../shared/dtypes.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Corner } from "./fast.js";
import source from "./patches.br";
import type { Pair } from "./points.js";
import type { Pyramid } from "./pyramid.js";

/** A corner's peak is sought within this many pixels of where FAST found it. */
const REACH = 2;
/** The side of the square of measures that this takes: a peak needs its neighbours. */
const SIDE = 2 * REACH + 3;
const HARRIS_K = 0.04;
/** The tensor of a slope from black to white in one pixel: the gradient's gain times white, squared, times the bell's sum. */
const TENSOR_UNIT = (5 * 255) ** 2 * 256;

export const patchKernels = (gpu: Device, WTA_K = 2): Kernels => kernelsOf(gpu, source, { WTA_K });

/** Each corner's `frame` and `at` for patches.br, with `axes` axes of size 1 to be repeated along. */
export function placesOf(corners: readonly Omit<Corner, "score">[], { levels }: Pyramid, axes: number): Stream[] {
  const [frames, places] = [new Int32Array(4 * corners.length), new Int32Array(2 * corners.length)];
  for (const [i, { octave, at }] of corners.entries()) {
    const { start, pixels, width, height } = levels[octave];
    frames.set([start, pixels.shape[1], width, height], 4 * i);
    places.set(at.map(Math.round), 2 * i);
  }
  const shape = [corners.length, ...Array(axes).fill(1)];
  return [frames, places].map((rows) => levels[0].pixels.device.stream(rows, [...shape, rows.length / corners.length]));
}

/** From the middle of 3 × 3 values to the top of the paraboloid through them, if that is within a pixel. */
function summitOf(value: (dx: number, dy: number) => number): Pair | undefined {
  const [gx, gy] = [(value(1, 0) - value(-1, 0)) / 2, (value(0, 1) - value(0, -1)) / 2];
  const [xx, yy] = [value(1, 0) + value(-1, 0) - 2 * value(0, 0), value(0, 1) + value(0, -1) - 2 * value(0, 0)];
  const xy = (value(1, 1) + value(-1, -1) - value(1, -1) - value(-1, 1)) / 4;
  const curvature = xx * yy - xy * xy;
  const summit: Pair = [(xy * gy - yy * gx) / curvature, (xy * gx - xx * gy) / curvature];
  return xx < 0 && curvature > 0 && summit.every((x) => Math.abs(x) < 1) ? summit : undefined;
}

/** Climbs from the middle of a square of values to a peak, or until it is out of reach. Gives its place in the square. */
function climb(values: Float64Array): number {
  const isInner = (line: number): boolean => line > 0 && line < SIDE - 1;
  for (let place = (SIDE * SIDE) >> 1; ; ) {
    let best = place;
    for (let dy = -SIDE; dy <= SIDE; dy += SIDE)
      for (let dx = -1; dx <= 1; dx++) if (values[place + dy + dx] > values[best]) best = place + dy + dx;
    if (best === place) return place;
    if (!isInner(best % SIDE) || !isInner(Math.floor(best / SIDE))) return -1;
    place = best;
  }
}

/**
 * Moves each corner to the place, between pixels, where the gradients around it differ most in direction. That follows
 * the image far more closely than FAST's pixel does. A corner with no such peak, or with another's, is dropped. With
 * `isRescored`, its score becomes Harris's measure there. It waits for the GPU.
 */
export function refined(corners: readonly Corner[], pyramid: Pyramid, isRescored: boolean): Corner[] {
  const { levels, pixels } = pyramid;
  const { gradients, tensors } = patchKernels(pixels.device);
  const slopes = gradients.over([corners.length, SIDE + 4, SIDE + 4])(
    pixels,
    ...placesOf(corners, pyramid, 2),
    REACH + 3,
  );
  const sums = tensors.over([corners.length, SIDE, SIDE])(slopes).readSync();
  const determinants = new Float64Array(SIDE * SIDE);
  const seen = new Set<number>();
  return corners.flatMap(({ octave, at, score }, i) => {
    const first = 3 * SIDE * SIDE * i;
    for (let k = 0, j = first; k < determinants.length; k++, j += 3)
      determinants[k] = Math.max(sums[j] * sums[j + 2] - sums[j + 1] ** 2, 0);
    const peak = climb(determinants);
    // The fourth root grows as the contrast does, and so has a rounder top.
    const summit = peak >= 0 && summitOf((dx, dy) => Math.sqrt(Math.sqrt(determinants[peak + SIDE * dy + dx])));
    const [x, y] = [at[0] + (peak % SIDE) - REACH - 1, at[1] + Math.floor(peak / SIDE) - REACH - 1];
    const key = levels[octave].start + y * levels[octave].width + x;
    if (!summit || seen.has(key)) return [];
    seen.add(key);
    const trace = sums[first + 3 * peak] + sums[first + 3 * peak + 2];
    const harris = (determinants[peak] - HARRIS_K * trace ** 2) / TENSOR_UNIT ** 2;
    return [{ octave, at: [x + summit[0], y + summit[1]] as const, score: isRescored ? harris : score }];
  });
}

/** The direction from each corner to the centre of brightness of the disc around it, in degrees. It waits for the GPU. */
export function anglesOf(corners: readonly Corner[], pyramid: Pyramid, radius: number): number[] {
  const { pixels } = pyramid;
  const { moments } = patchKernels(pixels.device);
  const rows = moments.over([corners.length, 2 * radius + 1])(pixels, ...placesOf(corners, pyramid, 1), radius);
  const sums = rows.sum(1, UNCHECKED).readSync();
  return corners.map((_, i) => ((Math.atan2(sums[2 * i + 1], sums[2 * i]) * 180) / Math.PI + 360) % 360);
}
