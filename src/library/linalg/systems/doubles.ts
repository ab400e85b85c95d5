// Factors a float64 matrix, or a batch of them, with no read-back.

import type { Kernels, Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import { cloneHandle } from "../../shared/state.js";
import { batchOf, diagonalOf, macrosFor } from "../blocks.js";
import type { Factors } from "../factor.js";
import source from "./doubles.br";

export const doubleKernels = (a: Stream): Kernels => kernelsOf(a.device, source, macrosFor(batchOf(a)));

/** LU with partial pivoting. */
export function factorDoubles(a: Stream): Factors<"float64"> {
  const gpu = a.device;
  const [n] = a.shape.slice(-2);
  const batch = batchOf(a);
  const { findPivot, multipliers, eliminate, reorder } = doubleKernels(a);
  return gpu.scope(() => {
    const lu = cloneHandle(a) as Stream<"float64">;
    const order = gpu.arange(n).broadcastTo([...batch, 1, n]) as Stream<"int32">;
    const [pivots, l] = [gpu.zeros([...batch, 1, 1], "int32"), gpu.zeros([...batch, 1, n], "float64")];
    for (let k = 0; k < n - 1; k++) {
      findPivot(lu, k, pivots);
      eliminate(lu, pivots, multipliers(lu, pivots, k, l), k, lu);
      reorder(order, pivots, k, order);
    }
    return { lu, permutation: order.reshape([...batch, n]) };
  });
}

/** Returns the function that solves a lower triangle. What lies above its diagonal is not used. */
export function lowerDoubles(l: Stream, isUnit: boolean): (b: Stream) => Stream {
  const { substitute } = doubleKernels(l);
  // Each column is divided by its diagonal entry, so that the unknowns are divided only once, at the end.
  const diagonal = isUnit ? undefined : diagonalOf(l).compute();
  const unit = (diagonal ? l.div(diagonal.expandDims(-2)) : l).compute();
  return (b) => {
    const x = cloneHandle(b);
    for (let k = 0; k < l.shape[l.shape.length - 1] - 1; k++) substitute(x, unit, k, x);
    return diagonal ? x.div(diagonal.expandDims(-1)) : x;
  };
}

/** The Cholesky factor, from the lower triangle of `a`. */
export function choleskyDoubles(a: Stream): Stream {
  const [n] = a.shape.slice(-2);
  const { rootColumn, subtractColumn } = doubleKernels(a);
  const [l, column] = [cloneHandle(a), a.device.zeros([...batchOf(a), 1, n], "float64")];
  for (let k = 0; k < n; k++) subtractColumn(l, rootColumn(l, k, column), k, l);
  return l;
}
