// A sort's keys have 32 bits. So float64 is sorted twice, stably: by its low bits, and then by its high ones.

import type { DType, Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import { gatherAlong } from "./arrange/gather-along.js";
import { mergeSort, type Sorted, type SortRequest } from "./merge-sort.js";
import source from "./sort-doubles.br";

function powersOfTwo(): Float64Array {
  const powers = new Float64Array(2047);
  // `2 ** n` need not be exact in JavaScript.
  powers[1023] = 1;
  for (let i = 1; i <= 1023; i++) [powers[1023 - i], powers[1023 + i]] = [powers[1024 - i] / 2, powers[1022 + i] * 2];
  return powers;
}

function orderOfDoubles(x: Stream, { axis, descending = false, count, piece }: SortRequest): Stream<"int32"> {
  const gpu = x.device;
  return gpu.scope(() => {
    const keys = kernelsOf(gpu, source).keys(x.flatten(), gpu.stream(powersOfTwo()), descending);
    const [high, low]: Stream<"int32">[] = [keys[0].reshape(x.shape), keys[1].reshape(x.shape)];
    const job = { axis, piece, hasIndices: true };
    const first = gpu.scope(() => mergeSort(low, job).indices());
    const second = mergeSort(gatherAlong(high, first, axis), { ...job, count }).indices();
    return gatherAlong(first, second, axis).compute();
  });
}

/** Sorts any dtype along an axis. It must be called in a scope. */
export function sortAlong<D extends DType>(x: Stream<D>, job: SortRequest): Sorted<D> {
  if (x.dtype !== "float64" || x.size === 0 || job.count === 0) return mergeSort(x, job);
  const order = orderOfDoubles(x, job);
  const values = (): Stream => {
    const sorted: Stream = gatherAlong(x, order, job.axis);
    // As in float32, -0 comes out as 0.
    return sorted.eq(0).where(0, sorted).compute();
  };
  return { values: values as () => Stream<D>, indices: () => order };
}
