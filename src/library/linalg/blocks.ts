import type { Kernel, Kernels, Shape, Stream } from "brooklet";
import { type Defines, kernelsOf } from "../shared/kernels.js";
import { cloneHandle } from "../shared/state.js";
import source from "./blocks.br";
import { tileOf } from "./matmul.js";
import { packMatrix, runsOf } from "./pack.js";

/** Columns in a panel. Wider panels need fewer updates of the trailing matrix, but cost more to factor. */
export const BLOCK = 64;

/** A macro for a loop over the first `end` of four components. Its bounds are constants, so that it is unrolled. */
export const UP_TO = { "UP_TO(i, end)": "for (int i = 0; i < 4; i++) if (i < end)" };

/** The axes before a matrix's two. The factorisations take one matrix, or a batch with one such axis. */
export const batchOf = (a: Stream): Shape => a.shape.slice(0, -2);

/** The same for a packed matrix. */
const packedBatchOf = (a: Stream): Shape => a.shape.slice(0, -3);

/** The macros that let one kernel serve a matrix and a batch. */
export const macrosFor = (batch: Shape): Defines =>
  batch.length > 0 ? { "STACK(m)": "m[]", "OWN(m)": "m[instance().z]" } : { "STACK(m)": "m", "OWN(m)": "m" };

export const blockKernels = (packed: Stream, STEP = 4): Kernels =>
  kernelsOf(packed.device, source, { ...macrosFor(packedBatchOf(packed)), STEP });

/** For fewer numbers, a tile would take longer to compile than it ever saves. */
const MIN_BANDED = 2 ** 12;

/** All rows of a pass over `x` work out the same four pivot rows. With vector loads, a tile shares that at no cost. */
export const inBands = (kernel: Kernel, x: Stream): Kernel =>
  x.device.info.tuning.hasVectorLoads && x.size >= MIN_BANDED ? kernel.tile([4, 1]) : kernel;

export function diagonalOf(a: Stream): Stream {
  const [n] = a.shape.slice(-2);
  const batch = batchOf(a);
  return a.reshape([...batch, n * n]).slice(null, null, [...batch.map(() => 1), n + 1]);
}

/** Packs a square matrix, padding it with the identity until its side is a multiple of four. */
export function packSquare(a: Stream): Stream {
  const [n] = a.shape.slice(-2);
  const batch = batchOf(a);
  const side = 4 * runsOf(n);
  if (side === n) return packMatrix(a, n, n / 4);
  const isAdded = a.device.arange(side).ge(n);
  const padded = a.pad(a.shape.map((_, axis): [number, number] => [0, axis < batch.length ? 0 : side - n]));
  return isAdded.where(a.device.eye(side), padded).reshape([...batch, side, side / 4, 4]);
}

/** In a smaller triangle, longer steps would take longer to compile than they save. */
const MIN_LONG_STEPS = 2 ** 16;

const hasFewSides = (b: Stream): boolean => b.shape.length === 3 && b.shape[1] <= 4;

/** Forward substitution, a few rows a pass, with the diagonal block of `l` that starts at `at` and is as high as `b`. */
export function substituteBlock(l: Stream, at: number, b: Stream, isUnit: boolean): Stream {
  // On a CPU, a pass over few right-hand sides costs little more than its call.
  const step = hasFewSides(b) && l.device.info.tuning.hasVectorLoads && l.size >= MIN_LONG_STEPS ? 16 : 4;
  const substitute = inBands(blockKernels(l, step).substitute, b);
  const x = cloneHandle(b);
  for (let k = 0; k < b.shape[b.shape.length - 3]; k += step) substitute(x, l, at, k, isUnit, x);
  return x;
}

/** Solves a packed lower triangle for packed right-hand sides. What lies above the diagonal is not used. */
export function solveLower(l: Stream, b: Stream, isUnit: boolean): Stream {
  const gpu = l.device;
  const [n, runs] = b.shape.slice(-3);
  const batch = packedBatchOf(b);
  const subtract = blockKernels(l).subtract.tile(tileOf(gpu, n));
  // With few right-hand sides, a draw's overhead outweighs its work, so a GPU gets larger blocks.
  const block = hasFewSides(b) && !gpu.info.tuning.hasVectorLoads ? 4 * BLOCK : BLOCK;
  const parts: Stream[] = [];
  let rest = cloneHandle(b);
  for (let at = 0; at < n; at += block) {
    const rows = Math.min(block, n - at);
    const above = rest;
    gpu.scope(() => {
      const x = substituteBlock(l, at, above.slice(null, [...batch, rows]), isUnit);
      rest = subtract.over([...batch, n - at - rows, runs])(above, [0, rows], l, [at / 4, at + rows], x);
      parts.push(x);
      return [x, rest];
    });
    above.dispose();
  }
  return gpu.concatenate(parts, batch.length);
}
