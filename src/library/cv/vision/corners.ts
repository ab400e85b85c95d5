import type { Stream } from "brooklet";
import { flatnonzero } from "brooklet/algorithms";
import { checkArity, demand, demandPositive, demandWhole } from "../../shared/checks.js";
import { CLIP } from "../../shared/dtypes.js";
import { checkBorder } from "../border.js";
import { BORDER_DEFAULT, CV_32F, FILTER_SCHARR } from "../constants.js";
import { Sobel } from "../filters/derivatives.js";
import { dilate } from "../filters/morphology.js";
import { boxFilter } from "../filters/smooth.js";
import { checkImage, checkMask, checkNumbers, type Image, numericOf, SAME_DEPTH } from "../image.js";
import { pixelsOf } from "../kernels.js";
import type { Mask } from "../pixels/arithmetic.js";

type Floats = Stream<"float32">;

/** Responses are of the image scaled to run from 0 to 1. */
const WHITES: Readonly<Record<string, number>> = { uint8: 255, uint16: 65_535, int16: 32_767 };

/** Harris's measure of the gradients' covariance over each block, or with no `k` its lesser eigenvalue. */
function response(name: string, src: Image, blockSize: number, ksize: number, borderType: number, k?: number): Floats {
  checkImage(name, "src", src, { dtypes: ["uint8", "uint16", "int16", "float32"], channels: [1] });
  demandWhole(name, "blockSize", blockSize);
  demand(ksize === FILTER_SCHARR || (ksize % 2 === 1 && ksize <= 31), name, "ksize", "odd, from 1 to 31", ksize);
  checkBorder(name, "borderType", borderType);
  const scale = 1 / (2 ** (ksize > 0 ? ksize - 1 : 3) * blockSize * (WHITES[numericOf(src)] ?? 1));
  return src.device.scope(() => {
    const [dx, dy] = [0, 1].map((down) => Sobel(pixelsOf(src), CV_32F, 1 - down, down, ksize, scale, 0, borderType));
    const [a, b, c] = [dx.square(), dx.mul(dy), dy.square()].map((product) =>
      boxFilter(product, SAME_DEPTH, [blockSize, blockSize], [-1, -1], false, borderType),
    );
    if (k !== undefined) return a.mul(c).sub(b.square()).sub(a.add(c).square().mul(k)) as Floats;
    return a.add(c).mul(0.5).sub(a.sub(c).mul(0.5).square().add(b.square()).sqrt()) as Floats;
  });
}

/** How much each pixel is a corner, by Harris and Stephens's measure. */
export function cornerHarris(
  src: Image,
  blockSize: number,
  ksize: number,
  k: number,
  borderType: number = BORDER_DEFAULT,
): Floats {
  checkArity("cornerHarris", arguments, 5);
  checkNumbers("cornerHarris", { k });
  return response("cornerHarris", src, blockSize, ksize, borderType, k);
}

/** How much each pixel is a corner, by Shi and Tomasi's measure: the lesser eigenvalue of the gradients' covariance. */
export function cornerMinEigenVal(
  src: Image,
  blockSize: number,
  ksize = 3,
  borderType: number = BORDER_DEFAULT,
): Floats {
  checkArity("cornerMinEigenVal", arguments, 4);
  return response("cornerMinEigenVal", src, blockSize, ksize, borderType);
}

/**
 * Takes up to `most` pixels in order, skipping any within `distance` of one already taken, and returns their x and y.
 * Each choice depends on the earlier ones, so it runs on the host.
 */
function enforceMinDistance(places: Iterable<number>, width: number, distance: number, most: number): number[] {
  const cells = new Map<string, number[][]>();
  const taken: number[] = [];
  for (const place of places) {
    if (taken.length === 2 * most) break;
    const [x, y] = [place % width, Math.floor(place / width)];
    const cellAt = (i: number): string =>
      `${Math.floor(x / distance) + (i % 3) - 1} ${Math.floor(y / distance) + Math.floor(i / 3) - 1}`;
    const isNear = (i: number): boolean =>
      cells.get(cellAt(i))?.some(([u, v]) => (u - x) ** 2 + (v - y) ** 2 < distance ** 2) ?? false;
    if ([4, 0, 1, 2, 3, 5, 6, 7, 8].some(isNear)) continue;
    cells.set(cellAt(4), [...(cells.get(cellAt(4)) ?? []), [x, y]]);
    taken.push(x, y);
  }
  return taken;
}

/** The strongest corners, as `[count, 2]` of x and y. A `maxCorners` of 0 is no limit. It waits for the GPU. */
export function goodFeaturesToTrack(
  image: Image,
  maxCorners: number,
  qualityLevel: number,
  minDistance: number,
  mask?: Mask,
  blockSize = 3,
  useHarrisDetector = false,
  k = 0.04,
): Floats {
  checkArity("goodFeaturesToTrack", arguments, 8);
  const name = "goodFeaturesToTrack";
  const { width, height } = checkImage(name, "image", image, { channels: [1] });
  demandWhole(name, "maxCorners", maxCorners, 0);
  demandPositive(name, "qualityLevel", qualityLevel);
  checkNumbers(name, { minDistance, k });
  demand(minDistance >= 0, name, "minDistance", "0 or more", minDistance);
  const gpu = image.device;
  return gpu.scope(() => {
    const keep = checkMask(name, mask, image);
    const measured = response(name, image, blockSize, 3, BORDER_DEFAULT, useHarrisDetector ? k : undefined);
    // One NaN would hide the strongest response, and so every corner.
    const all = (image.dtype === "float32" ? measured.isfinite().where(measured, 0) : measured).compute();
    const strong = all
      .gt((keep?.where(all, 0) ?? all).max().mul(qualityLevel))
      .where(all, 0)
      .compute();
    const [isInnerRow, isInnerColumn] = [height, width].map((size) =>
      gpu
        .arange(size)
        .gt(0)
        .and(gpu.arange(size).lt(size - 1)),
    );
    const isPeak = strong
      .ne(0)
      .and(strong.eq(dilate(strong)))
      .and(isInnerRow.expandDims(1))
      .and(isInnerColumn);
    const found = flatnonzero((keep ? isPeak.logicalAnd(keep) : isPeak).compute());
    const [places, values] = [found.readSync(), strong.take(found, CLIP).readSync()];
    const order = Array.from(places.keys()).sort((a, b) => values[b] - values[a] || b - a);
    const corners = enforceMinDistance(
      order.map((i) => places[i]),
      width,
      Math.max(minDistance, 1),
      maxCorners || Infinity,
    );
    return gpu.stream(Float32Array.from(corners), [corners.length / 2, 2]);
  });
}
