import { ArgumentError, t } from "brooklet";
import { assert } from "chai";
import { failure, range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("modifiers");

const orders = (items) =>
  items.length < 2 ? [items] : items.flatMap((item, i) => orders(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));

const modified = (kernel, modifiers) => modifiers.reduce((result, modify) => modify(result), kernel);

const lazy = (kernel) => kernel.lazy();
const tile = (kernel) => kernel.tile([2, 4]);

test("a lazy kernel stays lazy, whatever else is asked of it and in any order", (gpu) => {
  const x = gpu.stream(range(8), [2, 4]);
  const kernels = [gpu.compile("kernel void k(float x<>, out float r<>) { r = 2 * x; }").k, gpu.trace((x) => x.mul(2))];
  for (const kernel of kernels)
    for (const modifiers of orders([lazy, tile, (k) => k.over([2, 4])])) {
      const { draws } = gpu.stats();
      const result = modified(kernel, modifiers)(x);
      assert.equal(gpu.stats().draws, draws);
      same(
        result,
        range(8, (i) => 2 * i),
      );
    }
});

test("a tiled kernel stays tiled, and a part stays a part", (gpu) => {
  const x = gpu.stream(range(8), [2, 4]);
  const kernels = [
    gpu.compile("kernel void k(float x<>, out float r<>) { r = x + 100 * instance().y; }").k,
    gpu.trace((x) => x.add(t.position().y.mul(100))),
  ];
  const drawsOf = (kernel, firstRow) => {
    const { draws } = gpu.stats();
    same(
      kernel(x),
      range(8, (i) => i + 100 * (firstRow + (i >> 2))),
    );
    return gpu.stats().draws - draws;
  };
  for (const kernel of kernels) {
    // A tile's results take a pass of their own to be put in order.
    const tiledDraws = drawsOf(tile(kernel), 0);
    assert.equal(tiledDraws > drawsOf(kernel, 0), gpu.info.limits.maxDrawBuffers > 1 && gpu.info.limits.floatTextures);
    for (const modifiers of orders([lazy, tile])) assert.equal(drawsOf(modified(kernel, modifiers), 0), tiledDraws);
    for (const modifiers of orders([lazy, tile, (k) => k.part([9, 4], 5, 7)])) {
      assert.equal(drawsOf(modified(kernel, modifiers), 5), tiledDraws);
      assert.include(modified(kernel, modifiers).glsl, "plane1");
    }
    assert.notInclude(kernel.glsl, "plane1");
  }
});

test("a scan stays a scan, and what cannot be combined is refused at once", async (gpu) => {
  const sums = [
    gpu.compile("reduce void k(float x<>, reduce float r<>) { r += x; }").k,
    gpu.traceReduce((a, b) => a.add(b)),
  ];
  for (const sum of sums) {
    for (const modifiers of orders([lazy, (k) => k.scan(), (k) => k.over([3])]))
      same(modified(sum, modifiers)([1, 2, 3]), [1, 3, 6]);
    await failure(() => sum.scan().tile([2, 4]), ArgumentError, /no tile/);
    await failure(() => sum.scan({ axes: 0 }), ArgumentError, /no option 'axes'/);
  }
  const twice = gpu.trace((x) => x.mul(2));
  await failure(() => twice.scan(), ArgumentError, /cannot scan/);
  await failure(() => twice.part([9], 2, 4).over([2]), ArgumentError, /has its shape already/);
});
