import { ArgumentError, type DType, formatShape, LimitError, ShapeError, type Stream, sizeOf } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demand, demandWhole } from "../../shared/checks.js";
import { CLIP, isFloat } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { cumsum } from "../cumsum.js";
import { searchsorted } from "../searchsorted.js";
import { repeatRuns } from "./tile.js";

const repeatAll = <D extends DType>(x: Stream<D>, count: number, axis: number): Stream<D> =>
  repeatRuns(x, sizeOf(x.shape.slice(axis + 1)), count).reshape(x.shape.with(axis, x.shape[axis] * count));

/** The least of the counts, and their sum. It waits for the GPU, unless the host has them. */
function measure(counts: Stream, given: Data): [least: number, total: number] {
  if (counts.size === 0) return [0, 0];
  if (given === counts) return [counts.min().readSync()[0], counts.sum().readSync()[0]];
  const numbers = Array.from(given as ArrayLike<number>, Number);
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => a + b)];
}

function repeatEach<D extends DType>(x: Stream<D>, counts: Stream, given: Data, axis: number): Stream<D> {
  const gpu = x.device;
  if (isFloat(counts.dtype))
    throw new ArgumentError(`repeat: 'repeats' must be integers, but are ${counts.dtype}; use astype("int32")`);
  if (counts.shape.length > 1 || (counts.size !== 1 && counts.size !== x.shape[axis]))
    throw new ShapeError(
      `repeat: 'repeats' has the shape ${formatShape(counts.shape)}, but there are ${x.shape[axis]} elements to repeat`,
    );
  const [least, total] = measure(counts, given);
  if (least < 0) throw new ArgumentError(`repeat: 'repeats' must hold no negative number, but holds ${least}`);
  if (counts.size === 1) return repeatAll(x, total, axis);
  if (total > gpu.info.maxLength)
    throw new LimitError(
      `repeat: 'repeats' adds up to ${total}, but a stream has room for ${gpu.info.maxLength} numbers`,
    );
  if (total === 0) return gpu.zeros(x.shape.with(axis, 0), x.dtype);
  const sources = searchsorted(cumsum(counts, { dtype: "int32" }), gpu.arange(total), { side: "right" });
  return x.take(sources, axis, CLIP);
}

/**
 * Each element several times in a row: `repeats` times, or as often as its own count in `repeats` says. With no axis, `x` is
 * flattened. For a stream of counts it waits for the GPU, to learn their sum.
 */
export function repeat<D extends DType>(
  x: Data<D>,
  repeats: Data | number,
  options: { readonly axis?: number | null } | number | null = {},
): Stream<D> {
  checkArity("repeat", arguments, 3);
  const { axis = null } = checkOptions("repeat", options ?? {}, { axis: "any" });
  demand(axis === null || typeof axis === "number", "repeat", "axis", "a number or null", axis);
  const along = (x: Stream<D>, run: (x: Stream<D>, axis: number) => Stream<D>): Stream<D> =>
    x.device.scope(() => (axis === null ? run(x.flatten(), 0) : run(x, checkAxis("repeat", axis, x.shape))));
  if (typeof repeats !== "number") {
    const run = (given: { x: Stream<D>; repeats: Stream }): Stream<D> =>
      along(given.x, (x, axis) => repeatEach(x, given.repeats, repeats, axis));
    return withStreams("repeat", { x, repeats }, run, { x: "own", repeats: "int32" });
  }
  checkStreams("repeat", { x });
  demandWhole("repeat", "repeats", repeats, 0);
  return along(x as Stream<D>, (x, axis) => repeatAll(x, repeats, axis));
}
