import type { Stream } from "brooklet";
import { checkStreams } from "../shared/checks.js";
import { NotPositiveDefiniteError } from "../shared/errors.js";
import { kernelsOf } from "../shared/kernels.js";
import { BLOCK, blockKernels, checkSquare, diagonalOf, packSquare, requireFinite, UP_TO } from "./blocks.js";
import source from "./cholesky.br";
import { tileOf } from "./matmul.js";
import { unpack } from "./pack.js";

/** A squared pivot below this fraction of its diagonal entry is only rounding error, and counts as zero. */
const MIN_PIVOT = 2 ** -22;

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

/** The lower triangle `L` for which `L Lᵀ = a`. It waits for the GPU, to learn whether there is one. */
export function cholesky(a: Stream): Stream<"float32"> {
  checkStreams("cholesky", { a });
  const gpu = a.device;
  return gpu.scope(() => {
    const matrix = checkSquare("cholesky", a);
    const [n] = a.shape;
    if (n === 0) return gpu.zeros([0, 0]);
    const l = factorSymmetric(matrix);
    const isSound = diagonalOf(l).square().gt(diagonalOf(matrix).mul(MIN_PIVOT));
    const failed = isSound.readSync().indexOf(0);
    requireFinite("cholesky", "a", matrix);
    if (kernelsOf(gpu, source, UP_TO).isLopsided.over([n, n])(matrix).any().readSync()[0])
      throw new NotPositiveDefiniteError("cholesky: the matrix is not symmetric");
    if (failed < 0) return l as Stream<"float32">;
    const where = `its leading ${failed + 1} × ${failed + 1} block is not, as far as float32 can tell`;
    throw new NotPositiveDefiniteError(`cholesky: the matrix is not positive definite: ${where}`);
  });
}
