import { ArgumentError, ShapeError } from "brooklet";
import {
  cholesky,
  det,
  inv,
  lu,
  NotPositiveDefiniteError,
  SingularMatrixError,
  slogdet,
  solve,
  solveTriangular,
} from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { eliminate, largest, product, scaledResidual, transposed, uniform } from "./reference.ts";

const it = group("linalg", ["slow-on-gpu"]);
const SIZES = [1, 2, 3, 4, 7, 32, 33, 70];

const identity = (n) => range(n * n, (i) => Number(i % (n + 1) === 0));

/** Symmetric, of at most this rank but for the `shift` of its diagonal. */
function gram(n, rank, shift) {
  const a = uniform([n, rank], n);
  return Float32Array.from(product(a, transposed(a, n, rank), n, rank, n), (x, i) => x + (i % (n + 1) ? 0 : shift));
}

group("linalg, in brief", ["slow-on-gpu"])("solve pivots", ["core"], (gpu) => {
  const a = gpu.stream([0, 2, 1, 1, 0, 0, 3, 0, 1], [3, 3]);
  close(solve(a, gpu.stream([7, 1, 6])), [1, 2, 3], 1e-6);
});

it("lu takes the pivots of partial pivoting, and det follows", (gpu) => {
  for (const n of SIZES) {
    const a = uniform([n, n], n);
    const matrix = gpu.stream(a, [n, n]);
    const { lower, upper, permutation } = lu(matrix);
    const expected = eliminate(a, range(n), n);
    same(permutation, expected.permutation, `pivots of ${n}`);
    const rows = expected.permutation.flatMap((row) => [...a.subarray(row * n, (row + 1) * n)]);
    close(product(lower.readSync(), upper.readSync(), n, n, n), rows, 0, 2e-7 * n, `L U of ${n}`);
    close(det(matrix), [expected.det], 1e-4);
    const { sign, logabsdet } = slogdet(matrix);
    same(sign, [Math.sign(expected.det)]);
    close(logabsdet, [Math.log(Math.abs(expected.det))], 0, 1e-4);
  }
});

it("solve's residual is as small as that of LAPACK's algorithm in float32", (gpu) => {
  const [ours, theirs] = [[], []];
  for (const n of [...SIZES, 129, 203]) {
    const [a, b] = [uniform([n, n], n + 1), uniform([n], 5)];
    ours.push(scaledResidual(a, solve(gpu.stream(a, [n, n]), gpu.stream(b)).readSync(), b, n));
    theirs.push(scaledResidual(a, eliminate(a, b, n, Math.fround).x, b, n));
  }
  assert.isAtMost(largest(ours), largest(theirs));
});

it("a large triangle is solved for few sides and for many, and a NaN spoils only the rows after it", (gpu) => {
  const n = 277;
  const a = uniform([n, n], 3).map((u, i) => (i % (n + 1) === 0 ? 2 : i % n < i / n ? u / n : 0));
  for (const sides of [1, 5, 20]) {
    const x = uniform([n, sides], sides);
    const b = Float32Array.from(product(a, x, n, n, sides)).fill(Number.NaN, 270 * sides, 271 * sides);
    const solved = solveTriangular(gpu.stream(a, [n, n]), gpu.stream(b, [n, sides]), { lower: true });
    close(solved, x.fill(Number.NaN, 270 * sides), 0, 1e-5, `${sides} sides`);
  }
});

it("solve takes several sides and earlier factors, and inv is the same", (gpu) => {
  for (const [n, sides] of [
    [1, 1],
    [5, 3],
    [67, 21],
  ]) {
    const [a, x] = [uniform([n, n], n), uniform([n, sides], 6)];
    const [matrix, b] = [gpu.stream(a, [n, n]), gpu.stream([...product(a, x, n, n, sides)], [n, sides])];
    close(solve(matrix, b), x, 0, 2e-4);
    close(solve(lu(matrix), b), x, 0, 2e-4);
    close(product(a, inv(matrix).readSync(), n, n, n), identity(n), 0, 1e-4);
  }
  assert.deepEqual(solve(gpu.zeros([0, 0]), gpu.zeros([0])).shape, [0]);
  same(det(gpu.zeros([0, 0])), [1]);
});

it("solve reads back a fixed amount, and leaves only its result", async (_, open) => {
  using gpu = await open();
  const [a, b] = [gpu.stream(uniform([100, 100], 7), [100, 100]), gpu.ones([100]).compute()];
  const before = gpu.stats();
  solve(a, b).dispose();
  assert.isAtMost(gpu.stats().downloadedBytes - before.downloadedBytes, 64);
  assert.isAtMost(gpu.stats().liveBytes, before.liveBytes);
});

