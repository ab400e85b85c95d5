// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import * as raytracer from "../../demos/raytracer/demo.ts";
import { readObj, tablesOf, teapot } from "../../demos/raytracer/mesh.ts";
import { close, range, seeded } from "../support/check.ts";
import { cross, dot, minus } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());

test("files read alike however they were saved, and others are refused", () => {
  const resaved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
  expect(readObj(square)).toHaveLength(2);
  expect(readObj(resaved(square))).toEqual(readObj(square));
  expect(readObj(square.replaceAll("\n", "\r"))).toEqual(readObj(square));
  expect(() => readObj("# nothing")).toThrow(/0 triangles/);
});

test("hits are brute force's, and a white furnace stays white", () => {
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
