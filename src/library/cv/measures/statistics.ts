// These give numbers, and so wait for the GPU.

import type { Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import { UNCHECKED } from "../../shared/dtypes.js";
import { checkImage, checkMask, depthOf, type Image, numericOf, offsetsFrom } from "../image.js";
import { pixelsOf } from "../kernels.js";
import type { Mask } from "../pixels/arithmetic.js";
import { split } from "../pixels/channels.js";

const numberOf = (stream: Stream): number => stream.readSync()[0];

/** An image has fewer than 2³¹ pixels, so the count needs no check. */
const countOf = (image: Image): Stream => image.ne(0).sum(undefined, UNCHECKED);

/** How many pixels are not 0. */
export function countNonZero(src: Image): number {
  checkArity("countNonZero", arguments, 1);
  checkImage("countNonZero", "src", src, { channels: [1] });
  return src.device.scope(() => numberOf(countOf(src)));
}

export interface Extremes {
  readonly minVal: number;
  readonly maxVal: number;
  readonly minLoc: { readonly x: number; readonly y: number };
  readonly maxLoc: { readonly x: number; readonly y: number };
}

/** The least and greatest pixel, and where each first occurs. NaN is passed over. With no pixels, they are 0 at (-1, -1). */
export function minMaxLoc(src: Image, mask?: Mask): Extremes {
  checkArity("minMaxLoc", arguments, 2);
  const { width } = checkImage("minMaxLoc", "src", src, { channels: [1] });
  return src.device.scope(() => {
    const values = pixelsOf(src).astype(numericOf(src)).compute();
    const counts = checkMask("minMaxLoc", mask, src)?.logicalAnd(values.eq(values)) ?? values.eq(values);
    const { low, high } = depthOf(src);
    const [least, most] = (["min", "max"] as const).map((end, i) => {
      const value = counts.where(values, [high, low][i])[end]();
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
  checkArity("meanStdDev", arguments, 2);
  checkImage("meanStdDev", "src", src);
  return src.device.scope(() => {
    const keep = checkMask("meanStdDev", mask, src);
    const count = keep ? countOf(keep).maximum(1) : src.shape[0] * src.shape[1];
    const meanOf = (values: Stream): Stream => (keep?.where(values, 0) ?? values).sum().div(count).compute();
    const spreadOf = (values: Stream, mean: Stream): Stream[] => [mean, meanOf(values.sub(mean).square()).sqrt()];
    const figures = split(src.compute()).flatMap((plane) => {
      const rough = meanOf(plane.astype("float32"));
      if (plane.dtype !== "int32") return [src.device.zeros([]), ...spreadOf(plane.astype("float32"), rough)];
      // A float32 cannot tell large int32s apart, so they are measured from one near their mean.
      const origin = rough.minimum(2 ** 31 - 128).astype("int32");
      const offsets = offsetsFrom(plane, origin);
      return [origin.astype("float32"), ...spreadOf(offsets, meanOf(offsets))];
    });
    const numbers = src.device.stack(figures).readSync();
    const places = Array.from({ length: figures.length / 3 }, (_, channel) => 3 * channel);
    return { mean: places.map((i) => numbers[i] + numbers[i + 1]), stddev: places.map((i) => numbers[i + 2]) };
  });
}
