import { ArgumentError, LimitError, ShapeError, Stream } from "brooklet";
import {
  cholesky,
  det,
  dot,
  inv,
  lu,
  matmul,
  NotPositiveDefiniteError,
  outer,
  SingularMatrixError,
  slogdet,
  solve,
  solveTriangular,
  sparseMatrix,
} from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { eliminate, largest, product, scaledResidual, transposed, uniform } from "./reference.ts";

const it = group("linalg over batches", ["slow-on-gpu"]);
const COUNT = 6;
/** A side of up to 8 is solved in registers, and a longer one in blocks. Each costs a GPU more shaders to compile. */
const sidesFor = (gpu) => (gpu.backend === "cpu" ? [4, 5, 10] : [4, 10]);

const randomBatch = (n, count = COUNT) => range(count, (i) => uniform([n, n], 100 * n + i));
const flat = (members) => members.flatMap((member) => [...member]);
const upload = (gpu, members, n) => gpu.stream(flat(members), [members.length, n, members[0].length / n]);
const membersOf = (stream, count = stream.shape[0]) => {
  const [values, size] = [stream.readSync(), stream.size / count];
  return range(count, (i) => values.subarray(i * size, (i + 1) * size));
};

function gram(n, rank, shift, seed) {
  const a = uniform([n, rank], seed);
  return Float32Array.from(product(a, transposed(a, n, rank), n, rank, n), (x, i) => x + (i % (n + 1) ? 0 : shift));
}

function checkSolvers(gpu, n, count = COUNT) {
  const [members, sides] = [randomBatch(n, count), range(count, (i) => uniform([n], i))];
  const a = upload(gpu, members, n);
  for (const [i, x] of membersOf(solve(a, upload(gpu, sides, n))).entries())
    assert.isBelow(scaledResidual(members[i], x, sides[i], n), 2, `residual of ${n}`);
  for (const [i, inverse] of membersOf(inv(a)).entries()) {
    const columns = range(
      n,
      (j) =>
        eliminate(
          members[i],
          range(n, (k) => Number(j === k)),
          n,
        ).x,
    );
    const expected = transposed(flat(columns), n, n);
    close(inverse, expected, 0, 1e-6 * n * largest(expected) ** 2, `inverse of ${n}`);
  }
  const dets = members.map((member) => eliminate(member, range(n), n).det);
  close(det(a), dets, 1e-4 * Math.max(1, n / 10), 0, `det of ${n}`);
  const { sign, logabsdet } = slogdet(a);
  same(sign, dets.map(Math.sign));
  close(
    logabsdet,
    dets.map((d) => Math.log(Math.abs(d))),
    0,
    1e-4 * Math.max(1, n / 10),
  );
}

function checkCholesky(gpu, n, count = COUNT) {
  // The last member is nearly singular, and so takes the closer test.
  const members = range(count, (i) => (i < count - 1 ? gram(n, n, 0.5, i) : gram(n, n - 1, 1e-4 * n, i)));
  for (const [i, l] of membersOf(cholesky(upload(gpu, members, n))).entries()) {
    assert.isTrue(l.every((value, k) => k % n <= k / n || value === 0));
    close(product(l, transposed(l, n, n), n, n, n), members[i], 0, 5e-7 * largest(members[i]), `L Lᵀ of ${n}`);
  }
}

it("solve, inv, det and slogdet agree with elimination in float64", (gpu) => {
  for (const n of sidesFor(gpu)) checkSolvers(gpu, n);
});

it("solve reads back once for a whole batch", ["core"], (gpu) => {
  const [count, n] = [50, 4];
  const members = range(count, (i) => gram(n, n, 0.5, i));
  const { readSync } = Stream.prototype;
  let [reads, x] = [0, undefined];
  Stream.prototype.readSync = function (...args) {
    reads++;
    return readSync.apply(this, args);
  };
  try {
    x = solve(upload(gpu, members, n), range(n));
  } finally {
    Stream.prototype.readSync = readSync;
  }
  assert.equal(reads, 1);
  close(x, flat(members.map((member) => eliminate(member, range(n), n).x)), 0, 1e-5);
});

