import { type DType, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { checkAxis, checkOptions, checkStreams } from "../shared/checks.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Wide, widen } from "./dtypes.js";

export interface CumsumOptions {
  /** The axis to sum along. Without one, the stream is flattened. */
  readonly axis?: number;
  /** Leaves each element out of its own sum, so the first is 0. */
  readonly exclusive?: boolean;
  /** The sum starts again wherever this is not 0. It has the shape of `x`, or one axis as long as that summed along. */
  readonly segments?: Stream;
}

const SUM = "reduce void cumsum(T x<>, reduce T sum<>) { sum += x; }";

/** Broadcasts `segments` to the shape of the third argument, which is `x` or `x` flattened. */
function broadcastSegments(segments: Stream, x: Stream, { shape }: Stream, axis: number): Stream {
  if (sameShape(segments.shape, x.shape)) return segments.reshape(shape);
  if (segments.shape.length === 1 && segments.size === shape[axis])
    return segments.reshape(shape.map((size, i) => (i === axis ? size : 1))).broadcastTo(shape);
  throw new ShapeError(
    `cumsum: 'segments' has the shape ${formatShape(segments.shape)}, but 'x' has ${formatShape(x.shape)}`,
  );
}

/** The running sum. Integers wrap. */
export function cumsum<D extends DType>(x: Stream<D>, options: CumsumOptions | number = {}): Stream<Wide<D>> {
  const kinds = { axis: "number", exclusive: "boolean", segments: "any" } as const;
  const { axis: given, exclusive, segments: starts } = checkOptions("cumsum", options, kinds);
  checkStreams("cumsum", starts === undefined ? { x } : { x, segments: starts });
  const axis = given === undefined ? 0 : checkAxis("cumsum", given, x.shape);
  return x.device.scope(() => {
    const along = widen(given === undefined ? x.reshape([x.size]) : x);
    const segments = starts && broadcastSegments(starts, x, along, axis);
    const { cumsum } = kernelsOf(x.device, SUM, { T: BROOK_TYPES[along.dtype] });
    return cumsum.scan({ axis, exclusive, initial: exclusive ? 0 : undefined, segments })(along);
  });
}
