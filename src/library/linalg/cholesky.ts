import type { Stream } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import { NotPositiveDefiniteError } from "../shared/errors.js";
import { kernelsOf } from "../shared/kernels.js";
import { BLOCK, blockKernels, checkSquare, diagonalOf, packSquare, requireFinite, UP_TO } from "./blocks.js";
import source from "./cholesky.br";
import { probeFor } from "./linear-system.js";
import { tileOf } from "./matmul.js";
import { unpack } from "./pack.js";
import { preciseResidual } from "./residual.js";
import { triangleSolver } from "./solve.js";
import { norm } from "./vectors.js";

/** A squared pivot below this fraction of its diagonal entry is only rounding error, and counts as zero. */
const MIN_PIVOT = 2 ** -22;
/** Rounding can raise a pivot of 0 far above that. If any is below this fraction, the factor is put to a test. */
const CLEAR_PIVOT = 2 ** -5;
/** An estimate this large would not fall to `MIN_PIVOT` with more work. */
const CLEAR_EIGENVALUE = 2 ** -14;

function factorSymmetric(a: Stream): Stream {
  const gpu = a.device;
  const [n] = a.shape;
  const { advance, across, join } = kernelsOf(gpu, source, UP_TO);
  const subtract = blockKernels(gpu).subtract.tile(tileOf(gpu, n));
  const panels: Stream[] = [];
  for (let rest = packSquare(a); rest.size > 0; ) {
    const current = rest;
    const [m] = current.shape;
    const width = Math.min(BLOCK, m);
    gpu.scope(() => {
      const panel = current.slice(null, [m, width / 4]);
      for (let k = 0; k < width; k += 4) advance(panel, k, panel);
      const u = across.over([width, (m - width) / 4])(panel.reshape([m, width]));
      rest =
        m > width ? subtract.over([m - width, (m - width) / 4])(current, [width / 4, width], panel, [0, width], u) : u;
      panels.push(panel);
      return [panel, rest];
    });
    current.dispose();
  }
  const joined = panels.reduceRight((rest, panel) => {
    const whole = join.over([panel.shape[0], panel.shape[0] / 4])(panel, rest);
    for (const used of [panel, rest]) used.dispose();
    return whole;
  });
  return unpack(joined, n, n);
}

/**
 * Whether the matrix, scaled to a diagonal of ones, has an eigenvalue that is only rounding error. Inverse iteration
 * finds the vector `v` of the least, and vᵀ a v, in higher precision, is never below that eigenvalue.
 */
function isSemidefinite(a: Stream, l: Stream): boolean {
  const gpu = a.device;
  const [forward, backward] = [triangleSolver(l, true, false), triangleSolver(l.transpose(), false, false)];
  const roots = diagonalOf(a).sqrt().compute();
  const zeros = gpu.zeros(roots.shape);
  let scaled = probeFor(roots);
  for (let i = 0; i < 2; i++) {
    const found = backward(forward(scaled.mul(roots).expandDims(1)))
      .flatten()
      .mul(roots);
    scaled = found.div(norm(found));
    const v = scaled.div(roots).compute();
    const least = -v
      .mul(preciseResidual(a, zeros, v.stack(zeros, 1)))
      .sum()
      .readSync()[0];
    if (!(least > MIN_PIVOT)) return true;
    if (least > CLEAR_EIGENVALUE) break;
  }
  return false;
}

/** The lower triangle `L` for which `L Lᵀ = a`. It waits for the GPU, to learn whether there is one. */
export function cholesky(a: Stream): Stream<"float32"> {
  checkArity("cholesky", arguments, 1);
  checkStreams("cholesky", { a });
  const gpu = a.device;
  return gpu.scope(() => {
    const matrix = checkSquare("cholesky", a);
    const [n] = a.shape;
    if (n === 0) return gpu.zeros([0, 0]);
    const l = factorSymmetric(matrix);
    const pivots = diagonalOf(l).square().div(diagonalOf(matrix)).readSync();
    const failed = pivots.findIndex((pivot) => !(pivot > MIN_PIVOT));
    requireFinite("cholesky", "a", matrix);
    if (kernelsOf(gpu, source, UP_TO).isLopsided.over([n, n])(matrix).any().readSync()[0])
      throw new NotPositiveDefiniteError("cholesky: the matrix is not symmetric");
    if (failed < 0 && (pivots.every((pivot) => pivot > CLEAR_PIVOT) || !isSemidefinite(matrix, l)))
      return l as Stream<"float32">;
    const cause = failed < 0 ? "it is singular" : `its leading ${failed + 1} × ${failed + 1} block is not`;
    throw new NotPositiveDefiniteError(
      `cholesky: the matrix is not positive definite: ${cause}, as far as float32 can tell`,
    );
  });
}
