import {
  broadcastShapes,
  type Device,
  formatShape,
  type Kernels,
  promoteTypes,
  type Shape,
  ShapeError,
  type Stream,
  sizeOf,
} from "brooklet";
import { checkArity, checkOptions } from "../shared/checks.js";
import { canOverflow, magnitudeOf, wideOf } from "../shared/dtypes.js";
import { mostPerFragment } from "../shared/fill.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import { store } from "../shared/state.js";
import source from "./matmul.br";
import { isNear, overflowOf } from "./overflow.js";
import { pack, runsOf, unpack } from "./pack.js";
import { isSparse, type SparseMatrix } from "./sparse.js";

export interface MatmulOptions {
  /** Swaps the last two axes of `a` first. */
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
}

/** The bound on the loops in matmul.br, low enough that no driver cuts them short. */
const MAX_STEPS = 1024;
/** A small product is cut into loops no shorter than this, since adding the pieces takes a pass. */
const MIN_STEPS = 64;
/** This many texels make a line of a GPU's cache. */
const LINE = 8;
/**
 * From this many numbers, `b` no longer fits a CPU's cache, so a software rasteriser gets it packed in column panels.
 */
const MIN_SIZE_FOR_PANELS = 2 ** 16;

/**
 * A software rasteriser is bound by fetches, so it gets the largest tile. A GPU hides them behind other fragments, of
 * which it holds more when each needs fewer registers. The engine shrinks either to the device's draw buffers.
 */
export const tileOf = (gpu: Device, rows: number): [number, number] => [rows < 4 ? 1 : gpu.info.tuning.tileRows, 1];

function kernelsFor({ device, dtype }: Stream, hasPanels = false): Kernels {
  const PAIRS = hasPanels && !device.info.tuning.hasVectorLoads;
  return kernelsOf(device, source, { T4: `${BROOK_TYPES[dtype]}4`, PANELS: Number(hasPanels), PAIRS });
}

/** Reshapes to `[batch, rows, columns]`. A single matrix is not broadcast, and keeps a batch of 1. */
function stacked(x: Stream, batch: Shape): Stream {
  const matrix = x.shape.slice(-2);
  const count = sizeOf(x.shape.slice(0, -2));
  const whole = count === 1 || count === sizeOf(batch) ? x : x.broadcastTo([...batch, ...matrix]);
  return whole.reshape([-1, ...matrix]);
}

/** The fragments that share a row of a matrix, to multiply it by a vector. */
function sharersOf({ info }: Device, rows: number, runs: number): number {
  const { hasSlowReads, minFragments } = info.tuning;
  if (hasSlowReads) return Math.max(Math.min(4, runs), Math.floor(runs / MIN_STEPS / rows));
  // Enough to fill a GPU, and to read whole lines together, if each still has a line's worth to add.
  const fewestSteps = Math.min(LINE, Math.floor(mostPerFragment(info, 4 * rows * runs) / 4));
  return Math.min(Math.max(Math.ceil(minFragments / rows), LINE), Math.ceil(runs / fewestSteps));
}

function timesVector(a: Stream, v: Stream): Stream {
  const [, rows, length] = a.shape;
  const runs = runsOf(length);
  const sharers = Math.max(Math.ceil(runs / MAX_STEPS), sharersOf(a.device, rows, runs));
  const { rowsByVector } = kernelsFor(a);
  // A GPU has the vector in its cache, so its rows gain nothing from sharing a read.
  const kernel = a.device.info.tuning.hasSlowReads ? rowsByVector.tile([rows < 4 ? 1 : 4, 1]) : rowsByVector;
  const packed = pack(a, rows, runs).reshape([rows, runs, 4]);
  const vector = pack(v.reshape([1, 1, length]), 1, runs).reshape([runs, 4]);
  const partial = kernel.over([rows, sharers])(packed, vector, Math.ceil(runs / sharers));
  return partial.reshape([rows, -1]).sum(1, { dtype: a.dtype });
}

/** The runs in each piece of the inner axis, which is cut up if the result has too few `fragments` to fill the device. */
function stepsOf({ info }: Device, runs: number, fragments: number, mustFill: boolean, asPanels: boolean): number {
  const wanted = Math.min(Math.ceil(info.tuning.minFragments / fragments), mustFill ? runs : runs / MIN_STEPS);
  const pieces = Math.max(Math.ceil(runs / MAX_STEPS), Math.floor(wanted));
  // Rounding up must not lose a piece.
  const steps = Math.min(Math.ceil(runs / pieces), Math.ceil(runs / (pieces - 1)) - 1);
  return asPanels ? steps + (steps % 2) : steps;
}

function timesMatrix(a: Stream, b: Stream, [m, k, n]: Shape, { transposeA, transposeB }: MatmulOptions): Stream {
  const gpu = a.device;
  const batch = Math.max(a.shape[0], b.shape[0]);
  const [runs, across] = [runsOf(k), runsOf(n)];
  const most = mostPerFragment(gpu.info, Math.max(a.size, b.size, batch * m * n));
  // One step reads 16 numbers of `b`, and other rows would give the fragments that one row cannot.
  if (m === 1 && most < 16)
    return b.mul(a.reshape(transposeB ? [-1, 1, k] : [-1, k, 1])).sum(transposeB ? 2 : 1, { dtype: a.dtype });
  const height = Math.min(tileOf(gpu, m)[0], Math.floor(most / 4));
  // A CPU reads a panel sequentially. `slack` keeps strides off powers of two,
  // at which rows evict each other from cache.
  const asPanels = gpu.info.tuning.hasSlowReads && k * n >= MIN_SIZE_FOR_PANELS && m >= 32;
  const slack = asPanels ? 4 : 0;
  const steps = stepsOf(gpu, runs, batch * Math.ceil(m / height) * across, most < Infinity, asPanels);
  const pieces = Math.ceil(runs / steps);
  const left = pack(a, m, runs + slack, { isTransposed: transposeA });
  const right = pack(b, 4 * runs + slack, across, { isTransposed: transposeB, asPanels });
  const kernel = kernelsFor(a, asPanels).product.tile([height, 1]);
  const parts = kernel.over([batch * pieces, m, across])(left, right, runs, steps, pieces);
  return unpack(pieces > 1 ? parts.reshape([batch, pieces, m, across, 4]).sum(1, { dtype: a.dtype }) : parts, m, n);
}

