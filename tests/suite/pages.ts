import { LimitError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("streams of many textures");

/** A texture holds 256 texels: 1,024 scalars, or 256 where each takes a texel. */
const SMALL = { limits: { maxTextureSize: 16 } };

test("element-wise kernels mix dtypes and widths, and reductions keep their order", ["slow"], async (_, open) => {
  using gpu = await open(SMALL);
  const { mix, last } = gpu.compile(`
    kernel void mix(float3 v<>, int i<>, fixed f<>, out float r<>, out int2 s<>) {
      r = v.x + v.z + round(f * 255); s = int2(i * 65537, instance().x);
    }
    reduce void last(int2 x<>, reduce int2 r<>) { r = int2(r.x + x.x, x.y); }`);
  for (const n of [1025, 20_001]) {
    const bytes = Uint8Array.from(range(n, (i) => i % 251));
    const [r, s] = mix(gpu.stream(range(3 * n), [n, 3]), range(n), bytes);
    same(
      r,
      range(n, (i) => 6 * i + 2 + bytes[i]),
    );
    same(
      s,
      range(n).flatMap((i) => [Math.imul(i, 65537), i]),
    );
    same(last(s), [Math.imul((n * (n - 1)) / 2, 65537), n - 1]);
  }
  same(gpu.zeros([5000]), new Float32Array(5000));
});

test("a stencil, a column sum and a domain cross the seams", ["core"], async (_, open) => {
  using gpu = await open(SMALL);
  const { shift } = gpu.compile(`
    kernel void shift(float g[][], out float r<>) { r = g[indexof(r).xy + float2(1, -1)]; }`);
  const [h, w] = [150, 29];
  const x = gpu.stream(range(h * w), [h, w]);
  const at = (i) => Math.max(Math.floor(i / w) - 1, 0) * w + Math.min((i % w) + 1, w - 1);
  same(shift.over([h, w])(x), range(h * w, at));
  same(
    x.sum(0),
    range(w, (i) => h * i + (w * h * (h - 1)) / 2),
  );
  const box = x.domain([7, 3], [140, 5]);
  same(
    box,
    range(2 * 133, (i) => (7 + (i >> 1)) * w + 3 + (i & 1)),
  );
  box.write(new Float32Array(2 * 133));
  const isInside = (i) => i >= 7 * w && i < 140 * w && i % w >= 3 && i % w < 5;
  same(
    x,
    range(h * w, (i) => (isInside(i) ? 0 : i)),
  );
});

test("a gather reads anywhere, on WebGL1 with a sampler a texture", ["core"], async (_, open) => {
  using gpu = await open(SMALL);
  const { at } = gpu.compile("kernel void at(int i<>, float g[], out float r<>) { r = g[i]; }");
  const random = seeded(1);
  const check = (n) => {
    const indices = range(700, () => random.int(0, n - 1));
    same(at(indices, range(n)), indices);
  };
  check(1700);
  if (gpu.backend === "webgl1")
    await failure(() => check(70_000), LimitError, /textures for one element, and this GPU has \d+ samplers/);
  else check(70_000);
});

test("a loop reaches every page, whatever ends it", async (_, open) => {
  using gpu = await open(SMALL);
  const { until, wrapping } = gpu.compile(`
    kernel void until(float end, float g[], out float r<>) {
      int j = 0;
      for (float t = 0; t < end; t++) { r = g[j]; j += 100; }
    }
    kernel void wrapping(uint n, float g[], out float r<>) {
      int j = 0;
      for (uint i = n - 1u; i < n; i--) { r = g[j]; j += 100; }
    }`);
  const g = gpu.stream(range(1700));
  for (const n of [2, 17]) {
    same(until.over([1])(n, g), [100 * (n - 1)]);
    same(wrapping.over([1])(n, g), [100 * (n - 1)]);
  }
});

test("scatter and vout write anywhere", async (_, open) => {
  using gpu = await open(SMALL);
  const { put, keep } = gpu.compile(`
    kernel void put(int i<>, out int s[]) { s[i] = instance().x; }
    kernel void keep(int i<>, vout[1] int v<>) { v = i; if (i % 3 == 0) push(v); }`);
  const random = seeded(2);
  const [n, size] = gpu.backend === "webgl1" ? [300, 3000] : [3000, 9000];
  const indices = range(n, () => random.int(0, size - 1));
  same(
    put(indices, gpu.zeros([size], "int32")),
    range(size, (i) => Math.max(indices.lastIndexOf(i), 0)),
  );
  same(
    keep(indices),
    indices.filter((i) => i % 3 === 0),
  );
});

test("a loop that fails on a later page is reported", async (_, open) => {
  using gpu = await open({ ...SMALL, maxIterations: 20_000 });
  const { spin } = gpu.compile("kernel void spin(float x<>, out float r<>) { while (x > 0) r += 1; }");
  same(spin(new Float32Array(3000)), new Float32Array(3000));
  await failure(() => spin(range(3000, (i) => +(i === 2998))).read(), LimitError, /still running/);
});

group("heavy kernels")("they are drawn in bands, and light ones whole", ["core"], (gpu) => {
  const { total } = gpu.compile(`
    kernel void total(float n, float stop, float x<>, out float r<>) {
      for (float i = 0; i < n; i++) { if (i == stop) break; r += x; }
    }`);
  const x = range(40_000, (i) => i % 7);
  const drawsOf = (n) => {
    const { draws } = gpu.stats();
    same(
      total(n, 3, x),
      x.map((value) => 3 * value),
    );
    return gpu.stats().draws - draws;
  };
  // The estimate goes by the loop's bound, so an early exit makes this quick.
  if (gpu.backend === "cpu") assert.equal(drawsOf(1e6), drawsOf(10));
  else assert.isAtLeast(drawsOf(1e6), drawsOf(10) + 4);
});
