import type { DType, Stream } from "brooklet";

/** NumPy's `start:end` on one axis. */
export function sliceAlong<D extends DType>(
  x: Stream<D>,
  axis: number,
  start: number | null,
  end: number | null,
): Stream<D> {
  const open = x.shape.map((): number | null => null);
  return x.slice(open.with(axis, start), open.with(axis, end));
}
