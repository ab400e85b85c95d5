// Masks, 16-bit integers, and host data in a dtype that is asked for. Expected values are NumPy's.
import { ArgumentError, CheckError } from "brooklet";
import { compact, cumsum, scatterAdd, sort, unique } from "brooklet/algorithms";
import { assert } from "chai";
import { failure, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("dtypes");

function is(stream, dtype, numbers) {
  assert.equal(stream.dtype, dtype);
  same(stream, numbers);
}

test("a comparison gives bools, which invert, and count as signed integers", ["smoke"], (gpu) => {
  const x = gpu.stream([1, 2, 3]);
  const mask = x.gt(1);
  assert.instanceOf(mask.readSync(), Uint8Array);
  is(mask.invert(), "bool", [1, 0, 0]);
  is(mask.mul(2).sub(1), "int32", [-1, 1, 1]);
});

test("an inverted mask selects the other elements", ["core"], (gpu) => {
  const x = gpu.stream([1, 2, 3]);
  same(compact(x, x.gt(1).invert()), [1]);
});

test("bools promote", ["slow-on-gpu"], (gpu) => {
  const [a, b] = [gpu.stream([0, 0, 1, 1], null, "bool"), gpu.stream([0, 7, 0, -0.5]).astype("bool")];
  for (const both of [a.and(b), a.mul(b), a.minimum(b), a.and(true).logicalAnd(b)]) is(both, "bool", [0, 0, 0, 1]);
  is(a.xor(b).or(false), "bool", [0, 1, 1, 0]);
  is(a.add(b), "int32", [0, 1, 1, 2]);
  is(a.sub(b), "int32", [0, -1, 1, 0]);
  is(a.neg(), "int32", [0, 0, -1, -1]);
  is(a.mul(0.5), "float32", [0, 0, 0.5, 0.5]);
  is(a.mul(Uint8Array.of(9)), "uint8", [0, 0, 9, 9]);
  is(a.gt(-1).and(a.lt(300)).and(a.ne(0.5)), "bool", [1, 1, 1, 1]);
  is(a.reshape([2, 2]).sum(1).sub(1), "int32", [-1, 1]);
  is(a.reshape([2, 2]).max(1), "bool", [0, 1]);
  is(gpu.trace((m) => m.invert())(a), "bool", [1, 1, 0, 0]);
  is(gpu.trace((m) => m.mul(2).sub(1))(a), "int32", [-1, -1, 1, 1]);
});

test("bools go wherever bytes do", ["slow-on-gpu"], async (gpu) => {
  const mask = gpu.stream([0, 5, 5]).gt(0);
  const { read, flag } = gpu.compile(`
    kernel void read(bool a<>, int b<>, uint c<>, fixed d<>, out float r<>) { r = a + b + c + d; }
    kernel void flag(int x<>, out bool r<>) { r = x; }`);
  same(read(mask, mask, mask, mask), [0, 4, 4]);
  is(flag([0, 9]), "bool", [0, 1]);
  is(flag([0, 9], gpu.zeros([2], "uint8")), "uint8", [0, 1]);
  same(gpu.traceReduce((a, b) => a.add(b))(mask), [2]);
  for (const condition of [mask, mask.mul(255), gpu.stream(Uint8Array.of(0, 2, 255))])
    same(condition.where(1, -1), [-1, 1, 1]);
  await failure(() => gpu.arange(3).where(mask, 0), ArgumentError, /needs a mask first/);
  const bytes = gpu.zeros([3], "uint8");
  bytes.write(mask);
  same(scatterAdd(bytes, [0, 0, 0], mask), [2, 1, 1]);
  is(cumsum(mask), "int32", [0, 1, 2]);
  is(unique(mask), "bool", [0, 1]);
  mask.write(Uint8Array.of(1, 0, 0));
  same(mask, [1, 0, 0]);
});

test("16-bit integers read back as they came, and compute in 32 bits", ["smoke"], async (gpu) => {
  for (const [data, dtype, wide] of [
    [Uint16Array.of(0, 45, 65_535), "uint16", "uint32"],
    [Int16Array.of(-32_768, -1, 32_767), "int16", "int32"],
  ]) {
    const x = gpu.stream(data);
    assert.equal(x.dtype, dtype);
    assert.deepEqual(await x.flip().read(), data.toReversed());
    is(
      x.add(x),
      wide,
      Array.from(data, (number) => 2 * number),
    );
  }
});

test("16-bit integers are converted, stored and ordered", ["core", "slow-on-gpu"], async (gpu) => {
  same(gpu.stream(Int32Array.of(-1, 40_000, 65_537)).astype("int16"), [-1, -25_536, 1]);
  same(gpu.stream(Int32Array.of(-1, 40_000, 65_537)).astype("uint16"), [65_535, 40_000, 1]);
  same(gpu.stream([-1e9, -1.5, 1e9, Number.NaN]).astype("int16"), [-32_768, -1, 32_767, 0]);
  same(gpu.stream([-2.5, 1e30, Number.NaN]).astype("int64"), [-2, 2 ** 53, 0]);
  const x = gpu.stream(Int16Array.of(20_000, -20_000, 3));
  const { twice } = gpu.compile("kernel void twice(int x<>, out int r<>) { r = 2 * x; }");
  is(twice(x), "int32", [40_000, -40_000, 6]);
  is(twice(x, gpu.zeros([3], "int16")), "int16", [32_767, -32_768, 6]);
  is(sort(x), "int16", [-20_000, 3, 20_000]);
  is(x.gt(0).where(x, 70_000), "int32", [20_000, 70_000, 3]);
  x.write(x.add(1));
  is(x, "int16", [20_001, -19_999, 4]);
  await failure(() => x.write(Int32Array.of(1, 2, 40_000)), ArgumentError, /40000 at \[2\]/);
  x.write(x.mul(2));
  await failure(() => x.read(), CheckError, /does not fit int16/);
});

test("stream() takes a dtype, which each number must fit", ["smoke"], async (gpu) => {
  is(gpu.stream([1, 2], [2], "int32"), "int32", [1, 2]);
  is(gpu.stream([[16_777_217], [0.1]], undefined, "float64"), "float64", [16_777_217, 0.1]);
  is(gpu.stream(Float64Array.of(1, 255), null, "uint8"), "uint8", [1, 255]);
  await failure(() => gpu.stream([1.5], [1], "int32"), ArgumentError, /holds 1.5 at \[0\]/);
  await failure(() => gpu.stream(Int32Array.of(256), [1], "uint8"), ArgumentError, /from 0 to 255/);
  await failure(() => gpu.stream([1, 1e50]), ArgumentError, /1e\+50 at \[1\], which float32 would make infinite/);
  same(gpu.stream([3.4028235e38, -Infinity]), [2 ** 128 - 2 ** 104, -Infinity]);
});

test("JavaScript cannot take a stream for a number or an array", ["smoke"], async (gpu) => {
  const s = gpu.stream([1, 2]);
  for (const use of [
    () => s * 2,
    () => s + 1,
    () => s > 0,
    () => Math.max(s),
    () => Array.from(s),
    () => new Float32Array(s),
    () => new Float32Array(2).set(s),
    () => [...s],
    () => s[0],
  ])
    await failure(use, ArgumentError, /s\.mul\(2\).*await s\.read\(\)/);
});
