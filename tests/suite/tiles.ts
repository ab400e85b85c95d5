import { ArgumentError, ShapeError, t } from "brooklet";
import { assert } from "chai";
import { clamp, failure, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const it = group("tiles");

const PRODUCT = `kernel void product(float a[][], float b[][], out float r<>) {
  for (int k = 0; k < shapeof(a).x; k++) r += a[instance().y][k] * b[k][instance().x];
}`;

it("a matrix product is right where tiles overhang its edges", ["core"], (gpu) => {
  const { product } = gpu.compile(PRODUCT);
  const [m, n, depth] = [11, 9, 5];
  const [a, b] = [range(m * depth, (i) => (i * 7) % 11), range(depth * n, (i) => (i * 5) % 13)];
  const expected = range(m * n, (i) =>
    range(depth).reduce((sum, k) => sum + a[Math.floor(i / n) * depth + k] * b[k * n + (i % n)], 0),
  );
  same(product.tile([8, 4]).over([m, n])(gpu.stream(a, [m, depth]), gpu.stream(b, [depth, n])), expected);
});

it("any tile gives the results of a plain loop, over any shape", ["slow"], (gpu) => {
  const { mixed } = gpu.compile(`kernel void mixed(float x<>, float g[][], out float2 r<>, out int far<>) {
    int4 at = instance();
    r = float2(x, g[at.y + 1][at.x - 1]);
    if (at.y % 3 == 1) for (int k = 0; k < 3 && k < at.y; k++) far += at.z + 100 * at.w;
  }`);
  const rng = seeded(3);
  const g = range(35, (i) => i * i);
  for (const [tile, rank] of [
    [[2, 4], 2],
    [[3, 2], 4],
    [[1, 8], 3],
    [[4, 8], 1],
  ]) {
    for (const length of [1, 8, 12, rng.int(5, 23)]) {
      const shape = [...range(rank - 1, () => rng.int(1, 7)), length];
      const at = (i, axis) => Math.floor(i / sizeOf(shape.slice(rank - axis))) % (shape[rank - 1 - axis] ?? 1);
      const place = (i, axis) => (axis < rank ? at(i, axis) : 0);
      const x = range(sizeOf(shape));
      const [r, far] = mixed.tile(tile)(gpu.stream(x, shape), gpu.stream(g, [5, 7]));
      const beside = (i) => g[7 * clamp(place(i, 1) + 1, 0, 4) + clamp(place(i, 0) - 1, 0, 6)];
      const sum = (i) => (place(i, 1) % 3 === 1 ? Math.min(3, place(i, 1)) * (place(i, 2) + 100 * place(i, 3)) : 0);
      same(
        r,
        x.flatMap((i) => [i, beside(i)]),
        `${tile} over ${shape}: r`,
      );
      same(far, x.map(sum), `${tile} over ${shape}: far`);
    }
  }
});

it("a traced kernel takes a tile, with bytes and a lazy argument, and compiles it once", (gpu) => {
  const below = gpu.trace((x, g) => t.fixed(x.add(g.at(t.position().y.add(1), t.position().x)).div(255)));
  const g = gpu.stream(range(70), [7, 10]);
  const expected = range(70, (i) => 2 * i + (i < 60 ? i + 10 : i));
  same(below.tile([4, 4])(g.mul(2), g), expected);
  const { compiles } = gpu.stats();
  same(below.tile([4, 4])(g.mul(2), g), expected);
  assert.equal(gpu.stats().compiles, compiles);
});

it("a loop that the row ends is still right", (gpu) => {
  const { count } = gpu.compile("kernel void count(out int r<>) { while (r < 50 * instance().y) r++; }");
  same(
    count.tile([8, 4]).over([5, 4])(),
    range(20, (i) => 50 * (i >> 2)),
  );
});

it("a tile that is no block of rows and columns is refused", async (gpu) => {
  const { product, total } = gpu.compile(`${PRODUCT} reduce void total(float x<>, reduce float r<>) { r += x; }`);
  for (const tile of [[4], [0, 4], [33, 4], [4, 3], [2, 2, 2]])
    await failure(() => product.tile(tile), ShapeError, /must be \[rows, columns\]/);
  await failure(() => total.tile([2, 4]), ArgumentError, /reduce kernel/);
});

it("a row of eight texels is read like any other stream, in every dtype", ["slow"], (gpu) => {
  for (const type of ["float", "int", "uint", "half", "fixed"]) {
    const { count, back } = gpu.compile(`
      kernel void count(out ${type} r<>) { r = (instance().x % 251) ${type === "fixed" ? "/ 255.0" : ""}; }
      kernel void back(${type} all[], ${type} own<>, out ${type} r<>) { r = max(own, all[shapeof(all).x - 1 - instance().x]); }`);
    for (const n of [31, 5000]) {
      const x = count.tile([1, 32]).over([n])();
      same(
        x,
        range(n, (i) => i % 251),
        type,
      );
      same(
        back(x, x),
        range(n, (i) => Math.max(i % 251, (n - 1 - i) % 251)),
        type,
      );
    }
  }
});

it("a part of a kernel sees the positions of the whole", async (gpu) => {
  const { place } = gpu.compile(
    "kernel void place(int x<>, out int3 r<>) { r = int3(x, instance().y, shapeof(x).y); }",
  );
  same(place.part([9, 1], 4, 6)([[7], [8]]), [7, 4, 9, 8, 5, 9]);
  await failure(() => place.part([9, 1], 4, 5), ShapeError, /two or more/);
});
