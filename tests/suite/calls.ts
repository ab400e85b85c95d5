import { assert } from "chai";
import { range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("calls");

const typeOf = (scalar, width) => (width === 1 ? scalar : scalar + width);

test("results stay on the device between kernels", async (gpu) => {
  const { saxpy, total } = gpu.compile(`
    kernel void saxpy(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }
    reduce void total(float x<>, reduce float r<>) { r += x; }`);
  const x = gpu.stream(Float32Array.of(1, 2, 3, 4, 5, 6), [2, 3]);
  const before = gpu.stats();
  const r = saxpy(2, x, x);
  const sum = total(r);
  assert.include(gpu.stats(), { uploadedBytes: before.uploadedBytes, downloadedBytes: before.downloadedBytes });
  assert.deepEqual([r.shape, sum.shape], [[2, 3], []]);
  same(await r.read(), [3, 6, 9, 12, 15, 18]);
  assert.equal(await sum.item(), 63);
});

test("every mix of vector widths, in and out, at every length", ["slow"], (gpu) => {
  for (const from of [1, 2, 3, 4]) {
    for (const to of [1, 2, 3, 4]) {
      const parts = range(to, (k) => `a.${"xyzw"[k % from]} + ${k}`);
      const { k } = gpu.compile(
        `kernel void k(${typeOf("int", from)} a<>, out ${typeOf("int", to)} r<>) { r = ${typeOf("int", to)}(${parts}); }`,
      );
      for (const n of [1, 2, 3, 5, 8, 67]) {
        const r = k(gpu.stream(Int32Array.from(range(n * from)), from > 1 ? [n, from] : [n]));
        assert.deepEqual(r.shape, to > 1 ? [n, to] : [n]);
        same(
          r,
          range(n * to, (i) => Math.floor(i / to) * from + ((i % to) % from) + (i % to)),
          `${from} to ${to}`,
        );
      }
    }
  }
});

test("several outputs of different types come back as an array", (gpu) => {
  const { k } =
    gpu.compile(`kernel void k(float x<>, out float3 a<>, out int b<>, out fixed2 c<>, out uint4 d<>, out bool e<>) {
    a = float3(x, -x, 0.5); b = -x; c = float2(x / 255, 2); d = uint4(x, 1, 2, 0xFFFFFFFF); e = x > 4;
  }`);
  const xs = range(11);
  const outputs = k(xs);
  assert.deepEqual(
    outputs.map((s) => s.dtype),
    ["float32", "int32", "uint8", "uint32", "bool"],
  );
  const expected = [(x) => [x, -x, 0.5], (x) => -x, (x) => [x, 255], (x) => [x, 1, 2, 2 ** 32 - 1], (x) => x > 4];
  for (const [i, output] of outputs.entries()) same(output, xs.flatMap(expected[i]), `output ${i}`);
});

test("more outputs than the driver can draw at once", ["core"], (gpu) => {
  const names = range(11, (i) => `r${i}`);
  const { k } = gpu.compile(
    `kernel void k(int x<>, ${names.map((name) => `out int ${name}<>`)}) { ${names.map((name, i) => `${name} = x * ${i};`).join("")} }`,
  );
  for (const [i, output] of k([1, 2, 3, 4, 5]).entries())
    same(
      output,
      range(5, (x) => (x + 1) * i),
    );
});

test("constants of every type", ["core"], (gpu) => {
  const { k } =
    gpu.compile(`kernel void k(float2 f, int i, uint u, bool flag, int3 v, bool2 mask, out float2 a<>, out int b<>, out uint c<>) {
    a = mask ? f : -1.0; b = flag ? i : v.z; c = u;
  }`);
  const call = (...args) =>
    k
      .over([1])(...args)
      .flatMap((s) => [...s.readSync()]);
  same(call([0.1, 2], -(2 ** 31), 2 ** 32 - 1, true, [1, 2, 3], [true, false]), [
    Math.fround(0.1),
    -1,
    -(2 ** 31),
    2 ** 32 - 1,
  ]);
  same(call(Float32Array.of(0, NaN), 0, 0, false, [1, 2, 16777217], [1, 1]), [0, NaN, 16777217, 0]);
});

test("an output that is passed is filled and returned, wherever it is declared", (gpu) => {
  const { k } = gpu.compile("void kernel k(out float r<>, float x<>, float a) { r = x * a; }");
  const r = gpu.zeros([3]);
  assert.strictEqual(k(r, [1, 2, 3], 2), r);
  same(r, [2, 4, 6]);
  same(k(undefined, r, 2), [4, 8, 12]);
});

test("an output starts at zero, and can be read once written", (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, out float2 r<>) { float unset; r.x += x + unset; r.x *= r.x; }");
  same(
    k(
      [2, 3],
      gpu.stream([
        [9, 9],
        [9, 9],
      ]),
    ),
    [4, 0, 9, 0],
  );
});

