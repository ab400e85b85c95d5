import { type DType, formatShape, ShapeError, type Stream, sizeOf } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, startsWith } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import type { SortRequest } from "./merge-sort.js";
import { sortAlong } from "./sort-doubles.js";

export interface SortOptions {
  /** The last one, by default. */
  readonly axis?: number;
  /** NaN is last either way. */
  readonly descending?: boolean;
}

/** Turns indices along the middle of three axes into flat, row-major indices. */
const FLATTEN = `kernel void flatten(int index<>, out int flat<>) {
  flat = (instance().z * shapeof(index).y + index) * shapeof(index).x + instance().x;
}`;

/** `streams` are the function's arguments by name, with the keys first. */
export function checkSort(name: string, streams: Record<string, Stream>, options: SortOptions | number): SortRequest {
  checkStreams(name, streams);
  const [keys] = Object.values(streams);
  const { axis = -1, descending } = checkOptions(name, options, { axis: "number", descending: "boolean" });
  return { axis: checkAxis(name, axis, keys.shape), descending };
}

export function sort<D extends DType>(x: Stream<D>, options: SortOptions | number = {}): Stream<D> {
  checkArity("sort", arguments, 2);
  const job = checkSort("sort", { x }, options);
  return x.device.scope(() => sortAlong(x, job).values());
}

/** The indices along the axis that would sort it. Equal elements keep their order. */
export function argsort(x: Stream, options: SortOptions | number = {}): Stream<"int32"> {
  checkArity("argsort", arguments, 2);
  const job = checkSort("argsort", { x }, options);
  return x.device.scope(() => sortAlong(x, { ...job, hasIndices: true }).indices());
}

/** Sorts `keys` stably, and moves `values` with them. `values` has the shape of `keys`, and may have more axes. */
export function sortByKey<K extends DType, V extends DType>(
  keys: Data<K>,
  values: Data<V>,
  options: SortOptions | number = {},
): { keys: Stream<K>; values: Stream<V> } {
  checkArity("sortByKey", arguments, 3);
  return withStreams("sortByKey", { keys, values }, (given) => sortPairs(given.keys, given.values, options), {
    keys: "own",
    values: "own",
  });
}

function sortPairs<K extends DType, V extends DType>(
  keys: Stream<K>,
  values: Stream<V>,
  options: SortOptions | number,
): { keys: Stream<K>; values: Stream<V> } {
  const job = checkSort("sortByKey", { keys, values }, options);
  const { shape, size, device } = keys;
  if (!startsWith(values.shape, shape))
    throw new ShapeError(
      `sortByKey: 'values' has the shape ${formatShape(values.shape)}, but 'keys' has ${formatShape(shape)}`,
    );
  return device.scope(() => {
    const items = values.reshape([size, ...values.shape.slice(shape.length)]);
    const sorted = sortAlong(keys, { ...job, hasIndices: true });
    const around = [shape.slice(0, job.axis), [shape[job.axis]], shape.slice(job.axis + 1)].map(sizeOf);
    const order =
      around[1] === size ? sorted.indices() : kernelsOf(device, FLATTEN).flatten(sorted.indices().reshape(around));
    return {
      keys: sorted.values(),
      values: items
        .take(order.reshape([size]), 0, CLIP)
        .reshape(values.shape)
        .compute(),
    };
  });
}
