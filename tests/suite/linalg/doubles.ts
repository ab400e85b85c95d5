import { ArgumentError } from "brooklet";
import {
  cholesky,
  det,
  inv,
  lu,
  matmul,
  NotPositiveDefiniteError,
  SingularMatrixError,
  slogdet,
  solve,
  solveTriangular,
} from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded, sizeOf, withDoubles } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { eliminate, largest, product, transposed } from "./reference.ts";

const test = group("linalg in float64", ["slow-on-gpu"]);
const it = (name, ...rest) => test(name, ...rest.slice(0, -1), (gpu) => withDoubles(gpu, () => rest.at(-1)(gpu)));
const N = 10;
/** A GPU takes long to compile doubles, so it gets only the cases that differ most. */
const isCpu = (gpu) => gpu.backend === "cpu";

function random(shape, seed) {
  const next = seeded(seed);
  return Float64Array.from({ length: sizeOf(shape) }, () => 2 * next() - 1 + next() * 2 ** -32);
}

const hilbert = (n) => Float64Array.from({ length: n * n }, (_, i) => 1 / (Math.floor(i / n) + (i % n) + 1));
const identity = range(N * N, (i) => Number(i % (N + 1) === 0));

/** The residual is no more than rounding to float64 leaves. */
function assertSolved(a, x, b, n = N) {
  const residual = product(a, x, n, n, 1).map((value, i) => value - b[i]);
  const sizes = product(a.map(Math.abs), x.map(Math.abs), n, n, 1);
  assert.isBelow(largest(residual), 2 ** -50 * largest(sizes));
}

it("solve reaches float64's accuracy, also where float32 factors are of no use", (gpu) => {
  const b = random([N], 2);
  for (const a of [random([N, N], 1), ...(isCpu(gpu) ? [hilbert(N)] : [])]) {
    const x = solve(gpu.stream(a, [N, N]), b);
    assert.equal(x.dtype, "float64");
    assertSolved(a, x.readSync(), b);
  }
  const a = Float32Array.from(random([N, N], 3));
  close(solve(gpu.stream(a, [N, N]), b), eliminate(a, b, N).x, 1e-12);
});

it("solve takes entries far outside float32's range", (gpu) => {
  const [plain, side] = [random([N, N], 1), random([N], 2)];
  const [rows, columns] = [range(N, (i) => 2 ** (140 * i - 650)), range(N, (j) => 2 ** (300 - 60 * j))];
  const a = plain.map((value, i) => value * rows[Math.floor(i / N)] * columns[i % N]);
  const x = solve(
    gpu.stream(a, [N, N]),
    side.map((value, i) => value * rows[i]),
  );
  close(
    x,
    eliminate(plain, side, N).x.map((value, j) => value / columns[j]),
    1e-12,
  );
});

it("solve keeps the digits of an unknown that is tiny beside the others", (gpu) => {
  const a = gpu.stream(
    Float64Array.from(identity, (one) => 3 * one),
    [N, N],
  );
  const b = range(N, (i) => 10 ** (-30 * i));
  close(
    solve(a, b),
    b.map((value) => value / 3),
    1e-15,
  );
});

it("lu, inv, det and cholesky compute in float64", (gpu) => {
  const [values, b] = [random([N, N], 4), random([N], 5)];
  const a = gpu.stream(values, [N, N]);
  const expected = eliminate(values, b, N);
  const factors = lu(a);
  same(factors.permutation, expected.permutation);
  const rows = expected.permutation.flatMap((row) => [...values.subarray(row * N, (row + 1) * N)]);
  close(product(factors.lower.readSync(), factors.upper.readSync(), N, N, N), rows, 0, 1e-15);
  close(solve(factors, b), expected.x, 1e-12);
  close(product(values, inv(a).readSync(), N, N, N), identity, 0, 1e-13);
  close(det(a), [expected.det], 1e-13);
  const definite = hilbert(N).map((x, i) => x + (isCpu(gpu) ? 0 : identity[i] / 8));
  const l = cholesky(gpu.stream(definite, [N, N]));
  close(product(l.readSync(), transposed(l.readSync(), N, N), N, N, N), definite, 0, 4e-16);
  if (isCpu(gpu)) assertSolved(l.readSync(), solveTriangular(l, b, { lower: true }).readSync(), b);
});

it("a determinant overflows only at the end, and its logarithm never", ["thorough"], (gpu) => {
  const diagonal = (...first) =>
    gpu.stream(
      Float64Array.from(identity, (one, i) => one * (first[i % N] ?? 1)),
      [N, N],
    );
  close(det(diagonal(1e300, 1e300, 1e300, -1e-305, 1e-300, 1e-290)), [-1e5], 1e-14);
  same(det(diagonal(1e300, 1e300)), [Infinity]);
  same(det(diagonal(1e300, 0, -1e300)), [0]);
  const { sign, logabsdet } = slogdet(diagonal(1e-300, -1e-300, 1e-300));
  same(sign, [-1]);
  close(logabsdet, [-900 * Math.LN10], 1e-15);
});

it("batches are solved and factored", ["thorough"], (gpu) => {
  const [count, n] = [6, 4];
  const members = range(count, (i) => random([n, n], i));
  const upload = (list) => gpu.stream(Float64Array.from(list.flatMap((member) => [...member])), [count, n, n]);
  const b = random([n], 9);
  // The second batch has a member that only elimination in float64 can solve.
  const hard = members.with(
    2,
    hilbert(n).map((x) => 1 + 1e-9 * x),
  );
  for (const list of isCpu(gpu) ? [members, hard] : [members]) {
    const x = solve(upload(list), b).readSync();
    for (const [i, member] of list.entries()) assertSolved(member, x.subarray(n * i, n * i + n), b, n);
  }
  if (!isCpu(gpu)) return;
  close(
    det(upload(members)),
    members.map((member) => eliminate(member, b, n).det),
    1e-13,
  );
  const lower = members.map((member) => member.map((x, i) => (i % (n + 1) === 0 ? 2 + x : i % n < i / n ? x : 0)));
  const grams = lower.map((l) => product(l, transposed(l, n, n), n, n, n));
  close(cholesky(upload(grams)), upload(lower).readSync(), 0, 1e-14);
});

it("what float64 cannot solve is a named error", ["thorough"], async (gpu) => {
  const b = random([N], 1);
  const thin = random([N, N - 1], 6);
  const singular = gpu.stream(product(thin, transposed(thin, N, N - 1), N, N - 1, N), [N, N]);
  // WebGL1 refuses here.
  singular.add(1).readSync();
  for (const run of [(a) => solve(a, b), inv, lu]) {
    await failure(() => run(singular), SingularMatrixError, /too nearly so for float64/);
    await failure(() => run(gpu.stream(hilbert(N).with(7, NaN), [N, N])), ArgumentError, /NaN/);
  }
  if (isCpu(gpu)) await failure(() => cholesky(singular), NotPositiveDefiniteError, /as far as float64 can tell/);
  await failure(() => solve(lu(gpu.eye(N)), b), ArgumentError, /the factors are float32/);
});

test("a product with more terms than a stream can hold is summed in pieces", ["thorough"], async (_, open) => {
  using gpu = await open();
  Object.defineProperty(gpu, "info", { value: { ...gpu.info, maxLength: 20 } });
  const [a, b] = [range(2 * 7, (i) => 2 ** 30 + i), range(7 * 3)];
  const multiply = () => matmul(gpu.stream(a, [2, 7], "float64"), gpu.stream(b, [7, 3]));
  await withDoubles(gpu, () => same(multiply(), product(a, b, 2, 7, 3)));
});
