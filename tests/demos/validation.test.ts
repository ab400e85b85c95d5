// @module-tag slow
import { readFileSync } from "node:fs";
import { createDevice } from "brooklet";
import { imread } from "brooklet/cv";
import { afterAll, expect, test } from "vitest";
import * as collisions from "../../demos/collisions/demo.ts";
import { flow } from "../../demos/fluid/demo.ts";
import * as panorama from "../../demos/panorama/demo.ts";
import { register } from "../../demos/panorama/register.ts";
import { replicasOf, sample } from "../../demos/protein/demo.ts";
import { modelOf, readResidues } from "../../demos/protein/model.ts";
import * as raytracer from "../../demos/raytracer/demo.ts";
import { readObj, tablesOf, teapot } from "../../demos/raytracer/mesh.ts";
import * as signals from "../../demos/signals/demo.ts";
import { ELLIPSES, mri } from "../../demos/signals/mri.ts";
import * as vision from "../../demos/vision/demo.ts";
import known from "../reference/panorama.json";
import { close, range, same, seeded } from "../support/check.ts";
import { cornerError } from "../support/homography.ts";
import { photo, upload } from "../support/oracle.ts";

const [gpu, cpu] = await Promise.all(["webgl2", "cpu"].map((backend) => createDevice({ backend })));
afterAll(() => [gpu, cpu].map((device) => device.dispose()));

const minus = (a, b) => a.map((x, k) => x - b[k]);
const dot = (a, b) => a.reduce((sum, x, k) => sum + x * b[k], 0);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const rowsOf = (stream, width) =>
  range(stream.size / width, ((all) => (i) => [...all.subarray(i * width, (i + 1) * width)])(stream.readSync()));
const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

test("fluid: the lid-driven cavity at Re 100 is within 3% of Ghia, Ghia and Shin's centre lines", () => {
  // Tables I and II of J. Comput. Phys. 48 (1982), with y and v upward.
  const U = {
    0.0547: -0.03717,
    0.1719: -0.1015,
    0.2813: -0.15662,
    0.4531: -0.2109,
    0.6172: -0.13641,
    0.7344: 0.00332,
    0.8516: 0.23151,
    0.9531: 0.68717,
    0.9766: 0.84123,
  };
  const V = {
    0.0625: 0.09233,
    0.1563: 0.16077,
    0.2344: 0.17527,
    0.5: 0.05454,
    0.8047: -0.24533,
    0.8594: -0.22445,
    0.9063: -0.16914,
    0.9688: -0.05906,
  };
  const [n, lid] = [40, 0.5];
  const state = { velocity: gpu.zeros([n, n, 2]), pressure: gpu.zeros([n, n]) };
  for (let step = 0; step < (9 * n) / lid; step++) gpu.scope(() => flow(state, { viscosity: (lid * n) / 100, lid }));
  const cells = rowsOf(state.velocity, 2);
  const between = (at, place) => at(Math.floor(place)) * (1 - (place % 1)) + at(Math.floor(place) + 1) * (place % 1);
  close(
    Object.keys(U).map((y) => between((row) => cells[row * n + n / 2][0], (1 - y) * n - 0.5) / lid),
    Object.values(U),
    0,
    0.03,
  );
  close(
    Object.keys(V).map((x) => -between((column) => cells[(n / 2) * n + column][1], x * n - 0.5) / lid),
    Object.values(V),
    0,
    0.03,
  );
});

/** The Gō model's energy, from its definition. */
function energyOf(x, { native, contacts }) {
  let energy = 0;
  for (const [i, [length, angle, cos, sin]] of native.entries()) {
    const [a, b, c] = range(3, (k) => x[i + k + 1] && minus(x[i + k + 1], x[i + k]));
    if (a) energy += 100 * (Math.hypot(...a) - length) ** 2;
    if (b) energy += 20 * (Math.acos(-dot(a, b) / Math.hypot(...a) / Math.hypot(...b)) - angle) ** 2;
    const twist = c
      ? Math.atan2(Math.hypot(...b) * dot(a, cross(b, c)), dot(cross(a, b), cross(b, c))) - Math.atan2(sin, cos)
      : 0;
    energy += 1 - Math.cos(twist) + (1 - Math.cos(3 * twist)) / 2;
    for (let j = i + 4; j < x.length; j++) {
      const s = (contacts[i][j] || 4) / Math.hypot(...minus(x[i], x[j]));
      energy += contacts[i][j] ? 5 * s ** 12 - 6 * s ** 10 : s ** 12;
    }
  }
  return energy;
}

