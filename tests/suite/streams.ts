import { ArgumentError, DisposedError, LimitError, ShapeError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("streams");

const ARRAYS = { float32: Float32Array, int32: Int32Array, uint32: Uint32Array, uint8: Uint8Array };

test("every dtype and length comes back as it went in", ["smoke"], async (gpu) => {
  const random = seeded(1);
  for (const [dtype, Type] of Object.entries(ARRAYS)) {
    for (const length of [0, 1, 3, 4, 5, 63, 64, 1025, 70_001]) {
      const data = Type.from(range(length, () => (random() - 0.5) * 2 ** 33));
      const stream = gpu.stream(data);
      assert.deepEqual([stream.dtype, stream.shape], [dtype, [length]]);
      const back = await stream.read();
      assert.instanceOf(back, Type);
      assert.equal(back.buffer.byteLength, data.byteLength);
      same(back, data, dtype);
    }
  }
});

test("infinities, NaN and the extremes survive", ["smoke"], (gpu) => {
  const data = Float32Array.of(Infinity, -Infinity, NaN, 3.4028234e38, -1.1754944e-38);
  same(gpu.compile("kernel void k(float x<>, out float r<>) { r = x; }").k(data), data);
});

test("a view into a larger buffer is read and filled in place", ["smoke"], async (gpu) => {
  for (const Type of Object.values(ARRAYS)) {
    for (const length of [5, 16, 100_003]) {
      const whole = Type.from(range(length + 6, (i) => i % 250));
      const stream = gpu.stream(whole.subarray(3, -3));
      const target = new Type(length + 2).fill(7);
      const into = target.subarray(1, -1);
      assert.strictEqual(await stream.read(into), into);
      same(target, [7, ...whole.subarray(3, -3), 7]);
    }
  }
});

test("plain and nested arrays are float32, with the shape of their nesting", ["smoke"], (gpu) => {
  const stream = gpu.stream([range(3), range(3, (i) => i + 0.5)]);
  assert.deepEqual([stream.dtype, stream.shape], ["float32", [2, 3]]);
  same(stream, [0, 1, 2, 0.5, 1.5, 2.5]);
  assert.deepEqual(gpu.stream([[], []]).shape, [2, 0]);
  assert.equal(gpu.stream([Int32Array.of(1), Int32Array.of(2)]).dtype, "int32");
});

test("the caller may change the data and the shape afterwards", ["smoke"], (gpu) => {
  const [data, shape] = [Float32Array.of(1, 2), [2]];
  const stream = gpu.stream(data, shape);
  data.fill(9);
  shape[0] = 5;
  same(stream, [1, 2]);
  assert.deepEqual(stream.shape, [2]);
});

test("zeros are zeros, in memory that was used before", ["smoke"], (gpu) => {
  for (const [dtype, Type] of Object.entries(ARRAYS)) {
    gpu.stream(new Type(30).fill(9)).dispose();
    same(gpu.zeros([5, 6], dtype), new Array(30).fill(0), dtype);
  }
});

test("write replaces the contents, and copies keep theirs", ["smoke"], (gpu) => {
  const [a, b] = [gpu.stream(Int32Array.of(1, 2, 3, 4), [2, 2]), gpu.zeros([2, 2], "int32")];
  const flat = a.reshape([-1]);
  b.write(a);
  a.write([5, 6, 7, 2 ** 31 - 1]);
  same(a, [5, 6, 7, 2 ** 31 - 1]);
  same(b, [1, 2, 3, 4]);
  same(flat, [1, 2, 3, 4]);
  assert.deepEqual(flat.shape, [4]);
});

test("a pending read sees the contents from when it was asked for", ["smoke"], async (gpu) => {
  const stream = gpu.stream([1, 2]);
  const before = stream.read();
  stream.write([3, 4]);
  const after = stream.read();
  stream.dispose();
  gpu.stream([8, 9]);
  same(await before, [1, 2]);
  same(await after, [3, 4]);
});

test("stats count the transfers", ["smoke"], async (gpu) => {
  const before = gpu.stats();
  await gpu.stream(new Float32Array(10)).read();
  const after = gpu.stats();
  assert.deepEqual(
    [after.uploadedBytes - before.uploadedBytes, after.downloadedBytes - before.downloadedBytes],
    [40, 40],
  );
});

test("bad data is a named error, and loses nothing", ["smoke"], async (gpu) => {
  const stream = gpu.stream(Int32Array.of(1, 2));
  const cyclic = [];
  cyclic.push(cyclic);
  const faults = [
    [() => gpu.stream([[1, 2], [3]]), ShapeError, /ragged: \[1\] should be an array of length 2/],
    [() => gpu.stream([1, [2]]), ShapeError, /ragged: \[1\] should be a number/],
    [() => gpu.stream([1, "2"]), ArgumentError, /"2" at \[1\]/],
    [() => gpu.stream(new Array(2)), ArgumentError, /undefined at \[0\]/],
    [() => gpu.stream(cyclic), LimitError, /limit of 8 axes/],
    [() => gpu.stream(null), ArgumentError, /but is null/],
    [() => gpu.stream(new BigInt64Array(1)), ArgumentError, /BigInt64Array/],
    [() => gpu.stream([1, 2, 3], [2, 2]), ShapeError, /holds 4 numbers, but the data has 3/],
    [() => gpu.zeros([2, -1]), ShapeError, /holds -1/],
    [() => gpu.zeros([1.5]), ShapeError, /holds 1.5/],
    [() => gpu.zeros([2], "complex64"), ArgumentError, /one of float32/],
    [() => gpu.zeros([2 ** 20, 2 ** 20]), LimitError, /this device allows/],
    [() => stream.write([1, 2, 3]), ShapeError, /\[3\], but the stream has \[2\]/],
    [() => stream.write([1, 2.5]), ArgumentError, /2.5 at \[1\], where a whole number/],
    [() => stream.write(new Float32Array(2)), ArgumentError, /is float32, but the stream is int32.*astype/],
    [() => stream.read(new Float32Array(2)), ArgumentError, /Int32Array of length 2/],
    [() => stream.readSync(new Int32Array(1)), ShapeError, /Int32Array of length 2/],
    [() => stream.item(), ShapeError, /one number/],
    [() => stream.reshape([3]), ShapeError, /cannot reshape \[2\] to \[3\]/],
  ];
  for (const fault of faults) await failure(...fault);
  same(stream, [1, 2]);
});

test("a disposed stream or device says so", ["smoke"], async (_, open) => {
  const gpu = await open();
  const [a, b] = [gpu.stream([1]), gpu.stream([2])];
  a.dispose();
  a.dispose();
  for (const use of [() => a.read(), () => a.write([1]), () => b.write(a), () => a.reshape([1])]) {
    await failure(use, DisposedError, /has been disposed/);
  }
  const pending = b.read();
  gpu.dispose();
  gpu.dispose();
  for (const use of [() => pending, () => b.readSync(), () => gpu.zeros([1]), () => gpu.finish()]) {
    await failure(use, DisposedError, /device has been disposed/);
  }
  b.dispose();
  assert.include(gpu.stats(), { liveBytes: 0, pooledBytes: 0 });
});
