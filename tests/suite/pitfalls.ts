// Faults that users of other engines have met. Values go through streams, since literals would be folded.
import { LimitError } from "brooklet";
import { assert } from "chai";
import { close, evaluate, failure, range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("pitfalls");

const STEP = "kernel void step(float x<>, out float r<>) { r = x + 1; }";
const TOTAL = "reduce void total(float x<>, reduce float r<>) { r += x; }";
const MB = 2 ** 20;

test("integers held as floats", ["smoke"], (gpu) =>
  same(evaluate(gpu, "int", "a * b", "int int", [821892087], [2]), [1643784174]),
);

test("approximate division", ["smoke"], (gpu) => {
  same(evaluate(gpu, "float", "fmod(a, b)", "float float", [91], [7]), [0]);
  same(evaluate(gpu, "int", "a / b", "int int", [91], [7]), [13]);
});

test("signed remainder", ["smoke"], (gpu) => same(evaluate(gpu, "int", "a % b", "int int", [-1], [768]), [-1]));

test("float indexing past 2²⁴", ["slow"], (gpu) => {
  const data = new Uint8Array(2 ** 24 + 3).map((_, i) => i % 251);
  const { byPosition, byInstance } = gpu.compile(`
    kernel void byPosition(fixed g[], out fixed r<>) { r = g[indexof(r).x]; }
    kernel void byInstance(fixed g[], out fixed r<>) { r = g[instance().x]; }`);
  gpu.scope(() => {
    for (const copy of [byPosition, byInstance]) same(copy.over([data.length])(data), data);
  });
});

test("position off by one", ["smoke"], (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(out float x<>, out float y<>, out float z<>) { x = indexof(x).x; y = indexof(x).y; z = indexof(x).z; }",
  );
  const [x, y, z] = k.over([4, 25, 5])();
  same(
    x,
    range(500, (i) => i % 5),
  );
  same(
    y,
    range(500, (i) => Math.floor(i / 5) % 25),
  );
  same(
    z,
    range(500, (i) => Math.floor(i / 125)),
  );
});

test("drifting sum", ["smoke"], (gpu) => {
  const { total } = gpu.compile(TOTAL);
  close(total(range(10_000)), [49_995_000], 1e-6);
  close(total(new Float32Array(3_000_017).fill(0.1)), [3_000_017 * Math.fround(0.1)], 1e-6);
});

test("slow odd sizes: a prime count takes the same draws", ["smoke"], (gpu) => {
  const { total } = gpu.compile(TOTAL);
  const [round, prime] = [4_194_304, 4_194_301].map((n) => {
    const { draws } = gpu.stats();
    same(total(new Float32Array(n).fill(1)), [n]);
    return gpu.stats().draws - draws;
  });
  assert.equal(prime, round);
});

test("negative base", ["smoke"], (gpu) =>
  same(evaluate(gpu, "float", "pow(a, b)", "float float", [-1.5], [1, 2, 3]), [-1.5, 2.25, -3.375]),
);

test("quadrants", ["smoke"], (gpu) => {
  close(
    evaluate(gpu, "float", "atan2(a, b)", "float float", [1, -1, 0, 0], [0, 0, -1, 0]),
    [Math.PI / 2, -Math.PI / 2, Math.PI, 0],
    1e-7,
  );
});

test("overflow inside a function", ["smoke"], (gpu) =>
  same(evaluate(gpu, "float", "tanh(a)", "float", [100, -100]), [1, -1]),
);

test("NaN test optimised away", ["smoke"], (gpu) =>
  same(evaluate(gpu, "bool", "isnan(a)", "float", [Infinity, 0.5, NaN]), [0, 0, 1]),
);

test("low-precision samplers", ["smoke"], (gpu) => same(evaluate(gpu, "float", "a", "float", [100000.5]), [100000.5]));

test("hidden loop cap", ["smoke"], async (gpu) => {
  const r = gpu.compile("kernel void k(float n<>, out float r<>) { while (r < n) r += 1; }").k([70_000]);
  if (/llvmpipe/.test(gpu.info.renderer)) await failure(() => r.read(), LimitError, /cut the loop/);
  else same(r, [70_000]);
});

