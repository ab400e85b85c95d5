// gmres, the incomplete factors, and sparse matrices beside dense ones.
import { ArgumentError, LimitError, ShapeError, Stream } from "brooklet";
import {
  bicgstab,
  ConvergenceError,
  cg,
  gmres,
  ichol,
  matmul,
  NotPositiveDefiniteError,
  poisson,
  poissonCycle,
  sparseMatrix,
  spilu,
  spmv,
  toDense,
} from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { eliminate, length, product, transposed, uniform } from "./reference.ts";

const it = group("linalg, unsymmetric", ["slow-on-gpu"]);

/** A matrix is a list of `[row, column, value]`. */
function upload(gpu, triples, height, width = height) {
  const [rows, columns, values] = range(3, (k) => triples.map((triple) => triple[k]));
  return sparseMatrix(gpu, { shape: [height, width], rows, columns, values });
}

function denseOf(triples, height, width = height) {
  const a = new Float64Array(height * width);
  for (const [row, column, value] of triples) a[row * width + column] += Math.fround(value);
  return a;
}

/** Most systems have this size, which is more than the factors invert whole, so that they share their shaders. */
const [SIDE, N] = [20, 400];

/** Diffusion on a square, in a wind that blows round its middle. */
function whirl(wind, side = SIDE) {
  return range(side * side).flatMap((i) => {
    const [x, y] = [i % side, Math.floor(i / side)];
    const [u, v] = [wind * ((2 * y) / side - 1), wind * (1 - (2 * x) / side)];
    const links = [
      [true, i, 4],
      [x > 0, i - 1, -1 - u],
      [x < side - 1, i + 1, u - 1],
      [y > 0, i - side, -1 - v],
      [y < side - 1, i + side, v - 1],
    ];
    return links.filter(([exists]) => exists).map(([, j, value]) => [i, j, value]);
  });
}

/** Olmstead's model of a viscoelastic flow: two unknowns at each point of a line, indefinite and badly scaled. */
function olmstead() {
  const stiffness = (N / 2 + 1) ** 2 / Math.PI ** 2;
  return range(N / 2).flatMap((k) => [
    ...[k - 1, k, k + 1]
      .filter((j) => j >= 0 && j < N / 2)
      .flatMap((j) => [
        [2 * k, 2 * j, j === k ? 4.7 - 0.2 * stiffness : 0.1 * stiffness],
        [2 * k, 2 * j + 1, (j === k ? -1.8 : 0.9) * stiffness],
      ]),
    [2 * k + 1, 2 * k, 0.5],
    [2 * k + 1, 2 * k + 1, -0.5],
  ]);
}

/** Like a chemical plant's equations: each names a few unknowns of its own stage and the next, and the diagonal is 0. */
function plant(seed) {
  const next = seeded(seed);
  return range(N).flatMap((i) => {
    const near = () => (i + next.int(2, 30)) % N;
    const scale = 10 ** (6 * next() - 3);
    return [[i, (i + 1) % N, scale * (1 + next())], ...range(3, () => [i, near(), scale * (2 * next() - 1)])];
  });
}

const distance = (a, b) => length(Array.from(a, (value, i) => value - b[i])) / length([...b]);

/** Solves, checks that the result is within float32's rounding of float64 elimination, and gives the iterations. */
async function checked(solver, a, triples, b, options) {
  const { x, error, iterations } = await solver(a, b, options);
  const actual = distance(x.readSync(), eliminate(denseOf(triples, b.length), b, b.length).x);
  assert.isAtMost(actual, 2 ** -23);
  close([error], [actual], 0, 2 ** -23, "error");
  return iterations;
}

it("toDense adds up the entries at one place", (gpu) => {
  const triples = [
    [2, 1, 1],
    [0, 1, 2],
    [2, 1, 3],
    [0, 0, -Infinity],
  ];
  const dense = toDense(upload(gpu, triples, 3, 2));
  same(dense, [-Infinity, 2, 0, 0, 0, 4]);
  assert.deepEqual(dense.shape, [3, 2]);
  same(toDense(upload(gpu, [], 1, 2)), [0, 0]);
  assert.throws(() => toDense(upload(gpu, [], 2 ** 10, 2 ** 22)), LimitError, /limit/);
  assert.throws(() => toDense(gpu.eye(2)), ArgumentError, /a sparse matrix/);
});

