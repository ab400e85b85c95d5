// How near cg and bicgstab get to the true solution, which comes from a formula or from elimination in float64.
import { ArgumentError } from "brooklet";
import { bicgstab, ConvergenceError, cg, NotPositiveDefiniteError, sparseMatrix } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { eliminate, length, product, uniform } from "./reference.ts";

const it = group("linalg, refinement", ["slow-on-gpu"]);

/** The Laplacian of `n` points on a line, times `weight`, with a `wind` that makes it unsymmetric. */
function line(n, weight, wind = 0) {
  const band = { 0: 2, 1: wind - 1, "-1": -1 - wind };
  return Float32Array.from({ length: n * n }, (_, i) => weight * (band[(i % n) - Math.floor(i / n)] ?? 0));
}

function sparse(gpu, a) {
  const n = Math.sqrt(a.length);
  const places = range(n * n).filter((i) => a[i] !== 0);
  const [rows, columns, values] = [(i) => Math.floor(i / n), (i) => i % n, (i) => a[i]].map((f) => places.map(f));
  return sparseMatrix(gpu, { shape: [n, n], rows, columns, values });
}

const distance = (a, b) => length(Array.from(a, (value, i) => value - b[i])) / length([...b]);

/** The result is within float32's rounding of the true solution, and its own account of that is true. */
function checkResult({ x, residual, error }, a, b, expected = eliminate(a, b, b.length).x) {
  const residualOf = (values) => distance(product(a, values, b.length, b.length, 1), b);
  const values = x.readSync();
  assert.isAtMost(distance(values, expected), 2 ** -23);
  close([error], [distance(values, expected)], 0, 2 ** -23, "error");
  close([residual], [residualOf(values)], 1e-3, 1e-10, "residual");
  return { residual, least: residualOf(expected.map(Math.fround)) };
}

async function solveLine(gpu, n, weight) {
  const [a, b] = [line(n, weight), range(n, () => 1)];
  const expected = range(n, (i) => ((i + 1) * (n - i)) / a[0]);
  const { residual, least } = checkResult(await cg(sparse(gpu, a), gpu.stream(b)), a, b, expected);
  assert.isAtMost(residual, 1.2 * least);
}

it("cg gets to the float32 nearest the solution, and to its residual", ["smoke"], (gpu) => solveLine(gpu, 24, 1.05));

it("cg does so on a Laplacian of 1,000 points", ["smoke", "slow"], (gpu) => solveLine(gpu, 1000, 1));

it("cg does so on a network whose links differ a millionfold", async (gpu) => {
  const [n, next] = [40, seeded(3)];
  const exact = new Float64Array(n * n).with(0, 1);
  for (let i = 1; i < n; i++) {
    const [j, weight] = [next.int(0, i - 1), 10 ** (6 * next() - 1)];
    for (const [at, sign] of [
      [i * n + i, 1],
      [j * n + j, 1],
      [i * n + j, -1],
      [j * n + i, -1],
    ])
      exact[at] += sign * weight;
  }
  const [a, b] = [Float32Array.from(exact), range(n, () => 1)];
  const { least } = checkResult(await cg(sparse(gpu, a), gpu.stream(b)), a, b);
  assert.isAbove(least, 0.01);
});

it("a small residual is not taken for a small error, at any scale", async (gpu) => {
  const next = seeded(5);
  for (let round = 0; round < 8; round++) {
    const [solver, wind] = round % 2 ? [cg, 0] : [bicgstab, 0.02];
    const n = next.int(2, 50);
    const a = line(n, 10 ** (20 * next() - 10), wind);
    const b = Float32Array.from(product(a, uniform([n], round), n, n, 1));
    // Fixing an unknown by a huge diagonal entry leaves the other rows no weight in the residual.
    if (round >= 4) [a[0], b[0]] = [a[0] * 1e20, a[0] * 1e20];
    const matrix = round % 4 < 2 ? sparse(gpu, a) : gpu.stream(a, [n, n]);
    checkResult(await solver(matrix, gpu.stream(b)), a, b);
  }
});

it("a system near either end of float32's range is solved as well, and is left as it was", async (gpu) => {
  for (const weight of [1.05e-35, 1.05e35])
    for (const solver of [cg, bicgstab]) {
      const [a, b] = [line(7, weight), uniform([7], 2).map((value) => value * weight)];
      const [matrix, side] = [sparse(gpu, a), gpu.stream(b)];
      for (const _ of range(2)) checkResult(await solver(matrix, side), a, b);
    }
});