test("protein: forces are the energy's gradient, and energy is conserved with no thermostat", () => {
  const [model, replicas] = [modelOf(sample), replicasOf(gpu, sample, 1, "folded")];
  replicas.run(200, { temperature: 0.6, friction: 2, dt: 0.01 });
  const x = rowsOf(replicas.state.x, 4).map((bead) => bead.slice(0, 3));
  const moved = (i, by) =>
    energyOf(x.with(Math.floor(i / 3), x[Math.floor(i / 3)].with(i % 3, x[Math.floor(i / 3)][i % 3] + by)), model);
  const { forces, totals } = replicas.measure(0.01);
  close(
    forces,
    range(3 * x.length, (i) => (moved(i, -1e-5) - moved(i, 1e-5)) / 2e-5),
    1e-4,
    2e-3,
  );
  const [potential, kinetic] = totals.readSync();
  close([potential], [energyOf(x, model)], 0, 1e-2);
  replicas.run(1500, { temperature: 0, friction: 0, dt: 0.01 });
  close(
    [total([...replicas.measure(0.01).totals.readSync().subarray(0, 2)])],
    [potential + kinetic],
    0,
    0.01 * kinetic,
  );
});

test("protein: from an extended chain, 80% of the native contacts form", () => {
  const replicas = replicasOf(cpu, sample, 2);
  const best = () => cpu.scope(() => replicas.measure().totals.take(2, 1).max().readSync()[0]);
  expect(best()).toBeLessThan(0.1);
  for (let round = 0; round < 100 && best() < 0.8; round++) replicas.run(1000, { temperature: 0.7 });
  expect(best()).toBeGreaterThanOrEqual(0.8);
});

test("files read alike however they were saved, and others are refused", () => {
  const resaved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(readResidues(resaved(readFileSync("demos/protein/1lcd.pdb", "utf8").replace(/^(?!ATOM).*\n/gm, "")))).toEqual(
    sample,
  );
  const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
  expect(readObj(square)).toHaveLength(2);
  expect(readObj(resaved(square))).toEqual(readObj(square));
  expect(readObj(square.replaceAll("\n", "\r"))).toEqual(readObj(square));
  expect(
    readResidues(
      readFileSync("demos/protein/1lcd.pdb", "utf8").replace(/^ATOM.*/m, (line) => line.replaceAll(" ", "\u00A0")),
    ),
  ).toEqual(sample);
  expect(() => readResidues(square)).toThrow(/0 residues/);
  expect(() => readObj("# nothing")).toThrow(/0 triangles/);
});

test("collisions: the contacts are brute force's, and momentum is conserved", () => {
  const next = seeded(1);
  const bodies = gpu.stream(
    range(700, () => [15 + 30 * next(), 15 + 20 * next(), 0.1 * next() - 0.03, 0.1 * next() - 0.05]),
  );
  const momentum = () => [2, 3].map((k) => total(rowsOf(bodies, 4).map((body) => body[k])));
  const before = momentum();
  const { sorted, contacts } = collisions.collide(bodies, [60, 50]);
  const places = rowsOf(sorted, 4);
  same(
    contacts,
    places.map((a) => places.filter((b) => Math.hypot(a[0] - b[0], a[1] - b[1]) < 1).length - 1),
  );
  for (let step = 0; step < 20; step++) gpu.scope(() => bodies.write(collisions.collide(bodies, [60, 50]).next));
  close(momentum(), before, 0, 1e-4);
  const stars = range(101, () => range(4, next));
  const pulls = rowsOf(collisions.kernels(gpu).gravity(stars, stars), 4);
  close(
    range(3, (k) => total(pulls.map((pull, i) => pull[k] * stars[i][3]))),
    [0, 0, 0],
    0,
    1e-3,
  );
});

