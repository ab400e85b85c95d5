import { clamp, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("gathers");

const counting = (gpu, shape) => gpu.stream(Float32Array.from(range(sizeOf(shape), (i) => i % 1009)), shape);

test("g[y][x] and g[float2(x, y)] are one element, and a wide index is truncated", (gpu) => {
  const { k } = gpu.compile(`kernel void k(float g[4][2 + 3], float line[], out float4 r<>) {
    int2 p = instance().xy;
    r = float4(g[p.y][p.x], g[float2(p.x, p.y)], g[indexof(r)], line[indexof r]);
  }`);
  same(
    k.over([4, 5])(counting(gpu, [4, 5]), range(5)),
    range(20).flatMap((i) => [i, i, i, i % 5]),
  );
});

test("a float index is floor(i + 0.25), and every index is clamped", ["core"], (gpu) => {
  const { byFloat, byInt, byUint } = gpu.compile(
    ["Float", "Int", "Uint"]
      .map((type) => `kernel void by${type}(${type.toLowerCase()} i<>, float g[], out float r<>) { r = g[i]; }`)
      .join(""),
  );
  const g = [10, 11, 12, 13, 14];
  same(byFloat([0.74, 0.75, 1.99, -0.3, -1e30, 1e30, Infinity, NaN], g), [10, 11, 12, 10, 10, 14, 14, 10]);
  same(byInt([-1, -(2 ** 31), 3, 5, 2 ** 31 - 1], g), [10, 10, 13, 14, 14]);
  same(byUint([0, 3, 2 ** 31, 2 ** 32 - 1], g), [10, 13, 14, 14]);
});

test("a position plus any int stays clamped", (gpu) => {
  const { k } = gpu.compile("kernel void k(int d, float g[], out float r<>) { r = g[indexof(r).x + d]; }");
  for (const d of [-(2 ** 31), -9, -3, 0, 1, 6, 2 ** 31 - 1])
    same(
      k.over([9])(d, range(7)),
      range(9, (x) => clamp(x + d, 0, 6)),
      `${d}`,
    );
});

test("three and four axes", ["core"], (gpu) => {
  const { k } = gpu.compile(`kernel void k(float g[][][][], float h[][][], out float2 r<>) {
    int4 p = instance(); r = float2(g[p.x][p.y][p.z][p.w], h[p.wzy]);
  }`);
  const expected = range(120).flatMap((i) => {
    const [w, z, y, x] = [Math.floor(i / 60), Math.floor(i / 20) % 3, Math.floor(i / 5) % 4, i % 5];
    return [((x * 4 + y) * 3 + z) * 2 + w, (y * 3 + z) * 2 + w];
  });
  same(k.over([2, 3, 4, 5])(counting(gpu, [5, 4, 3, 2]), counting(gpu, [4, 3, 2])), expected);
});

// Large domains take other paths, which depend on whether rows are whole texels.
const SHAPES = [
  [1, 1],
  [5, 3],
  [3, 9],
  [128, 132],
  [131, 129],
  [130, 134],
  [6000, 3],
];

for (let seed = 0; seed < 10; seed++) {
  test(
    `a random stencil (seed ${seed}) matches plain loops at every kind of size`,
    seed === 0 ? ["core"] : [],
    (gpu) => {
      const random = seeded(seed);
      const width = [1, 1, 2, 3, 4][seed % 5];
      const type = width === 1 ? "float" : `float${width}`;
      const stride = random.pick([1, 1, 1, 2, -1]);
      const taps = range(random.int(1, 6), () => [random.int(-6, 6), random.int(-2, 2), random.int(1, 5)]);
      const index = (dx, dy) =>
        random.pick([
          `[p + float2(${dx}, ${dy})]`,
          `[q.y + ${dy}][q.x + ${dx}]`,
          `[q.y + ${dy}][q.x + ${dx - 3} + three]`,
        ]);
      const { k } = gpu.compile(`kernel void k(${type} g[][], float x<>, int three, out ${type} r<>) {
      float2 p = indexof(r).xy * float2(${stride}, 1); int2 q = instance().xy * int2(${stride}, 1);
      r = x + ${taps.map(([dx, dy, weight]) => `${weight} * g${index(dx, dy)}`).join(" + ")};
    }`);
      for (const [height, length] of SHAPES) {
        const [rows, columns] = random() < 0.6 ? [height, length] : random.pick(SHAPES);
        const expected = range(height * length * width, (i) => {
          const element = Math.floor(i / width);
          const [y, x] = [Math.floor(element / length), (element % length) * stride];
          const at = (dx, dy) =>
            ((clamp(y + dy, 0, rows - 1) * columns + clamp(x + dx, 0, columns - 1)) * width + (i % width)) % 1009;
          return taps.reduce((sum, [dx, dy, weight]) => sum + weight * at(dx, dy), element % 1009);
        });
        const g = counting(gpu, width === 1 ? [rows, columns] : [rows, columns, width]);
        same(k(g, counting(gpu, [height, length]), 3), expected, `${height}×${length} from ${rows}×${columns}`);
      }
    },
  );
}

test("a line stencil, long and short", ["core"], (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(float g[], out float r<>) { int i = instance().x; r = g[i - 5] + 2 * g[i] + 4 * g[i + 1]; }",
  );
  for (const n of [1, 2, 6, 20_000, 20_001]) {
    const at = (i) => clamp(i, 0, n - 1) % 1009;
    same(
      k.over([n + 7])(counting(gpu, [n])),
      range(n + 7, (i) => at(i - 5) + 2 * at(i) + 4 * at(i + 1)),
    );
  }
});

test("a matrix product, whose loop the lanes share", ["core"], (gpu) => {
  const { product } = gpu.compile(`kernel void product(int a[][], int b[][], out int r<>) {
    int2 p = instance().xy;
    for (int k = 0; k < shapeof(a).x; k++) r += a[p.y][k] * b[k][p.x];
  }`);
  for (const [m, n, inner] of [
    [3, 5, 7],
    [128, 132, 6],
    [129, 131, 5],
  ]) {
    const [a, b] = [
      [m, inner],
      [inner, n],
    ].map((shape) => gpu.stream(Int32Array.from(range(sizeOf(shape))), shape));
    const entry = (y, x) => range(inner, (k) => (y * inner + k) * (k * n + x)).reduce((sum, term) => sum + term);
    same(
      product.over([m, n])(a, b),
      range(m * n, (i) => entry(Math.floor(i / n), i % n)),
    );
  }
});

test("one stream as input, gather and output sees the values from before the call", (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, float g[], out float r<>) { r = x + 10 * g[indexof(x).x - 1]; }");
  const x = gpu.stream([1, 2, 3, 4, 5]);
  k(x, x, x);
  same(x, [11, 12, 23, 34, 45]);
});

test("neighbouring indices that wrap around the ends of int are each clamped", (gpu) => {
  const { own, shared } = gpu.compile(`
    kernel void own(int i<>, int g[], out int r<>) { r = 10000 * g[i - 1] + 100 * g[i] + g[i + 2]; }
    kernel void shared(int d, int g[], out int r<>) { r = g[instance().x + d]; }`);
  const ends = range(8, (i) => (2 ** 31 - 4 + i) | 0);
  for (const length of [7, 8]) {
    const at = (i) => 10 + clamp(i | 0, 0, length - 1);
    const g = range(length, at);
    same(
      own(ends, g),
      ends.map((i) => 10000 * at(i - 1) + 100 * at(i) + at(i + 2)),
    );
    for (const d of ends)
      same(
        shared.over([9])(d, g),
        range(9, (x) => at(x + d)),
        `${d}`,
      );
  }
});
