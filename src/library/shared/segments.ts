import type { DType, Stream } from "brooklet";
import { searchsorted } from "brooklet/algorithms";
import { kernelsOf } from "./kernels.js";
import source from "./segments.br";

/** Consecutive ranges of an array, as the rows of a sparse matrix are. */
export interface Ranges {
  /** Range `i` runs from `starts[i]` up to `starts[i + 1]`. */
  readonly starts: Stream<"int32">;
  /** No range is longer. */
  readonly longest: number;
}

/** For each of `count` elements, the index of the range that it lies in. */
export const segmentIdsOf = (starts: Stream<"int32">, count: number): Stream =>
  searchsorted(starts, starts.device.arange(count), { side: "right" }).sub(1);

export const SUM = { T: "float", "MERGE(a, b)": "(a + b)", NONE: "0" };
export const MINIMUM = { T: "float", "MERGE(a, b)": "min(a, b)", NONE: "(1.0 / 0)" };

/**
 * Reduces each range of `terms` to one result, in a level of passes for each hexadecimal digit of the longest's length.
 */
export function segmentedReduce<D extends DType>(
  terms: Stream<D>,
  { starts, longest }: Ranges,
  fold: typeof SUM,
): Stream<D> {
  const gpu = starts.device;
  const { blocks, ends } = kernelsOf(gpu, source, fold);
  const element = terms.shape.slice(1);
  return gpu.scope(() => {
    let level: Stream = terms.size > 0 ? terms : gpu.zeros([1, ...element], terms.dtype);
    let folded = gpu.full([starts.size - 1, ...element], 0, terms.dtype);
    for (let shift = 0; ; shift += 4) {
      const isTop = longest >> shift <= 32;
      folded = ends(starts, level, shift, isTop, folded);
      if (isTop) return folded;
      level = blocks.over([level.shape[0] >> 4])(level);
    }
  });
}
