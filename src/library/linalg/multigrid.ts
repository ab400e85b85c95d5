import type { Kernels, Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import source from "./multigrid.br";

export interface Grid {
  /** Between rows, and between columns. */
  readonly spacing: readonly number[];
  readonly isNeumann: boolean;
}

const SWEEPS = 3;
/**
 * Relaxation does not smooth along an axis whose spacing is this much wider than the other's,
 * so it is not yet coarsened.
 */
const MAX_ANISOTROPY = Math.SQRT2;

const kernelsFor = ({ device }: Stream, { isNeumann }: Grid): Kernels =>
  kernelsOf(device, source, { NEUMANN: Number(isNeumann), OMEGA: 1.15 });

const weightOf = ({ spacing }: Grid): number[] => spacing.map((h) => h ** -2).reverse();

/** f − ∇²u */
export const residualOf = (u: Stream, f: Stream, grid: Grid): Stream<"float32"> =>
  kernelsFor(u, grid).residual(u, f, weightOf(grid));

function coarser(shape: readonly number[], { spacing, isNeumann }: Grid): { sizes: number[]; ratios: number[] } {
  const finest = Math.min(...spacing.filter((_, axis) => shape[axis] > 1));
  const halve = (size: number): number => (isNeumann ? Math.ceil(size / 2) : Math.floor(size / 2));
  const sizes = shape.map((size, axis) => (size > 1 && spacing[axis] <= MAX_ANISOTROPY * finest ? halve(size) : size));
  const gaps = isNeumann ? 0 : 1;
  return { sizes, ratios: shape.map((size, axis) => (size + gaps) / (sizes[axis] + gaps)) };
}

/** One V-cycle from zero: a `u` whose Laplacian is near `f`. */
export function vCycle(f: Stream, grid: Grid): Stream<"float32"> {
  const gpu = f.device;
  const { relax, coarsen, correct } = kernelsFor(f, grid);
  const weight = weightOf(grid);
  return gpu.scope(() => {
    if (f.size === 1) return f.mul(grid.isNeumann ? 0 : -0.5 / (weight[0] + weight[1])).compute() as Stream<"float32">;
    const u = gpu.zeros(f.shape);
    const smooth = (): void => {
      for (let half = 0; half < 2 * SWEEPS; half++) relax(u, f, weight, half % 2, u);
    };
    smooth();
    const { sizes, ratios } = coarser(f.shape, grid);
    const below = { ...grid, spacing: grid.spacing.map((h, axis) => h * ratios[axis]) };
    const ratio = ratios.toReversed();
    correct(u, vCycle(coarsen.over(sizes)(residualOf(u, f, grid), ratio), below), ratio, u);
    smooth();
    return u;
  });
}
