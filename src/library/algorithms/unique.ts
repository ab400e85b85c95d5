import type { DType, Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { changes } from "./changes.js";
import { flatnonzero } from "./compact.js";
import { argsort, sort } from "./sort.js";

/** With an `axis`, whole slices along it are compared, and sorted lexicographically. */
type Options = { readonly axis?: number } | number;

const GAPS = `kernel void gaps(int starts[], int end, out int count<>) {
  int i = instance().x;
  count = (i + 1 < shapeof(starts).x ? starts[i + 1] : end) - starts[i];
}`;

/** The lexicographic order of a matrix's rows, by one stable sort for each column, from the last. */
function orderOfRows(rows: Stream): Stream<"int32"> {
  const [length, width] = rows.shape;
  const column = (i: number): Stream => rows.slice([0, i], [length, i + 1]).reshape([length]);
  const order = argsort(column(width - 1));
  for (let i = width - 2; i >= 0; i--)
    rows.device.scope(() => order.write(order.take(argsort(column(i).take(order, CLIP)), CLIP)));
  return order;
}

/** Returns the distinct values, the index at which each starts in sorted order, and the total length. */
function groupsOf<D extends DType>(name: string, x: Stream<D>, options: Options): [Stream<D>, Stream<"int32">, number] {
  const { axis: given } = checkOptions(name, options, { axis: "number" });
  if (given === undefined) {
    const sorted = sort(x.reshape([x.size]));
    const starts = flatnonzero(changes(sorted));
    return [sorted.take(starts, CLIP), starts, x.size];
  }
  const axis = checkAxis(name, given, x.shape);
  const length = x.shape[axis];
  if (x.size === 0) {
    // Slices with no elements are all equal.
    const starts = x.device.zeros([Math.min(length, 1)], "int32");
    return [x.take(starts, axis, CLIP), starts, length];
  }
  const rows = x.transpose([axis, ...[...x.shape.keys()].toSpliced(axis, 1)]).reshape([length, -1]);
  const order = orderOfRows(rows);
  const starts = flatnonzero(
    changes(rows.take(order, 0, CLIP), rows.shape[1])
      .reshape(rows.shape)
      .any(1),
  );
  return [x.take(order.take(starts, CLIP), axis, CLIP), starts, length];
}

/** The distinct elements in order, with at most one NaN. It waits for the GPU, to learn their number. */
export function unique<D extends DType>(x: Stream<D>, options: Options = {}): Stream<D> {
  checkArity("unique", arguments, 2);
  checkStreams("unique", { x });
  return x.device.scope(() => groupsOf("unique", x, options)[0].compute());
}

/** Like `unique`, with how often each value occurs. */
export function uniqueCounts<D extends DType>(
  x: Stream<D>,
  options: Options = {},
): { values: Stream<D>; counts: Stream<"int32"> } {
  checkArity("uniqueCounts", arguments, 2);
  checkStreams("uniqueCounts", { x });
  return x.device.scope(() => {
    const [values, starts, end] = groupsOf("uniqueCounts", x, options);
    return { values: values.compute(), counts: kernelsOf(x.device, GAPS).gaps.over(starts.shape)(starts, end) };
  });
}
