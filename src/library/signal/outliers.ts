// A transform would spread a NaN, an infinity or the rounding error of a huge sample over its whole frame. So those are
// left out of it, and their terms are summed directly.

import type { Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import source from "./outliers.br";
import type { Floats } from "./transform.js";

/** `count` frames of `size` samples, `hop` apart from the sample `first`. Each gives `hop` results: all, or a multiple of 4. */
export type Frames = Readonly<Record<"first" | "hop" | "size" | "count", number>>;

export interface Outliers {
  /** For each row and frame, the size above which a finite sample must be left out. */
  readonly limits: Stream;
  /** Completes the results from `start` on, which were computed with zeros in place of the outliers. */
  restore(ordinary: Floats, start: number): Floats;
}

/** The results that one element of `search` covers. */
const GROUP = 16;
/** Up to this many terms a result, any samples may be huge. Beyond, few may be, lest time be quadratic. */
const [MAX_TERMS, FEW_BLOCKS] = [1024, 32];

/** Finds the outliers in rows of signals and a row of taps. */
export function outliersOf(x: Stream, taps: Stream, { first, hop, size, count }: Frames): Outliers {
  const [[rows], terms] = [x.shape, Math.min(x.shape[1], taps.size)];
  // A long block holds as many numbers as a group of results has terms, so that two cover them.
  const shift = Math.max(4, Math.ceil(Math.log2(terms + GROUP) / 2));
  const kernels = kernelsOf(x.device, source, { SHIFT: shift, GROUP });
  const blocksOf = ({ shape }: Stream): number[] => [shape[0], Math.ceil(shape[1] / 2 ** shift)];
  const [xLevels, tapLevels] = [x, taps].map((numbers) => {
    const ranges = kernels.shortRanges.over(blocksOf(numbers))(numbers);
    return [numbers, ranges, kernels.longRanges.over(blocksOf(ranges))(ranges)];
  });
  const mostBlocks = terms <= MAX_TERMS ? size : FEW_BLOCKS;
  const limits = kernels.frameLimits.over([rows, count])(xLevels[1], first, hop, size, mostBlocks);
  return {
    limits,
    restore(ordinary, start) {
      const [, length] = ordinary.shape;
      const codes = kernels.search.over([rows, Math.ceil(length / GROUP)])(start, ...xLevels, ...tapLevels);
      const huge = kernels.hugeTerms.over([rows, Math.ceil(length / 4)])(start, hop, limits, ...xLevels, taps);
      return kernels.restore(ordinary.add(huge.reshape([rows, -1]).slice(null, [rows, length])), codes).compute();
    },
  };
}
