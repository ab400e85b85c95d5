import { ArgumentError, type DType, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { checkStreams } from "../shared/checks.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { changes } from "./changes.js";
import { cumsum } from "./cumsum.js";
import { inDType, widen } from "./dtypes.js";
import { mergeSort } from "./merge-sort.js";
import { searchsorted } from "./searchsorted.js";

/**
 * For each target row, `end` counts the sorted indices up to its own.
 * If the last of those is this row, `sums` has its total.
 */
const ADD = `kernel void add(T old<>, int end<>, int indices[], T sums[][], out T sum<>) {
  int last = max(end - 1, 0);
  sum = indices[last] == instance().y ? old + sums[last][instance().x] : old;
}`;

function check(target: Stream, indices: Stream, values: Stream): void {
  if (indices.dtype.startsWith("float"))
    throw new ArgumentError(`scatterAdd: 'indices' must be integers, but are ${indices.dtype}; use astype("int32")`);
  if (values.dtype !== target.dtype)
    throw new ArgumentError(`scatterAdd: 'values' is ${values.dtype}, but 'target' is ${target.dtype}; use astype`);
  if (target.shape.length === 0) throw new ShapeError("scatterAdd: 'target' has the shape [], so no axis to index");
  const wanted = [...indices.shape, ...target.shape.slice(1)];
  if (!sameShape(values.shape, wanted)) {
    const needs = `indices of ${formatShape(indices.shape)} into ${formatShape(target.shape)} need ${formatShape(wanted)}`;
    throw new ShapeError(`scatterAdd: 'values' has the shape ${formatShape(values.shape)}, but ${needs}`);
  }
}

/**
 * A new stream: `target` with each of `values` added at its index on the first axis. An index that is out of range,
 * a negative one too, adds nothing. It sorts the indices and sums each run, so it needs no blending.
 */
export function scatterAdd<D extends DType>(target: Stream<D>, indices: Stream, values: Stream<D>): Stream<D> {
  checkStreams("scatterAdd", { target, indices, values });
  check(target, indices, values);
  const { device, shape, dtype } = target;
  if (values.size === 0 || target.size === 0) return target.reshape(shape);
  return device.scope(() => {
    const sorted = mergeSort(inDType(indices, "int32").reshape([-1]), { axis: 0, hasIndices: true });
    const keys = sorted.values();
    const rows = values.reshape(values.size === keys.size ? [-1] : [keys.size, -1]).take(sorted.indices(), 0);
    const sums = cumsum(rows, { axis: 0, segments: changes(keys) }).reshape([keys.size, -1]);
    const ends = searchsorted(keys, device.arange(0, shape[0], 1, "int32"), { side: "right" });
    const { add } = kernelsOf(device, ADD, { T: BROOK_TYPES[sums.dtype] });
    const total = add(widen(target).reshape([shape[0], -1]), ends.reshape([-1, 1]), keys, sums);
    return inDType(total, dtype).reshape(shape).compute();
  });
}