test("bytes are 0–1 as fixed, and 0–255 as int or uint", ["core"], (gpu) => {
  const { copy, scale, widen } = gpu.compile(`
    kernel void copy(fixed x<>, out fixed r<>, out float isWhite<>) { r = x; isWhite = x == 1.0; }
    kernel void scale(int x<>, out int r<>) { r = 2 * x - 100; }
    kernel void widen(uint g[], out uint r<>) { r = g[instance().x] << 8; }`);
  const bytes = gpu.stream(Uint8Array.from(range(256)));
  const [copied, isWhite] = copy(bytes);
  same(copied, range(256));
  same(
    isWhite,
    range(256, (i) => i === 255),
  );
  same(
    scale(bytes),
    range(256, (i) => 2 * i - 100),
  );
  same(scale(bytes, gpu.zeros([256], "uint8")), Uint8ClampedArray.from(range(256, (i) => 2 * i - 100)));
  same(
    widen.over([256])(bytes),
    range(256, (i) => i << 8),
  );
});

test("a fixed output rounds and saturates", (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, out fixed r<>) { r = x; }");
  same(k([-1, 0.4 / 255, 0.6 / 255, 0.25, 7, NaN, Infinity]), [0, 0, 1, 64, 255, 0, 255]);
});

test("an axis of size 1 is repeated", ["slow"], (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(int2 a<>, int b<>, out int r<>) { r = a.y * 1000 + b + indexof(b).x * 100000; }",
  );
  const random = seeded(2);
  for (const shape of [
    [3, 4, 5],
    [2, 1, 7],
    [3, 70, 84],
    [2, 101, 83],
  ]) {
    for (let round = 0; round < 3; round++) {
      const [sa, sb] = range(2, () => shape.map((size) => (random() < 0.5 ? 1 : size)));
      const [a, b] = [[...sa, 2], sb].map((s) => gpu.stream(Int32Array.from(range(sizeOf(s), (i) => i % 50)), s));
      const at = (s, i) => shape.map((size, axis) => (Math.floor(i / sizeOf(shape.slice(axis + 1))) % size) % s[axis]);
      const flat = (s, i) => at(s, i).reduce((outer, index, axis) => outer * s[axis] + index);
      const expected = range(
        sizeOf(shape),
        (i) => ((2 * flat(sa, i) + 1) % 50) * 1000 + (flat(sb, i) % 50) + at(sb, i)[2] * 100000,
      );
      same(k.over(shape)(a, b), expected, `${sa} and ${sb}`);
    }
  }
});

test("inputs repeat to each other, and one element to any shape", (gpu) => {
  const { add, total } = gpu.compile(`
    kernel void add(float a<>, float b<>, out float r<>) { r = a + b; }
    reduce void total(float x<>, reduce float r<>) { r += x; }`);
  const table = add([[10], [20]], [[1, 2, 3]]);
  assert.deepEqual(table.shape, [2, 3]);
  same(add(total([1, 99]), table), [111, 112, 113, 121, 122, 123]);
});

test("host arrays are uploaded for the call, as the parameter's type", async (_, open) => {
  const gpu = await open();
  const { k } = gpu.compile("kernel void k(int a<>, float2 b<>, out int r<>) { r = a + (int)b.y; }");
  gpu.scope(() => same(k([16777217, 1], Float32Array.of(0, 2, 0, 4)), [16777219, 5]));
  assert.equal(gpu.stats().liveBytes, 0);
  gpu.dispose();
});

test("empty streams pass through", (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, float g[], out float3 r<>) { r = x + g[0]; }");
  const r = k(gpu.zeros([4, 0]), []);
  assert.deepEqual(r.shape, [4, 0, 3]);
  same(r, []);
});

test("positions and shapes run from the last axis", ["core"], (gpu) => {
  const { k } = gpu.compile(`kernel void k(float g[][], out int4 a<>, out float4 b<>, out int4 c<>, out int4 d<>) {
    a = instance(); b = indexof b; c = shapeof(g); d = shapeof(d);
  }`);
  const [a, b, c, d] = k.over([2, 1, 3])(gpu.zeros([7, 9]));
  const positions = range(6).flatMap((i) => [i % 3, 0, Math.floor(i / 3), 0]);
  same(a, positions);
  same(b, positions);
  same(c.domain([0, 0, 0], [1, 1, 1]), [9, 7, 1, 1]);
  same(d.domain([0, 0, 0], [1, 1, 1]), [3, 1, 2, 1]);
});

test("a kernel describes its parameters", (gpu) => {
  const { k } = gpu.compile("kernel void k(int n, fixed3 g[][], out float r<>) { r = n; }");
  assert.deepEqual([k.name, k.isReduce], ["k", false]);
  assert.deepEqual(k.parameters[1], {
    name: "g",
    role: "gather",
    type: "fixed3",
    rank: 2,
    scalar: "float",
    width: 3,
    dtype: "uint8",
  });
});

test("a weaker GPU gives the same results", async (_, open) => {
  const gpu = await open({ limits: { maxDrawBuffers: 1, floatTextures: false } });
  assert.isAtMost(gpu.info.limits.maxDrawBuffers, 1);
  assert.isFalse(gpu.info.limits.floatTextures);
  const { k } = gpu.compile(
    "kernel void k(float x<>, out float3 r<>, out int n<>) { while (n < x) n++; r = float3(x, n, 1e38 * x); }",
  );
  const [r, n] = k([0.5, 6.25]);
  same(r, [0.5, 1, Math.fround(0.5e38), 6.25, 7, Infinity]);
  same(n, [1, 7]);
  gpu.dispose();
});