it("a matrix that is only badly scaled is solved, and a determinant overflows only at the end", (gpu) => {
  close(solve(gpu.stream([1e10, 1, 1e10, 2], [2, 2]), gpu.stream([2, 3])), [1e-10, 1], 1e-6);
  close(solve(gpu.stream([1e-20, 2e-20, 3e15, 1e15], [2, 2]), gpu.stream([3e-20, 4e15])), [1, 1], 1e-6);
  close(det(gpu.eye(4).mul([1e30, 1e30, 1e-30, -1e-29])), [-10], 1e-6);
  close(slogdet(gpu.eye(50).mul(100)).logabsdet, [50 * Math.log(100)], 1e-6);
});

it("a singular matrix is an error, whether or not rounding hides it", async (gpu) => {
  const matrices = [
    [0],
    [1, 2, 2, 4],
    range(9, (i) => i + 1),
    range(9, (i) => (i + 1) / 10),
    gram(40, 39, 0),
    gram(37, 5, 0),
  ];
  for (const values of matrices) {
    const n = Math.sqrt(values.length);
    const a = gpu.stream(values, [n, n]);
    for (const run of [() => solve(a, gpu.ones([n])), () => inv(a), () => lu(a)])
      await failure(run, SingularMatrixError, /singular/);
  }
  same(det(gpu.stream([1, 2, 2, 4], [2, 2])), [0]);
  same(det(gpu.stream([1, 2, NaN, 4], [2, 2])), [NaN]);
  await failure(() => inv(gpu.stream([1, NaN, 0, 1], [2, 2])), ArgumentError, /NaN/);
  await failure(() => inv(gpu.ones([2, 3])), ShapeError, /square/);
  await failure(() => solve(gpu.eye(2), gpu.ones([3])), ShapeError, /'b' must have the shape \[2\]/);
  await failure(
    () => solveTriangular(gpu.stream([1, 1, 1, 0], [2, 2]), gpu.ones([2])),
    SingularMatrixError,
    /\[1, 1\] is 0/,
  );
});

it("cholesky gives a lower triangle, which solveTriangular solves with", (gpu) => {
  for (const n of SIZES) {
    const [a, x] = [gram(n, n, 0.5), uniform([n], 8)];
    const l = cholesky(gpu.stream(a, [n, n]));
    const values = l.readSync();
    assert.isTrue(values.every((value, i) => i % n <= i / n || value === 0));
    close(product(values, transposed(values, n, n), n, n, n), a, 0, 5e-7 * largest(a), `L Lᵀ of ${n}`);
    const half = solveTriangular(l, gpu.stream([...product(a, x, n, n, 1)]), { lower: true });
    close(solveTriangular(l.transpose(), half), x, 0, 1e-4);
  }
});

it("cholesky refuses what is not symmetric and positive definite", async (gpu) => {
  const refuse = (values, n, message) =>
    failure(() => cholesky(gpu.stream(values, [n, n])), NotPositiveDefiniteError, message);
  await refuse([-1], 1, /leading 1 × 1/);
  await refuse([1, 2, 2, 1], 2, /leading 2 × 2/);
  await refuse([1, 1, 1, 1], 2, /leading 2 × 2/);
  await refuse([2, 1, 0, 2], 2, /not symmetric/);
  await refuse(gram(45, 40, -0.01), 45, /not positive definite/);
});

it("cholesky refuses a semidefinite matrix whose pivots rounding has raised, but not one just above it", async (gpu) => {
  for (const n of [3, 5, 8, 13, 21, 30, 37]) {
    await failure(() => cholesky(gpu.stream(gram(n, n - 1, 0), [n, n])), NotPositiveDefiniteError, /not positive/);
    const a = gram(n, n - 1, 1e-6 * n);
    const l = cholesky(gpu.stream(a, [n, n])).readSync();
    close(product(l, transposed(l, n, n), n, n, n), a, 0, 5e-7 * largest(a));
  }
});

it("no singular matrix passes by the luck of its rounding", async (gpu) => {
  for (const seed of [42, 90]) {
    const a = gpu.stream(uniform([8, 7], seed), [8, 7]).take([0, 1, 2, 3, 4, 5, 6, 2], 1);
    await failure(() => inv(a), SingularMatrixError, /singular/);
  }
});

it("solveTriangular refuses NaN in its own half only", async (gpu) => {
  const [a, b] = [gpu.stream([1, NaN, 1, 1], [2, 2]), gpu.stream([1, 3])];
  await failure(() => solveTriangular(a, b), ArgumentError, /'a' holds NaN/);
  same(solveTriangular(a, b, { lower: true }), [1, 2]);
});