/** Doubles are emulated, so their arithmetic outweighs any fetch that a tile would save. */
function timesDoubles(rows: Stream, columns: Stream): Stream {
  const [[count, m, k], [otherCount, n]] = [rows.shape, columns.shape];
  // The terms are never stored, but one shape can hold only so many.
  const step = Math.max(1, Math.floor(rows.device.info.maxLength / (Math.max(count, otherCount) * m * n)));
  const sums = (a: Stream, b: Stream): Stream => a.expandDims(2).mul(b.expandDims(1)).sum(3);
  if (step >= k) return sums(rows, columns);
  const piece = (x: Stream, at: number): Stream => x.slice([0, 0, at], [null, null, at + step]);
  const total = sums(piece(rows, 0), piece(columns, 0)).compute();
  for (let at = step; at < k; at += step)
    rows.device.scope(() => store(total, total.add(sums(piece(rows, at), piece(columns, at)))));
  return total;
}

/**
 * The matrix product, with NumPy's rules for vectors and batches. It has 32 bits at least, and integers that overflow
 * those are an error when they are read.
 */
export function matmul(a: Stream<"float32">, b: Stream<"float32">, options?: MatmulOptions): Stream<"float32">;
export function matmul(a: SparseMatrix, b: Data, options?: MatmulOptions): Stream<"float32">;
export function matmul(a: Data, b: Data, options?: MatmulOptions): Stream;
export function matmul(a: Data | SparseMatrix, b: Data, options: MatmulOptions = {}): Stream {
  checkArity("matmul", arguments, 3);
  if (isSparse(a) && a.times) return a.times(b, options);
  return withStreams("matmul", { a: a as Data, b }, ({ a, b }) => productOf(a, b, options));
}

function productOf(a: Stream, b: Stream, options: MatmulOptions): Stream {
  const given = checkOptions("matmul", options, { transposeA: "boolean", transposeB: "boolean" });
  const [isRow, isColumn] = [a, b].map(({ shape }) => shape.length === 1);
  const [transposeA, transposeB] = [given.transposeA && !isRow, given.transposeB && !isColumn];
  const matrixOf = (shape: Shape, isSwapped?: boolean): Shape => (isSwapped ? shape.toReversed() : shape);
  const [m, k] = isRow ? [1, a.size] : matrixOf(a.shape.slice(-2), transposeA);
  const [inner, n] = isColumn ? [b.size, 1] : matrixOf(b.shape.slice(-2), transposeB);
  const batch = broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2));
  if (k === undefined || n === undefined || k !== inner || !batch) {
    const [left, right] = [transposeA, transposeB].map(
      (is, i) => formatShape([a, b][i].shape) + (is ? " transposed" : ""),
    );
    const cause = !batch ? "their batches do not broadcast" : k && n ? `${k} columns meet ${inner} rows` : "";
    throw new ShapeError(`matmul cannot multiply ${left} by ${right}${cause && `: ${cause}`}`);
  }
  const shape = [...batch, ...(isRow ? [] : [m]), ...(isColumn ? [] : [n])];
  const gpu = a.device;
  return gpu.scope(() => {
    const common = wideOf(promoteTypes(a.dtype, b.dtype));
    const dtype = common === "int64" ? "float64" : common;
    if (k === 0 || sizeOf(shape) === 0) return gpu.zeros(shape, dtype);
    const left = stacked((isRow ? a.expandDims(0) : a).astype(dtype), batch);
    const right = stacked((isColumn ? b.expandDims(1) : b).astype(dtype), batch);
    if (dtype === "float64") {
      const rows = transposeA ? left.transpose([0, 2, 1]) : left;
      const columns = transposeB ? right : right.transpose([0, 2, 1]);
      return timesDoubles(rows, columns).reshape(shape);
    }
    const multiply = (x: Stream, y: Stream): Stream =>
      y.size === k && !transposeA
        ? timesVector(x.reshape([1, -1, k]), y).reshape(shape)
        : timesMatrix(x, y, [m, k, n], { transposeA, transposeB }).reshape(shape);
    const product = multiply(left, right);
    if (!canOverflow(dtype, k * magnitudeOf(a.dtype) * magnitudeOf(b.dtype))) return product;
    const [x, y] = [left.astype("float32"), right.astype("float32")];
    const isRight = isNear(product, multiply(x, y));
    // Where terms cancel, each rounding can cost the estimate 2⁻²⁴ of their sizes, which must stay below 2³¹ in all.
    const roundings = Math.min(k, MAX_STEPS) + 64;
    const isTrusted = dtype === "uint32" || multiply(x.abs(), y.abs()).lt(2 ** 55 / roundings);
    return product.assert(isRight.and(isTrusted), overflowOf("matmul", dtype));
  });
}
