import type { Kernels, Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import { BLOCK, batchOf, blockKernels, inBands, macrosFor, packSquare, substituteBlock, UP_TO } from "./blocks.js";
import source from "./lu.br";
import { tileOf } from "./matmul.js";
import { unpack } from "./pack.js";

/** An LU factorisation: row `i` of `L U` is row `permutation[i]` of the matrix. */
export interface Factors<D extends "float32" | "float64" = "float32"> {
  /** `U`, and below the diagonal `L`, whose own diagonal is ones. */
  readonly lu: Stream<D>;
  readonly permutation: Stream<"int32">;
}

/** ROWS is how many rows each iteration of the pivot search reads, so that it needs at most 1,024 iterations. */
export function luKernels(a: Stream): Kernels {
  const [n] = a.shape.slice(-2);
  const ROWS = 2 ** Math.max(n > 256 ? 3 : 0, Math.ceil(Math.log2(n / 1024)));
  return kernelsOf(a.device, source, { ...UP_TO, ...macrosFor(batchOf(a)), ROWS });
}

/**
 * Blocked, right-looking LU with partial pivoting, of a matrix or a batch. Pivots stay on the GPU, so a singular matrix
 * is not detected here.
 */
export function factor(a: Stream<"float32">): Factors {
  const gpu = a.device;
  const [n] = a.shape.slice(-2);
  const batch = batchOf(a);
  const { takePanel, findPivots, eliminate, takeRows, joinOrder, joinFactors } = luKernels(a);
  const clear = inBands(eliminate, a);

  function factorPanel(rest: Stream): { panel: Stream; u: Stream; next?: Stream } {
    const [m] = rest.shape.slice(-3);
    const width = Math.min(BLOCK, m);
    const panel = takePanel.over([...batch, m, width / 4 + 1])(rest);
    const rows = gpu.zeros([...batch, 1, 1, 4]);
    for (let k = 0; k < width; k += 4) clear(panel, findPivots(panel, k, rows), k, panel);
    if (width === m) return { panel, u: panel };
    const runs = (m - width) / 4;
    const u = substituteBlock(panel, 0, takeRows.over([...batch, width, runs])(rest, panel), true);
    const subtract = blockKernels(rest).subtractPivoted.tile(tileOf(gpu, n));
    return { panel, u, next: subtract.over([...batch, m - width, runs])(rest, panel, u) };
  }

  return gpu.scope(() => {
    const blocks: { panel: Stream; u: Stream }[] = [];
    for (let rest: Stream | undefined = packSquare(a); rest; ) {
      const current: Stream = rest;
      const block = gpu.scope(() => factorPanel(current));
      blocks.push(block);
      current.dispose();
      rest = block.next;
    }
    // Later pivots reorder the rows of earlier panels, so the result is assembled from the bottom right corner back.
    let [factors, order]: Stream[] = [gpu.zeros([...batch, 1, 1, 4]), gpu.zeros([...batch, 1, 1])];
    for (const { panel, u } of blocks.reverse()) {
      const [m] = panel.shape.slice(-3);
      const used = [factors, order, panel, u];
      factors = joinFactors.over([...batch, m, m / 4])(panel, u, factors, order);
      order = joinOrder.over([...batch, 1, m])(panel, order);
      for (const stream of used) stream.dispose();
    }
    const lu = unpack(factors, n, n) as Stream<"float32">;
    const rows = order.slice(null, [...batch, 1, n]).reshape([...batch, n]);
    return { lu, permutation: rows.astype("int32").compute() };
  });
}
