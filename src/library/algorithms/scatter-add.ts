import { ArgumentError, type DType, formatShape, type HostArray, ShapeError, Stream, sameShape } from "brooklet";
import { checkArity, checkOptions, demand, demandOneOf } from "../shared/checks.js";
import { CLIP, canOverflow, inDType, isFloat, type Wide, widen, wideOf } from "../shared/dtypes.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import { addBlended } from "./blend-add.js";
import { changes } from "./changes.js";
import { runningSum } from "./cumsum.js";
import { addOnHost } from "./host-add.js";
import { mergeSort } from "./merge-sort.js";
import { searchsorted } from "./searchsorted.js";

/**
 * For each target row, `end` counts the sorted indices up to its own.
 * If the last of those is this row, `sums` has its total.
 */
const ADD = `kernel void add(T old<>, int end<>, int indices[], T sums[][], out T sum<>
#if CAN_WRAP
  , out bool isUnwrapped<>
#endif
) {
  int last = max(end - 1, 0);
  T added = indices[last] == instance().y ? sums[last][instance().x] : 0;
  sum = old + added;
#if CAN_WRAP
  isUnwrapped = (sum < old) == (added < 0);
#endif
}`;

export interface ScatterAddOptions {
  /** For an index that is out of range: "raise", the default, is an error, and "drop" leaves its value out. */
  readonly mode?: "raise" | "drop";
}

function check(target: Stream, indices: Stream, values: Stream): void {
  if (isFloat(indices.dtype))
    throw new ArgumentError(`scatterAdd: 'indices' must be integers, but are ${indices.dtype}; use astype("int32")`);
  const isAlike = isFloat(target.dtype) ? values.dtype === target.dtype : wideOf(values.dtype) === wideOf(target.dtype);
  if (!isAlike && values.dtype !== "bool")
    throw new ArgumentError(`scatterAdd: 'values' is ${values.dtype}, but 'target' is ${target.dtype}; use astype`);
  if (target.shape.length === 0) throw new ShapeError("scatterAdd: 'target' has the shape [], so no axis to index");
  const wanted = [...indices.shape, ...target.shape.slice(1)];
  if (!sameShape(values.shape, wanted)) {
    const needs = `indices of ${formatShape(indices.shape)} into ${formatShape(target.shape)} need ${formatShape(wanted)}`;
    throw new ShapeError(`scatterAdd: 'values' has the shape ${formatShape(values.shape)}, but ${needs}`);
  }
}

const NAME = "scatterAdd";
const CURE = `to leave such values out, pass { mode: "drop" }`;

/** Gives the totals in the target's wide dtype, and if they can wrap a mask of those that have not. */
function addSorted(target: Stream, indices: Stream, values: Stream, message: string): Stream[] {
  const { device, shape, dtype } = target;
  const sorted = mergeSort(inDType(indices, "int32").reshape([-1]), { axis: 0, hasIndices: true });
  const keys = sorted.values();
  const rows = values.reshape(values.size === keys.size ? [-1] : [keys.size, -1]).take(sorted.indices(), 0, CLIP);
  // A value that is left out starts a segment of its own, so that it cannot overflow.
  const starts = isFloat(dtype) ? changes(keys) : changes(keys).or(keys.lt(0)).or(keys.ge(shape[0]));
  const segments = starts.reshape(rows.shape.map((size, axis) => (axis === 0 ? size : 1))).broadcastTo(rows.shape);
  const runs = runningSum(inDType(rows, wideOf(dtype)), { axis: 0, segments }, message);
  const ends = searchsorted(keys, device.arange(0, shape[0], 1, "int32"), { side: "right" });
  const { add } = kernelsOf(device, ADD, { T: BROOK_TYPES[runs.dtype], CAN_WRAP: canOverflow(runs.dtype, Infinity) });
  const old = widen(target).reshape([shape[0], -1]);
  return [add(old, ends.reshape([-1, 1]), keys, runs.reshape([keys.size, -1]))].flat();
}

function added<D extends DType>(target: Stream<D>, indices: Stream, values: Stream): Stream<D> {
  const { shape, dtype } = target;
  const message = `a total of ${NAME}() does not fit ${dtype}; convert the target and the values to a wider dtype`;
  const [total, isRight] =
    addOnHost(target, indices, values) ??
    addBlended(target, indices, values) ??
    addSorted(target, indices, values, message);
  const result = inDType(total, dtype).reshape(shape).compute();
  const stored = result.reshape(total.shape);
  if (dtype === "float16") return result.assert(stored.isinf().eq(total.isinf()), message);
  return isRight ? result.assert(isRight.and(stored.eq(total)), message) : result;
}

/**
 * A new stream: `target` with each of `values` added at its index on the first axis. An index that is out of range, a
 * negative one too, is an error, as is an integer total that the dtype cannot hold. It loops on a CPU, blends points
 * where that is quick, and otherwise sorts the indices and sums each run.
 */
export function scatterAdd<D extends DType>(
  target: Data<D>,
  indices: Stream | (ArrayLike<number> & HostArray),
  values: Data<D | Wide<D> | "bool">,
  options: ScatterAddOptions = {},
): Stream<D> {
  checkArity(NAME, arguments, 4);
  demand(
    indices instanceof Stream || typeof (indices?.[0] ?? 0) === "number",
    NAME,
    "indices",
    "a stream, or a flat array",
    indices,
  );
  const { mode = "raise" } = checkOptions(NAME, options, { mode: "string" });
  demandOneOf(NAME, "mode", mode, ["raise", "drop"]);
  // A plain array takes the dtype of the other numbers, and never that of the indices.
  const beside = [target, values].find((data) => data instanceof Stream)?.dtype ?? "float32";
  const dtypes = {
    target: beside === "bool" ? "int32" : beside,
    values: isFloat(beside) ? beside : wideOf(beside),
  } as const;
  const given = { target, values, ...(indices instanceof Stream && { indices }) };
  return withStreams(NAME, given, (streams) => scatter(streams.target, indices, streams.values, mode), dtypes);
}

function scatter<D extends DType>(
  target: Stream<D>,
  indices: Stream | (ArrayLike<number> & HostArray),
  values: Stream,
  mode: string,
): Stream<D> {
  const { device, shape } = target;
  return device.scope(() => {
    const places = indices instanceof Stream ? indices : device.stream(indices, null, "int32");
    check(target, places, values);
    const total = values.size === 0 || target.size === 0 ? target.reshape(shape) : added(target, places, values);
    if (mode === "drop") return total;
    if (indices instanceof Stream)
      return total.assert(
        places.ge(0).and(places.lt(shape[0])),
        `${NAME}() is given an index that is out of range; ${CURE}`,
      );
    const stray = Array.from<number>(indices).find((index) => !(index >= 0 && index < shape[0]));
    if (stray === undefined) return total;
    throw new ArgumentError(`${NAME}: the index ${stray} is out of range for the shape ${formatShape(shape)}; ${CURE}`);
  });
}
