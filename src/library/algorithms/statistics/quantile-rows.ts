// The quantiles of each row of a matrix, from one sort.

import type { DType, Stream } from "brooklet";
import { CLIP, inDType, isFloat } from "../../shared/dtypes.js";
import { sort } from "../sort.js";
import { countNumbers } from "./nan-totals.js";
import { picksElement, placesOf, type QuantileMethod } from "./quantile-places.js";
import { workingDType } from "./reduction.js";

/** A table of up to this many places takes less time than to wait for the GPU. */
const MAX_TABLE = 2 ** 17;

/** The counts of numbers that the rows may have, and unless each row has its own, which of them each has. */
function countsOf(rows: Stream, quantiles: number): [counts: ArrayLike<number>, choices?: Stream] {
  const [height, length] = rows.shape;
  const counts = countNumbers(rows, [1]).flatten();
  if (length >= height && length * quantiles > MAX_TABLE) return [counts.readSync()];
  return [Int32Array.from({ length: length + 1 }, (_, count) => count), counts];
}

function interpolate(near: Stream, far: Stream, weight: Stream): Stream {
  const gap = far.sub(near);
  // The second form cannot overflow, keeps an infinity, and rounds a midpoint only once.
  const isStepped = gap.isfinite().and(weight.lt(0.5));
  const between = isStepped.where(near.add(gap.mul(weight)), near.mul(weight.rsub(1)).add(far.mul(weight)));
  return near.eq(far).where(near, between);
}

/** Gives `[fractions, rows]`, for a matrix that is not empty. It must be called in a scope. */
export function quantilesOfRows(
  rows: Stream,
  fractions: readonly number[],
  method: QuantileMethod,
  skipsNan: boolean,
): Stream {
  const { device: gpu, dtype } = rows;
  const [height, length] = rows.shape;
  // A sort takes int64 only if it fits int32. Rounding it first keeps the order, and changes no result that is a float.
  const sorted = sort(dtype === "int64" && !picksElement(method) ? rows.astype("float32") : rows);
  const [counts, choices] = skipsNan && isFloat(dtype) ? countsOf(rows, fractions.length) : [[length]];
  const { near, far, weight } = placesOf(method, fractions, counts);
  const upload = (table: Int32Array | Float64Array, as: DType): Stream => {
    const stream = gpu.stream(table, [fractions.length, counts.length], as);
    return choices ? stream.take(choices, 1, CLIP) : stream;
  };
  const starts = gpu.arange(0, rows.size, length, "int32");
  const pick = (places: Int32Array): Stream => sorted.take(upload(places, "int32").add(starts), CLIP);
  const working = workingDType(dtype);
  const found = picksElement(method)
    ? pick(near)
    : interpolate(inDType(pick(near), working), inDType(pick(far), working), upload(weight, working));
  if (skipsNan || !isFloat(dtype)) return found;
  // A sort puts NaN last.
  const last = sorted.slice([0, length - 1]).reshape([height]);
  return last.isnan().where(Number.NaN, found);
}
