import { ArgumentError, LimitError, ShapeError } from "brooklet";
import { eigh, eigvalsh, lstsq, matrixRank, pinv, qr, SingularMatrixError, svd } from "brooklet/linalg";
import { assert } from "chai";
import numpy from "../../reference/decompositions.json";
import { close, failure, range, same, withDoubles } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { largest, product, transposed, uniform } from "./reference.ts";

const it = group("decompositions", ["slow-on-gpu"]);

const matrix = (m, n, at) => range(m * n, (i) => at(Math.floor(i / n), i % n));
const identity = (n) => matrix(n, n, (i, j) => Number(i === j));
const random = (m, n) => Array.from(uniform([m, n], m + n));

/** A few dozen roundings. */
const toleranceOf = ({ dtype }) => (dtype === "float64" ? 2e-14 : 5e-6);

/** Each number is within a share of the largest that is expected. */
const near = (actual, expected, share, label) => close(actual, expected, 0, share * largest(expected), label);

function isOrthonormal(q, label) {
  const [m, k] = q.shape;
  const numbers = q.readSync();
  near(product(transposed(numbers, m, k), numbers, k, m, k), identity(k), toleranceOf(q), `${label}: QᵀQ`);
}

/** left × diag(values) × right is `a`, to within a share of the largest value. */
function isProduct(a, left, values, right, label) {
  const [[m, width], [, n], k] = [left.shape, right.shape, values.length];
  const numbers = left.readSync();
  const scaled = matrix(m, k, (i, j) => numbers[i * width + j] * values[j]);
  close(product(scaled, right.readSync(), m, k, n), a, 0, toleranceOf(left) * largest(values), label);
}

function checkQr(a, label, mode) {
  const { Q, R } = qr(a, { mode });
  const [[m, n], [k], r, numbers] = [a.shape, R.shape, R.readSync(), a.readSync()];
  isOrthonormal(Q, label);
  assert.isTrue(r.every((x, i) => x === 0 || i % n >= Math.floor(i / n)));
  // Each column is right at its own scale.
  const [got, wanted] = [product(Q.readSync(), r, m, k, n), numbers].map((x) => transposed(x, m, n));
  for (let j = 0; j < n; j++) {
    const column = wanted.subarray(j * m, (j + 1) * m);
    close(got.subarray(j * m, (j + 1) * m), column, 0, toleranceOf(a) * Math.hypot(...column), `${label}: Q R`);
  }
}

function checkSvd(a, label, fullMatrices = false) {
  const { U, S, Vh } = svd(a, { fullMatrices });
  const values = S.readSync();
  assert.isTrue(values.every((value, i) => value >= (values[i + 1] ?? 0)));
  isOrthonormal(U, label);
  isOrthonormal(Vh.transpose(), label);
  isProduct(a.readSync(), U, values, Vh, `${label}: U S Vh`);
}

function checkEigh(a, label) {
  const { eigenvalues, eigenvectors } = eigh(a);
  const [[n], values, numbers] = [a.shape, eigenvalues.readSync(), a.readSync()];
  assert.isTrue(values.every((value, i) => value <= (values[i + 1] ?? Infinity)));
  isOrthonormal(eigenvectors, label);
  const symmetric = matrix(n, n, (i, j) => numbers[Math.max(i, j) * n + Math.min(i, j)]);
  isProduct(symmetric, eigenvectors, values, eigenvectors.transpose(), `${label}: V Λ Vᵀ`);
}

const KINDS = {
  random,
  zeros: (m, n) => matrix(m, n, () => 0),
  constant: (m, n) => matrix(m, n, () => 0.1),
  "rank 3": (m, n) => Array.from(product(random(m, 3), random(3, n), m, 3, n)),
  huge: (m, n) => random(m, n).map((x) => x * 1e35),
  tiny: (m, n) => random(m, n).map((x) => x * 1e-28),
  graded: (m, n) => random(m, n).map((x, i) => x * 10 ** ((-25 * (i % n)) / n)),
  clustered: (m, n) => random(m, n).map((x, i) => Number(i % n === Math.floor(i / n)) + 1e-7 * x),
  shift: (m, n) => matrix(m, n, (i, j) => Number(i === j + 1)),
  // Wilkinson's matrix has pairs of nearly equal values, and weak links between its copies make clusters of those.
  "glued Wilkinson": (m, n) =>
    matrix(m, n, (i, j) =>
      i === j ? Math.abs((i % 21) - 10) : Math.abs(i - j) > 1 ? 0 : Math.max(i, j) % 21 ? 1 : 1e-7,
    ),
};

