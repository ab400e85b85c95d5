// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import { start } from "../../demos/collisions/demo.ts";
import { kernels, sortByCell } from "../../demos/collisions/particles.ts";
import { close, range, seeded } from "../support/check.ts";
import { rowsOf, total } from "./vectors.ts";

const [gpu, cpu] = await Promise.all(["webgl2", "cpu"].map((backend) => createDevice({ backend })));
afterAll(() => [gpu, cpu].map((device) => device.dispose()));

const TOTAL_MASS = 1000;
const begin = (scene, count) => cpu.scope(() => start(cpu, { scene, count: String(count) }));
const run = (simulation, frames) => range(frames, () => cpu.scope(() => void simulation.frame()));

/** The kinetic energy, and the size of the momentum. */
function motionOf(bodies, masses = bodies.map(() => 1)) {
  const sum = (term) => total(bodies.map(([, , u, v], i) => masses[i] * term(u, v)));
  return [sum((u, v) => (u * u + v * v) / 2), Math.hypot(...range(2, (k) => sum((...velocity) => velocity[k])))];
}

/** The force on a particle and its share of the springs' energy, by trying all the others. */
function springsOn([x, y, u, v], bodies, grid) {
  const walls = [x, y].map((at, k) => Math.max(0.5 - at, 0) - Math.max(at + 0.5 - grid[k], 0));
  const force = walls.map((depth) => 0.2 * depth);
  let energy = 0.1 * Math.hypot(...walls) ** 2;
  for (const other of bodies) {
    const [dx, dy] = [x - other[0], y - other[1]];
    const distance = Math.sqrt(dx * dx + dy * dy);
    if (distance === 0 || distance >= 1) continue;
    const push = 0.2 * (1 - distance) - (0.01 * (dx * (u - other[2]) + dy * (v - other[3]))) / distance;
    force[0] += (push * dx) / distance;
    force[1] += (push * dy) / distance;
    energy += 0.05 * (1 - distance) ** 2;
  }
  return { force, energy };
}

/** The pull on a star and the potential there, by summing over all the others. */
function fieldAt(i, stars, masses) {
  const field = [0, 0, 0];
  for (let j = 0; j < stars.length; j++) {
    if (j === i) continue;
    const [dx, dy] = [stars[j][0] - stars[i][0], stars[j][1] - stars[i][1]];
    const inverse = 1 / Math.sqrt(dx * dx + dy * dy + 0.2 ** 2);
    field[0] += masses[j] * dx * inverse ** 3;
    field[1] += masses[j] * dy * inverse ** 3;
    field[2] -= masses[j] * inverse;
  }
  return field;
}

test("the particles' forces are brute force's, and conserve momentum", () => {
  const [next, grid] = [seeded(1), [60, 50]];
  const bodies = gpu.stream(
    range(700, () => [15 + 30 * next(), 15 + 20 * next(), 0.1 * next() - 0.03, 0.1 * next() - 0.05]),
  );
  const momentum = () => [2, 3].map((k) => total(rowsOf(bodies, 4).map((body) => body[k])));
  function step() {
    const { sorted, starts } = sortByCell(bodies, grid);
    kernels(gpu).collide(sorted, sorted, starts, grid, [0, 0, 0], bodies);
    return sorted;
  }
  const before = momentum();
  const old = rowsOf(step(), 4);
  close(
    rowsOf(bodies, 4).flatMap((body, i) => [body[2] - old[i][2], body[3] - old[i][3]]),
    old.flatMap((body) => springsOn(body, old, grid).force),
    0,
    1e-6,
  );
  for (let i = 0; i < 20; i++) gpu.scope(() => void step());
  close(momentum(), before, 0, 1e-4);
});

test("the particles' figures are a float64 loop's, after a push", async () => {
  const simulation = begin("particles", 1000);
  for (let i = 0; i < 120; i++) {
    simulation.drag(0.3, 0.3);
    run(simulation, 1);
  }
  const bodies = rowsOf(simulation.state.bodies, 4);
  const [kinetic, momentum] = motionOf(bodies);
  const springs = total(bodies.map((body) => springsOn(body, bodies, [88, 55]).energy));
  expect(Math.min(springs, momentum)).toBeGreaterThan(0.1);
  close(Object.values(await simulation.figures()), [1000, kinetic, kinetic + springs, momentum], 1e-5);
});

test("the ground is dark under 100,000 particles", () => {
  expect([...begin("particles", 100_000).frame().readSync().subarray(0, 4)]).toEqual([9, 12, 22, 255]);
});

test("gravity runs all of 100,000 stars, and the mesh's pulls are the direct sum's within 3% of the greatest", async () => {
  const simulation = begin("gravity", 100_000);
  run(simulation, 2);
  const { state } = simulation;
  const [stars, masses, pulls] = [rowsOf(state.stars, 4), state.masses.readSync(), rowsOf(state.pulls, 2)];
  expect([stars.length, (await simulation.figures()).Stars]).toEqual([100_000, 100_000]);
  const some = range(40, (i) => 2499 * i);
  const expected = some.flatMap((i) => fieldAt(i, stars, masses).slice(0, 2));
  const got = some.flatMap((i) => pulls[i]);
  close(got, expected, 0, 0.03 * Math.max(...expected));
});

test("the stars keep their energy and momentum through a passage, and the figures are a float64 loop's", async () => {
  const simulation = begin("gravity", 1000);
  simulation.drag(0.9, 0.9);
  run(simulation, 1);
  const before = await simulation.figures();
  run(simulation, 250);
  const after = await simulation.figures();
  expect(after["Kinetic energy"]).toBeGreaterThan(1.1 * before["Kinetic energy"]);
  close([after["Total energy"]], [before["Total energy"]], 0.005);
  close([after.Momentum], [before.Momentum], 0, 1e-6 * TOTAL_MASS);

  const [stars, masses] = [rowsOf(simulation.state.stars, 4), simulation.state.masses.mul(TOTAL_MASS).readSync()];
  const [kinetic, momentum] = motionOf(stars, masses);
  const potential = total(stars.map((_, i) => (masses[i] * fieldAt(i, stars, masses)[2]) / 2)) / TOTAL_MASS;
  expect(momentum).toBeGreaterThan(1);
  close([after["Kinetic energy"], after.Momentum], [kinetic, momentum], 1e-4);
  close([after["Total energy"] - kinetic], [potential], 0.02);
});
