// Judges, from their Cholesky factors, whether matrices are symmetric and positive definite.

import type { Stream } from "brooklet";
import { NotPositiveDefiniteError } from "../../shared/errors.js";
import { batchOf, diagonalOf } from "../blocks.js";
import { probeFor } from "../linear-system.js";
import { matmul } from "../matmul.js";
import { preciseResidual } from "../residual.js";
import type { SparseMatrix } from "../sparse.js";
import { norm } from "../vectors.js";
import { firstMember, type Locator, membersWhere, type Real, requireFiniteMembers, takeMembers } from "./members.js";
import { triangleSolver } from "./solvers.js";

const BOUNDS = {
  float32: {
    /** A squared pivot below this fraction of its diagonal entry is only rounding error, and counts as zero. */
    minPivot: 2 ** -22,
    /** Rounding can raise a pivot of 0 far above that. If any is below this fraction, the factor is put to a test. */
    clearPivot: 2 ** -5,
    /** An estimate this large would not fall to `minPivot` with more work. */
    clearEigenvalue: 2 ** -14,
  },
  float64: { minPivot: 2 ** -50, clearPivot: 2 ** -12, clearEigenvalue: 2 ** -30 },
};

const transposed = (a: Stream): Stream => a.transpose(a.shape.length > 2 ? [0, 2, 1] : [1, 0]);

/** A batch as one sparse matrix, with its members along the diagonal. */
function blockDiagonal(a: Stream): SparseMatrix {
  const gpu = a.device;
  const [count, n] = a.shape;
  const starts = gpu.arange(0, a.size + 1, n);
  const columns = gpu
    .arange(count * n)
    .reshape([count, 1, n])
    .broadcastTo(a.shape)
    .flatten();
  return {
    shape: [count * n, count * n],
    starts,
    longest: n,
    columns,
    values: a.flatten(),
    dispose() {},
  } as SparseMatrix;
}

/** The product of each member and its row of `v`, summed to 48 bits or more. */
function preciseProduct(a: Stream, v: Stream): Stream {
  if (a.dtype === "float64") return matmul(a, v.expandDims(-1)).reshape(v.shape);
  const zeros = a.device.zeros([v.size]);
  const residual = preciseResidual(a.shape.length > 2 ? blockDiagonal(a) : a, zeros, v.flatten().stack(zeros, 1));
  return residual.neg().reshape(v.shape);
}

/**
 * The first member that, scaled to a diagonal of ones, has an eigenvalue that is only rounding error; or -1. Inverse
 * iteration finds the vector `v` of the least, and vᵀ a v is never below that eigenvalue.
 */
function firstSemidefinite(a: Stream, l: Stream): number {
  const { minPivot, clearEigenvalue } = BOUNDS[a.dtype as Real];
  const [forward, backward] = [triangleSolver(l, true, false), triangleSolver(transposed(l), false, false)];
  const roots = diagonalOf(a).sqrt().compute();
  let scaled: Stream = probeFor(a.device.zeros(roots.shape.slice(-1)));
  let first = -1;
  for (let i = 0; i < 2; i++) {
    const found = backward(forward(scaled.mul(roots).expandDims(-1)))
      .reshape(roots.shape)
      .mul(roots);
    scaled = found.div(norm(found, { axis: -1 }).expandDims(-1));
    const v = scaled.div(roots).compute();
    const least = v.mul(preciseProduct(a, v)).sum(-1).readSync();
    first = least.findIndex((value, member) => member === first || !(value > minPivot));
    if (first === 0 || least.every((value) => value > clearEigenvalue)) break;
  }
  return first;
}

/** Where a pair of entries differs by more than rounding could explain. */
function isLopsided(a: Stream): Stream {
  const roots = diagonalOf(a).abs().sqrt().compute();
  const allowed = roots.expandDims(-1).mul(1e-4).mul(roots.expandDims(-2));
  return a.sub(transposed(a)).abs().gt(allowed);
}

/** Throws unless `l` is a true factor of each member of `a`. It waits for the GPU. */
export function requireDefinite(a: Stream, l: Stream, locate: Locator): void {
  const { minPivot, clearPivot } = BOUNDS[a.dtype as Real];
  function refuse(member: number, cause: string): never {
    throw new NotPositiveDefiniteError(`cholesky: the matrix${locate(member)} is not ${cause}`);
  }
  const refuseFor = (member: number, cause: string): never =>
    refuse(member, `positive definite: ${cause}, as far as ${a.dtype} can tell`);

  requireFiniteMembers("cholesky", a, locate);
  const lopsided = firstMember(isLopsided(a));
  if (lopsided >= 0) refuse(lopsided, "symmetric");
  const pivots = diagonalOf(l).square().div(diagonalOf(a));
  const least = pivots.min(-1).readSync();
  const failed = least.findIndex((pivot) => !(pivot > minPivot));
  if (failed >= 0) {
    const own = (batchOf(a).length > 0 ? pivots.take(failed, 0) : pivots).readSync();
    const side = own.findIndex((pivot) => !(pivot > minPivot)) + 1;
    refuseFor(failed, `its leading ${side} × ${side} block is not`);
  }
  const doubtful = membersWhere(least, (pivot) => pivot <= clearPivot);
  const singular = doubtful.length > 0 ? firstSemidefinite(takeMembers(a, doubtful), takeMembers(l, doubtful)) : -1;
  if (singular >= 0) refuseFor(doubtful[singular], "it is singular");
}
