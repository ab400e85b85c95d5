import { ArgumentError, formatShape, ShapeError, Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkMatrix, type Matrix } from "../matrix.js";

const NAME = "perspectiveTransform";
const AXES = ["x", "y", "z"];

/** Points on the host: lists of coordinates at any depth, `{ x, y }` objects, or all coordinates in turn. */
type HostPoints = readonly unknown[] | Float32Array | Float64Array;

/** The rows of `m`, scaled by a power of two so that float32 holds them. */
function rowsOf(m: Matrix): number[][] {
  const { values, rows, columns } = checkMatrix(NAME, "m", m);
  const side = Math.sqrt(values.length);
  const isSquare = (side === 3 || side === 4) && (rows === side || rows === 1);
  demand(isSquare, NAME, "m", "3 rows of 3, or for points in space 4 rows of 4", [rows, columns]);
  const unit = 2 ** Math.floor(Math.log2(Math.max(...values.slice(-side).map(Math.abs)) || 1));
  return Array.from({ length: side }, (_, row) => values.slice(row * side, (row + 1) * side).map((x) => x / unit));
}

function ofStream(src: Stream, rows: number[][]): Stream {
  const size = rows.length - 1;
  if (src.shape.at(-1) !== size)
    throw new ShapeError(`${NAME}: 'src' must be [count, ${size}] for this 'm', but is ${formatShape(src.shape)}`);
  if (src.dtype !== "float32" && src.dtype !== "float64")
    throw new ArgumentError(`${NAME}: 'src' must be float32 or float64, but is ${src.dtype}; use astype("float32")`);
  return src.device.scope(() => {
    const coordinates = rows.slice(1).map((_, axis) => src.take(axis, -1));
    const sums = rows.map((row) =>
      coordinates
        .map((x, axis) => x.mul(row[axis]))
        .reduce((a, b) => a.add(b))
        .add(row[size]),
    );
    const w = sums[size];
    return src.device.stack(
      sums.slice(0, size).map((sum) => w.eq(0).where(0, sum.div(w))),
      -1,
    );
  });
}

function onHost(src: unknown, rows: number[][], depth = 0): unknown {
  const size = rows.length - 1;
  const moved = (point: ArrayLike<number>, start = 0): number[] => {
    const sums = rows.map((row) => row.reduce((sum, entry, k) => sum + entry * (k < size ? point[start + k] : 1), 0));
    return sums.slice(0, size).map((sum) => (sums[size] === 0 ? 0 : sum / sums[size]));
  };
  const wanted = `points of ${size} coordinates, in a list, a Float32Array or a Float64Array`;
  if (!(Array.isArray(src) || src instanceof Float32Array || src instanceof Float64Array)) {
    const point = AXES.slice(0, size).map((axis) => (src as Record<string, number> | null)?.[axis] as number);
    demand(depth > 0 && point.every((x) => typeof x === "number"), NAME, "src", wanted, src);
    return Object.fromEntries(moved(point).map((x, axis) => [AXES[axis], x]));
  }
  if (Array.isArray(src) && typeof src[0] !== "number") {
    demand(depth < 4, NAME, "src", wanted, src);
    return src.map((item) => onHost(item, rows, depth + 1));
  }
  const isWhole = depth === 0 ? src.length % size === 0 : src.length === size;
  demand(isWhole && src.every((x: unknown) => typeof x === "number"), NAME, "src", wanted, src);
  const result = src.slice();
  for (let start = 0; start < src.length; start += size)
    for (const [axis, x] of moved(src, start).entries()) result[start + axis] = x;
  return result;
}

/**
 * Moves points by a 3 × 3 matrix, or points in space by a 4 × 4 one, and gives them in the form that they came in. A
 * stream has the coordinates on its last axis, and its result is lazy. As in OpenCV, a point that goes to infinity is 0.
 */
export function perspectiveTransform<Given extends Stream | HostPoints>(src: Given, m: Matrix): Given {
  checkArity("perspectiveTransform", arguments, 2);
  const rows = rowsOf(m);
  return (src instanceof Stream ? ofStream(src, rows) : onHost(src, rows)) as Given;
}
