// A system that an iterative solver is given: its checks, and the streams that the solver keeps.

import { ArgumentError, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { asFloat32 } from "../shared/checks.js";
import { type Data, withStreams } from "../shared/operands.js";
import { SUM, segmentedReduce, segmentIdsOf } from "../shared/segments.js";
import { cloneHandle, readScalars, store } from "../shared/state.js";
import { diagonalOf } from "./blocks.js";
import { matmul } from "./matmul.js";
import { type PreconditionerChoice, rowSizesOf } from "./preconditioner.js";
import { isSparse, type SparseMatrix, spmv } from "./sparse.js";
import { norm } from "./vectors.js";

export type Matrix = SparseMatrix | Stream;

/** `side` is b, and `solution` is in pairs of floats. `diagonal` is the matrix's with 1 for 0, or the preconditioner's row sizes. */
export type SystemStreams = Record<"entries" | "diagonal" | "side" | "solution", Stream>;

export const times = (a: Matrix, v: Stream): Stream => (isSparse(a) ? spmv(a, v) : matmul(a, v));

function checkShapes(name: string, a: Matrix, b: Stream, initial?: Stream): void {
  const n = b.size;
  if (!sameShape(a.shape, [n, n]) || b.shape.length !== 1)
    throw new ShapeError(
      `${name} needs a square matrix and a vector to match, not ${formatShape(a.shape)} and ${formatShape(b.shape)}`,
    );
  if (initial && !sameShape(initial.shape, [n]))
    throw new ShapeError(`${name}: 'initial' has the shape ${formatShape(initial.shape)}, but 'b' has [${n}]`);
}

/** Checks a system, and calls `solve` with streams in place of any host arrays. */
export function withSystem<T>(
  name: string,
  a: SparseMatrix | Data,
  b: Data,
  initial: Data | undefined,
  solve: (a: Matrix, b: Stream, initial?: Stream) => Promise<T>,
): Promise<T> {
  const given: Record<string, Data> = { a: isSparse(a) ? a.values : a, b, ...(initial !== undefined && { initial }) };
  const run = (streams: Record<string, Stream>): Promise<T> => {
    const matrix = isSparse(a) ? a : streams.a;
    checkShapes(name, matrix, streams.b, streams.initial);
    return solve(matrix, streams.b, streams.initial);
  };
  return withStreams(name, given, run, { a: "float32", b: "float32", initial: "float32" });
}

function sparseDiagonal(a: SparseMatrix): Stream {
  const rows = segmentIdsOf(a.starts, a.values.size);
  return segmentedReduce(rows.eq(a.columns).where(a.values, 0), a, SUM);
}

export function streamsOf(
  name: string,
  a: Matrix,
  b: Stream,
  initial: Stream | undefined,
  preconditioner: PreconditionerChoice,
): SystemStreams {
  const [side, entries] = [asFloat32(name, "b", b), asFloat32(name, "a", isSparse(a) ? a.values : a)];
  const sizes = rowSizesOf(preconditioner, b.size, entries);
  const diagonal = sizes ?? (isSparse(a) ? sparseDiagonal(a) : diagonalOf(entries));
  const zeros = b.device.zeros(b.shape);
  const solution = (initial ? asFloat32(name, "initial", initial) : zeros).stack(zeros, 1);
  return { side, entries, diagonal: diagonal.eq(0).where(1, diagonal).compute(), solution };
}

/** Multiplies by 2 to a power, in two steps, since float32 may not hold the whole factor. It changes no digit. */
const shifted = (x: Stream, power: number): Stream => x.mul(2 ** (power >> 1)).mul(2 ** (power - (power >> 1)));

/** A matrix whose entries centre within this many powers of two from 1 is not worth a scaled copy. */
const NEAR_ONE = 20;

/**
 * Scales the system by powers of two, so that the lower halves of products neither overflow nor vanish. It gives the
 * `length` that b then has, and the `power` of two by which the solution must be multiplied.
 */
export async function normalise(
  name: string,
  { entries, diagonal, side, solution }: SystemStreams,
): Promise<{ power: number; length: number }> {
  const gpu = side.device;
  const inputs = Object.entries({ a: entries, b: side, initial: solution });
  if (side.size === 0) return { power: 0, length: 0 };
  const [length, least, most, ...areFinite] = await readScalars(gpu, () => [
    norm(side),
    diagonal.abs().min(),
    norm(entries.flatten(), { ord: Infinity }),
    ...inputs.map(([, s]) => s.isfinite().all()),
  ]);
  if (areFinite.includes(0))
    throw new ArgumentError(`${name}: '${inputs[areFinite.indexOf(0)][0]}' holds NaN or an infinity`);
  if (length === Infinity) throw new ArgumentError(`${name}: 'b' is too large for float32`);
  if (length === 0) return { power: 0, length };
  const centre = Math.round(Math.log2(least * most || 1) / 2);
  const [aPower, bPower] = [Math.abs(centre) > NEAR_ONE ? centre : 0, Math.floor(Math.log2(length))];
  gpu.scope(() => {
    if (aPower !== 0) for (const stream of [entries, diagonal]) store(stream, shifted(stream, -aPower));
    store(side, shifted(side, -bPower));
    store(solution, shifted(solution, aPower - bPower));
  });
  return { power: bPower - aPower, length: length / 2 ** bPower };
}

/** Undoes `normalise`, or throws if float32 cannot hold the result. */
export async function rescale(name: string, x: Stream, power: number): Promise<Stream<"float32">> {
  using result = x.device.scope(() => shifted(x, power).compute() as Stream<"float32">);
  const [lost, length] = await readScalars(x.device, () => [norm(shifted(result, -power).sub(x)), norm(x)]);
  if (lost <= length * 2 ** -24) return cloneHandle(result);
  throw new ArgumentError(`${name}: the solution is too ${Number.isFinite(lost) ? "small" : "large"} for float32`);
}

/** Pseudo-random numbers from -0.3 to 0.7, which no structured problem is orthogonal to. */
export const probeFor = ({ device, size }: Stream): Stream =>
  device.arange(size).mod(8191).square().mod(8191).mul(0.618034).mod(1).sub(0.3);

/** Whether uᵀ a v and vᵀ a u agree, for two pseudo-random vectors that undo the scaling of the rows. */
export async function seemsSymmetric(a: Matrix, diagonal: Stream): Promise<boolean> {
  const [difference, size] = await readScalars(diagonal.device, () => {
    const probe = probeFor(diagonal).sub(0.2);
    const [u, v] = [probe, probe.flip()].map((w) => w.mul(diagonal.abs().rsqrt()));
    const [one, other] = [u.mul(times(a, v)), v.mul(times(a, u))];
    return [one.sub(other).sum().abs(), norm(one)];
  });
  return !(difference > 1e-4 * size);
}
