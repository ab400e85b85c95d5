import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { ADAPTIVE_METHODS, checkChoice, THRESHOLDS } from "../choices.js";
import * as cv from "../constants.js";
import { blur, GaussianBlur } from "../filters/smooth.js";
import { checkImage, checkNumbers, depthOf, type Image, type Numeric, saturate, saturateNumber } from "../image.js";
import { countBins } from "../measures/count.js";

/** Otsu's threshold: the level that splits the histogram into the two classes with the most variance between them. */
function otsu(counts: Int32Array): number {
  const total = counts.reduce((sum, count) => sum + count);
  const mean = counts.reduce((sum, count, level) => sum + count * level, 0) * (1 / total);
  let [share, below, most, best] = [0, 0, 0, 0];
  for (const [level, count] of counts.entries()) {
    below *= share;
    share += count * (1 / total);
    if (Math.min(share, 1 - share) < 2 ** -23) continue;
    below = (below + level * (count * (1 / total))) / share;
    const gap = below - (mean - share * below) / (1 - share);
    if (share * (1 - share) * gap * gap > most) [most, best] = [share * (1 - share) * gap * gap, level];
  }
  return best;
}

/** The level furthest below the line from the histogram's peak to the end of its longer tail. */
function triangle(counts: Int32Array): number {
  const peak = counts.indexOf(Math.max(...counts));
  const [first, last] = [Math.max(counts.findIndex(Boolean) - 1, 0), Math.min(counts.findLastIndex(Boolean) + 1, 255)];
  const isFlipped = peak - first < last - peak;
  const [heights, start, top] = isFlipped ? [counts.toReversed(), 255 - last, 255 - peak] : [counts, first, peak];
  let [most, best] = [0, start];
  for (let level = start + 1; level <= top; level++) {
    const distance = heights[top] * level + (start - top) * heights[level];
    if (distance > most) [most, best] = [distance, level];
  }
  return isFlipped ? 256 - best : best - 1;
}

/** `retval` is the threshold that was used. THRESH_OTSU and THRESH_TRIANGLE find one, and wait for the GPU. */
export function threshold<D extends DType>(
  src: Image<D>,
  thresh: number,
  maxval: number,
  type: number,
): { dst: Image<Numeric<D>>; retval: number } {
  checkArity("threshold", arguments, 4);
  const name = "threshold";
  checkNumbers(name, { thresh, maxval });
  const search = Number.isInteger(type) ? type & (cv.THRESH_OTSU | cv.THRESH_TRIANGLE) : 0;
  const kind = search ? type - search : type;
  checkChoice(name, "type", kind, THRESHOLDS, [
    cv.THRESH_BINARY,
    cv.THRESH_BINARY_INV,
    cv.THRESH_TRUNC,
    cv.THRESH_TOZERO,
    cv.THRESH_TOZERO_INV,
  ]);
  demand(search <= cv.THRESH_TRIANGLE, name, "type", "with THRESH_OTSU or THRESH_TRIANGLE, not both", type);
  checkImage(
    name,
    "src",
    src,
    search ? { dtypes: search === cv.THRESH_OTSU ? ["uint8", "uint16"] : ["uint8"], channels: [1] } : {},
  );
  const depth = depthOf(src);
  return src.device.scope(() => {
    const found = search
      ? (search === cv.THRESH_OTSU ? otsu : triangle)(countBins(src, depth.high + 1).readSync())
      : thresh;
    const retval = src.dtype === "float32" ? found : Math.floor(found);
    const [top, level] = [maxval, retval].map((x) => saturateNumber(x, depth));
    const full = (value: number): Image => src.device.full([], value, depth.dtype);
    // What a pixel becomes if it passes the test and if it fails, for THRESH_BINARY to THRESH_TOZERO_INV.
    const [passed, rest] = [
      [top, 0],
      [top, 0],
      [level, src],
      [src, 0],
      [src, 0],
    ][kind].map((x) => (typeof x === "number" ? full(x) : x));
    // An inverted type tests `le` and does not negate `gt`, since NaN must fail both tests.
    const test = kind === cv.THRESH_BINARY_INV || kind === cv.THRESH_TOZERO_INV ? "le" : "gt";
    return {
      dst: src[test](src.dtype === "float32" ? level : retval).where(passed, rest) as Image<Numeric<D>>,
      retval,
    };
  });
}

/** Compares each pixel with the mean of its `blockSize` neighbourhood, less `C`. */
export function adaptiveThreshold(
  src: Image,
  maxValue: number,
  adaptiveMethod: number,
  thresholdType: number,
  blockSize: number,
  C: number,
): Image<"uint8"> {
  checkArity("adaptiveThreshold", arguments, 6);
  const name = "adaptiveThreshold";
  checkImage(name, "src", src, { dtypes: ["uint8"], channels: [1] });
  checkNumbers(name, { maxValue, C });
  checkChoice(name, "adaptiveMethod", adaptiveMethod, ADAPTIVE_METHODS);
  checkChoice(name, "thresholdType", thresholdType, THRESHOLDS, [cv.THRESH_BINARY, cv.THRESH_BINARY_INV]);
  demand(blockSize % 2 === 1 && blockSize > 1 && blockSize < 1024, name, "blockSize", "odd, from 3 to 1023", blockSize);
  const depth = depthOf(src);
  return src.device.scope(() => {
    const [size, values] = [[blockSize, blockSize] as const, src.astype("float32")];
    const mean =
      adaptiveMethod === cv.ADAPTIVE_THRESH_MEAN_C
        ? blur(src, size, [-1, -1], cv.BORDER_REPLICATE)
        : saturate(GaussianBlur(values, size, 0, 0, cv.BORDER_REPLICATE), depth);
    const rise = values.sub(mean);
    const isOn = thresholdType === cv.THRESH_BINARY ? rise.gt(-Math.ceil(C)) : rise.le(-Math.floor(C));
    return isOn.astype("uint8").mul(saturateNumber(maxValue, depth)) as Image<"uint8">;
  });
}