it("matmul multiplies a sparse matrix exactly, whatever the lengths of its rows", async (gpu) => {
  const next = seeded(4);
  for (const lengths of [
    [3, 0, 128, 1, 17],
    [129, 0, 2, 700, 0],
    [0, 0, 0, 0, 0],
  ]) {
    const triples = lengths.flatMap((count, row) => range(count, () => [row, next.int(0, 8), next.int(-9, 9)]));
    const [a, dense] = [upload(gpu, triples, 5, 9), denseOf(triples, 5, 9)];
    const b = range(9 * 6, () => next.int(-9, 9));
    const result = matmul(a, gpu.stream(b, [9, 6]));
    assert.deepEqual(result.shape, [5, 6]);
    same(result, product(dense, b, 5, 9, 6));
    same(matmul(a, gpu.stream(transposed(b, 9, 6), [6, 9]), { transposeB: true }), product(dense, b, 5, 9, 6));
    for (const multiply of [matmul, spmv]) same(multiply(a, b.slice(0, 9)), product(dense, b, 5, 9, 1));
    assert.deepEqual(matmul(a, gpu.zeros([9, 0])).shape, [5, 0]);
  }
  const a = upload(gpu, [[0, 0, 1]], 2);
  await failure(() => matmul(a, gpu.zeros([3, 2])), ShapeError, /sparse \[2, 2\] by \[3, 2\]/);
  await failure(() => matmul(a, gpu.eye(2), { transposeA: true }), ArgumentError, /swapping/);
  await failure(() => matmul(a, new Float64Array(2)), ArgumentError, /float64/);
  await failure(() => matmul(gpu.eye(2), a), ArgumentError, /toDense/);
});

it("gmres solves a stiff flow and a plant with no diagonal, by default", async (gpu) => {
  for (const triples of [olmstead(), plant(1)]) {
    const a = upload(gpu, triples, N);
    for (const b of [uniform([N], 1), new Float32Array(N).fill(1)])
      assert.isAtMost(await checked(gmres, a, triples, b), 50);
  }
});

it("gmres solves for the b that it was given, though that is then overwritten", ["slow", "thorough"], async (gpu) => {
  const [triples, b] = [olmstead(), uniform([N], 7)];
  function solver(a) {
    using side = gpu.stream(b);
    const solving = gmres(a, side);
    side.write(gpu.ones([N]));
    return solving;
  }
  await checked(solver, upload(gpu, triples, N), triples, b);
});

it("gmres solves random plants, at any scale", ["slow", "thorough"], async (gpu) => {
  for (const [seed, scale] of [1, 1e-30, 1e30, 1].entries()) {
    const triples = plant(seed + 2).map(([i, j, value]) => [i, j, scale * value]);
    await checked(
      gmres,
      upload(gpu, triples, N),
      triples,
      uniform([N], seed).map((value) => scale * value),
    );
  }
});

it(
  "factors let each solver finish in a few iterations, where the diagonal does not",
  ["slow", "thorough"],
  async (gpu) => {
    const b = uniform([N], 2);
    for (const [solver, factor, triples] of [
      [gmres, spilu, whirl(0.8)],
      [bicgstab, spilu, whirl(0.8)],
      [cg, ichol, whirl(0)],
    ]) {
      const a = upload(gpu, triples, N);
      const preconditioner = await factor(a);
      assert.isAtMost(await checked(solver, a, triples, b, { preconditioner }), 4);
      await failure(
        () => solver(a, b, { preconditioner: "diagonal", maxIterations: 12 }),
        ConvergenceError,
        /after 12/,
      );
    }
  },
);

it("factors that drop nothing are exact, and dense rows do not fill them", ["slow", "thorough"], async (gpu) => {
  const next = seeded(6);
  const bordered = (n) =>
    range(n - 1).flatMap((i) => [
      [i, i, 3],
      [i, (i + 1) % (n - 1), -1],
      [i, n - 1, next()],
      [n - 1, i, next()],
    ]);
  const [triples, b] = [bordered(N), uniform([N], 3)];
  const exact = await spilu(upload(gpu, triples, N), { dropTol: 0 });
  assert.isAtMost(distance(exact.solve(b).readSync(), eliminate(denseOf(triples, N), b, N).x), 1e-5);
  const large = await spilu(upload(gpu, bordered(20_000), 20_000));
  assert.isAtMost(large.nnz, 3 * 4 * 20_000);
  large.dispose();
});

it("ichol recovers where dropping makes a definite matrix indefinite", ["slow", "thorough"], async (gpu) => {
  const grid = denseOf(whirl(0), N);
  const plate = [...product(grid, grid, N, N, N)].map((value, i) => [Math.floor(i / N), i % N, value]);
  const triples = plate.filter(([, , value]) => value !== 0);
  const a = upload(gpu, triples, N);
  await checked(cg, a, triples, uniform([N], 4), { preconditioner: await ichol(a, { dropTol: 0.02 }) });
});

it("a restart that is given is kept, and the default one grows", ["slow", "thorough"], async (gpu) => {
  // A rotation of 30 numbers leaves the residual as it is until the 30th step.
  const triples = range(30, (i) => [(i + 1) % 30, i, 1]);
  const [a, b] = [gpu.stream(Float32Array.from(denseOf(triples, 30)), [30, 30]), range(30, (i) => Number(i === 0))];
  await failure(() => gmres(a, b, { restart: 29 }), ConvergenceError, /stalled.*'restart'/);
  assert.equal(await checked(gmres, a, triples, b, { restart: 30 }), 30);
  assert.equal(await checked(gmres, a, triples, b), 20 + 30);
});

