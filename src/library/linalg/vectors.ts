import { formatShape, promoteTypes, ShapeError, type Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demand } from "../shared/checks.js";
import { canOverflow, inDType, magnitudeOf, wideOf } from "../shared/dtypes.js";
import { type Data, withStreams } from "../shared/operands.js";
import { matmul } from "./matmul.js";
import { isNear, overflowOf } from "./overflow.js";

/** Broadcasts and multiplies, in 32 bits at least. */
function products(name: string, a: Stream, b: Stream): Stream {
  const dtype = wideOf(promoteTypes(a.dtype, b.dtype));
  const result = inDType(a, dtype).mul(b);
  if (!canOverflow(dtype, magnitudeOf(a.dtype) * magnitudeOf(b.dtype))) return result;
  return result.assert(isNear(result, a.astype("float32").mul(b)), overflowOf(name, dtype));
}

/** The inner product of two vectors, which for integers is an int64. With a matrix on either side it is `matmul`. */
export function dot(a: Stream<"float32">, b: Stream<"float32">): Stream<"float32">;
export function dot(a: Data, b: Data): Stream;
export function dot(a: Data, b: Data): Stream {
  checkArity("dot", arguments, 2);
  return withStreams("dot", { a, b }, ({ a, b }) => dotOf(a, b));
}

function dotOf(a: Stream, b: Stream): Stream {
  const shapes = `${formatShape(a.shape)} and ${formatShape(b.shape)}`;
  if (b.shape.length > 2) throw new ShapeError(`dot takes vectors and matrices, not ${shapes}; matmul takes batches`);
  if (a.shape.length !== 1 || b.shape.length !== 1) return matmul(a, b);
  if (a.size !== b.size) throw new ShapeError(`dot needs vectors of one length, not ${shapes}`);
  return a.device.scope(() => products("dot", a, b).sum());
}

/** Each number of `a` times each of `b`, as `[a.size, b.size]`. It is lazy, but for integers that could overflow. */
export function outer(a: Stream<"float32">, b: Stream<"float32">): Stream<"float32">;
export function outer(a: Data, b: Data): Stream;
export function outer(a: Data, b: Data): Stream {
  checkArity("outer", arguments, 2);
  return withStreams("outer", { a, b }, ({ a, b }) =>
    a.device.scope(() => products("outer", a.reshape([a.size, 1]), b.reshape([1, b.size]))),
  );
}

export interface NormOptions {
  /** A number from 1 up, `Infinity`, or "fro". Of a matrix, 1 and `Infinity` are the largest column and row sums. */
  readonly ord?: number | "fro";
  /** Gives the norm of each vector along this axis. */
  readonly axis?: number;
}

function vectorNorm(sizes: Stream, ord: number, axis?: number): Stream {
  if (ord === 1 || sizes.size === 0) return sizes.sum(axis);
  if (ord === Infinity) return sizes.max(axis);
  // Dividing by the largest element keeps the powers from overflowing or underflowing.
  const largest = sizes.max(axis, { keepdims: true });
  const scale = largest.gt(0).and(largest.isfinite()).where(largest, 1);
  const sum = sizes.div(scale).pow(ord).sum(axis);
  return (ord === 2 ? sum.sqrt() : sum.pow(1 / ord)).mul(scale.reshape(sum.shape));
}

/** As NumPy's `linalg.norm`. By default it is the Euclidean length of all the numbers. */
export function norm(x: Stream, options: NormOptions = {}): Stream {
  checkArity("norm", arguments, 2);
  checkStreams("norm", { x });
  demand(typeof options !== "number", "norm", "options", "an object, such as { ord: 1 }", options);
  const { ord = "fro", axis } = checkOptions("norm", options, { ord: "any", axis: "number" });
  demand(ord === "fro" || (typeof ord === "number" && ord >= 1), "norm", "ord", 'at least 1, or "fro"', ord);
  const along = axis === undefined ? axis : checkAxis("norm", axis, x.shape);
  return x.device.scope(() => {
    const sizes = (x.dtype === "float64" ? x : x.astype("float32")).abs();
    if (ord === "fro") return vectorNorm(sizes, 2, along).compute();
    if (along !== undefined || x.shape.length < 2) return vectorNorm(sizes, ord, along).compute();
    if (x.shape.length > 2) throw new ShapeError(`norm: with 'ord', the shape ${formatShape(x.shape)} needs an 'axis'`);
    demand(ord === 1 || ord === Infinity, "norm", "ord", '1, Infinity or "fro" for a matrix', ord);
    return vectorNorm(sizes.sum(ord === 1 ? 0 : 1), Infinity);
  });
}
