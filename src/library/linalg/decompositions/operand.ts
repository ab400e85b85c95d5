// How the decompositions check, scale and shape their matrices.

import { ArgumentError, formatShape, LimitError, type Shape, ShapeError, Stream, sizeOf } from "brooklet";
import { checkStreams } from "../../shared/checks.js";
import { inDType } from "../../shared/dtypes.js";

export type Real = Stream<"float32" | "float64">;

/** The dtype to compute in. As in `matmul`, numbers of 64 bits keep their digits. */
export const dtypeFor = (...given: unknown[]): "float32" | "float64" =>
  given.some((x) => x instanceof Stream && (x.dtype === "float64" || x.dtype === "int64")) ? "float64" : "float32";

/** Checks a matrix or a stack, and runs a scope on it as `[batch, rows, columns]`, in the dtype to compute in. */
export function withStack<Result>(name: string, a: Stream, run: (stack: Stream) => Result, isSquare = false): Result {
  checkStreams(name, { a });
  const [m, n] = a.shape.slice(-2);
  if (n === undefined || (isSquare && m !== n)) {
    const wanted = `a ${isSquare ? "square " : ""}matrix or a stack of them`;
    throw new ShapeError(`${name}: 'a' must be ${wanted}, but its shape is ${formatShape(a.shape)}`);
  }
  return a.device.scope(() => run(inDType(a, dtypeFor(a)).reshape([sizeOf(a.shape.slice(0, -2)), m, n])));
}

/** Gives a result for a stack the batch axes of the argument `a`. It is computed now, which frees what it was made of. */
export const unstack = (x: Stream, a: Stream): Real =>
  x.reshape([...a.shape.slice(0, -2), ...x.shape.slice(1)]).compute() as Real;

export const transposed = (stack: Stream): Stream => stack.transpose([0, 2, 1]);

/** Adds rows of zeros to each matrix of a stack. */
export const withRows = (stack: Stream, rows: number): Stream =>
  stack.concatenate(stack.device.zeros([stack.shape[0], rows - stack.shape[1], stack.shape[2]], stack.dtype), 1);

/** The symmetric matrices that have the lower triangles of a stack. */
export function symmetricOf(name: string, stack: Stream): Stream {
  const [, m, n] = stack.shape;
  if (m !== n) throw new ShapeError(`${name}: with 'hermitian', 'a' must be square, but is ${formatShape([m, n])}`);
  const index = stack.device.arange(n);
  return index.expandDims(1).ge(index).where(stack, transposed(stack)).compute();
}

/** Refuses at once a square factor that is too large, as that of a long table is. */
export function checkRoom(name: string, { device, shape }: Stream, side: number, cure: string): void {
  if (shape[0] * side * side > Math.min(device.info.maxLength, device.info.maxBytes / 4))
    throw new LimitError(`${name}: a factor of ${side} × ${side} is more than the device can hold; pass ${cure}`);
}

export const identities = ({ device, dtype, shape }: Stream, rows: number, columns: number): Stream =>
  device.eye(rows, columns, 0, dtype).broadcastTo([shape[0], rows, columns]);

/** Host numbers on the device of another stream, in its dtype. */
export const upload = ({ device, dtype }: Stream, numbers: ArrayLike<number>, shape: Shape): Stream =>
  device.stream(dtype === "float64" ? new Float64Array(numbers) : new Float32Array(numbers), shape);

export const epsilonOf = ({ dtype }: Stream): number => (dtype === "float64" ? 2 ** -52 : 2 ** -23);

/** Rounding can leave a singular value that is 0 at up to this share of the largest. */
export const noiseOf = (a: Stream): number => epsilonOf(a) * (8 + Math.sqrt(Math.min(...a.shape.slice(-2))));

export interface Scaled {
  readonly scaled: Stream;
  /** What the numbers were divided by, on the host and as a stream that broadcasts to them. */
  readonly sizes: number[];
  readonly scale: Stream;
}

/**
 * Divides by powers of two, so that the largest number along `axes` is near 1 and no square overflows. It waits for the
 * GPU, and throws if a number is not finite.
 */
export function normalize(name: string, what: string, x: Stream, axes: number[]): Scaled {
  const largest = x.abs().max(axes, { keepdims: true });
  const limit = x.dtype === "float64" ? 1022 : 126;
  const sizes = Array.from(largest.readSync(), (size) => {
    if (!Number.isFinite(size)) throw new ArgumentError(`${name}: '${what}' holds NaN or an infinity`);
    return size === 0 ? 1 : 2 ** Math.max(-limit, Math.min(Math.round(Math.log2(size)), limit));
  });
  const inverses = sizes.map((size) => 1 / size);
  return { scaled: x.mul(upload(x, inverses, largest.shape)), sizes, scale: upload(x, sizes, largest.shape) };
}
