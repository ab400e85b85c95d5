// Householder reflections, on stacks of the shape `[batch, rows, columns]` whose numbers are at most about 1.

import type { Kernels, Stream } from "brooklet";
import { BROOK_TYPES, kernelsOf } from "../../shared/kernels.js";
import { store } from "../../shared/state.js";
import { matmul } from "../matmul.js";
import { withRows } from "./operand.js";
import source from "./reflectors.br";

/** The terms that one fragment adds in a row. Short sums round less, and make more fragments. */
const RUN = 32;

export function reflectorKernels({ device, dtype }: Stream): Kernels {
  return kernelsOf(device, source, { T: BROOK_TYPES[dtype], NEGLIGIBLE: dtype === "float64" ? "1e-270" : "1e-27" });
}

/** Several reflections as one matrix, I − v t vᵀ, which acts on the rows from `start` on. */
export interface Block {
  readonly start: number;
  readonly v: Stream;
  readonly t: Stream;
  /** The most rows that a product with `v` adds in one sum. */
  readonly piece: number;
}

/** The vector `w` of reflectors.br, before the first step. */
export const startWeights = (a: Stream): Stream => a.device.zeros([a.shape[0], a.shape[2]], a.dtype);

/**
 * Gives a function that multiplies a column of `a`, below the row `top`, by each column. The products are in parts, which
 * are still to be added. All steps share one stream for them, which the caller's scope frees.
 */
export function columnProducts(a: Stream): (column: number, top: number) => Stream {
  const { dots } = reflectorKernels(a);
  const [batch, rows, columns] = a.shape;
  const count = Math.ceil(rows / RUN);
  const parts = a.device.zeros([batch, count, columns], a.dtype);
  const sums = count > RUN ? a.device.zeros([batch, 1, columns], a.dtype) : undefined;
  return (column, top) => {
    dots(a, column, top, Math.min(rows, RUN), parts);
    if (sums) a.device.scope(() => store(sums, parts.sum(1, { keepdims: true })));
    return sums ?? parts;
  };
}

/** vᵀ c, where each `piece` of rows is summed apart. float64 products are summed as trees already. */
function transposeTimes(v: Stream, c: Stream, piece: number): Stream {
  const [batch, rows] = v.shape;
  if (rows <= piece || v.dtype === "float64") return matmul(v, c, { transposeA: true });
  const count = Math.ceil(rows / piece);
  const [left, right] = [v, c].map((x) => withRows(x, count * piece).reshape([batch, count, piece, -1]));
  return matmul(left, right, { transposeA: true }).sum(1);
}

/** Gathers the reflections that `count` steps left in `a` and `w`. */
export function blockOf(a: Stream, w: Stream, start: number, count: number, shift: number, piece = Infinity): Block {
  const { vectors, joinTriangles } = reflectorKernels(a);
  return a.device.scope(() => {
    const v = vectors.over([a.shape[0], a.shape[1], count])(a, w, shift);
    const gram = transposeTimes(v, v, piece).compute();
    const t = joinTriangles.over(gram.shape)(gram, gram, 0);
    for (let size = 1; size < count; size *= 2) joinTriangles(t, gram, size, t);
    return { start, v, t, piece };
  });
}

/** Multiplies `c`, which has just the block's rows, by the block or by its transpose. The last subtraction is left lazy. */
export function applyBlock({ v, t, piece }: Block, c: Stream, transposeA = false): Stream {
  return c.device.scope(() => c.sub(matmul(v, matmul(t, transposeTimes(v, c, piece), { transposeA }))));
}

/** Multiplies `c` by the orthogonal matrix that is the product of the blocks. */
export function applyBlocks(blocks: readonly Block[], c: Stream): Stream {
  // Each block reaches further up than the one after it, so rows join the product only when they are reached.
  let [product, reached] = [c.slice([0, c.shape[1]]), c.shape[1]];
  for (const block of blocks.toReversed()) {
    const below = product;
    product = c.device.scope(() =>
      applyBlock(block, c.slice([0, block.start], [null, reached]).concatenate(below, 1).compute()),
    );
    below.dispose();
    reached = block.start;
  }
  return product;
}
