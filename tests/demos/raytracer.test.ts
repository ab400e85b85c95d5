// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import { cameraOf } from "../../demos/raytracer/camera.ts";
import * as raytracer from "../../demos/raytracer/demo.ts";
import { teapot } from "../../demos/raytracer/mesh.ts";
import { readObj } from "../../demos/raytracer/obj.ts";
import { tablesOf, upload } from "../../demos/raytracer/tree.ts";
import { close, range, seeded } from "../support/check.ts";
import { box, polygon, torus, U } from "./files/meshes.ts";
import { cross, dot, minus, total } from "./vectors.ts";

// The gallery's own bound on loops.
const gpu = await createDevice({ backend: "webgl2", maxIterations: 50_000 });
afterAll(() => gpu.dispose());

const read = (text, progress) => readObj(new File([text], "model.obj"), progress);
const pointsOf = (numbers) => range(numbers.length / 3, (i) => [...numbers.subarray(3 * i, 3 * i + 3)]);
const trianglesOf = (numbers) => range(numbers.length / 9, (i) => pointsOf(numbers.subarray(9 * i, 9 * i + 9)));
const areaOf = ([a, b, c]) => Math.hypot(...cross(minus(b, a), minus(c, a))) / 2;
const unit = (vector) => vector.map((x) => x / Math.hypot(...vector));
const VERTICES = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const SQUARE = `${VERTICES}f 1 2 3 4\n`;

