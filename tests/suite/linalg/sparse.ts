import { ArgumentError, LimitError, ShapeError } from "brooklet";
import {
  bicgstab,
  ConvergenceError,
  cg,
  FormatError,
  NotPositiveDefiniteError,
  readMatrixMarket,
  sparseMatrix,
  spmv,
} from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { length, uniform } from "./reference.ts";

const it = group("linalg, sparse", ["slow-on-gpu"]);

const entriesOf = (shape, triples) => {
  const [rows, columns, values] = range(3, (k) => triples.map((triple) => triple[k]));
  return { shape, rows, columns, values };
};

function times({ shape, rows, columns, values }, x) {
  const y = new Float64Array(shape[0]);
  for (const [i, row] of rows.entries()) y[row] += Math.fround(values[i]) * x[columns[i]];
  return y;
}

/** Diffusion on a square, with a `wind` that makes it unsymmetric, and unknowns of very different scales. */
function diffusion(side, wind = 0, scaleOf = () => 1) {
  const triples = range(side * side).flatMap((i) => {
    const [x, y] = [i % side, Math.floor(i / side)];
    const links = [
      [true, i, 4],
      [x > 0, i - 1, -1 - wind],
      [x < side - 1, i + 1, wind - 1],
      [y > 0, i - side, -1],
      [y < side - 1, i + side, -1],
    ];
    return links.filter(([exists]) => exists).map(([, j, value]) => [i, j, value * scaleOf(i) * scaleOf(j)]);
  });
  return entriesOf([side * side, side * side], triples);
}

const dense = (gpu, a) => range(a.shape[1], (j) => [...spmv(a, gpu.eye(a.shape[1]).take(j, 0)).readSync()]).flat();

group("linalg, in brief", ["slow-on-gpu"])("a sparse matrix times a vector", ["core"], (gpu) => {
  const a = sparseMatrix(gpu, { shape: [3, 2], starts: [0, 2, 2, 3], columns: [0, 1, 1], values: [1, 2, 3] });
  same(spmv(a, gpu.stream([10, 100])), [210, 0, 300]);
});

it("rows of any length, beside each other, multiply exactly", (gpu) => {
  const next = seeded(2);
  const lengths = [0, 1, 31, 32, 33, 47, 0, 255, 256, 513, 530, 9000, ...range(40, () => next.int(0, 70)), 16];
  const triples = lengths.flatMap((count, row) => range(count, () => [row, next.int(0, 98), next.int(-9, 9)]));
  for (const kept of [triples.reverse(), triples.filter(([row]) => row < 5), []]) {
    const [entries, x] = [entriesOf([lengths.length, 99], kept), range(99, () => next.int(-9, 9))];
    same(spmv(sparseMatrix(gpu, entries), gpu.stream(x)), times(entries, x));
  }
});

it("cg and bicgstab solve, and tell their true residual", async (gpu) => {
  const cases = [
    [cg, diffusion(1)],
    [cg, diffusion(13)],
    [bicgstab, diffusion(1)],
    [bicgstab, diffusion(11, 0.4)],
  ];
  for (const [solver, entries] of cases) {
    const expected = uniform([entries.shape[0]], 1).map((value) => value * 1e25);
    const b = Float32Array.from(times(entries, expected));
    const { x, residual, iterations } = await solver(sparseMatrix(gpu, entries), gpu.stream(b));
    close(x, expected, 0, 2e21);
    close([length(times(entries, x.readSync()).map((value, i) => value - b[i])) / length([...b])], [residual], 0, 3e-7);
    assert.isAtMost(residual, 1e-5);
    assert.isTrue(b.length === 1 ? iterations === 1 : iterations > 5 && iterations < 50, `${iterations} iterations`);
  }
  close((await bicgstab(gpu.stream([0, 1, 1, 0], [2, 2]), gpu.stream([1, 0]))).x, [0, 1], 0, 1e-5);
  const { x, iterations } = await cg(gpu.eye(3), gpu.zeros([3]), { initial: gpu.ones([3]) });
  same([...x.readSync(), iterations], [0, 0, 0, 0]);
  assert.equal((await cg(gpu.eye(3), gpu.ones([3]), { initial: gpu.ones([3]) })).iterations, 0);
});

it("the preconditioner undoes scaling, and the default tolerance yields to float32", async (gpu) => {
  const scaleOf = (i) => 2 ** (i % 7);
  const { iterations } = await cg(sparseMatrix(gpu, diffusion(10, 0, scaleOf)), gpu.stream(range(100, scaleOf)), {
    tolerance: 1e-3,
  });
  assert.isAtMost(iterations, 20);
  const n = 200;
  const line = range(n).flatMap((i) => [
    [i, i, 2.1],
    ...[i - 1, i + 1].filter((j) => j >= 0 && j < n).map((j) => [i, j, -1.05]),
  ]);
  const [a, b] = [sparseMatrix(gpu, entriesOf([n, n], line)), gpu.ones([n])];
  const { x, residual } = await cg(a, b);
  assert.isAbove(residual, 1e-5);
  close(
    x,
    range(n, (i) => ((i + 1) * (n - i)) / 2.1),
    1e-3,
  );
  await failure(() => cg(a, b, { tolerance: 1e-7 }), ConvergenceError, /did not converge/);
});

