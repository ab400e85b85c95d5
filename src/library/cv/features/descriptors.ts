// ORB's descriptor: 256 bits that compare the brightness of places around a keypoint, turned to its direction.

import type { Stream } from "brooklet";
import { emptyOutput } from "../kernels.js";
import type { KeyPoint } from "./keypoints.js";
import type { OrbSettings } from "./orb-options.js";
import { patchKernels, placesOf } from "./patches.js";
import { type Pyramid, toLevel } from "./pyramid.js";
import { seededRandom } from "./random.js";

export const DESCRIPTOR_BYTES = 32;

/** Saved descriptors can be matched only while this seed, and the way that the pattern is drawn, stay as they are. */
const PATTERN_SEED = 1;

/** The places of each byte's tests: whole offsets, drawn evenly from the patch's disc, and none twice in one test. */
function patternOf({ patchSize, WTA_K }: OrbSettings): Float32Array {
  const random = seededRandom(PATTERN_SEED);
  const radius = patchSize / 2;
  const offsets: number[] = [];
  for (let test = 0; test < DESCRIPTOR_BYTES * (WTA_K === 2 ? 8 : 4); test++) {
    const places: number[][] = [];
    while (places.length < WTA_K) {
      const [x, y] = [0, 1].map(() => Math.round((2 * random() - 1) * radius));
      if (x * x + y * y <= radius ** 2 && !places.some(([u, v]) => u === x && v === y)) places.push([x, y]);
    }
    offsets.push(...places.flat());
  }
  return Float32Array.from(offsets);
}

/** In 1024ths, a pose turns the pattern with no rounding, and so alike on every device. */
const quantised = (x: number): number => Math.round(1024 * x) / 1024;

/** A row of bytes for each keypoint. There is at least one. */
export function describeKeypoints(
  keypoints: readonly KeyPoint[],
  pyramid: Pyramid,
  settings: OrbSettings,
): Stream<"uint8"> {
  const { levels, pixels } = pyramid;
  const gpu = pixels.device;
  const corners = keypoints.map(({ pt, octave }) => ({ octave, at: toLevel(levels[octave], [pt.x, pt.y]) }));
  const poses = keypoints.flatMap(({ angle }, i) => {
    const turn = ((angle % 360) * Math.PI) / 180;
    return [...corners[i].at.map((x) => x - Math.round(x)), Math.cos(turn), Math.sin(turn)].map(quantised);
  });
  const { smoothRows, brightness, describe } = patchKernels(gpu, settings.WTA_K);
  const smooth = smoothRows(pixels, emptyOutput(pixels, pixels.shape, "uint8"));
  const pattern = gpu.stream(patternOf(settings)).reshape([1, -1, 2]);
  const values = brightness(
    smooth,
    ...placesOf(corners, pyramid, 1),
    gpu.stream(poses, [corners.length, 1, 4]),
    pattern,
  );
  return describe(values, emptyOutput(smooth, [corners.length, DESCRIPTOR_BYTES], "uint8"));
}
