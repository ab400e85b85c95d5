// ORB's pyramid: the image at ever smaller sizes, so that a corner is found whatever its scale.

import type { Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import { requireRoom } from "../geometry/resample.js";
import { cvRound, type Image } from "../image.js";
import { emptyOutput } from "../kernels.js";
import type { OrbSettings } from "./orb-options.js";
import type { Pair } from "./points.js";

export interface Level {
  readonly width: number;
  readonly height: number;
  /** Each row is padded with its last pixel, to a length that kernels read quickly. */
  readonly pixels: Image;
  /** The image's pixels for one of the level's, across and down. */
  readonly zoom: Pair;
  /** Where the level starts when all are `joined`. */
  readonly start: number;
}

export interface Pyramid {
  readonly levels: readonly Level[];
  /** The pixels of all levels, `joined`. */
  readonly pixels: Stream;
}

/** Half of a row is then whole texels too. */
const ROW_UNIT = 8;

const SOURCE = `kernel void resize(int image[][], float x<>, float y<>, out int r<>) {
  r = int(sample(image, float2(x, y)) + 0.5);
}`;

/** Where each of `length` pixels is read from. In 256ths, interpolation is exact, and so the same on every device. */
const placesAlong = (from: number, to: number, length: number): Float32Array =>
  new Float32Array(length).map((_, i) => {
    const centre = ((Math.min(i, to - 1) + 0.5) * from) / to - 0.5;
    return Math.round(256 * Math.min(centre, from - 1)) / 256;
  });

function resized(from: Pick<Level, "width" | "height" | "pixels">, width: number, height: number, row: number): Image {
  const { pixels } = from;
  const gpu = pixels.device;
  return kernelsOf(gpu, SOURCE).resize(
    pixels,
    gpu.stream(placesAlong(from.width, width, row), [1, row]),
    gpu.stream(placesAlong(from.height, height, height), [height, 1]),
    emptyOutput(pixels, [height, row], "uint8"),
  );
}

export const scaleAt = (octave: number, { scaleFactor, firstLevel }: OrbSettings): number =>
  scaleFactor ** (octave - firstLevel);

/** The first `count` levels, but for those with a side under `leastSide`. Each is made from the one before. */
export function pyramidOf(name: string, grey: Image, settings: OrbSettings, count: number, leastSide: number): Pyramid {
  const levels: Level[] = [];
  const whole = { width: grey.shape[1], height: grey.shape[0], pixels: grey };
  for (let octave = 0, start = 0; octave < count; octave++) {
    const [height, width] = grey.shape.map((side) => Math.max(cvRound(side / scaleAt(octave, settings)), 1));
    if (Math.min(width, height) < leastSide) break;
    const from = octave > settings.firstLevel ? levels[octave - 1] : whole;
    const row = ROW_UNIT * Math.ceil(width / ROW_UNIT);
    requireRoom(name, grey, row, height);
    const pixels = octave === settings.firstLevel && row === width ? grey : resized(from, width, height, row);
    levels.push({ width, height, pixels, zoom: [whole.width / width, whole.height / height], start });
    start += pixels.size;
  }
  return { levels, pixels: levels.length > 0 ? joined(levels.map((level) => level.pixels)) : grey };
}

/** An image for each level, one after another in a single list, so that one draw serves the keypoints of all levels. */
export function joined(images: readonly Stream[]): Stream {
  const all = images[0].device.zeros([images.reduce((sum, { size }) => sum + size, 0)], images[0].dtype);
  let start = 0;
  for (const image of images) {
    all.domain([start], [start + image.size]).write(image.reshape([-1]));
    start += image.size;
  }
  return all;
}

/** A pixel's centre is at whole coordinates, so it is the corners of the image that stay in place. */
export const toImage = ({ zoom }: Level, [x, y]: Pair): Pair => [(x + 0.5) * zoom[0] - 0.5, (y + 0.5) * zoom[1] - 0.5];
export const toLevel = ({ zoom }: Level, [x, y]: Pair): Pair => [(x + 0.5) / zoom[0] - 0.5, (y + 0.5) / zoom[1] - 0.5];