it("a solver that fails, or is aborted, says why and frees its streams", async (_, open) => {
  using gpu = await open();
  const [a, b] = [sparseMatrix(gpu, diffusion(13)), gpu.stream(uniform([169], 3))];
  const [indefinite, singular, side] = [
    [
      [1, 2],
      [2, 1],
    ],
    [
      [1, 1],
      [1, 1],
    ],
    [1, 0],
  ].map((values) => gpu.stream(values));
  const { liveBytes } = gpu.stats();
  await failure(() => cg(a, b, { maxIterations: 3 }), ConvergenceError, /residual is 0\.\d+ after 3 iterations/);
  await failure(() => cg(indefinite, side), NotPositiveDefiniteError, /not positive definite/);
  await failure(() => bicgstab(singular, side), ConvergenceError, /did not converge/);
  await failure(() => cg(a, side), ShapeError, /\[169, 169\] and \[2\]/);
  const controller = new AbortController();
  const onProgress = () => controller.abort(new RangeError("enough"));
  await failure(() => cg(a, b, { signal: controller.signal, onProgress }), RangeError, /enough/);
  assert.equal(gpu.stats().liveBytes, liveBytes);
  await failure(() => cg(singular, gpu.stream([NaN, 1])), ArgumentError, /'b' holds NaN/);
  const fractions = [];
  await cg(a, b, { onProgress: ({ fraction }) => fractions.push(fraction) });
  assert.isTrue(fractions[0] > 0 && fractions[0] < 1 && fractions.at(-1) === 1, `${fractions}`);
});

it("Matrix Market files read alike, however they were saved", (gpu) => {
  const files = [
    "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n2 1 1\n1 2 1\n",
    "\uFEFF%%MATRIXMARKET MATRIX Coordinate REAL Symmetric\r\n% café, 1 2 3\r\n\r\n 2\t2 2 \r\n1 1 .1D1\r\n%\r\n2 1 +1.",
    "%%MatrixMarket matrix coordinate pattern symmetric\r2 2 2\r1 1\r2 1\r\r",
    "%%MatrixMarket matrix array integer general\n2 2\n1\n1\n1\n0",
    "%%MatrixMarket matrix array unsigned-integer symmetric\n2 2 % size\n1\n1%\n0",
    "%%MatrixMarket matrix array real symmetric\n2 2\n1\n1\n0",
  ];
  for (const file of files)
    for (const form of [file, new TextEncoder().encode(file)])
      same(dense(gpu, readMatrixMarket(gpu, form)), [1, 1, 1, 0]);
  same(dense(gpu, readMatrixMarket(gpu, "%%MatrixMarket matrix array real skew-symmetric\n2 2\n5")), [0, 5, -5, 0]);
});

it("a malformed file or list of entries is an error that names the place", async (gpu) => {
  const head = "%%MatrixMarket matrix coordinate real general\n";
  const faults = [
    ["", /empty/],
    ["1 1 1", /line 1: .*must start/],
    [head.replace("real", "complex"), /'complex'/],
    [head, /ends before/],
    [`${head}2 2 2\n1 1 1`, /after 1 of its 2/],
    [`${head}2 2 1\n1 1 1\n2 2 1`, /line 4: there are more/],
    [`${head}2 2 1\r\n\r\n0 1 1`, /line 4: \(0, 1\) is no place/],
    [`${head}2 2 1\n1 1`, /3 numbers are due/],
    [`${head}2 2 1\n1 1 1e99`, /"1e99" is not a number/],
  ];
  for (const [file, message] of faults) await failure(() => readMatrixMarket(gpu, file), FormatError, message);
  await failure(() => readMatrixMarket(gpu, `${head}99999999999 1 0`), LimitError, /limit/);
  await failure(() => sparseMatrix(gpu, entriesOf([2, 2], [[0, 2, 1]])), ArgumentError, /columns\[0\] is 2/);
  await failure(
    () => sparseMatrix(gpu, { shape: [2, 2], starts: [0, 1, 0], columns: [0], values: [1] }),
    ArgumentError,
    /rise/,
  );
});

it("a solver blames no matrix for numbers out of float32's range, and gives no NaN", async (gpu) => {
  const [a, b] = [sparseMatrix(gpu, diffusion(3)), gpu.stream(uniform([9], 3))];
  for (const solver of [cg, bicgstab]) {
    await failure(() => solver(a, b, { tolerance: 1e-30 }), ConvergenceError, /float32 allows no less/);
    assert.isBelow((await solver(a, b.mul(1e-25), { initial: gpu.ones([9]) })).residual, 1e-5);
    await failure(() => solver(a, gpu.full([9], 3e38)), ArgumentError, /too large/);
    await failure(() => solver(gpu.eye(9).mul(1e-20), b.mul(1e25)), ArgumentError, /too large/);
  }
});
