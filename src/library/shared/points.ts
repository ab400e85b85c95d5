// Scatters sums by drawing a point for each term, which the GPU's blending adds to a float. Whole numbers add exactly,
// and so in any order, while their sum is within 2²⁴.

import { addPoints, type Device, LimitError, type Stream } from "brooklet";
import { UNCHECKED } from "./dtypes.js";
import { kernelsOf } from "./kernels.js";

/** Neighbouring points go to different copies of the bins. One that is out of range goes nowhere. */
const SPREAD = `kernel void spread(int bin<>, int bins, int copies, out int cell<>) {
  cell = bin >= 0 && bin < bins ? (instance().x & (copies - 1)) * bins + bin : -1;
}`;

/** Points that hit one texel wait for each other, so few bins are copied until there are about this many cells. */
const SPREAD_CELLS = 2 ** 18;
/** A copy takes a pass to clear and one to add, so it should get at least this many points for each bin. */
const POINTS_PER_CELL = 4;
/** The most points that are counted in one go, which keeps a count exact. */
const MAX_COUNTED = 2 ** 22;
/** The most texels in a stream of points or of cells, to bound memory. */
const MAX_TEXELS = 2 ** 23;

/** The most points, or cells, in one call. Each of its streams must be a single texture. */
export const mostTexels = ({ info }: Device): number => Math.min(info.limits.maxTextureSize ** 2, MAX_TEXELS);

/** How many copies to make of the bins: a power of two, and at least `least`. */
export function copiesOf(gpu: Device, points: number, bins: number, least = 1): number {
  const cells = Math.min(points / POINTS_PER_CELL, SPREAD_CELLS, mostTexels(gpu));
  return 2 ** Math.max(Math.floor(Math.log2(cells / bins)), Math.ceil(Math.log2(least)), 0);
}

/** For a flat stream of bins, the cell of each in `[copies, bins]`. */
export const cellsOf = (indices: Stream, bins: number, copies: number): Stream<"int32"> =>
  kernelsOf(indices.device, SPREAD).spread(indices, bins, copies);

/** The sums in each bin of `terms`, which has a row of four floats for each of the cells that `cellsOf` gave. */
export const sumPoints = (cells: Stream<"int32">, terms: Stream<"float32">, bins: number, copies: number): Stream =>
  addPoints(copies * bins, cells, terms).reshape([copies, bins, 4]);

const countCells = (cells: Stream<"int32">, count: number): Stream =>
  addPoints(Math.ceil(count / 4), cells, cells.device.zeros([]))
    .flatten()
    .slice(0, count);

/** Draws both kinds of point, to the corners of a target too, with sums that need all 24 bits. */
function drawsPoints(gpu: Device): boolean {
  const size = 1024;
  const cells = [0, size - 1, 5, -1, size - 1, 31, 5, 5, 642];
  const terms = cells.map((_, i) => [2 ** 22 + i, -1 - i, 2 ** -100, i * 2 ** 100]);
  const [counts, sums] = [new Float32Array(size), new Float32Array(4 * size)];
  for (const [i, cell] of cells.entries()) {
    if (cell < 0) continue;
    counts[cell]++;
    for (const [k, term] of terms[i].entries()) sums[4 * cell + k] += term;
  }
  try {
    return gpu.scope(() => {
      const places = gpu.stream(Int32Array.from(cells));
      const found = [addPoints(size / 4, places, gpu.zeros([])), addPoints(size, places, gpu.stream(terms))];
      return [counts, sums].every((wanted, i) => found[i].readSync().every((number, k) => number === wanted[k]));
    });
  } catch (error) {
    if (error instanceof LimitError) return false;
    throw error;
  }
}

const probed = new WeakMap<Device, boolean>();

/** Whether to scatter by blending. The first call for a device tries it, and waits for the answer. */
export function blends(gpu: Device): boolean {
  const { limits, tuning } = gpu.info;
  // WebGL1 has no vertex numbers, and need not have vertex textures.
  if (!tuning.hasFastPoints || !limits.floatBlend || gpu.backend !== "webgl2" || limits.maxTextureSize < 32)
    return false;
  if (!probed.has(gpu)) probed.set(gpu, drawsPoints(gpu));
  return probed.get(gpu) as boolean;
}

export const canCountPoints = (gpu: Device, bins: number): boolean => bins <= mostTexels(gpu) && blends(gpu);

/** How often each whole number from 0 to `bins - 1` occurs in `values`, which is not empty. Others are not counted. */
export function countPoints(values: Stream, bins: number): Stream<"int32"> {
  const gpu = values.device;
  const most = Math.min(MAX_COUNTED, 4 * mostTexels(gpu));
  return gpu.scope(() => {
    const flat = values.flatten().astype("int32");
    const total = gpu.full([bins], 0, "int32");
    for (let first = 0; first < flat.size; first += most) {
      gpu.scope(() => {
        const part = flat.size > most ? flat.slice(first, first + most) : flat;
        const copies = copiesOf(gpu, part.size, bins);
        const counts = countCells(cellsOf(part, bins, copies), copies * bins).reshape([copies, bins]);
        total.write(total.add(counts.astype("int32").sum(0, UNCHECKED)).compute() as Stream<"int32">);
      });
    }
    return total;
  });
}
