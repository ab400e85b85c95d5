import { type DType, type Stream, sizeOf } from "brooklet";
import { CLIP } from "../../shared/dtypes.js";

/**
 * For each index, the element of `x` at that place on the axis, and at the index's own place on the other axes. Those
 * broadcast. The indices must be in range, and `x` not empty. The result is lazy.
 */
export function gatherAlong<D extends DType>(x: Stream<D>, indices: Stream<"int32">, axis: number): Stream<D> {
  const { shape, device: gpu } = x;
  const inner = sizeOf(shape.slice(axis + 1));
  let flat: Stream = inner > 1 ? indices.mul(inner) : indices;
  if (inner > 1) flat = flat.add(gpu.arange(inner).reshape(shape.slice(axis + 1)));
  const line = shape[axis] * inner;
  const outer = shape.map((size, i) => (i < axis ? size : 1));
  if (x.size > line) flat = flat.add(gpu.arange(0, x.size, line, "int32").reshape(outer));
  return x.take(flat, CLIP);
}