test.each([
  ["a byte order mark and CRLF", `\uFEFF${SQUARE.replaceAll("\n", "\r\n")}`],
  ["CR", SQUARE.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\uFEFF${SQUARE}`, "utf16le")],
  ["tabs", SQUARE.replaceAll(" ", "\t ")],
  ["trailing comments", SQUARE.replaceAll("\n", " # 1 2 C:\\models\\\n")],
  ["a loose edge and a point", `${SQUARE}v 50 50 50\nl 1 5\np 5`],
  ["negative indices", `v 7 7 7\n${VERTICES}f -4 -3 -2 -1\nv 8 8 8`],
  ["continued lines", `${VERTICES.replace("v 1 1", "v 1 \\\r\n1")}f 1 2\\\n3 \\ \n 4`],
  ["colours and texture coordinates", `${VERTICES.replaceAll("\n", " 1 0 0\n")}vt 0 0\nf 1/1 2/1 3/1 4/1`],
  ["normals that are missing or zero", `${VERTICES}vn 0 0 0\nf 1//1 2//1 3//7 4//7`],
  ["faces before their vertices", `f 1 2 3 4\n${VERTICES}`],
  ["a face with no area", `${SQUARE}f 1 1 2`],
  ["map coordinates", polygon([0, 0, 1, 0, 1, 1, 0, 1], (x, y) => [x + 5e8, y + 4e9, 0])],
])("a square reads alike with %s", async (_, text) => {
  const mesh = await read(text);
  expect(trianglesOf(mesh.positions).map(areaOf)).toEqual([
    expect.closeTo(1.25 ** 2 / 2),
    expect.closeTo(1.25 ** 2 / 2),
  ]);
  expect(mesh).toEqual(await read(SQUARE));
});

test.each([
  ["", "it is empty"],
  ["<b>no</b>", "it lists no vertices"],
  [`${VERTICES}l 1 2\np 3`, "it has no faces"],
  [`${VERTICES}f 1 2 5`, "the face on line 5 names a vertex"],
  [`${VERTICES}f 0 1 2`, "the face on line 5 names a vertex"],
  [`${VERTICES}f 1 2 -5`, "the face on line 5 names a vertex"],
  [`v 0 0 0\nv 1,5 0 0`, "the vertex on line 2 is not three numbers"],
  [`v 0 0`, "the vertex on line 1 is not three numbers"],
  [`${VERTICES}f 1 1 1`, "its faces have no area"],
])("%j is refused: %s", (text, cause) => expect(read(text)).rejects.toThrow(cause));

test("a file past a limit is refused", async () => {
  await expect(read(`f${" 1".repeat(10_001)}`)).rejects.toThrow("the limit is 10,000 corners to a face");
  await expect(read(`f${" 1".repeat(5002)}\n`.repeat(101))).rejects.toThrow("the limit is 500,000 triangles");
  await expect(readObj({ size: 100_000_001 })).rejects.toThrow("the limit is 100 MB");
});

test("a concave face keeps its area, in any plane and either way round", async () => {
  const planes = [
    [(x, y) => [x, y, 0], 2 / 4.8],
    [(x, y) => [y, 0, x], 2 / 3],
    [(x, y) => [0, x, -y], 2 / 4.8],
    [(x, y) => [x, 0.6 * y, 0.8 * y], 2 / 3],
  ];
  for (const [place, scale] of planes)
    for (const outline of [U, U.toReversed()]) {
      const { positions } = await read(polygon(outline, place));
      expect(total(trianglesOf(positions).map(areaOf))).toBeCloseTo(7 * scale ** 2, 5);
    }
});

test("a cube's faces are flat, even if its normals are averaged, and gentle normals are kept", async () => {
  const averaged = range(8, (i) => `vn ${[1, 2, 4].map((bit) => (i & bit ? 1 : -1)).join(" ")}\n`).join("");
  const withNormals = averaged + box().replace(/^f.*/gm, (face) => face.replace(/\d/g, "$&//$&"));
  for (const text of [box(), withNormals]) {
    const normals = pointsOf((await read(text)).normals);
    expect(normals.map((normal) => normal.map(Math.abs).sort())).toEqual(range(36, () => [0, 0, 1]));
  }
  const { normals } = await read(`${VERTICES}vn 0 3 4\nf 1//1 2//1 3//-1`);
  close(normals, range(3, () => [0, 0.6, 0.8]).flat(), 1e-6);
});

test("every shape is whole in the picture from every angle, and fills much of it from some", async () => {
  const texts = [box(), box([1, 9, 1]), box([9, 1, 1]), box([9, 0.01, 9]), polygon(U)];
  for (const mesh of [teapot(2), ...(await Promise.all(texts.map((text) => read(text))))])
    for (const tilt of [0.05, 0.4, 0.8, 1.2, 1.5]) {
      const reaches = range(24, (step) => {
        const { eye, target, focalLength } = cameraOf(mesh, { turn: (step * Math.PI) / 12, tilt }, 1.6, 1);
        const ahead = unit(minus(target, eye));
        const right = unit(cross(ahead, [0, 1, 0]));
        const shares = pointsOf(mesh.positions).map((point) => {
          const ray = minus(point, eye);
          const aside = Math.max(Math.abs(dot(ray, right)) / 0.8, Math.abs(dot(ray, cross(right, ahead))) / 0.5);
          return (focalLength * aside) / Math.max(dot(ray, ahead), 0);
        });
        return Math.max(...shares);
      });
      expect(Math.max(...reaches)).toBeLessThan(0.95);
      expect(Math.max(...reaches)).toBeGreaterThan(0.8);
    }
});

test("200,000 triangles load with progress, and are drawn within the bound on loops", async () => {
  const steps = [];
  const progress = (text, fraction) => steps.push([text, fraction]);
  const mesh = await read(torus(500, 200), progress);
  const simulation = raytracer.start(gpu, { gloss: 0, zoom: 1, mesh }, progress);
  expect(simulation.figures().Triangles).toBe(200_000);
  for (const stage of ["Reading the file", "Cutting faces into triangles", "Sorting 200,000 triangles"])
    expect(steps.findLast(([text]) => text === stage)[1]).toBeGreaterThan(0.75);
  const pixels = await simulation.frame().read();
  const reds = range(pixels.length / 4, (i) => pixels[4 * i] > 1.5 * pixels[4 * i + 2] + 30).filter(Boolean);
  expect(reds.length).toBeGreaterThan(1000);
});

test("triangles that share a centre make a tree", async () => {
  const { nodes } = tablesOf(await read(`${VERTICES}${"f 1 2 3\n".repeat(5)}`));
  expect(range(9, (node) => nodes[8 * node + 7]).filter((triangle) => triangle >= 0)).toEqual([0, 1, 2, 3, 4]);
});

test("hits are brute force's, and a white furnace stays white", () => {
  const [mesh, next] = [teapot(3), seeded(2)];
  const { nodes, triangles, normals } = upload(gpu, tablesOf(mesh));
  const rays = range(300, () => [range(3, () => 4 * next() - 2), [next() - 0.5, next(), next() - 0.5]]).map(
    ([from, to]) => [from, minus(to, from)],
  );
  function distanceTo([from, toward], corners) {
    const normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
    const t = dot(minus(corners[0], from), normal) / dot(toward, normal);
    const point = from.map((x, k) => x + t * toward[k]);
    return t > 0 &&
      corners.every((corner, k) => dot(cross(minus(corners[(k + 1) % 3], corner), minus(point, corner)), normal) >= 0)
      ? t
      : 1e9;
  }
  const { hits, trace } = raytracer.kernels(gpu);
  const all = trianglesOf(mesh.positions);
  const expected = rays.map((ray) => Math.min(...all.map((triangle) => distanceTo(ray, triangle))));
  expect(expected.filter((t) => t < 1e9).length).toBeGreaterThan(150);
  close(hits(nodes, triangles, ...range(2, (k) => rays.map((ray) => ray[k]))).take(0, 1), expected, 1e-4, 1e-5);
  const sum = gpu.zeros([20, 32, 4]);
  const camera = { eye: [1.441, 1.417, 2.638], target: [0, 0.4, 0], focalLength: 1.9 };
  for (let seed = 0; seed < 8; seed++) trace(sum, nodes, triangles, normals, camera, 0.3, 200, true, seed, sum);
  // A path that slips in under the lid may not find its way out again.
  close([sum.slice(null, [null, null, 3]).mean().readSync()[0] / 8], [1], 0.002);
});
