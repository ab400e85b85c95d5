// A sort's keys have 32 bits. So float64 is sorted twice, stably: by its low bits, and then by its high ones.

import { type ArrayOf, type DType, isOnHost, loopOnHost, type Stream } from "brooklet";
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

/** The keys of sort-doubles.br, from the bits themselves. The low word comes first in memory. */
function copyKeys(numbers: ArrayOf, highs: ArrayOf, lows: ArrayOf, isDescending: boolean): void {
  const words = new Int32Array(numbers.buffer, numbers.byteOffset, 2 * numbers.length);
  const sign = isDescending ? -1 : 1;
  for (let i = 0; i < numbers.length; i++) {
    const isNan = Number.isNaN(numbers[i]);
    const flip = -Number(sign * numbers[i] < 0) | 0;
    highs[i] = isNan ? 0x7fffffff : (words[2 * i + 1] & 0x7fffffff) ^ flip;
    lows[i] = isNan ? 0 : words[2 * i] ^ (1 << 31) ^ flip;
  }
}

/** The high and low keys of a flat stream. */
function keysOf(x: Stream, isDescending: boolean): Stream<"int32">[] {
  const wanted = [x.shape, "int32"] as const;
  const [high, low] = isOnHost(x)
    ? loopOnHost([x], [wanted, wanted], (numbers, highs, lows) => copyKeys(numbers, highs, lows, isDescending))
    : kernelsOf(x.device, source).keys(x, x.device.stream(powersOfTwo()), isDescending);
  return [high, low] as Stream<"int32">[];
}

function orderOfDoubles(x: Stream, { axis, descending = false, count, piece }: SortRequest): Stream<"int32"> {
  const gpu = x.device;
  return gpu.scope(() => {
    const [high, low] = keysOf(x.flatten(), descending).map((key) => key.reshape(x.shape));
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
