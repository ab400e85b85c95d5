// Joins numbered things into connected groups.

import type { Stream } from "brooklet";
import { compact, searchsorted, sortByKey } from "brooklet/algorithms";
import { kernelsOf } from "./kernels.js";
import { foldRanges } from "./segments.js";
import { copyOf } from "./state.js";

type Ints = Stream<"int32">;

const LOWEST = { T: "int", "MERGE(a, b)": "min(a, b)", NONE: "2147483647" };
/** -1 ends a chain. */
const FOLLOW = `kernel void follow(int links[], out int end<>) {
  end = instance().x;
  for (int i = 0; i < 8; i++) end = end < 0 ? end : links[end];
}`;

/** Where each element's chain of links has led after more steps than there are elements. */
export function chainEnds(links: Stream): Ints {
  const { follow } = kernelsOf(links.device, FOLLOW);
  const ends = copyOf(links) as Ints;
  for (let reach = 1; reach <= links.size; reach *= 8) follow(ends, ends);
  return ends;
}

/**
 * Hangs each root under the lowest that one of the `[count, 2]` pairs of roots joins it to. About log n rounds leave
 * no pairs apart, and each element with the lowest of its group as its root.
 */
export function linkRound(roots: Ints, pairs: Ints): void {
  const gpu = roots.device;
  gpu.scope(() => {
    const { keys, values } = sortByKey(pairs.max(1), pairs.min(1));
    const ranges = { starts: searchsorted(keys, gpu.arange(roots.size + 1)), longest: keys.size };
    roots.write(chainEnds(roots.minimum(foldRanges(values, ranges, LOWEST))));
  });
}

/** The pairs of roots that are still apart. It waits for the GPU. */
export function pairsApart(roots: Ints, pairs: Ints): Ints {
  return roots.device.scope(() => {
    const ends = roots.take(pairs).compute();
    return compact(ends, ends.take(0, 1).ne(ends.take(1, 1)));
  });
}