it("a tolerance is met by the true residual, or is refused", async (gpu) => {
  const [a, b] = [line(30, 1.05), range(30, () => 1)];
  const least = distance(product(a, eliminate(a, b, 30).x.map(Math.fround), 30, 30, 1), b);
  for (const solver of [cg, bicgstab]) {
    const solve = (tolerance) => solver(sparse(gpu, a), gpu.stream(b), { tolerance });
    assert.isAtMost(distance(product(a, (await solve(1.5 * least)).x.readSync(), 30, 30, 1), b), 1.5 * least);
    await failure(() => solve(least / 2), ConvergenceError, /float32 allows no less/);
  }
});

/** The Laplacian of a square grid with no fixed point, which is singular. */
function grid(side, weight = () => 1) {
  const n = side * side;
  const a = new Float64Array(n * n);
  for (let i = 0; i < n; i++)
    for (const j of [(i + 1) % side ? i + 1 : n, i + side].filter((j) => j < n)) {
      const link = weight();
      for (const at of [i * n + i, j * n + j]) a[at] += link;
      for (const at of [i * n + j, j * n + i]) a[at] -= link;
    }
  return Float32Array.from(a);
}

const centred = (values) => Array.from(values, (value) => value - values.reduce((a, b) => a + b) / values.length);

it("a singular system that is consistent but for rounding is solved", ["smoke"], async (gpu) => {
  const a = gpu.stream([1, -1, 0, -1, 2, -1, 0, -1, 1], [3, 3]);
  const { x, residual } = await cg(a, gpu.stream([0.1, 0.2, -0.3]));
  close(centred(x.readSync()), centred([0.4, 0.3, 0]), 0, 1e-7);
  assert.isAtMost(residual, 2e-7);
});

it("so are Neumann grids and weighted graphs, in few iterations, but not inconsistent ones", ["slow"], async (gpu) => {
  const next = seeded(8);
  for (const [side, weight] of [[4], [12], [7, () => 0.5 + next()]]) {
    const [n, a] = [side * side, grid(side, weight)];
    const dipole = range(n, (i) => (i === 0) - (i === n - 1));
    const b = Float32Array.from(weight ? dipole : centred(uniform([n], side)));
    // To tie one point to the ground picks one of the solutions.
    const expected = centred(eliminate(a.with(0, a[0] + 1), b, n).x);
    for (const solver of [cg, bicgstab]) {
      const { x, residual, iterations } = await solver(sparse(gpu, a), gpu.stream(b));
      assert.isAtMost(distance(centred(x.readSync()), expected), 5e-6);
      assert.isAtMost(residual, 2e-6);
      assert.isAtMost(iterations, 500);
      const error = solver === cg ? NotPositiveDefiniteError : ConvergenceError;
      if (n < 50) await failure(() => solver(sparse(gpu, a), gpu.stream(b).add(0.01)), error, /definite|converge/);
    }
  }
});

it("a limit that cuts refinement short is an error, however small the residual", (gpu) =>
  failure(
    () => cg(sparse(gpu, line(24, 1.05)), gpu.ones([24]), { maxIterations: 14 }),
    ConvergenceError,
    /as accurate as float32 allows/,
  ));

it("bicgstab solves indefinite systems, which cg refuses", ["slow"], async (gpu) => {
  const next = seeded(9);
  for (const [n, diagonal] of [[50, 1.9], [100, 1.99], ...range(4, () => [next.int(10, 150), 2 - 0.3 * next()])]) {
    const [a, b] = [line(n, 1).map((value) => (value === 2 ? diagonal : value)), range(n, () => 1)];
    const result = await bicgstab(sparse(gpu, a), gpu.stream(b));
    checkResult(result, a, b);
    assert.isAtMost(result.iterations, 15 * n);
    if (diagonal < 2 * Math.cos(Math.PI / (n + 1)))
      await failure(() => cg(sparse(gpu, a), gpu.stream(b)), NotPositiveDefiniteError, /not positive definite/);
  }
});

it("what float32 cannot solve is an error that names the cause", async (gpu) => {
  const hilbert = Float32Array.from({ length: 100 }, (_, i) => 1 / (1 + (i % 10) + Math.floor(i / 10)));
  const side = Float32Array.from(product(hilbert, uniform([10], 1), 10, 10, 1));
  const solve = (options) => bicgstab(gpu.stream(hilbert, [10, 10]), gpu.stream(side), options);
  await failure(() => solve({ maxIterations: 40 }), ConvergenceError, /did not converge/);
  assert.isAtMost((await solve({ tolerance: 1e-4 })).residual, 1e-4);
  await failure(
    () => cg(sparse(gpu, line(40, 1, 0.5)), gpu.ones([40])),
    NotPositiveDefiniteError,
    /not symmetric; use bicgstab/,
  );
  await failure(() => cg(gpu.eye(2).mul(1e20), gpu.full([2], 1e-25)), ArgumentError, /too small/);
});