test("emitted tokens fuse", ["smoke"], (gpu) =>
  same(evaluate(gpu, "float", "a - (-0.95) - -(-b)", "float float", [1], [0]), [Math.fround(1 + Math.fround(0.95))]),
);

test("small integer arrays misread", ["smoke"], (gpu) => {
  for (const [data, dtype] of [
    [Int16Array.of(-1, -32768), "int16"],
    [Int8Array.of(-1, -128), "int32"],
    [Uint16Array.of(65535), "uint16"],
    [Uint8ClampedArray.of(255), "uint8"],
  ]) {
    const stream = gpu.stream(data);
    assert.equal(stream.dtype, dtype);
    same(stream, data);
  }
});

test("size fixed by the first call", ["smoke"], (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, float g[], out float r<>) { r = x + g[indexof(x).x] + 0.125; }");
  const { compiles } = gpu.stats();
  for (const n of [2, 10, 4, 1000])
    same(
      k(range(n), range(n)),
      range(n, (i) => 2 * i + 0.125),
    );
  assert.equal(gpu.stats().compiles, compiles + 1);
});

test("feedback loop", ["smoke"], (gpu) => {
  const { step } = gpu.compile(STEP);
  const x = gpu.stream([1, 2]);
  same(step(step(x)), [3, 4]);
  step(x, x);
  same(step(x, x), [3, 4]);
});

test("results overwritten", ["smoke"], async (gpu) => {
  const { step } = gpu.compile(STEP);
  const results = range(4, (i) => step([i]));
  same(await Promise.all(results.map((result) => result.item())), [1, 2, 3, 4]);
});

test("skinny shape past the texture limit", ["smoke"], (gpu) => {
  const { k } = gpu.compile("kernel void k(int g[][], out int r<>) { r = g[instance().y][31 - instance().x]; }");
  const data = new Int32Array(71194 * 32).map((_, i) => i);
  gpu.scope(() =>
    same(
      k.over([71194, 32])(gpu.stream(data, [71194, 32])),
      data.map((i) => i ^ 31),
    ),
  );
});

test("GL state leaks", ["smoke"], (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(fixed3 image<>, float gain[], out fixed3 r<>) { r = image * gain[indexof(r).y]; }",
  );
  const image = gpu.stream(Uint8Array.from(range(18, (i) => 2 * i)), [2, 3, 3]);
  for (let call = 0; call < 2; call++)
    same(
      k(image, [0.5, 2]),
      range(18, (i) => (i < 9 ? i : 4 * i)),
    );
});

test("texture leak: 100,000 scoped calls at changing sizes", ["slow"], async (_, open) => {
  const gpu = await open();
  const { fill } = gpu.compile("kernel void fill(float x, out float r<>) { r = x; }");
  for (let i = 0; i < 100_000; i++) gpu.scope(() => void fill.over([1 + ((i * 7) % 300)])(i));
  same(
    gpu.scope(() => fill.over([2])(5).readSync()),
    [5, 5],
  );
  assert.equal(gpu.stats().liveBytes, 0);
  assert.isBelow(gpu.stats().pooledBytes, MB);
  gpu.dispose();
});

test("texture leak: an animation loop that never disposes", ["slow"], async (_, open) => {
  const gpu = await open();
  const { step } = gpu.compile(STEP);
  let state = gpu.zeros([MB]);
  let peak = 0;
  for (let frame = 0; frame < 400; frame++) {
    state = step(state);
    assert.equal(await state.domain(0, 1).item(), frame + 1);
    peak = Math.max(peak, gpu.stats().liveBytes + gpu.stats().pooledBytes);
  }
  assert.isBelow(peak, 400 * MB, "of the 1,600 MB that were made");
  gpu.dispose();
});

test("contexts leak", ["slow"], async (gpu, open) => {
  for (let i = 0; i < 40; i++) {
    using other = await open();
    same(other.compile(STEP).step([i]), [i + 1]);
  }
  same(gpu.compile(STEP).step([1]), [2]);
});
