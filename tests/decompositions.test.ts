// Each shape costs a GPU many shaders. So the suite runs each kernel on every device, and the many shapes and options
// that only steer those kernels are checked here, on the CPU back end.
import { ArgumentError, createDevice, LimitError, ShapeError } from "brooklet";
import { eigh, eigvalsh, lstsq, matrixRank, pinv, qr, SingularMatrixError, svd } from "brooklet/linalg";
import { afterAll, assert, test } from "vitest";
import numpy from "./reference/decompositions.json";
import { close, failure, range, same } from "./support/check.ts";
import { checkFit, checkKinds, checkQr, checkSvd, identity, matrix, near, random } from "./support/decompositions.ts";

const gpu = await createDevice({ backend: "cpu", threads: 1 });
afterAll(() => gpu.dispose());

test.each(["float32", "float64"])("%s factors are orthogonal and multiply back, at any rank and scale", (dtype) => {
  checkKinds(gpu, dtype, [
    [12, 5],
    [5, 12],
    [44, 44],
  ]);
});

test("several panels, many rows, one row and one column", () => {
  checkKinds(
    gpu,
    "float32",
    [
      [1, 1],
      [1, 5],
      [5, 1],
      [100, 100],
      [1100, 44],
    ],
    { random },
  );
});

test("lstsq is computed in float64 for numbers of 64 bits", () => {
  for (const [name, { a, b, shape, x, rank }] of Object.entries(numpy.fits)) {
    const result = lstsq(gpu.stream(a, shape, "float64"), gpu.stream(b, [shape[0], 2]));
    assert.deepEqual([result.x.dtype, result.rank], ["float64", rank]);
    // NumPy's own error is the larger where the units are unlike.
    near(result.x, x, /units|income/.test(name) ? 1e-7 : 1e-13, name);
  }
  const times = gpu.stream(
    range(4, (i) => [1_700_000_000 + 1000 * i, 1]),
    null,
    "int64",
  );
  close(lstsq(times, [0, 1, 2, 3]).x, [1e-3, -1.7e6], 1e-8);
  assert.equal(svd(times, { computeUv: false }).dtype, "float64");
});

test("lstsq does not round a host array to the dtype beside it, or overflow before its result does", () => {
  for (const dtype of ["uint8", "float16"])
    close(lstsq(gpu.eye(2, 2, 0, dtype), [-1.0001, 70_000]).x, [-1.0001, 70_000], 1e-6);
  const tiny = gpu.stream([
    [1e-20, 0],
    [0, 1e-20],
    [0, 0],
  ]);
  close(lstsq(tiny, [1e15, 0, 1e20]).x, [1e35, 0], 1e-6);
});

test("equal columns of a long table have a rank of 1", () => {
  gpu.scope(() => {
    const a = gpu.ones([60_000, 41]).mul(0.1);
    const { x, rank } = lstsq(a, gpu.ones([60_000]));
    assert.equal(rank, 1);
    close(
      x,
      range(41, () => 10 / 41),
      1e-5,
    );
  });
});

test("a tiny rcond or tol keeps nothing that rounding has made, and still drops what is under it", () => {
  const { a, shape, ...expected } = numpy.fits["tall, of low rank"];
  const low = gpu.stream(a, shape);
  for (const cutoff of [null, 0, 1e-15, 1e-10]) {
    near(pinv(low, { rcond: cutoff }), expected.pinv, 2e-5);
    same(matrixRank(low, { tol: cutoff }), [expected.rank]);
  }
  const graded = gpu.stream(
    [1e-9, 1e-12].map((least) => [
      [1, 0],
      [0, least],
    ]),
  );
  close(pinv(graded, { rcond: 1e-10 }), [1, 0, 0, 1e9, 1, 0, 0, 0], 1e-6);
  same(matrixRank(graded, { tol: 1e-10 }), [2, 1]);
});

