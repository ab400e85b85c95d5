import { ArgumentError } from "brooklet";
import { assert } from "chai";
import { failure, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("seeing data");

test("toArray nests the numbers that the stream had at the call, and T reverses its axes", async (gpu) => {
  const x = gpu.arange(6).reshape([2, 1, 3]);
  const [plain, turned] = gpu.scope(() => [x.toArray(), x.T.toArray()]);
  x.dispose();
  assert.deepEqual(await plain, [[[0, 1, 2]], [[3, 4, 5]]]);
  assert.deepEqual(await turned, [[[0, 3]], [[1, 4]], [[2, 5]]]);
  assert.strictEqual(await gpu.stream([7], []).toArray(), 7);
  assert.deepEqual(await gpu.zeros([2, 0]).toArray(), [[], []]);
});

test("a stream's text has its shape and dtype, and in Node its numbers", ["smoke"], async (gpu) => {
  const x = gpu.stream([0.1, -20, NaN, 3e20], [2, 2]);
  const values = globalThis.document ? "" : "\n[[  0.1,   -20],\n [  NaN, 3e+20]]";
  assert.equal(`${x}`, `Stream [2, 2] float32${values}`);
  await failure(() => JSON.stringify({ x }), ArgumentError, /JSON\.stringify\(await s\.toArray\(\)\)/);
});

test("a reduction takes its axis among its options", async (gpu) => {
  const x = gpu.stream([1, 2, 3, 5, 8, 13], [2, 3]);
  const spread = x.var({ axis: 0, keepdims: true, ddof: 1 });
  assert.deepEqual(spread.shape, [1, 3]);
  same(spread, [8, 18, 50]);
  same(x.sum({ axis: -1 }), [6, 26]);
  same(x.sum({ axis: [0, 1] }), [32]);
  same(x.sum({ axis: null }), [32]);
  await failure(() => x.sum(0, { axis: 1 }), ArgumentError, /is given the axis twice/);
});