function checkKinds(gpu, dtype, shapes, kinds = KINDS) {
  for (const [kind, make] of Object.entries(kinds))
    for (const [m, n] of shapes)
      gpu.scope(() => {
        const a = gpu.stream(make(m, n), [m, n], dtype);
        for (const check of m === n ? [checkQr, checkSvd, checkEigh] : [checkQr, checkSvd])
          check(a, `${kind} ${a.shape}`);
      });
}

it("factors are orthogonal and multiply back, at any rank and scale", (gpu) => {
  for (const shape of [
    [5, 5],
    [12, 5],
    [5, 12],
  ])
    checkKinds(gpu, "float32", [shape]);
});

it("several panels, many rows, one row and one column", ["slow"], (gpu) => {
  checkKinds(gpu, "float32", [[44, 44]], gpu.backend === "cpu" ? KINDS : { random, constant: KINDS.constant });
  // Each new shape costs a GPU more programs, and runs no other kernel.
  if (gpu.backend === "cpu")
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

it("float64 is computed in float64", ["slow"], async (gpu) => {
  await withDoubles(gpu, () => {
    // A GPU is slow to compile kernels of doubles, so it gets one shape.
    checkKinds(
      gpu,
      "float64",
      gpu.backend === "cpu"
        ? [
            [12, 5],
            [5, 12],
            [44, 44],
          ]
        : [[4, 4]],
    );
  });
  if (gpu.backend !== "cpu") return;
  for (const [name, { a, b, shape, x, rank }] of Object.entries(numpy.fits)) {
    const result = lstsq(gpu.stream(a, shape, "float64"), gpu.stream(b, [shape[0], 2]));
    assert.deepEqual([result.x.dtype, result.rank], ["float64", rank]);
    // NumPy's own error is the larger where the units are unlike.
    near(result.x, x, /units|income/.test(name) ? 1e-7 : 1e-13, name);
  }
});

it("qr's modes are NumPy's, signs included", (gpu) => {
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

it("eigh reads one triangle, and svd has NumPy's options", (gpu) => {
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

it("lstsq, pinv and matrixRank agree with NumPy in float64", (gpu) => {
  for (const [name, { a, b, shape, ...expected }] of Object.entries(numpy.fits))
    gpu.scope(() => {
      const stream = gpu.stream(a, shape);
      const { x, residuals, rank, s } = lstsq(stream, gpu.stream(b, [shape[0], 2]));
      assert.deepEqual([rank, x.shape], [expected.rank, [shape[1], 2]], name);
      near(x, expected.x, 2e-6, `${name}: x`);
      near(residuals, expected.residuals, 2e-6, `${name}: residuals`);
      near(s, expected.s, 2e-6, `${name}: s`);
      near(pinv(stream), expected.pinv, 2e-5, `${name}: pinv`);
      same(matrixRank(stream), [expected.rank], name);
    });
});

it("rcond and tol drop small singular values", (gpu) => {
  const { a, b, shape, ...expected } = numpy.truncated;
  const stream = gpu.stream(a, shape);
  const { x, rank, residuals } = lstsq(stream, gpu.stream(b, [12, 2]), { rcond: 0.6 });
  assert.isBelow(rank, 5);
  assert.deepEqual([rank, residuals.size], [expected.rank, 0]);
  near(x, expected.x, 1e-5);
  near(pinv(stream, { rcond: 0.6 }), expected.pinv, 1e-5);
  same(matrixRank(stream, { tol: 0.6 * expected.s[0] }), [expected.rank]);
});

it("lstsq keeps its digits where the residual is large and the columns are nearly parallel", (gpu) => {
  // The third differences of a parabola are 0, so this noise is orthogonal to each column.
  const years = range(200, (i) => 1800 + i);
  const a = gpu.stream(years.map((year) => [year * year, year, 1]));
  const b = years.map((year, i) => year * year - 3000 * year + 2e6 + 1000 * [1, -3, 3, -1][i % 4]);
  close(lstsq(a, b).x, [1, -3000, 2e6], 1e-6);
});

it("each matrix of a stack gets its own scale and rank", (gpu) => {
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

it("empty matrices give NumPy's shapes", (gpu) => {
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

it("bad input is a named error, and nothing is changed or leaked", async (gpu) => {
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