it("gmres solves a singular system only if it is consistent", ["slow", "thorough"], async (gpu) => {
  const ring = range(N).flatMap((i) => [
    [i, i, 3],
    [i, (i + 1) % N, -2],
    [(i + 1) % N, i, -1],
  ]);
  const [a, b] = [upload(gpu, ring, N), range(N, (i) => (i === 0) - (i === 7))];
  assert.isAtMost(distance(product(denseOf(ring, N), (await gmres(a, b)).x.readSync(), N, N, 1), b), 1e-6);
  await failure(() => gmres(a, b.with(0, 2)), ConvergenceError, /singular/);
  await failure(() => gmres(upload(gpu, [], N), b), ConvergenceError, /singular/);
  const { x } = await gmres(upload(gpu, [], 0), []);
  assert.deepEqual(x.shape, [0]);
});

it("gmres reads back once for many steps, and takes the solvers' options", ["slow", "thorough"], async (gpu, open) => {
  using card = gpu.backend === "cpu" ? await open() : await open({ profile: "desktop" });
  const [triples, b] = [whirl(0.8).concat(range(N, (i) => [i, i, 0.3])), uniform([N], 5)];
  const a = upload(card, triples, N);
  const { read, readSync } = Stream.prototype;
  let reads = 0;
  const counted = (method) =>
    function (...args) {
      reads += Number(this.device === card);
      return method.apply(this, args);
    };
  Object.assign(Stream.prototype, { read: counted(read), readSync: counted(readSync) });
  const { x, residual, iterations } = await gmres(a, b, { preconditioner: "none", tolerance: 1e-5 }).finally(() =>
    Object.assign(Stream.prototype, { read, readSync }),
  );
  assert.isTrue(reads > 0 && reads < iterations / 5, `${reads} reads in ${iterations} iterations`);
  close([residual], [distance(product(denseOf(triples, N), x.readSync(), N, N, 1), b)], 1e-3);
  assert.isAtMost(residual, 1e-5);
  assert.equal((await gmres(a, b, { initial: x.readSync(), tolerance: 1e-5 })).iterations, 0);
});

it("gmres and the factors name what is wrong, and free their streams", ["slow", "thorough"], async (_, open) => {
  using gpu = await open();
  const [a, b] = [upload(gpu, olmstead(), N), uniform([N], 6)];
  const [small, wide, broken] = [upload(gpu, [[0, 0, 1]], 1), upload(gpu, [], 1, 2), upload(gpu, [[0, 0, NaN]], 1)];
  const [windy, preconditioner] = [upload(gpu, whirl(0.8), N), await spilu(small)];
  const { liveBytes } = gpu.stats();
  const progress = [];
  const { x, iterations } = await gmres(a, b, { onProgress: (now) => progress.push(now) });
  x.dispose();
  const rises = (key) => progress.every((now, i) => i === 0 || now[key] >= progress[i - 1][key]);
  assert.isTrue(rises("fraction") && rises("iterations"));
  assert.include(progress.at(-1), { fraction: 1, iterations });
  const controller = new AbortController();
  const onProgress = (now) => now.iterations === iterations && controller.abort(new RangeError("enough"));
  await failure(() => gmres(a, b, { signal: controller.signal, onProgress }), RangeError, /enough/);
  await failure(() => gmres(a, b, { maxIterations: 3 }), ConvergenceError, /after 3 iterations/);
  await failure(() => gmres(a, b, { tolerance: 1e-9 }), ConvergenceError, /leave out 'tolerance'/);
  await failure(() => gmres(a, Float64Array.from(b)), ArgumentError, /Float32Array.from/);
  await failure(() => gmres(a, b, { restart: 0 }), ArgumentError, /'restart'/);
  await failure(() => gmres(a, b, { M: preconditioner }), ArgumentError, /no option 'M'.*preconditioner/);
  await failure(() => gmres(a, b, { preconditioner: "ilu" }), ArgumentError, /await spilu/);
  await failure(() => gmres(a, b, { preconditioner }), ShapeError, /\[1, 1\]/);
  await failure(() => gmres(broken, [1]), ArgumentError, /'a' holds NaN/);
  await failure(() => cg(small, [1], { preconditioner }), ArgumentError, /use ichol/);
  await failure(() => spilu(broken), ArgumentError, /NaN/);
  await failure(() => spilu(wide), ShapeError, /square/);
  await failure(() => spilu(a, { dropTol: 2 }), ArgumentError, /'dropTol'/);
  await failure(() => ichol(a), NotPositiveDefiniteError, /\[0, 0\] is -/);
  await failure(() => ichol(windy), NotPositiveDefiniteError, /not symmetric/);
  (await spilu(a)).dispose();
  assert.equal(gpu.stats().liveBytes, liveBytes);
});

it("poisson takes its border and first guess as host arrays", ["slow", "thorough"], async (gpu) => {
  const border = range(4, (y) => range(4, (x) => x + 2 * y));
  const exact = [
    [3, 4],
    [5, 6],
  ];
  close((await poisson(gpu.zeros([2, 2]), { border })).u, exact.flat(), 1e-6);
  close(poissonCycle(gpu.zeros([2, 2]), { border, initial: exact }), exact.flat(), 1e-6);
});
