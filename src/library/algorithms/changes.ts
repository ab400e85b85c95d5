import type { Stream } from "brooklet";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";

const CHANGES = `kernel void changes(T x[], int stride, out int isNew<>) {
  T now = x[instance().x], before = x[max(instance().x - stride, 0)];
  isNew = instance().x < stride || (now != before && (now == now || before == before));
}`;

/**
 * Over `x` flattened: 1 for the first `stride` elements, and where one differs from that `stride` back. NaNs are equal.
 */
export function changes(x: Stream, stride = 1): Stream<"int32"> {
  const { changes } = kernelsOf(x.device, CHANGES, { T: BROOK_TYPES[x.dtype] });
  return changes.over([x.size])(x.reshape([x.size]), stride);
}
