import { type DType, type Stream, sizeOf } from "brooklet";
import { checkArity, checkStreams, demand } from "../../shared/checks.js";

/** Each run of `run` numbers, `count` times in a row. The result is flat and lazy. */
export function repeatRuns<D extends DType>(x: Stream<D>, run: number, count: number): Stream<D> {
  if (x.size * count === 0) return x.device.zeros([0], x.dtype);
  const runs = x.size / run;
  return x.reshape([runs, 1, run]).broadcastTo([runs, count, run]).flatten();
}

/**
 * Copies of `x` side by side: `reps` of them along the last axis, or a count for each of the last axes. More counts than
 * axes add axes at the front. The result is lazy.
 */
export function tile<D extends DType>(x: Stream<D>, reps: number | ArrayLike<number>): Stream<D> {
  checkArity("tile", arguments, 2);
  checkStreams("tile", { x });
  const counts =
    Array.isArray(reps) || ArrayBuffer.isView(reps) ? Array.from(reps as ArrayLike<number>) : [reps as number];
  const isRight = counts.every((count) => Number.isSafeInteger(count) && count >= 0);
  demand(isRight, "tile", "reps", "a whole number from 0 up, or an array of them", reps);
  const shape = [...counts.slice(x.shape.length).fill(1), ...x.shape];
  return x.device.scope(() => {
    let tiled = x;
    for (const [i, count] of [...counts.entries()].reverse()) {
      const axis = shape.length - counts.length + i;
      if (count !== 1) tiled = repeatRuns(tiled, sizeOf(shape.slice(axis)), count);
      shape[axis] *= count;
    }
    return tiled.reshape(shape);
  });
}
