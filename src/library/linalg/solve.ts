import { formatShape, ShapeError, Stream } from "brooklet";
import { asFloat32, checkArity, checkOptions, checkStreams } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { SingularMatrixError } from "../shared/errors.js";
import { checkSquare, diagonalOf, packSquare, requireFinite, solveLower } from "./blocks.js";
import { type Factors, factor } from "./factor.js";
import { matmul } from "./matmul.js";
import { packMatrix, runsOf, unpack } from "./pack.js";

type Floats = Stream<"float32">;

/** How many systems with known solutions are also solved, to detect a singular matrix. */
const PROBES = 4;
const CLEARLY_SOLVED = 0.01;
/** If two steps of iterative refinement shrink the error by less than this factor, it lies in the null space. */
const MIN_GAIN = 4;
/**
 * The error at which refinement has succeeded. Rounding can shrink one in the null space by chance, but not this far.
 */
const REFINED = 1e-5;

/** Solves for the columns of a matrix. */
type Solver = (b: Stream) => Floats;

/** An upper triangle with both axes reversed is a lower one. */
export function triangleSolver(a: Stream, isLower: boolean, isUnit: boolean): Solver {
  const gpu = a.device;
  const l = packSquare(isLower ? a : a.flip());
  return (b) =>
    gpu.scope(() => {
      const [n, sides] = b.shape;
      if (b.size === 0) return gpu.zeros(b.shape);
      const x = unpack(solveLower(l, packMatrix(isLower ? b : b.flip(0), l.shape[0], runsOf(sides)), isUnit), n, sides);
      return (isLower ? x : x.flip(0)).compute() as Floats;
    });
}

function solverOf({ lu, permutation }: Factors): Solver {
  const [forward, backward] = [triangleSolver(lu, true, true), triangleSolver(lu, false, false)];
  return (b) => lu.device.scope(() => backward(forward(b.size > 0 ? b.take(permutation, 0, CLIP) : b)));
}

/** Checks `b`, and returns it as a matrix with a column for each right-hand side. */
function rightHandSidesOf(name: string, a: Stream, b: Stream): Floats {
  checkStreams(name, { a, b });
  const [n] = a.shape;
  if (b.shape[0] === n && b.shape.length <= 2) return asFloat32(name, "b", b).reshape([n, b.shape[1] ?? 1]);
  throw new ShapeError(`${name}: 'b' must have the shape [${n}] or [${n}, sides], but has ${formatShape(b.shape)}`);
}

/**
 * Factors and solves, or throws if the matrix is singular. Pivots cannot tell that: rounding seldom leaves one of
 * exactly 0, and a small one may be a matter of scale. So it tests whether known solutions are recovered.
 */
function solveChecked(name: string, a: Floats, b: Floats): { factors: Factors; solver: Solver; x: Floats } {
  const gpu = a.device;
  const [n, sides] = b.shape;
  const factors = factor(a);
  const solver = solverOf(factors);
  if (n === 0) return { factors, solver, x: b };
  const numbers = Float32Array.from({ length: n * PROBES }, (_, i) => Math.sin((i + 1) ** 2));
  const known = gpu.stream(numbers, [n, PROBES]);
  const both = solver(matmul(a, known).concatenate(b, 1));
  const x = both.slice([0, PROBES], [n, PROBES + sides]).compute();
  const largest = (error: Floats): number => error.abs().max().readSync()[0];
  const refine = (error: Floats): Floats => error.sub(solver(matmul(a, error)));
  let error = known.sub(both.slice(null, [n, PROBES]));
  let [before, size] = [Infinity, largest(error)];
  if (size < CLEARLY_SOLVED) return { factors, solver, x };
  while (size < before / MIN_GAIN) {
    error = refine(refine(error));
    [before, size] = [size, largest(error)];
    if (size < REFINED) return { factors, solver, x };
  }
  requireFinite(name, "a", a);
  throw new SingularMatrixError(`${name}: the ${n} × ${n} matrix is singular, or too nearly so for float32`);
}

export interface LU extends Factors {
  /** The two triangles apart, as lazy streams. */
  readonly lower: Floats;
  readonly upper: Floats;
}

/** Factors a square matrix, with partial pivoting. It waits for the GPU, to learn whether the matrix is singular. */
export function lu(a: Stream): LU {
  checkArity("lu", arguments, 1);
  checkStreams("lu", { a });
  const gpu = a.device;
  return gpu.scope(() => {
    const [n] = a.shape;
    const { factors } = solveChecked("lu", checkSquare("lu", a), gpu.zeros([n, 0]));
    const isBelow = gpu.arange(n).expandDims(1).gt(gpu.arange(n));
    return { ...factors, lower: isBelow.where(factors.lu, gpu.eye(n)), upper: isBelow.where(0, factors.lu) };
  });
}

/**
 * The `x` for which `a x = b`. `b` is a vector, or has a column for each right-hand side. `a` may be what `lu` gave.
 */
export function solve(a: Stream | Factors, b: Stream): Floats {
  checkArity("solve", arguments, 2);
  const factors = !(a instanceof Stream) && a?.lu instanceof Stream ? a : undefined;
  const matrix = factors?.lu ?? (a as Stream);
  checkStreams("solve", { a: matrix, b });
  return b.device.scope(() => {
    const [checked, sides] = [checkSquare("solve", matrix), rightHandSidesOf("solve", matrix, b)];
    if (factors) return solverOf(factors)(sides).reshape(b.shape);
    const { solver, x } = solveChecked("solve", checked, sides);
    // One step of iterative refinement corrects for rounding in the factors. Where it overflows, `x` is kept.
    const correction = solver(sides.sub(matmul(checked, x)));
    return correction.isfinite().where(x.add(correction), x).reshape(b.shape).compute();
  });
}

/** The inverse. To solve a system, `solve` is faster and more accurate. */
export function inv(a: Stream): Floats {
  checkArity("inv", arguments, 1);
  checkStreams("inv", { a });
  return a.device.scope(() => solveChecked("inv", checkSquare("inv", a), a.device.eye(a.shape[0])).x);
}

/** `solve` for the upper triangle of `a`, or with `lower` the lower. The other half is not read. */
export function solveTriangular(a: Stream, b: Stream, options: { readonly lower?: boolean } = {}): Floats {
  checkArity("solveTriangular", arguments, 3);
  const name = "solveTriangular";
  checkStreams(name, { a, b });
  const { lower = false } = checkOptions(name, options, { lower: "boolean" });
  return a.device.scope(() => {
    const [matrix, sides] = [checkSquare(name, a), rightHandSidesOf(name, a, b)];
    const zero = diagonalOf(matrix).readSync().indexOf(0);
    if (zero >= 0) throw new SingularMatrixError(`${name}: the matrix is singular, since its [${zero}, ${zero}] is 0`);
    const index = a.device.arange(a.shape[0]);
    requireFinite(name, "a", index[lower ? "le" : "ge"](index.expandDims(1)).where(matrix, 0));
    return triangleSolver(matrix, lower, false)(sides).reshape(b.shape);
  });
}
