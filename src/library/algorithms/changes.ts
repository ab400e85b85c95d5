import type { Stream } from "brooklet";
import { kernelsOf, TYPES } from "../shared/kernels.js";

const CHANGES = `kernel void changes(T x[], int stride, out int isNew<>) {
  T now = x[instance().x], before = x[max(instance().x - stride, 0)];
  isNew = instance().x < stride || (now != before && (now == now || before == before));
}`;

/** Flat, and 1 where an element differs from the one `stride` before it, or has none. NaN equals NaN. */
export function changes(x: Stream, stride = 1): Stream<"int32"> {
  const { changes } = kernelsOf(x.device, CHANGES, { T: TYPES[x.dtype] });
  return changes.over([x.size])(x.reshape([x.size]), stride);
}
