// Parallel union-find. `roots` holds, for each element, the lowest element known to be in its group.

import type { Stream } from "brooklet";
import { compact, searchsorted, sortByKey } from "brooklet/algorithms";
import { CLIP } from "./dtypes.js";
import { kernelsOf } from "./kernels.js";
import { segmentedReduce } from "./segments.js";
import { cloneHandle } from "./state.js";

type Ints = Stream<"int32">;

const INT_MINIMUM = { T: "int", "MERGE(a, b)": "min(a, b)", NONE: "2147483647" };
/** Follows eight links from each element. A link of -1 ends a chain. */
const FOLLOW = `kernel void follow(int links[], out int end<>) {
  end = instance().x;
  for (int i = 0; i < 8; i++) end = end < 0 ? end : links[end];
}`;

/** Follows each element's links for more steps than there are elements: to a root, to -1, or into a cycle. */
export function pointerJump(links: Stream): Ints {
  const { follow } = kernelsOf(links.device, FOLLOW);
  const ends = cloneHandle(links) as Ints;
  for (let reach = 1; reach <= links.size; reach *= 8) follow(ends, ends);
  return ends;
}

/**
 * One round of merging: points each root at the lowest root that one of the `[count, 2]` pairs joins it to. After about
 * log n rounds every pair is merged, and each element's root is the lowest of its group.
 */
export function hookRoots(roots: Ints, pairs: Ints): void {
  const gpu = roots.device;
  gpu.scope(() => {
    const { keys, values } = sortByKey(pairs.max(1), pairs.min(1));
    const ranges = { starts: searchsorted(keys, gpu.arange(roots.size + 1)), longest: keys.size };
    roots.write(pointerJump(roots.minimum(segmentedReduce(values, ranges, INT_MINIMUM))));
  });
}

/** Replaces each pair by its roots, and drops those already in one group. It waits for the GPU. */
export function unmergedPairs(roots: Ints, pairs: Ints): Ints {
  return roots.device.scope(() => {
    const ends = roots.take(pairs, CLIP).compute();
    return compact(ends, ends.take(0, 1).ne(ends.take(1, 1)));
  });
}
