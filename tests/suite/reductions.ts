import { assert } from "chai";
import { close, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("reductions");

const LENGTHS = [1, 2, 3, 5, 31, 32, 33, 127, 129, 1024, 1025, 4099, 70_001];

// A product of 2×2 matrices: associative, even as it wraps, but not commutative.
const PRODUCT = "reduce void product(reduce int4 r<>, int4 m<>) { r = r.xxzz * m.xyxy + r.yyww * m.zwzw; }";
const multiply = (r, m) =>
  range(4, (i) => (Math.imul(r[i & 2], m[i & 1]) + Math.imul(r[(i & 2) + 1], m[(i & 1) + 2])) | 0);
const shears = (random, count) =>
  range(count, () => (random() < 0.5 ? [1, random.int(1, 9), 0, 1] : [1, 0, random.int(1, 9), 1]));

test("N elements take exactly N − 1 combines, with one compile", ["smoke"], (gpu) => {
  const { count } = gpu.compile("reduce void count(int x<>, reduce int r<>, int bonus) { r += x + bonus; }");
  count([0], undefined, 0);
  const { compiles } = gpu.stats();
  for (const n of LENGTHS) same(count(new Int32Array(n).fill(1), undefined, 1000), [n + 1000 * (n - 1)], `${n}`);
  // A stream of several textures is read by a program of its own.
  const isPaged = gpu.backend !== "cpu" && Math.max(...LENGTHS) > 4 * gpu.info.limits.maxTextureSize ** 2;
  assert.equal(gpu.stats().compiles, compiles + Number(isPaged));
});

test("order is kept, at every length", (gpu) => {
  const { product, last } = gpu.compile(`${PRODUCT} reduce void last(float x<>, reduce float r) { r = x; }`);
  const random = seeded(4);
  for (const n of LENGTHS) {
    const matrices = shears(random, n);
    same(product(undefined, matrices), matrices.reduce(multiply), `${n}`);
    same(last(range(n)), [n - 1]);
  }
});

test("there is no identity value", (gpu) => {
  const { top } = gpu.compile("reduce void top(float3 x<>, reduce float3 r<>) { r = max(r, x); }");
  for (const n of LENGTHS) same(top(range(n, (i) => [-5 - i, -1e30, i - n])), [-5, Math.fround(-1e30), -1]);
});

test("a combine may branch, loop and gather", ["slow"], (gpu) => {
  const { gcd, best } = gpu.compile(`
    reduce void gcd(int b<>, reduce int a<>) { while (b != 0) { int t = a % b; a = b; b = t; } }
    reduce void best(int i<>, reduce int r<>, float score[]) { if (score[i] > score[r]) r = i; }`);
  same(gcd(range(301, (i) => 42 * (i + 2))), [42]);
  same(
    best(
      range(1000),
      undefined,
      range(1000, (i) => (i * 37) % 500),
    ),
    [27],
  );
});

test("bytes are reduced without overflow or rounding on the way", ["slow"], async (gpu) => {
  const { total, light, brightest } = gpu.compile(`
    reduce void total(uint x<>, reduce uint r<>) { r += x; }
    reduce void light(fixed x<>, reduce float r<>) { r += x; }
    reduce void brightest(fixed x<>, reduce fixed r<>) { r = max(r, x); }`);
  const bytes = gpu.stream(Uint8Array.from(range(5000, (i) => i % 200)));
  assert.equal(await total(bytes).item(), 497_500);
  close(light(bytes), [497_500 / 255], 1e-6);
  assert.deepEqual(await brightest(bytes).read(), Uint8Array.of(199));
});

test("each element of a smaller target reduces one block, in order", (gpu) => {
  const { product } = gpu.compile(PRODUCT);
  const random = seeded(5);
  const shapes = [
    [[12], [4]],
    [
      [6, 40],
      [6, 1],
    ],
    [
      [40, 6],
      [1, 6],
    ],
    [
      [6, 40],
      [3, 2],
    ],
    [
      [6, 40],
      [2, 1],
    ],
    [
      [4, 6, 10],
      [2, 3, 5],
    ],
    [
      [4, 6, 10],
      [2, 1, 1],
    ],
    [
      [4, 6, 10],
      [1, 6, 1],
    ],
    [
      [3, 5],
      [3, 5],
    ],
    [[3, 5], [1]],
  ];
  for (const [shape, target] of shapes) {
    const matrices = shears(random, sizeOf(shape));
    const blocks = range(sizeOf(target), () => []);
    for (const [i, matrix] of matrices.entries()) {
      const at = (axis) =>
        Math.floor(((Math.floor(i / sizeOf(shape.slice(axis + 1))) % shape[axis]) * target[axis]) / shape[axis]);
      blocks[target.reduce((outer, size, axis) => outer * size + at(axis), 0)].push(matrix);
    }
    const result = product(
      gpu.zeros([...target, 4], "int32"),
      gpu.stream(Int32Array.from(matrices.flat()), [...shape, 4]),
    );
    same(
      result,
      blocks.flatMap((block) => block.reduce(multiply)),
      `${shape} to ${target}`,
    );
  }
});

test("row and column sums of a large table", ["slow"], (gpu) => {
  const { total } = gpu.compile("reduce void total(int x<>, reduce int r<>) { r += x; }");
  for (const [rows, columns] of [
    [3, 20_000],
    [3, 20_001],
    [20_001, 3],
    [700, 801],
  ]) {
    const table = gpu.stream(Int32Array.from(range(rows * columns)), [rows, columns]);
    same(
      total.over([rows, 1])(table),
      range(rows, (y) => y * columns * columns + (columns * (columns - 1)) / 2),
    );
    same(
      total.over([1, columns])(table),
      range(columns, (x) => rows * x + (columns * rows * (rows - 1)) / 2),
    );
  }
});
