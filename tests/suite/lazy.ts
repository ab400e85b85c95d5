import { ArgumentError, ShapeError } from "brooklet";
import { assert } from "chai";
import { close, evaluate, failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const iter = group("iter");

iter("element i of n is lo + i(hi - lo)/n, and nothing is stored", (gpu) => {
  const before = gpu.stats().liveBytes;
  const it = gpu.iter([2, 5], -1, 2);
  assert.equal(gpu.stats().liveBytes, before);
  close(
    it,
    range(10, (i) => -1 + 0.3 * i),
    0,
    2e-7,
  );
  same(gpu.iter([4], [0, 8], [4, 0]), [0, 8, 1, 6, 2, 4, 3, 2]);
});

iter("a vector runs along the axes, with no draw of its own", (gpu) => {
  const { k } = gpu.compile("kernel void k(iter float2 p<>, out float2 r<>) { r = p; }");
  const before = gpu.stats().draws;
  k(gpu.zeros([2, 3, 2]));
  const { draws } = gpu.stats();
  const result = k(gpu.iter([2, 3], [0, 10], [3, 14]));
  assert.equal(gpu.stats().draws - draws, draws - before);
  same(result, [0, 10, 1, 10, 2, 10, 0, 12, 1, 12, 2, 12]);
});

iter("it may be passed wherever a stream may", async (gpu) => {
  const { add, at, total } = gpu.compile(`
    kernel void add(float a<>, float b<>, out float r<>) { r = a + b; }
    kernel void at(int i<>, float2 g[][], out float2 r<>) { r = g[i][i + 1]; }
    reduce void total(float x<>, reduce float r<>) { r += x; }`);
  same(add(gpu.iter([1, 3], 0, 3), gpu.iter([2, 1], 0, 20)), [0, 1, 2, 10, 11, 12]);
  same(at([-5, 1, 9], gpu.iter([3, 4], [0, 0], [4, 30])), [0, 0, 2, 10, 3, 20]);
  assert.equal(await total(gpu.iter([1000], 0, 1000)).item(), 499_500);
  same(gpu.iter([6], 0, 6).domain(2, 5), [2, 3, 4]);
  await failure(() => gpu.iter([2], [0, 0], 1), ArgumentError, /two finite numbers, or two vectors/);
  await failure(() => gpu.iter([2], 0, 1e39), ArgumentError, /must fit a float32/);
  await failure(() => gpu.iter([4], -3e38, 3e38), ArgumentError, /must fit a float32/);
});

const stretch = group("stretch");

stretch("each axis reads floor(out × inSize / outSize)", (gpu) => {
  same(gpu.stream(range(5)).stretch([10]), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]);
  same(gpu.stream(range(10)).stretch([5]), [0, 2, 4, 6, 8]);
  const random = seeded(4);
  for (const _ of range(6)) {
    const [h, w, rows, columns] = range(4, () => random.int(1, 13));
    const at = (i) => Math.floor((Math.floor(i / columns) * h) / rows) * w + Math.floor(((i % columns) * w) / columns);
    same(gpu.stream(range(h * w), [h, w]).stretch([rows, columns]), range(rows * columns, at));
  }
});

stretch("it is exact where the product needs more than 32 bits, and makes no copy", (gpu) => {
  const { at } = gpu.compile("kernel void at(int i<>, float g[], out float r<>) { r = g[i]; }");
  const [from, to] = [16_000_057, 2 ** 31 - 70_001];
  const random = seeded(5);
  const indices = [0, to - 1, ...range(500, () => random.int(0, to - 1))];
  const expected = indices.map((i) => Number((BigInt(i) * BigInt(from)) / BigInt(to)));
  same(at(indices, gpu.iter([from], 0, from).stretch([to])), expected);
});

stretch("a vector axis is kept, and a wrong shape is refused", async (gpu) => {
  const pairs = gpu.stream([1, 2, 3, 4], [2, 2]);
  same(evaluate(gpu, "float", "a.x * 10 + a.y", "float2", pairs.stretch([4])), [12, 12, 34, 34]);
  await failure(() => pairs.stretch([2, 2, 2]), ShapeError, /cannot stretch \[2, 2\] to \[2, 2, 2\]/);
  await failure(() => gpu.zeros([0]).stretch([2]), ShapeError, /it is empty/);
});

const lazy = group("lazy streams");

lazy("astype truncates and saturates floats, and wraps integers", (gpu) => {
  const floats = gpu.stream([-1.9, 0.5, 255.9, 3e9, NaN]);
  same(floats.astype("int32"), [-1, 0, 255, 2 ** 31 - 1, 0]);
  same(floats.astype("uint32"), [0, 0, 255, 3e9, 0]);
  same(floats.astype("uint8"), [0, 0, 255, 255, 0]);
  same(floats.astype("float16").astype("float32"), [-1.900390625, 0.5, 255.875, Infinity, NaN]);
  const ints = gpu.stream(Int32Array.of(-1, 257));
  same(ints.astype("uint8").astype("float32"), [255, 1]);
  same(ints.astype("uint32").astype("float64"), [2 ** 32 - 1, 257]);
});

lazy("one keeps the values that its input had, and frees them with itself", (gpu) => {
  const before = gpu.stats().liveBytes;
  const x = gpu.stream([1, 2]);
  const y = gpu.scope(() => x.astype("int32").stretch([4]));
  x.write([8, 9]);
  x.dispose();
  same(y, [1, 1, 2, 2]);
  y.dispose();
  assert.equal(gpu.stats().liveBytes, before);
});

lazy(
  "a long loop that never yields stays in flat memory, and its old temporaries stay right",
  ["slow"],
  async (_, open) => {
    // There is room for 64 streams, and the loop stores a hundred.
    const gpu = await open({ maxBytes: 2 ** 20 });
    const x = gpu.stream(range(500));
    const kept = [];
    for (let step = 0; step < 8000; step++) {
      const ints = x.astype("int32");
      if (step % 1000 === 100) kept.push(ints);
      x.write(ints.astype("float32"));
    }
    for (const stream of [x, ...kept]) same(stream, range(500));
    gpu.dispose();
  },
);
