import { Stream, sizeOf } from "brooklet";
import { searchsorted } from "brooklet/algorithms";
import { checkArity, demand } from "../../shared/checks.js";
import { CLIP } from "../../shared/dtypes.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Data } from "../../shared/operands.js";
import {
  checkImage,
  checkMask,
  checkSameSize,
  type Image,
  layoutOf,
  namedItems,
  numericOf,
  withImages,
} from "../image.js";
import { emptyOutput, pixelsOf, tiled } from "../kernels.js";
import { split } from "../pixels/channels.js";
import { countBins } from "./count.js";

const MAX_BINS = 2 ** 24;

/** The next float32 up. */
const floatAfter = (x: number): number => Math.fround(x + Math.max(Math.abs(x) * 2 ** -24 * 1.01, 2 ** -126));

/** The bin of each value, or -1. The edges are found in float64, as OpenCV finds them. */
function binsOf(plane: Stream, count: number, low: number, high: number): Stream {
  const gpu = plane.device;
  const scale = count / (high - low);
  const binOf = (x: number): number => Math.min(Math.max(Math.floor(x * scale - scale * low), 0), count - 1);
  if (numericOf(plane) === "uint8")
    return gpu
      .stream(new Int32Array(256).map((_, x) => (x >= low && x < high ? binOf(x) : -1)))
      .take(plane.astype("uint8"), CLIP);
  const edges = new Float32Array(count + 1).map((_, bin) => {
    const near = Math.fround(low + bin / scale);
    return bin === count ? high : binOf(near) >= bin ? near : floatAfter(near);
  });
  const bins = searchsorted(gpu.stream(edges), plane.astype("float32"), { side: "right" }).sub(1);
  return bins.lt(count).where(bins, -1);
}

/** The count of each bin, from the count and the bin of each byte. */
const MERGE = `kernel void merge(int counts[], int bins[], out int r<>) {
  for (int i = 0; i < 256; i++) r += bins[i] == instance().x ? counts[i] : 0;
}`;

/** Counts the bytes as they are, which saves a pass over the image to find their bins. */
function countBytes(plane: Stream, keep: Stream | undefined, count: number, low: number, high: number): Stream {
  const gpu = plane.device;
  const counts = countBins(keep?.where(plane.astype("int32"), -1) ?? plane, 256);
  if (count === 256 && low === 0 && high === 256) return counts;
  return kernelsOf(gpu, MERGE).merge.over([count])(counts, binsOf(gpu.arange(0, 256, 1, "uint8"), count, low, high));
}

/**
 * Counts the pixels in equal bins, over one channel or several. `ranges` has the low and high end of each, flat or in
 * pairs, and the high end is left out. The counts are float32, of the shape `histSize`, or for one channel `[bins, 1]`.
 */
export function calcHist(
  images: Image | readonly Data[],
  channels: readonly number[],
  mask: Data | null | undefined,
  histSize: readonly number[],
  ranges: readonly number[] | readonly (readonly number[])[],
  accumulate = false,
): Stream<"float32"> {
  checkArity("calcHist", arguments, 6);
  const name = "calcHist";
  const given = images instanceof Stream ? [images] : images;
  demand(Array.isArray(given) && given.length > 0, name, "images", "an array of images", images);
  demand(!accumulate, name, "accumulate", "false, since it is not supported; add the results", accumulate);
  const areWhole = (numbers: unknown, least: number, end: number): boolean =>
    Array.isArray(numbers) && numbers.length > 0 && numbers.every((x) => Number.isInteger(x) && x >= least && x < end);
  return withImages(name, namedItems("images", given), (uploaded) => {
    const list = Object.values(uploaded);
    for (const image of list) {
      checkImage(name, "images", image, { dtypes: ["uint8", "uint16", "int16", "float32"] });
      checkSameSize(name, "images", image, list[0]);
    }
    const planes = list.flatMap((image) => (layoutOf(image).channels > 1 ? split(image) : [pixelsOf(image)]));
    demand(
      areWhole(channels, 0, planes.length),
      name,
      "channels",
      `an array of numbers below ${planes.length}`,
      channels,
    );
    const isSize =
      areWhole(histSize, 1, Infinity) && histSize.length === channels.length && sizeOf(histSize) < MAX_BINS;
    demand(isSize, name, "histSize", `a count for each channel, with fewer than ${MAX_BINS} bins in all`, histSize);
    const ends = Array.isArray(ranges) ? (ranges.flat() as number[]).map(Math.fround) : [];
    const isRising = ends.every((end, i) => Number.isFinite(end) && (i % 2 === 0 || end > ends[i - 1]));
    demand(
      isRising && ends.length === 2 * channels.length,
      name,
      "ranges",
      "a low and a higher end for each channel",
      ranges,
    );
    const keep = checkMask(name, mask, list[0]);
    const cells = (): Stream =>
      channels
        .map((channel, i) => binsOf(planes[channel], histSize[i], ends[2 * i], ends[2 * i + 1]))
        .reduce((cell, bin, i) => cell.minimum(bin).lt(0).where(-1, cell.mul(histSize[i]).add(bin)));
    const first = planes[channels[0]];
    const counts =
      channels.length === 1 && numericOf(first) === "uint8" && histSize[0] <= 256
        ? countBytes(first, keep, histSize[0], ends[0], ends[1])
        : countBins(keep?.where(cells(), -1) ?? cells(), sizeOf(histSize));
    return counts
      .astype("float32")
      .reshape(histSize.length > 1 ? histSize : [histSize[0], 1])
      .compute();
  });
}

/** `levels` gives each grey's new level, before it is rounded. An entry of the table fills a texel, which is read quickest. */
const EQUALIZE = `
  kernel void levels(int counts[], int size, out float r<>) {
    int darkest = 0, sum = 0;
    for (int i = 0; i < 256; i++) {
      darkest = darkest > 0 ? darkest : counts[i];
      sum += i <= instance().x ? counts[i] : 0;
    }
    r = darkest == size ? float(instance().x) : float(sum - darkest) * (255.0 / float(size - darkest));
  }
  kernel void lookUp(int grey<>, int4 table[], out int r<>) { r = table[grey].x; }`;

/** Spreads the grey levels so that their histogram is flat. */
export function equalizeHist(src: Image): Image<"uint8"> {
  checkArity("equalizeHist", arguments, 1);
  checkImage("equalizeHist", "src", src, { dtypes: ["uint8"], channels: [1] });
  return src.device.scope(() => {
    const gpu = src.device;
    const { levels, lookUp } = kernelsOf(gpu, EQUALIZE);
    const table = levels.over([256])(countBins(src, 256), src.size).rint().astype("uint8");
    const result = emptyOutput(src, [src.size], "uint8");
    tiled(lookUp, src)(src.astype("uint8").flatten(), table.reshape([256, 1]).broadcastTo([256, 4]).compute(), result);
    return result.reshape(src.shape);
  });
}
