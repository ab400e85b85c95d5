// Lines up the right-hand sides of `solve` with its matrices, by NumPy 2's rules.

import { broadcastShapes, formatShape, type Shape, ShapeError, Stream, sameShape, sizeOf } from "brooklet";
import { type Data, withStreams } from "../../shared/operands.js";
import { batchOf } from "../blocks.js";
import { flatBatch, type Locator, locatorOf, realOf, sideOf } from "./members.js";

/** Solves `[n, n]` for `[n, sides]`, or a batch of the one for a batch of the other. Neither is empty. */
type Solve = (a: Stream, b: Stream, locate: Locator) => Stream;

/** `withStreams` for a system. A plain array gets the dtype that it is solved in, which rounds it least. */
export function withRealStreams(name: string, a: Data, b: Data, run: (a: Stream, b: Stream) => Stream): Stream {
  const dtype = realOf(...[a, b].filter((x) => x instanceof Stream));
  return withStreams(name, { a, b }, (streams) => run(streams.a, streams.b), { a: dtype, b: dtype });
}

/** The batch of the result. `b` is a vector only if it has one axis. */
function batchFor(name: string, a: Stream, b: Stream): Shape {
  const n = sideOf(name, a);
  const fits = b.shape.slice(-2)[0] === n;
  const batch = fits && broadcastShapes(batchOf(a), batchOf(b));
  if (batch) return batch;
  const shapes = `'a' has the shape ${formatShape(a.shape)} and 'b' ${formatShape(b.shape)}`;
  const cause = fits
    ? `the batches do not broadcast: ${shapes}`
    : `'b' must have the shape [${n}] or [..., ${n}, sides], but has ${formatShape(b.shape)}`;
  const isVectors = a.shape.length > 2 && b.shape.at(-1) === n && broadcastShapes(batchOf(a), b.shape.slice(0, -1));
  const cure = "; for a vector for each matrix, pass b.expandDims(-1), and take squeeze(-1) of the result";
  throw new ShapeError(`${name}: ${cause}${isVectors ? cure : ""}`);
}

/** Checks and broadcasts `a` and `b`, has `solve` solve them in one dtype, and gives the result its shape. */
export function withSides(name: string, a: Stream, b: Stream, solve: Solve): Stream {
  const batch = batchFor(name, a, b);
  const [n, sides = 1] = b.shape.slice(-2);
  const shape = [...batch, ...b.shape.slice(-2)];
  const dtype = realOf(a, b);
  return a.device.scope(() => {
    if (sizeOf(shape) === 0) return a.device.zeros(shape, dtype);
    const [left, right] = [a.astype(dtype), b.astype(dtype).reshape([...batchOf(b), n, sides])];
    const locate = locatorOf(batchOf(a), batch);
    const count = sizeOf(batch);
    if (a.size === n * n && count > 1) {
      // One matrix is factored once, for the columns of the whole batch.
      const columns = right.reshape([count, n, sides]).transpose([1, 0, 2]);
      const x = solve(flatBatch(left), columns.reshape([n, count * sides]), locate);
      return x.reshape([n, count, sides]).transpose([1, 0, 2]).reshape(shape).compute();
    }
    const spread = (x: Stream): Stream =>
      flatBatch(sameShape(batchOf(x), batch) ? x : x.broadcastTo([...batch, ...x.shape.slice(-2)]));
    return solve(spread(left), spread(right), locate).reshape(shape).compute();
  });
}
