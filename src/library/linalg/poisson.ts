import { ArgumentError, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import {
  asFloat32,
  checkArity,
  checkOptions,
  demand,
  demandOneOf,
  demandPositive,
  demandWhole,
} from "../shared/checks.js";
import { ConvergenceError } from "../shared/errors.js";
import { type Data, withStreams } from "../shared/operands.js";
import { convergenceFraction, PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { cloneHandle, readScalars, store, withState } from "../shared/state.js";
import { type Grid, residualOf, vCycle } from "./multigrid.js";
import { demandReachable } from "./tolerance.js";

type Floats = Stream<"float32">;

export interface PoissonGrid {
  /** The distance between points, 1 by default; or `[between rows, between columns]`. */
  readonly spacing?: number | readonly [number, number];
  /** "dirichlet", the default, fixes `u` one step outside the grid. With "neumann", nothing flows through the walls. */
  readonly boundary?: "dirichlet" | "neumann";
  /** For "dirichlet": a `[height + 2, width + 2]` array whose outer ring holds the fixed values. By default they are 0. */
  readonly border?: Data;
  /** The first guess. */
  readonly initial?: Data;
}

export interface PoissonOptions extends PoissonGrid, ProgressOptions {
  /** It stops when a cycle changes `u` by less than this share of its largest value: 1e-6 by default, and at least 1e-7. */
  readonly tolerance?: number;
  readonly maxCycles?: number;
  /** For "neumann": solves for `f` less its mean. Without it, a mean that is not near 0 is an error. */
  readonly dropMean?: boolean;
}

const GRID_KINDS = { spacing: "any", boundary: "string", border: "any", initial: "any" } as const;
/** A mean up to this share of the mean of |f| is taken for an error of rounding or of discretisation. */
const MAX_MEAN = 1e-2;
/** Until a cycle changes `u` by less than this share, it still has the rounding errors of a first guess. */
const ROUGH_CHANGE = 1e-3;

type Fields = Partial<Record<"border" | "initial", Stream>>;

/** Calls `run` with streams in place of any host arrays. */
function withFields<T>(
  name: string,
  f: Data,
  { border, initial }: PoissonGrid,
  run: (f: Stream, fields: Fields) => T,
): T {
  const given = { f, ...(border !== undefined && { border }), ...(initial !== undefined && { initial }) };
  const dtypes = { f: "float32", border: "float32", initial: "float32" } as const;
  return withStreams<Record<string, Data>, T>(name, given, ({ f: side, ...fields }) => run(side, fields), dtypes);
}

function gridOf(
  name: string,
  f: Stream,
  { spacing = 1, boundary = "dirichlet", border, initial }: PoissonGrid & Fields,
): Grid {
  if (f.shape.length !== 2 || f.size === 0)
    throw new ShapeError(`${name}: 'f' must be a grid, [height, width], but its shape is ${formatShape(f.shape)}`);
  const steps = typeof spacing === "number" ? [spacing, spacing] : spacing;
  demand(Array.isArray(steps) && steps.length === 2, name, "spacing", "a number, or two", spacing);
  for (const step of steps) demandPositive(name, "spacing", step);
  demandOneOf(name, "boundary", boundary, ["dirichlet", "neumann"]);
  demand(!border || boundary === "dirichlet", name, "boundary", "\"dirichlet\" where there is a 'border'", boundary);
  for (const [what, stream, more] of [
    ["border", border, 2],
    ["initial", initial, 0],
  ] as const) {
    const shape = f.shape.map((size) => size + more);
    if (stream && !sameShape(stream.shape, shape))
      throw new ShapeError(
        `${name}: '${what}' must have the shape ${formatShape(shape)}, but has ${formatShape(stream.shape)}`,
      );
  }
  return { spacing: steps, isNeumann: boundary === "neumann" };
}

/** With a Neumann boundary, removes the mean: only a zero-mean `f` has a solution, and that only up to a constant. */
const centred = (x: Floats, { isNeumann }: Grid): Floats => (isNeumann ? x.sub(x.mean()) : x).compute();

/** With walls nothing can flow out, so the sources must cancel. */
async function requireBalance(f: Stream): Promise<void> {
  const [mean, size] = await readScalars(f.device, () => [f.mean(), f.abs().mean()]);
  if (Math.abs(mean) > MAX_MEAN * size)
    throw new ArgumentError(
      `poisson: with "neumann" walls there is no solution unless the mean of 'f' is 0, but it is ${mean.toPrecision(2)}; to solve for 'f' less its mean, pass { dropMean: true }`,
    );
}

/** The first guess, and its residual. */
function start(name: string, f: Stream, grid: Grid, { border, initial }: Fields): Record<"u" | "r", Floats> {
  const u = initial ? asFloat32(name, "initial", initial) : f.device.zeros(f.shape);
  const side = asFloat32(name, "f", f);
  if (!border) return { u, r: initial ? residualOf(u, side, grid) : side };
  const whole = asFloat32(name, "border", border);
  const [height, width] = f.shape;
  whole.domain([1, 1], [height + 1, width + 1]).write(u);
  return { u, r: residualOf(whole, side.pad(1), grid).slice([1, 1], [-1, -1]) };
}

/**
 * One cycle of `poisson`, which cuts the error of `initial` about tenfold.
 * It never waits for the GPU, so it suits an animation. With "neumann" it solves for `f` less its mean.
 */
export function poissonCycle(f: Data, options: PoissonGrid = {}): Floats {
  checkArity("poissonCycle", arguments, 2);
  const { spacing, boundary } = checkOptions("poissonCycle", options, GRID_KINDS);
  return withFields("poissonCycle", f, options, (side, fields) => {
    const grid = gridOf("poissonCycle", side, { spacing, boundary, ...fields });
    return side.device.scope(() => {
      const { u, r } = start("poissonCycle", side, grid, fields);
      return centred(u.add(vCycle(centred(r, grid), grid)), grid);
    });
  });
}

/** Solves ∇²u = f on a grid of any size, by multigrid. `change` is the last cycle's, as the tolerance measures it. */
export async function poisson(
  f: Data,
  options: PoissonOptions = {},
): Promise<{ u: Floats; cycles: number; change: number }> {
  checkArity("poisson", arguments, 2);
  const kinds = {
    ...GRID_KINDS,
    tolerance: "number",
    maxCycles: "number",
    dropMean: "boolean",
    ...PROGRESS_KINDS,
  } as const;
  const { border, initial, ...rest } = checkOptions("poisson", options, kinds);
  return withFields("poisson", f, { border, initial }, (side, fields) => cycleUntilDone(side, { ...rest, ...fields }));
}

function cycleUntilDone(f: Stream, options: PoissonOptions & Fields): ReturnType<typeof poisson> {
  const { tolerance = 1e-6, maxCycles = 30, dropMean } = options;
  const grid = gridOf("poisson", f, options);
  demandReachable("poisson", "tolerance", tolerance);
  demandWhole("poisson", "maxCycles", maxCycles);
  const report = progressReporter("poisson", options);
  const gpu = f.device;
  const { border, initial } = options;
  // The inputs are kept, since the caller may write to them or free them before the job ends.
  const make = (): Record<"u" | "r" | "side", Floats> & { ring: Stream } => ({
    ...start("poisson", f, grid, options),
    side: asFloat32("poisson", "f", f),
    ring: border ? cloneHandle(border) : gpu.zeros([]),
  });
  return withState(gpu, make, async ({ u, r, side, ring }) => {
    if (grid.isNeumann && !dropMean) await requireBalance(side);
    for (let cycles = 1, largest = 0; ; cycles++) {
      const [moved, size] = await readScalars(gpu, () => {
        // The residual is updated and not recomputed, since one computed from the rounded u is mostly rounding error.
        store(r, centred(r, grid));
        const correction = centred(vCycle(r, grid), grid);
        store(r, residualOf(correction, r, grid));
        store(u, centred(u.add(correction), grid));
        return [correction.abs().max(), u.abs().max()];
      });
      if (!Number.isFinite(size))
        throw new ArgumentError("poisson: an input, or the solution, holds NaN or an infinity");
      const change = moved && moved / size;
      const isDone = change <= tolerance;
      report({ fraction: isDone ? 1 : convergenceFraction(change, tolerance), iterations: cycles, residual: change });
      if (isDone) return { u: cloneHandle(u), cycles, change };
      if (cycles === maxCycles)
        throw new ConvergenceError(
          `poisson did not converge: cycle ${cycles} still changed u by ${change.toPrecision(2)}`,
        );
      largest = Math.max(largest, size);
      // A guess far larger than the solution is worse than none, and would never shrink to a solution of 0.
      const guess = size < largest * ROUGH_CHANGE ? undefined : u;
      if (initial && change > ROUGH_CHANGE)
        gpu.scope(() => {
          const fresh = start("poisson", side, grid, { border: border && ring, initial: guess });
          store(r, fresh.r);
          store(u, fresh.u);
        });
      if (!guess) largest = 0;
    }
  });
}
