// Reduces stacks of matrices to triangles and bands by reflections, with nothing read back. Each takes a panel of
// columns at a time, and then drops the rows and columns that are finished.

import type { Stream } from "brooklet";
import { cloneHandle } from "../../shared/state.js";
import { applyBlock, type Block, blockOf, columnProducts, reflectorKernels, startWeights } from "./reflectors.js";

/** Wider panels make fewer and larger products, but each step then passes over more finished columns. */
const PANEL = 32;
/** The fragments that share a sum over a whole matrix. Each of the next draw's fragments adds their results. */
const SHARES = 64;
/**
 * The rounding errors of one long sum can all lean one way, and would make equal columns of a table look independent. So
 * a table's sums are cut into pieces of this many rows.
 */
const PIECE = 128;

/** Calls `reducePanel` with what is left of `a`. That returns the next rest, and then the streams to keep. */
function byPanels<Kept>(
  a: Stream,
  reducePanel: (rest: Stream, start: number, count: number) => [Stream, Kept],
): Kept[] {
  const steps = Math.min(a.shape[1], a.shape[2]);
  const panels: Kept[] = [];
  let rest = cloneHandle(a).compute();
  for (let start = 0; start < steps; start += PANEL) {
    const [next, kept] = a.device.scope(() => reducePanel(rest, start, Math.min(PANEL, steps - start)));
    rest.dispose();
    rest = next;
    panels.push(kept);
  }
  return panels;
}

const corner = (a: Stream, count: number): Stream => a.slice([0, count, count]).compute();

/** a = q r, where q is the product of the blocks, and `r` has as many rows as the shorter side of `a`. */
export function triangularize(a: Stream): { blocks: Block[]; r: Stream } {
  const kernels = reflectorKernels(a);
  const panels = byPanels(a, (rest, start, count) => {
    const panel = rest.slice(null, [null, null, count]).compute();
    const w = startWeights(panel);
    const products = columnProducts(panel);
    for (let k = 0; k < count; k++) {
      kernels.weights(w, panel, products(k, k), k, k, w);
      kernels.update(panel, w, k, k, panel);
    }
    const block = blockOf(panel, w, start, count, 0, PIECE);
    const others = rest.slice([0, 0, count]);
    const right = others.size > 0 ? applyBlock(block, others.compute(), true).compute() : others;
    const left = [
      a.device.zeros([a.shape[0], count, start], a.dtype),
      kernels.triangle.over([a.shape[0], count, count])(panel, w),
    ];
    const rows = a.device.concatenate([...left, right.slice(null, [null, count])], 2).compute();
    return [right.slice([0, count]), { block, rows }];
  });
  const rows = panels.map((panel) => panel.rows);
  return { blocks: panels.map(({ block }) => block), r: a.device.concatenate(rows, 1).compute() };
}

/** A band of two diagonals. The last number of each `offDiagonal` has no meaning. */
export interface Band {
  /** `[2, batch, n]`: the diagonals, and then the numbers beside them. */
  readonly band: Stream;
  /** The blocks of the orthogonal matrix on each side, if they were asked for. */
  readonly sides: readonly Block[][];
}

function joinPanels(a: Stream, panels: readonly { band: Stream; blocks: Block[] }[]): Band {
  const bands = panels.map(({ band }) => band);
  const sides = panels[0].blocks.map((_, side) => panels.map(({ blocks }) => blocks[side]));
  return { band: a.device.concatenate(bands, 2), sides };
}

/** a = q t qᵀ for a symmetric `a`, where t is tridiagonal. */
export function tridiagonalize(a: Stream, hasVectors: boolean): Band {
  const kernels = reflectorKernels(a);
  const panels = byPanels(a, (rest, start, count) => {
    const [batch, n] = rest.shape;
    const [w, u, q] = [startWeights(rest), startWeights(rest), startWeights(rest)];
    const products = columnProducts(rest);
    const shares = a.device.zeros([batch, Math.min(n, SHARES)], a.dtype);
    for (let k = 0; k < count; k++) {
      const parts = products(k, k + 1);
      kernels.overlaps(rest, parts, k, Math.ceil(n / SHARES), shares);
      kernels.symmetricVectors(w, rest, parts, shares, k, w, u, q);
      kernels.updateSymmetric(rest, u, q, rest);
    }
    const diagonalOf = kernels.band.over([batch, count]);
    const band = a.device.stack([diagonalOf(rest, startWeights(rest), 0), diagonalOf(rest, w, 1)]).compute();
    return [corner(rest, count), { band, blocks: hasVectors ? [blockOf(rest, w, start, count, 1)] : [] }];
  });
  return joinPanels(a, panels);
}

/** a = q b pᵀ for a square `a`, where b has a diagonal and the numbers just above it. */
export function bidiagonalize(a: Stream, hasVectors: boolean): Band {
  const kernels = reflectorKernels(a);
  const panels = byPanels(a, (rest, start, count) => {
    // A reflection of the rows is one of the columns of the transpose, so the two sides take turns with one kernel.
    const weights = [startWeights(rest), startWeights(rest)];
    const products = columnProducts(rest);
    for (let k = 0; k < count; k++)
      for (const [side, w] of weights.entries()) {
        kernels.weights(w, rest, products(k, k + side), k, k + side, w);
        kernels.updateAndTranspose(rest, w, k, k + side, rest);
      }
    const sides = [rest, rest.transpose([0, 2, 1]).compute()];
    const diagonals = sides.map((x, side) => kernels.band.over([a.shape[0], count])(x, weights[side], side));
    const blocks = hasVectors ? sides.map((x, side) => blockOf(x, weights[side], start, count, side)) : [];
    return [corner(rest, count), { band: a.device.stack(diagonals).compute(), blocks }];
  });
  return joinPanels(a, panels);
}
