import { ArgumentError, CompileError } from "brooklet";
import { assert } from "chai";
import { clamp, failure, range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("structs and arrays");

const TYPES = `
  typedef struct { float2 at; int id; } Point;
  typedef struct ray_t { Point from; fixed glow; bool isLit; } Ray;`;

test("a nested struct is a stream, a gather, a constant and an output, as an object of its fields", (gpu) => {
  const { k } = gpu.compile(`${TYPES}
    kernel void k(Ray ray<>, Point others[], Point shift, out Ray r<>) {
      r = ray;
      r.from.at += others[ray.from.id].at.yx + shift.at;
      r.from.id = others[99].id * shift.id;
      r.isLit = !r.isLit;
    }`);
  const ray = { from: { at: [1, 2, 3, 4], id: [1, 0] }, glow: Uint8Array.of(7, 255), isLit: Uint8Array.of(1, 0) };
  const r = k(ray, { at: [10, 20, 30, 40], id: [5, 6] }, { at: [100, 200], id: 3 });
  assert.hasAllKeys(r, ["from", "glow", "isLit"]);
  assert.deepEqual([r.from.at.shape, r.from.id.dtype, r.glow.dtype], [[2, 2], "int32", "uint8"]);
  same(r.from.at, [141, 232, 123, 214]);
  same(r.from.id, [18, 18]);
  same(r.glow, [7, 255]);
  same(r.isLit, [0, 1]);
  assert.strictEqual(k(r, r.from, { at: [0, 0], id: 1 }, r).from.at, r.from.at);
  same(r.from.at, [355, 355, 337, 337]);
});

test("a missing field is named", async (gpu) => {
  const { k } = gpu.compile(`${TYPES} kernel void k(Point p<>, out int r<>) { r = p.id; }`);
  await failure(() => k({ at: [1, 2] }), ArgumentError, /'p\.id' is missing/);
});

test("a struct is returned, chosen, copied and reduced whole", (gpu) => {
  const { pick, lowest } = gpu.compile(`${TYPES}
    kernel Point make(float x, int id) { Point p = { x, -x, id }; return p; }
    kernel void pick(float x<>, out Point r<>) {
      Point a = make(x, 1), b = a, unset;
      b.id = make(0, 7).id;
      r = x > 1 ? a : x > 0 ? b : unset;
    }
    reduce void lowest(Point p<>, reduce Point r<>) { if (p.at.y < r.at.y) r = p; }`);
  const points = pick([0, 1, 3, 2]);
  same(points.at, [0, 0, 1, -1, 3, -3, 2, -2]);
  same(points.id, [0, 7, 1, 1]);
  same(lowest(points).at, [3, -3]);
});

test("braces fill in order, with or without inner ones, and the rest is zero", (gpu) => {
  const { k } = gpu.compile(`${TYPES}
    kernel void k(int x<>, out int4 a<>, out float4 b<>) {
      int flat[2][3] = { 1, x, 3, 4 }, rows[][2] = { { 5 }, { 6, 7 } };
      Point points[2] = { { { 8, 9 }, 10 }, { float2(x, 11) } };
      a = int4(flat[0][1], flat[1][0] + flat[1][2], rows[0][0] + rows[0][1], rows[1][1]);
      b = float4(points[0].at.y, points[0].id, points[1].at + points[1].id);
    }`);
  const [a, b] = k([2]);
  same(a, [2, 4, 5, 7]);
  same(b, [9, 10, 2, 11]);
});

test("a local array is read and written at any index", ["core"], (gpu) => {
  const { k } = gpu.compile(`const int N = 2 + 3; const int SQUARES[] = { 0, 1, 4, 9, 16 };
    kernel void k(int i<>, out int2 r<>) {
      int a[N];
      a[clamp(i, 0, N - 1)] = 7; a[clamp(i + 1, 0, N - 1)] += 1;
      for (int k = 0; k < N; k++) r.x = 10 * r.x + a[k];
      r.y = SQUARES[max(i, 0) * 0.5];
    }`);
  const indices = range(12, (i) => i - 2);
  const expected = indices.flatMap((i) => {
    const a = [0, 0, 0, 0, 0];
    a[clamp(i, 0, 4)] = 7;
    a[clamp(i + 1, 0, 4)] += 1;
    return [Number(a.join("")), clamp(i >> 1, 0, 4) ** 2];
  });
  same(k(indices), expected);
});

test("an insertion sort in a local array", (gpu) => {
  const { median } = gpu.compile(`kernel void median(int g[], out int r<>) {
    int a[7];
    for (int i = 0; i < 7; i++) {
      int value = g[7 * instance().x + i], k = i;
      for (; k > 0 && a[k - 1] > value; k--) a[k] = a[k - 1];
      a[k] = value;
    }
    r = a[3];
  }`);
  const data = range(7 * 9, (i) => (i * i * 37) % 101);
  same(
    median.over([9])(data),
    range(9, (i) => data.slice(7 * i, 7 * i + 7).sort((a, b) => a - b)[3]),
  );
});

test("a local or const array stands for a gather, with its shape and vector indices", (gpu) => {
  const { k } = gpu.compile(`const float TABLE[2][3] = { 1, 2, 3, 4, 5, 6 };
    kernel float4 look(float g[][], float2 p) { return float4(g[p], g[p.y][p.x], shapeof(g).xy); }
    kernel float4 forward(float g[][], float2 p) { return look(g, p) + 100 * shapeof(g).z; }
    kernel void k(float2 p<>, float g[][], out float4 a<>, out float4 b<>, out float4 c<>) {
      float own[2][3] = { 1, 2, 3, 4, 5, 6 };
      a = forward(own, p); b = forward(TABLE, p); c = forward(g, p);
    }`);
  const table = gpu.stream([1, 2, 3, 4, 5, 6], [2, 3]);
  for (const r of k([2, 0, -1, 7], table)) same(r, [103, 103, 103, 102, 104, 104, 103, 102]);
});

test("any kernel can be called: with expressions for streams, and a forwarded stream keeps its position", (gpu) => {
  const { outer } = gpu.compile(`
    reduce void add(float x<>, reduce float r<>) { r += x; }
    kernel void where(float x<>, out float2 r<>) { r = float2(x, indexof(x).x + 10 * shapeof(x).x); }
    kernel void middle(float x<>, out float2 r<>) { where(x, r); }
    kernel void outer(float once<>, float x<>, out float2 a<>, out float2 b<>) {
      middle(once, a); middle(2 * x + 1, b); add(x, a.x);
    }`);
  const [a, b] = outer([5], [1, 2, 3]);
  same(a, [6, 10, 7, 10, 8, 10]);
  same(b, [3, 30, 5, 31, 7, 32]);
});

test("recursion is an error, through another kernel too", async (gpu) => {
  const sources = [
    "kernel int f(int n) { return n ? f(n - 1) : 0; }",
    "kernel void f(int n<>, out int r<>) { g(n, r); } kernel void g(int n<>, out int r<>) { f(n, r); }",
  ];
  for (const source of sources) await failure(() => gpu.compile(source), CompileError, /recursion/);
});
