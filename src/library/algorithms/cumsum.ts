import { type DType, formatShape, type ScanOptions, ShapeError, type Stream, sameShape } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams } from "../shared/checks.js";
import { canOverflow, inDType, magnitudeOf, type Wide, widen, wideOf } from "../shared/dtypes.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";

export interface CumsumOptions<D extends DType = DType> {
  /** The axis to sum along. Without one, the stream is flattened. */
  readonly axis?: number;
  /** Leaves each element out of its own sum, so the first is 0. */
  readonly exclusive?: boolean;
  /** The sum starts again wherever this is not 0. It has the shape of `x`, or one axis as long as that summed along. */
  readonly segments?: Data;
  /** The dtype to sum in. Integers wrap in it. */
  readonly dtype?: D;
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

/** Where a running sum of integers has not wrapped: it falls only if a negative number was added, or a segment starts. */
function isUnwrapped(sums: Stream, x: Stream, { axis, exclusive, segments }: ScanOptions): Stream {
  const at = (index: number): (number | null)[] => x.shape.map((_, i) => (i === axis ? index : null));
  const earlier = (stream: Stream): Stream => stream.slice(null, at(-1));
  const later = (stream: Stream): Stream => stream.slice(at(1));
  const isRight = later(sums)
    .lt(earlier(sums))
    .eq((exclusive ? earlier : later)(x).lt(0));
  return segments ? isRight.logicalOr(later(segments)) : isRight;
}

/** The running sum in the dtype of `x`, widened to 32 bits. Integers that may overflow do so with `message`. */
export function runningSum(x: Stream, options: ScanOptions, message?: string): Stream {
  const terms = widen(x);
  const { cumsum } = kernelsOf(x.device, SUM, { T: BROOK_TYPES[terms.dtype] });
  const sums = inDType(cumsum.scan({ ...options, initial: options.exclusive ? 0 : undefined })(terms), terms.dtype);
  const isSafe = !message || !canOverflow(terms.dtype, magnitudeOf(x.dtype) * x.shape[options.axis ?? 0]);
  return isSafe ? sums : sums.assert(isUnwrapped(sums, terms, options), message);
}

/** The running sum. Integers that overflow 32 bits are an error when they are read, unless `dtype` is given. */
export function cumsum<D extends DType, To extends DType = Wide<D>>(
  x: Stream<D>,
  options: CumsumOptions<To> | number = {},
): Stream<NoInfer<To>> {
  checkArity("cumsum", arguments, 2);
  const kinds = { axis: "number", exclusive: "boolean", segments: "any", dtype: "string" } as const;
  const { axis: given, exclusive, segments: starts, dtype } = checkOptions("cumsum", options, kinds);
  checkStreams("cumsum", { x });
  const axis = given === undefined ? 0 : checkAxis("cumsum", given, x.shape);
  const sum = (segments?: Stream): Stream<To> =>
    x.device.scope(() => {
      const along = given === undefined ? x.reshape([x.size]) : x;
      const scan = { axis, exclusive, segments: segments && broadcastSegments(segments, x, along, axis) };
      if (dtype) return inDType(runningSum(inDType(along, dtype), scan), dtype);
      const message = `a result of cumsum() does not fit ${wideOf(x.dtype)}; pass { dtype: "float64" }, or "float32"`;
      return runningSum(along, scan, message) as Stream<To>;
    });
  if (starts === undefined) return sum();
  return withStreams("cumsum", { x, segments: starts }, ({ segments }) => sum(segments), { segments: "float32" });
}
