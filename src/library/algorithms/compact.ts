import { type DType, formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, startsWith } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";

const NONZERO = `kernel void nonzero(T x<>, vout[1] int index<>) {
  index = instance().x;
  if (x != 0) push(index);
}`;

/** The row-major positions of the elements that are not 0. It waits for the GPU, to learn their number. */
export function flatnonzero(x: Stream): Stream<"int32"> {
  checkArity("flatnonzero", arguments, 1);
  checkStreams("flatnonzero", { x });
  return x.device.scope(() => kernelsOf(x.device, NONZERO, { T: BROOK_TYPES[x.dtype] }).nonzero(x.reshape([x.size])));
}

/**
 * The parts of `x` where `keep` is not 0, in order. The shape of `keep` must match the axes of `x` from `axis` (0 by
 * default) on, and those axes become one. It waits for the GPU, to learn the length.
 */
export function compact<D extends DType>(
  x: Data<D>,
  keep: Data = x,
  options: { readonly axis?: number } | number = {},
): Stream<D> {
  checkArity("compact", arguments, 3);
  return withStreams("compact", { x, keep }, (given) => select(given.x, given.keep, options), {
    x: "own",
    keep: "own",
  });
}

function select<D extends DType>(x: Stream<D>, keep: Stream, options: { readonly axis?: number } | number): Stream<D> {
  const { axis: given } = checkOptions("compact", options, { axis: "number" });
  const axis = given === undefined ? 0 : checkAxis("compact", given, x.shape);
  if (!startsWith(x.shape.slice(axis), keep.shape)) {
    const shapes = `'keep' has the shape ${formatShape(keep.shape)}, but 'x' has ${formatShape(x.shape)}`;
    throw new ShapeError(`compact: ${shapes}; they must agree from axis ${axis} on`);
  }
  return x.device.scope(() =>
    x
      .reshape(x.shape.toSpliced(axis, keep.shape.length, keep.size))
      .take(flatnonzero(keep), axis, CLIP)
      .compute(),
  );
}
