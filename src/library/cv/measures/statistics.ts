// All but `integral` give numbers, and so wait for the GPU.

import type { Stream } from "brooklet";
import { cumsum } from "brooklet/algorithms";
import { checkChoice, DEPTHS } from "../choices.js";
import { CV_32F, CV_32S, CV_64F } from "../constants.js";
import { checkImage, checkMask, type Image } from "../image.js";
import { pixelsOf } from "../kernels.js";
import { ANY_DEPTH, type Mask } from "../pixels/arithmetic.js";
import { split } from "../pixels/channels.js";

const numberOf = (stream: Stream): number => stream.readSync()[0];

/** How many pixels are not 0. */
export function countNonZero(src: Image): number {
  checkImage("countNonZero", "src", src, { ...ANY_DEPTH, channels: [1] });
  return src.device.scope(() => numberOf(src.ne(0).sum()));
}

export interface Extremes {
  readonly minVal: number;
  readonly maxVal: number;
  readonly minLoc: { readonly x: number; readonly y: number };
  readonly maxLoc: { readonly x: number; readonly y: number };
}

/** The least and greatest pixel, and where each first occurs. NaN is passed over. With no pixels, they are 0 at (-1, -1). */
export function minMaxLoc(src: Image, mask?: Mask): Extremes {
  const { width } = checkImage("minMaxLoc", "src", src, { ...ANY_DEPTH, channels: [1] });
  return src.device.scope(() => {
    const values = pixelsOf(src).compute();
    const counts = checkMask("minMaxLoc", mask, src)?.logicalAnd(values.eq(values)) ?? values.eq(values);
    const bounds = { uint8: [255, 0], int32: [2 ** 31 - 1, -(2 ** 31)] }[src.dtype as string] ?? [Infinity, -Infinity];
    const [least, most] = (["min", "max"] as const).map((end, i) => {
      const value = counts.where(values, bounds[i])[end]();
      const at = numberOf(
        counts.and(values.eq(value)).where(src.device.arange(src.size).reshape(values.shape), src.size).min(),
      );
      return at < src.size
        ? { value: numberOf(value), x: at % width, y: Math.floor(at / width) }
        : { value: 0, x: -1, y: -1 };
    });
    return {
      minVal: least.value,
      maxVal: most.value,
      minLoc: { x: least.x, y: least.y },
      maxLoc: { x: most.x, y: most.y },
    };
  });
}

/** The mean and standard deviation of each channel. */
export function meanStdDev(src: Image, mask?: Mask): { mean: number[]; stddev: number[] } {
  checkImage("meanStdDev", "src", src, ANY_DEPTH);
  return src.device.scope(() => {
    const keep = checkMask("meanStdDev", mask, src);
    const count = keep ? keep.ne(0).sum().maximum(1) : src.shape[0] * src.shape[1];
    const meanOf = (values: Stream): Stream => (keep?.where(values, 0) ?? values).sum().div(count).compute();
    const figures = split(src.compute()).flatMap((plane) => {
      const values = plane.astype("float32");
      const mean = meanOf(values);
      return [mean, meanOf(values.sub(mean).square()).sqrt()];
    });
    const numbers = [...src.device.stack(figures).readSync()];
    return { mean: numbers.filter((_, i) => i % 2 === 0), stddev: numbers.filter((_, i) => i % 2 === 1) };
  });
}

/**
 * The sum of all pixels above and to the left of each corner, as `[height + 1, width + 1]`. By default bytes give int32,
 * and floats float64; but WebGL1, which has no doubles, gives float32.
 */
export function integral(src: Image, sdepth = -1): Image {
  checkImage("integral", "src", src);
  const isBytes = src.dtype === "uint8";
  const depth = sdepth !== -1 ? sdepth : isBytes ? CV_32S : src.device.backend === "webgl1" ? CV_32F : CV_64F;
  checkChoice("integral", "sdepth", depth, DEPTHS, [...(isBytes ? [CV_32S] : []), CV_32F, CV_64F]);
  const dtype = depth === CV_32S ? "int32" : depth === CV_32F ? "float32" : "float64";
  return src.device.scope(() => {
    // Sums of bytes are exact in integers, as long as they fit.
    const working = isBytes && 255 * src.shape[0] * src.shape[1] < 2 ** 31 ? "int32" : dtype;
    const sums = cumsum(cumsum(src.astype(working), 1), 0).astype(dtype);
    return sums.pad(src.shape.map((_, axis) => [axis < 2 ? 1 : 0, 0])).compute();
  });
}
