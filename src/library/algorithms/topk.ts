import { type DType, formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../shared/checks.js";
import { checkSort } from "./sort.js";
import { sortAlong } from "./sort-doubles.js";

interface Options {
  /** The last one, by default. */
  readonly axis?: number;
  /** Set it to false for the smallest. */
  readonly largest?: boolean;
}

/** The `k` largest elements along an axis, in order, in O(n log k) work. Ties go to the lower index; NaN is last. */
export function topk<D extends DType>(
  x: Stream<D>,
  k: number,
  options: Options | number = {},
): { values: Stream<D>; indices: Stream<"int32"> } {
  checkArity("topk", arguments, 3);
  const { axis, largest = true } = checkOptions("topk", options, { axis: "number", largest: "boolean" });
  const job = checkSort("topk", { x }, { axis, descending: largest });
  demand(Number.isInteger(k) && k >= 0, "topk", "k", "a whole number from 0 up", k);
  if (k > x.shape[job.axis])
    throw new ShapeError(
      `topk: 'k' is ${k}, which is more than axis ${job.axis} of the shape ${formatShape(x.shape)} holds`,
    );
  return x.device.scope(() => {
    const sorted = sortAlong(x, { ...job, hasIndices: true, count: k });
    return { values: sorted.values(), indices: sorted.indices() };
  });
}
