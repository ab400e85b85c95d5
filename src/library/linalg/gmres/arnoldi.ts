// The Arnoldi process: it builds an orthonormal basis of the space in which GMRES looks, and never waits for the GPU.

import type { Device, Kernels, Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import type { Operators } from "../krylov.js";
import source from "./arnoldi.br";

/** The most steps in a cycle. */
export const MAX_RESTART = 1000;

/**
 * Each has a row for each step. Row `j` of `directions` is row `j` of `basis`, preconditioned. To keep it makes this
 * flexible GMRES, which the preconditioner's rounding errors cannot mislead. Row `j` of `columns` is H's column `j`.
 */
export type Space = Record<"basis" | "directions" | "columns", Stream>;

const kernelsFor = ({ device }: Stream): Kernels => kernelsOf(device, source, { MAX_ROWS: MAX_RESTART + 1 });

export const spaceFor = (gpu: Device, n: number, steps: number): Space => ({
  basis: gpu.zeros([steps + 1, n]).compute(),
  directions: gpu.zeros([steps, n]).compute(),
  columns: gpu.zeros([steps, steps + 1]).compute(),
});

const rowOf = (rows: Stream, i: number): Stream => rows.domain([i, 0], [i + 1, rows.shape[1]]);

export const setRow = (rows: Stream, i: number, v: Stream): void => void rowOf(rows, i).write(v.reshape([1, -1]));

/** `sofar`, plus the first rows times their `weights`. */
export const addRows = (sofar: Stream, rows: Stream, weights: number[]): Stream =>
  kernelsFor(rows).addRows(sofar, rows, Float32Array.from(weights), 1, weights.length);

/** Makes row `j + 1` of the basis from row `j`, for the matrix whose rows are multiplied by `weights`. */
export function arnoldiStep(space: Space, j: number, { times, precondition }: Operators, weights: Stream): void {
  const { basis, directions, columns } = space;
  const gpu = basis.device;
  const kernels = kernelsFor(basis);
  const direction = precondition(gpu.scope(() => basis.take(j, 0).div(weights).compute())).compute();
  setRow(directions, j, direction);
  let next = times(direction).mul(weights).compute();
  // Classical Gram-Schmidt takes all the inner products at once. A second round makes it as exact as one by one.
  const overlaps = [0, 1].map(() => {
    const overlap = gpu.scope(() =>
      basis
        .slice(0, j + 1)
        .mul(next)
        .sum(1)
        .compute(),
    );
    next = kernels.addRows(next, basis, overlap, -1, j + 1);
    return overlap;
  });
  const length = next.square().sum().sqrt().reshape([1]).compute();
  setRow(basis, j + 1, length.gt(0).where(next.div(length), 0));
  setRow(columns, j, kernels.column.over([columns.shape[1]])(...overlaps, length, j + 1));
}