test("qr's modes are NumPy's, signs included", () => {
  for (const { shape, a, ...expected } of numpy.qr) {
    const [stream, [m, n]] = [gpu.stream(a, shape), shape];
    const results = { ...qr(stream), ...qr(stream, "raw") };
    for (const [name, values] of Object.entries(expected)) near(results[name], values, 3e-6, `${name} of ${shape}`);
    near(qr(stream, { mode: "r" }), expected.R, 3e-6);
    const { Q, R } = qr(stream, "complete");
    assert.deepEqual([Q.shape, R.shape, results.h.shape], [[m, m], shape, [n, m]]);
    checkQr(stream, "complete", "complete");
  }
});

test("eigh reads one triangle, and svd has NumPy's options", () => {
  const { a } = numpy.fits.square;
  const lower = gpu.stream(
    matrix(5, 5, (i, j) => (j > i ? Number.NaN : a[5 * i + j])),
    [5, 5],
  );
  near(eigvalsh(lower), numpy.eigenvalues.L, 1e-6);
  near(eigh(gpu.stream(a, [5, 5]), { UPLO: "U" }).eigenvalues, numpy.eigenvalues.U, 1e-6);
  const sizes = numpy.eigenvalues.L.map(Math.abs).sort((x, y) => y - x);
  near(svd(lower, { hermitian: true, computeUv: false }), sizes, 1e-6);
  for (const { a, shape, s } of [numpy.fits.tall, numpy.fits["wide, of low rank"]]) {
    const { U, S, Vh } = svd(gpu.stream(a, shape));
    assert.deepEqual(
      [U.shape, Vh.shape],
      shape.map((size) => [size, size]),
    );
    near(S, s, 1e-6);
    checkSvd(gpu.stream(a, shape), "full", true);
  }
});

test("lstsq, pinv and matrixRank agree with NumPy in float64", () => {
  for (const name of Object.keys(numpy.fits)) checkFit(gpu, name);
});

test("rcond and tol drop small singular values", () => {
  const { a, b, shape, ...expected } = numpy.truncated;
  const stream = gpu.stream(a, shape);
  const { x, rank, residuals } = lstsq(stream, gpu.stream(b, [12, 2]), { rcond: 0.6 });
  assert.isBelow(rank, 5);
  assert.deepEqual([rank, residuals.size], [expected.rank, 0]);
  near(x, expected.x, 1e-5);
  near(pinv(stream, { rcond: 0.6 }), expected.pinv, 1e-5);
  same(matrixRank(stream, { tol: 0.6 * expected.s[0] }), [expected.rank]);
});

test("lstsq keeps its digits where the residual is large and the columns are nearly parallel", () => {
  // The third differences of a parabola are 0, so this noise is orthogonal to each column.
  const years = range(200, (i) => 1800 + i);
  const a = gpu.stream(years.map((year) => [year * year, year, 1]));
  const b = years.map((year, i) => year * year - 3000 * year + 2e6 + 1000 * [1, -3, 3, -1][i % 4]);
  close(lstsq(a, b).x, [1, -3000, 2e6], 1e-6);
});

test("each matrix of a stack gets its own scale and rank", () => {
  const fits = ["tall", "zeros", "huge", "groups, an intercept and an income"].map((name) => numpy.fits[name]);
  const stack = gpu.stream(
    fits.flatMap(({ a }) => a),
    [2, 2, 12, 5],
  );
  const [{ U, S }, inverses, { R }] = [svd(stack), pinv(stack), qr(stack)];
  const { eigenvalues } = eigh(R);
  assert.deepEqual(
    [U.shape, S.shape, inverses.shape],
    [
      [2, 2, 12, 12],
      [2, 2, 5],
      [2, 2, 5, 12],
    ],
  );
  same(
    matrixRank(stack),
    fits.map(({ rank }) => rank),
  );
  for (const [i, fit] of fits.entries()) {
    const part = (x) => x.readSync().slice((i * x.size) / 4, ((i + 1) * x.size) / 4);
    near(part(S), fit.s, 2e-6);
    near(part(inverses), fit.pinv, 2e-5);
    near(part(R), qr(gpu.stream(fit.a, fit.shape), "r").readSync(), 2e-6);
    // The lower triangle of R is its diagonal.
    near(
      part(eigenvalues),
      part(R)
        .filter((_, at) => at % 6 === 0)
        .sort(),
      1e-7,
    );
  }
});