it("cholesky factors each member", (gpu) => {
  for (const n of gpu.backend === "cpu" ? [3, 4, 10] : [10]) checkCholesky(gpu, n);
});

it("members may be single numbers, or wider than a block", ["slow", "thorough"], (gpu) => {
  checkSolvers(gpu, 1);
  checkSolvers(gpu, 70, 2);
  checkCholesky(gpu, 70, 2);
});

it("batches broadcast, and b is a vector only if it has one axis", ["thorough"], async (gpu) => {
  const n = 4;
  const members = randomBatch(n);
  const a = upload(gpu, members, n);
  const sides = range(COUNT, (i) => uniform([n], i));
  const b = upload(gpu, sides, n);
  function expect(x, shape, pairs) {
    assert.deepEqual(x.shape, shape);
    close(x, flat(pairs.map(([i, j]) => eliminate(members[i], sides[j], n).x)), 2e-4, 1e-5);
  }
  expect(
    solve(a.reshape([2, 3, n, n]), sides[0]),
    [2, 3, n],
    range(COUNT, (i) => [i, 0]),
  );
  expect(
    solve(a.take(0, 0), b),
    [COUNT, n, 1],
    range(COUNT, (j) => [0, j]),
  );
  expect(
    solve(lu(a.take(0, 0)), b),
    [COUNT, n, 1],
    range(COUNT, (j) => [0, j]),
  );
  expect(solve(a.slice(0, 1), b.slice(0, 1)), [1, n, 1], [[0, 0]]);
  const crossed = solve(a.slice(0, 2).expandDims(1), b.slice(0, 3));
  expect(
    crossed,
    [2, 3, n, 1],
    range(COUNT, (i) => [Math.floor(i / 3), i % 3]),
  );
  assert.deepEqual(det(a.reshape([2, 3, n, n])).shape, [2, 3]);

  await failure(() => solve(a, b.squeeze(-1)), ShapeError, /pass b.expandDims\(-1\)/);
  await failure(() => solve(a, b.slice(0, 2)), ShapeError, /do not broadcast/);
  await failure(() => det(gpu.ones([4])), ShapeError, /square matrix or a batch/);
  await failure(() => lu(a), ShapeError, /one square matrix/);
  assert.deepEqual(solve(gpu.zeros([0, n, n]), gpu.ones([n])).shape, [0, n]);
  for (const run of [inv, cholesky]) assert.deepEqual(run(gpu.zeros([3, 0, 0])).shape, [3, 0, 0]);
  same(det(gpu.zeros([2, 0, 0])), [1, 1]);
});

it("rows and columns may be badly scaled", (gpu) => {
  const next = seeded(1);
  for (const n of sidesFor(gpu)) {
    for (const isRows of [true, false]) {
      const scales = range(COUNT, () => range(n, () => 2 ** Math.round(90 * next() - 45)));
      const plain = randomBatch(n);
      const members = plain.map((a, i) => a.map((x, k) => x * scales[i][isRows ? Math.floor(k / n) : k % n]));
      const sides = scales.map((scale) => (isRows ? scale : range(n, () => 1)));
      const x = solve(upload(gpu, members, n), upload(gpu, sides, n));
      for (const [i, found] of membersOf(x).entries()) {
        const expected = eliminate(
          plain[i],
          range(n, () => 1),
          n,
        ).x;
        close(
          found.map((value, k) => value * (isRows ? 1 : scales[i][k])),
          expected,
          0,
          1e-4 * largest(expected),
        );
      }
    }
  }
  const extreme = gpu.eye(4).mul([1e30, 1e30, 1e-30, -1e-29]);
  close(
    det(extreme.broadcastTo([COUNT, 4, 4])),
    range(COUNT, () => -10),
    1e-6,
  );
});