test("raytracer: hits are brute force's, and a white furnace stays white", () => {
  const [mesh, next] = [teapot(3), seeded(2)];
  const [nodes, triangles, normals] = Object.values(tablesOf(mesh)).map((rows) => gpu.stream(rows));
  const rays = range(300, () => [range(3, () => 4 * next() - 2), [next() - 0.5, next(), next() - 0.5]]).map(
    ([from, to]) => [from, minus(to, from)],
  );
  function distanceTo([from, toward], { corners }) {
    const normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
    const t = dot(minus(corners[0], from), normal) / dot(toward, normal);
    const point = from.map((x, k) => x + t * toward[k]);
    return t > 0 &&
      corners.every((corner, k) => dot(cross(minus(corners[(k + 1) % 3], corner), minus(point, corner)), normal) >= 0)
      ? t
      : 1e9;
  }
  const { hits, trace } = raytracer.kernels(gpu);
  const expected = rays.map((ray) => Math.min(...mesh.map((triangle) => distanceTo(ray, triangle))));
  expect(expected.filter((t) => t < 1e9).length).toBeGreaterThan(150);
  close(hits(nodes, triangles, ...range(2, (k) => rays.map((ray) => ray[k]))).take(0, 1), expected, 1e-4, 1e-5);
  const sum = gpu.zeros([20, 32, 4]);
  for (let seed = 0; seed < 8; seed++)
    trace(sum, nodes, triangles, normals, raytracer.eyeAt(0.5, 0.35), 0.3, 200, true, seed, sum);
  // A path that slips in under the lid may not find its way out again.
  close([sum.slice(null, [null, null, 3]).mean().readSync()[0] / 8], [1], 0.002);
});

test("vision: a known shift is recovered", async () => {
  const image = upload(gpu, await photo({ channels: 1 }));
  const [before, after] = [{}, { dx: 3.25, dy: -2.5 }].map((shift) =>
    vision.framed(image, [160, 256], { zoom: 1.5, ...shift }),
  );
  const points = vision.features(before, 12).clip(20, [235, 139]);
  const moves = rowsOf(vision.follow(before, after, points).nextPts.sub(points), 2);
  close(
    range(2, (k) => moves.map((move) => move[k]).sort((a, b) => a - b)[6]),
    [3.25, -2.5],
    0,
    0.1,
  );
});

test("panorama: a known homography is recovered within a pixel, and photographs that do not overlap are refused", async () => {
  const paths = [
    "demos/jobs/data/raccoon-left.jpg",
    "demos/jobs/data/raccoon-right.jpg",
    "tests/reference/photos/camera.jpg",
  ];
  const [left, right, other] = await Promise.all(paths.map((path) => imread(cpu, path)));
  expect(cornerError(register(left, right).homography, known.homography, known.overlap)).toBeLessThan(1);
  expect(() => register(left, other)).toThrow(/do not seem to overlap/);
  expect(() => register(left, cpu.zeros([99, 99, 3], "uint8"))).toThrow(/do not seem to overlap: only 0/);
  for (const zoom of [0.7, 1.5]) {
    const sample = await panorama.start(cpu, { turn: 30, zoom });
    expect(sample.figures()["Error, pixels"]).toBeLessThan(1);
  }
});

test("signals: the echo's delay, and the phantom, are recovered", async () => {
  const radar = signals.start(gpu, { view: "radar" });
  radar.next();
  expect(await radar.figures()).toEqual({ "True delay": 48, "Found delay": 48, "True shift": 3, "Found shift": 3 });
  const n = 128;
  const densityAt = (x, y) =>
    total(
      ELLIPSES.map(([density, a, b, cx, cy, degrees]) => {
        const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
        return Math.hypot(((x - cx) * cos + (y - cy) * sin) / a, ((y - cy) * cos - (x - cx) * sin) / b) < 1
          ? density
          : 0;
      }),
    );
  const errors = mri(gpu, n, signals.kernels(gpu))
    .rebuild(n)
    .readSync()
    .map((value, i) => Math.abs(value - densityAt((2 * (i % n)) / n - 1, 1 - (2 * Math.floor(i / n)) / n)));
  // A finite set of frequencies rings beside each edge.
  expect(total(errors) / errors.length).toBeLessThan(0.025);
  expect(errors.sort()[(n * n) / 2]).toBeLessThan(0.01);
});

test("a PDB file with two residues in one place is refused", () => {
  const lines = [1, 2, 3, 4, 5].map((i) => `ATOM      ${i}  CA  ALA A   ${i}       0.000   0.000   0.000`);
  expect(() => readResidues(lines.join("\n"))).toThrow(/same place/);
});