test("empty matrices give NumPy's shapes", () => {
  const shapesOf = (results) => Object.values(results).map((x) => x.shape ?? x);
  const [flat, thin] = [gpu.zeros([0, 3]), gpu.zeros([3, 0])];
  assert.deepEqual(shapesOf(qr(flat)), [
    [0, 0],
    [0, 3],
  ]);
  assert.deepEqual(shapesOf(qr(thin, "raw")), [[0, 3], [0]]);
  same(qr(thin, "complete").Q, identity(3));
  assert.deepEqual(shapesOf(svd(flat)), [[0, 0], [0], [3, 3]]);
  assert.deepEqual(shapesOf(svd(gpu.zeros([0, 3, 2]))), [
    [0, 3, 3],
    [0, 2],
    [0, 2, 2],
  ]);
  assert.deepEqual(shapesOf(eigh(gpu.zeros([0, 0]))), [[0], [0, 0]]);
  assert.deepEqual(pinv(flat).shape, [3, 0]);
  same(matrixRank(flat), [0]);
  same(lstsq(flat, []).x, [0, 0, 0]);
  same(lstsq(thin, [1, 2, 3]).residuals, [14]);
  assert.deepEqual(shapesOf(lstsq(gpu.ones([12, 5]), gpu.zeros([12, 0]))), [[5, 0], [0], 1, [5]]);
});

test("bad input is a named error, and nothing is changed or leaked", async () => {
  const { a, b } = numpy.fits["low rank in unlike units"];
  const [good, sides, spoiled] = [
    gpu.stream(a, [12, 5]),
    gpu.stream(b, [12, 2]),
    gpu.stream(a.with(7, Infinity), [12, 5]),
  ];
  const square = gpu.stream(identity(5).with(5, Number.NaN), [5, 5]);
  const apart = gpu.stream(
    numpy.fits["tall, of low rank"].a.map((x, i) => x * 2 ** (25 * (i % 5))),
    [12, 5],
  );
  const { liveBytes } = gpu.stats();
  for (const f of [qr, svd, pinv, matrixRank, eigh, eigvalsh]) {
    await failure(() => f(square), ArgumentError, /: 'a' holds NaN or an infinity/);
    await failure(
      () => gpu.scope(() => f(good.flatten())),
      ShapeError,
      /matrix or a stack of them, but its shape is \[60\]/,
    );
    await failure(() => f(square, { check: true }), ArgumentError, /has no option 'check'/);
  }
  await failure(() => lstsq(spoiled, sides), ArgumentError, /lstsq: 'a' holds NaN/);
  await failure(() => lstsq(good, spoiled), ArgumentError, /lstsq: 'b' holds NaN/);
  await failure(() => lstsq(good, [1, 2]), ShapeError, /'b' must have the shape \[12\] or \[12, sides\]/);
  await failure(() => lstsq(apart, sides), SingularMatrixError, /differ too much in size/);
  await failure(() => eigh(good), ShapeError, /square matrix/);
  await failure(() => qr(good, "economic"), ArgumentError, /'mode' must be one of/);
  await failure(() => pinv(good, { rcond: -1 }), ArgumentError, /from 0 up/);
  await failure(() => gpu.scope(() => svd(gpu.ones([50_000, 5]))), LimitError, /pass \{ fullMatrices: false \}/);
  for (const results of [lstsq(good, sides), svd(good), qr(good), [pinv(good)]])
    for (const result of Object.values(results)) result.dispose?.();
  assert.equal(gpu.stats().liveBytes, liveBytes);
  same(good, a);
});
