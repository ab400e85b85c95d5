import type { DType, Stream } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { BLOCK, batchOf, blockKernels, macrosFor, packSquare, UP_TO } from "./blocks.js";
import source from "./cholesky.br";
import { tileOf } from "./matmul.js";
import { unpack } from "./pack.js";
import { requireDefinite } from "./systems/definite.js";
import { choleskyDoubles } from "./systems/doubles.js";
import { flatBatch, locatorOf, type RealOf, realOf, sideOf } from "./systems/members.js";

function factorSymmetric(a: Stream): Stream {
  const gpu = a.device;
  const [n] = a.shape.slice(-2);
  const batch = batchOf(a);
  const { advance, across, join } = kernelsOf(gpu, source, { ...UP_TO, ...macrosFor(batch) });
  const panels: Stream[] = [];
  for (let rest = packSquare(a); rest.size > 0; ) {
    const current = rest;
    const [m] = current.shape.slice(-3);
    const subtract = blockKernels(current).subtract.tile(tileOf(gpu, n));
    const width = Math.min(BLOCK, m);
    gpu.scope(() => {
      const panel = current.slice(null, [...batch, m, width / 4]);
      for (let k = 0; k < width; k += 4) advance(panel, k, panel);
      const u = across.over([...batch, width, (m - width) / 4])(panel.reshape([...batch, m, width]));
      rest =
        m > width
          ? subtract.over([...batch, m - width, (m - width) / 4])(current, [width / 4, width], panel, [0, width], u)
          : u;
      panels.push(panel);
      return [panel, rest];
    });
    current.dispose();
  }
  const joined = panels.reduceRight((rest, panel) => {
    const [m] = panel.shape.slice(-3);
    const whole = join.over([...batch, m, m / 4])(panel, rest);
    for (const used of [panel, rest]) used.dispose();
    return whole;
  });
  return unpack(joined, n, n);
}

/**
 * The lower triangle `L` for which `L Lᵀ = a`, for a matrix or for each in a batch. It waits for the GPU, to learn
 * whether there is one.
 */
export function cholesky<D extends DType>(a: Stream<D>): Stream<RealOf<D>>;
export function cholesky(a: Stream): Stream {
  checkArity("cholesky", arguments, 1);
  checkStreams("cholesky", { a });
  sideOf("cholesky", a);
  const dtype = realOf(a);
  return a.device.scope(() => {
    if (a.size === 0) return a.device.zeros(a.shape, dtype);
    const matrices = flatBatch(a).astype(dtype);
    const l = dtype === "float64" ? choleskyDoubles(matrices) : factorSymmetric(matrices);
    requireDefinite(matrices, l, locatorOf(batchOf(a)));
    return l.reshape(a.shape);
  });
}
