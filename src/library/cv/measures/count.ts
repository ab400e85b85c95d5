// Counts whole numbers into bins, in the way that suits the device.

import { type Device, isOnHost, type Stream } from "brooklet";
import { histogram } from "brooklet/algorithms";
import { UNCHECKED } from "../../shared/dtypes.js";
import { countOnHost } from "../../shared/host-counts.js";
import { kernelsOf } from "../../shared/kernels.js";
import { canCountPoints, countPoints } from "../../shared/points.js";
import { imageKernels, LARGE_IMAGE_SIZE } from "../kernels.js";
import bitSlices from "./bit-slices.br";
import counts from "./counts.br";

/** Output row y is the histogram of `run` vectors of the values. The bins of one fragment share its reads. */
const COUNT = `
  kernel void count(int4 values[], int run, out float r<>) {
    float bin = instance().x;
    int first = instance().y * run, length = min(run, shapeof(values).x - first);
    for (int i = 0; i < 1024 && i < length; i++) {
      float4 hits = float4(values[first + i]) == bin;
      r += (hits.x + hits.y) + (hits.z + hits.w);
    }
  }`;

/** Up to this many bins, each value is compared with every bin. With more, sorting is quicker. */
const MAX_COMPARED = 512;
const COMPARED_RUN = 256;
/** Twelve bit slices hold this many bins, and one more number for the values that are in none. */
const MAX_SLICED = 2 ** 12 - 1;
/** The words of each slice that a fragment counts. Each adds up to 8 to a byte. */
const SLICED_RUN = 30;
/** The bins in the struct `Counts`. */
export const BLOCK_BINS = 64;

/** Whether a fragment should keep many counters in each word. That saves reads, and takes more registers than a GPU has. */
export const packsCounts = ({ info }: Device): boolean => info.tuning.hasSlowReads && info.nativeIntegers;

/** The values as rows of four, with `filler` after the last. */
function inFours(values: Stream, filler: number): Stream {
  const flat = values.flatten();
  const whole = flat.size % 4 === 0 ? flat : flat.astype("int32").pad([0, 4 - (flat.size % 4)], "constant", filler);
  return whole.reshape([-1, 4]);
}

function countCompared(values: Stream, bins: number): Stream<"int32"> {
  const fours = inFours(values, -1);
  const { count } = imageKernels(fours.reshape([1, -1]), COUNT);
  const kernel = fours.size >= LARGE_IMAGE_SIZE ? count.tile([1, 32]) : count;
  return kernel
    .over([Math.ceil(fours.shape[0] / COMPARED_RUN), bins])(fours, COMPARED_RUN)
    .astype("int32")
    .sum(0, UNCHECKED);
}

/** Counts each row of `values` apart. */
function countSliced(values: Stream, bins: number): Stream<"int32"> {
  const [gpu, [groups, length]] = [values.device, values.shape];
  const IS_WIDE = values.dtype !== "uint8" || bins > 256;
  const { slice, count, fold, unpack } = kernelsOf(gpu, counts + bitSlices, { RUN: SLICED_RUN, IS_WIDE });
  const [runs, blocks] = [Math.ceil(length / 32 / SLICED_RUN), Math.ceil(bins / BLOCK_BINS)];
  // The last run of each row is filled with zeros. `slice` does so by itself for the last row.
  const spare = 32 * runs * SLICED_RUN - length;
  const whole = groups > 1 ? values.pad([0, spare].map((after) => [0, after])) : values;
  const slices = slice.over([groups * runs * SLICED_RUN])(inFours(whole, 0), bins);
  const counted = count.over([groups * runs, blocks])(slices);
  const rows = groups > 1 ? groups * runs : Math.ceil(runs / 64);
  const folded = groups > 1 ? counted : fold.over([rows, blocks])(counted);
  const all = unpack
    .over([rows, (blocks * BLOCK_BINS) / 4])(folded)
    .reshape([groups, rows / groups, -1])
    .sum(1, UNCHECKED);
  const filled = gpu.arange(0, bins, 1, "int32").eq(0).where(spare, 0).astype("int32");
  return all.slice(null, [null, bins]).sub(filled).compute();
}

const suitsSlices = ({ device, size }: Stream, bins: number): boolean =>
  packsCounts(device) && size >= LARGE_IMAGE_SIZE && bins <= MAX_SLICED;

/** How often each whole number from 0 to `bins - 1` occurs. Others are not counted. */
export function countBins(values: Stream, bins: number): Stream<"int32"> {
  const gpu = values.device;
  return gpu.scope(() => {
    if (isOnHost(values)) return countOnHost(values, bins);
    if (canCountPoints(gpu, bins)) return countPoints(values, bins);
    if (suitsSlices(values, bins)) return countSliced(values.reshape([1, -1]), bins).flatten();
    if (bins <= MAX_COMPARED) return countCompared(values, bins);
    // `histogram` counts the upper edge in its last bin, so an extra bin is added and dropped.
    return histogram(values, bins + 1, { range: [0, bins + 1] })
      .counts.slice(0, bins)
      .compute();
  });
}

/** The counts of each row, as `[rows, bins]`. Every value must be from 0 to `bins - 1`. */
export function countBinsByRow(values: Stream, bins: number): Stream<"int32"> {
  const [gpu, [rows, length]] = [values.device, values.shape];
  return gpu.scope(() => {
    const fillsRuns = length >= 16 * SLICED_RUN;
    if (!isOnHost(values) && fillsRuns && suitsSlices(values, bins)) return countSliced(values, bins);
    const cells = values.astype("int32").add(gpu.arange(rows).mul(bins).expandDims(1));
    return countBins(cells, rows * bins).reshape([rows, bins]);
  });
}