it("an error names the first member that is singular or holds NaN, and leaks nothing", ["thorough"], async (gpu) => {
  for (const n of sidesFor(gpu)) {
    const b = gpu.ones([n]);
    for (const singular of [new Float32Array(n * n), gram(n, n - 1, 0, 1)]) {
      const a = upload(gpu, randomBatch(n).with(4, singular).with(5, singular), n);
      const { liveBytes } = gpu.stats();
      await failure(() => solve(a, b), SingularMatrixError, /matrix at \[4\] of the batch is singular/);
      assert.isAtMost(gpu.stats().liveBytes, liveBytes);
      await failure(() => inv(a.reshape([2, 3, n, n])), SingularMatrixError, /at \[1, 1\] of the batch/);
    }
    for (const bad of [NaN, Infinity]) {
      const a = upload(gpu, randomBatch(n).with(2, uniform([n, n], 1).with(n + 2, bad)), n);
      await failure(() => solve(a, b), ArgumentError, /NaN or an infinity at \[2\] of the batch/);
      assert.deepEqual(
        [...det(a).readSync()].map(Number.isFinite),
        range(COUNT, (i) => i !== 2),
      );
    }
  }
});

it("cholesky names the member that it refuses", ["thorough"], async (gpu) => {
  const n = 10;
  const good = range(COUNT, (i) => gram(n, n, 0.5, i));
  const refuse = (member, message, type = NotPositiveDefiniteError) =>
    failure(() => cholesky(upload(gpu, good.with(3, member), n)), type, message);
  await refuse(good[0].with(n + 1, -1), /at \[3\] of the batch is not positive definite: its leading 2 × 2/);
  await refuse(good[0].with(1, 9), /at \[3\] of the batch is not symmetric/);
  await refuse(good[0].with(1, NaN), /NaN or an infinity at \[3\]/, ArgumentError);
  for (let seed = 0; seed < 8; seed++) await refuse(gram(n, n - 1, 0, seed), /at \[3\] of the batch is not positive/);
});

it("solveTriangular takes batches", async (gpu) => {
  const a = gpu.stream([2, 1, NaN, 4, 1, 1, NaN, 2], [2, 2, 2]);
  same(solveTriangular(a, [4, 8]), [1, 2, 0, 4]);
  await failure(() => solveTriangular(a.eq(2).where(0, a), [4, 8]), SingularMatrixError, /at \[0\].*\[0, 0\] is 0/);
});

it("solve and the products take host arrays beside a stream", ["thorough"], async (gpu) => {
  const rows = [
    [2, 1],
    [4, 4],
  ];
  const [a, b] = [gpu.stream(rows), gpu.stream([4, 12])];
  const { liveBytes } = gpu.stats();
  gpu.scope(() => {
    for (const x of [solve(a, [4, 12]), solve(rows, b), solve(lu(a), Float32Array.of(4, 12))]) same(x, [1, 2]);
    same(solve(a.astype("uint8"), [-4, -12]), [-1, -2]);
    same(matmul(a, [1, 2]), [4, 12]);
    same(dot([1, 2], b), [28]);
    same(outer(b, [1, 2]), [4, 8, 12, 24]);
  });
  assert.isAtMost(gpu.stats().liveBytes, liveBytes);
  await failure(() => solve(rows, [4, 12]), ArgumentError, /must be a stream/);
});

it("solve takes a sparse matrix that is small enough", ["thorough"], async (gpu) => {
  const a = sparseMatrix(gpu, {
    shape: [3, 3],
    rows: [0, 0, 1, 2, 2],
    columns: [1, 2, 0, 0, 2],
    values: [2, 1, 1, 3, 1],
  });
  close(solve(a, [7, 1, 6]), [1, 2, 3], 1e-7);
  const lone = (shape) => sparseMatrix(gpu, { shape, rows: [0], columns: [0], values: [1] });
  await failure(() => solve(lone([3, 3]), [1, 1, 1]), SingularMatrixError, /singular/);
  await failure(() => solve(lone([3, 2]), [1, 1, 1]), ShapeError, /square/);
  await failure(() => solve(lone([4097, 4097]), gpu.ones([4097])), LimitError, /at most 4096 rows.*gmres, or cg/);
});
