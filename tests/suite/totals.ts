// Totals of integers are exact, or an error. Expected values are from BigInt or from a formula.
import { ArgumentError, CheckError, TYPED_ARRAYS } from "brooklet";
import { cumsum, scatterAdd, searchsorted, sort } from "brooklet/algorithms";
import { dot, matmul, outer } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { awkward } from "../support/samples.ts";

const test = group("totals");

const ints = (gpu, numbers, shape) => gpu.stream(numbers, shape, "int32");
const exactSum = (numbers) => Number([...numbers].reduce((sum, number) => sum + BigInt(number), 0n));
const overflows = (make, cure = /dtype|astype/) => failure(() => make().read(), CheckError, cure);

test("a sum of integers over a whole array is exact", ["smoke"], async (gpu) => {
  assert.strictEqual(await gpu.arange(100_000).sum().item(), 4_999_950_000);
  same(ints(gpu, [-2e9, -2e9, -1]).sum(0), [-4_000_000_001]);
});

test("the sum of a large white image is exact", ["core"], (gpu) => {
  same(gpu.full([4000, 6000], 255, "uint8").sum(), [4000 * 6000 * 255]);
});

test("random sums agree with BigInt, in every integer dtype", ["slow"], (gpu) => {
  const rng = seeded(21);
  for (const dtype of ["int32", "uint32", "int16", "uint16", "uint8"]) {
    for (const length of [0, 1, rng.int(2, 40), rng.int(70_000, 90_000)]) {
      const data = TYPED_ARRAYS[dtype].from(awkward(rng, "int32", length));
      same(gpu.stream(data).sum(), [exactSum(data)], `${dtype} ${length}`);
    }
  }
  same(gpu.full([2 ** 21], 2 ** 32 - 1, "uint32").sum(), [2 ** 53 - 2 ** 21]);
});

test("a sum along an axis keeps 32 bits, and fails past them", ["core"], async (gpu) => {
  const fitting = ints(gpu, [2e9, 2e9, -2e9, -(2 ** 31), 1, -1], [2, 3]).sum(1);
  assert.equal(fitting.dtype, "int32");
  same(fitting, [2e9, -(2 ** 31)]);
  const large = ints(gpu, [2e9, 2e9, 1, 1, 2, 3], [2, 3]);
  await overflows(() => large.sum(1).add(1), /sum\(\).*\{ dtype: "int64" \}/);
  same(large.sum(1, { dtype: "int64" }), [4_000_000_001, 6]);
});

test("reductions take a dtype, in which integers wrap", ["slow-on-gpu"], async (gpu) => {
  const x = ints(gpu, [2e9, 2e9, 300]);
  for (const [dtype, total] of Object.entries({ int32: 4_000_000_300 | 0, uint8: 44, float64: 4_000_000_300 })) {
    assert.equal(x.sum({ dtype }).dtype, dtype);
    same(x.sum(null, { dtype }), [total]);
  }
  same(gpu.full([4096], 100, "float16").sum(), [409_600]);
  same(x.argmin({ dtype: "uint8" }), [2]);
  await withDoubles(gpu, () => same(x.mean({ dtype: "float64" }), [4_000_000_300 / 3]));
  await withDoubles(gpu, () => same(x.slice(1).prod({ dtype: "float64" }), [6e11]));
  await failure(() => x.sum({ dtype: "long" }), ArgumentError, /dtype for sum/);
});

test("a total leaves float32 as it is", ["smoke"], (gpu) => {
  const x = ints(gpu, [1e9, 1e9, 2e9]);
  for (const shares of [x.div(x.sum()), x.astype("float32").div(x.sum())]) {
    assert.equal(shares.dtype, "float32");
    same(shares, [0.25, 0.25, 0.5]);
  }
});

test("a total goes wherever an integer does, and fails where it does not fit", ["core", "slow"], async (gpu) => {
  const [small, large] = [ints(gpu, [3, 4]).sum(), ints(gpu, [2e9, 2e9]).sum()];
  const { twice } = gpu.compile("kernel void twice(int x<>, out int r<>) { r = 2 * x; }");
  const written = (total) => {
    const target = gpu.zeros([], "int32");
    target.write(total);
    return target;
  };
  for (const [use, expected] of [
    [twice, 14],
    [gpu.trace((n) => n.add(1)), 8],
    [written, 7],
    [(n) => n.mod(4), 3],
    [(n) => n.and(1), 1],
    [(n) => sort(n.flatten()), 7],
  ]) {
    same(use(small), [expected]);
    await overflows(() => use(large), /int32/);
  }
  same(gpu.stack([small.add(1), small.mul(small), large.maximum(1), large.neg()]), [8, 49, 4e9, -4e9]);
  same(gpu.stack([large.gt(3_999_999_999.5), large.eq(4e9), large.lt(small)]), [1, 1, 0]);
  same(searchsorted(ints(gpu, [1, 9]), gpu.stack([small, large])), [1, 2]);
  // WebGL1 has no arithmetic on doubles.
  if (gpu.backend === "webgl1") await overflows(() => small.mul(1e9));
  else same(small.mul(1e9).add(large), [11e9]);
  for (const grow of [(n) => n.mul(2e9).square(), (n) => n.leftShift(30)]) await overflows(() => grow(small));
  same(small.leftShift(3), [56]);
});

test("a total that is passed to a kernel leaves nothing behind", async (_, open) => {
  using gpu = await open();
  const { both } = gpu.compile("kernel void both(int a<>, double b<>, out int r<>) { r = a + (int)b; }");
  const total = ints(gpu, [1, 2]).sum();
  const { liveBytes } = gpu.stats();
  const result = both(total, total);
  same(result, [6]);
  result.dispose();
  assert.isAtMost(gpu.stats().liveBytes, liveBytes);
});

test("cumsum and prod fail where they overflow, and only there", ["core", "slow-on-gpu"], async (gpu) => {
  const billions = gpu.full([5], 1e9, "int32");
  await overflows(() => cumsum(billions));
  await overflows(() => billions.prod());
  same(cumsum(billions.slice(2), { exclusive: true }), [0, 1e9, 2e9]);
  same(cumsum(billions, { segments: gpu.stream([1, 0, 1, 0, 1]) }), [1e9, 2e9, 1e9, 2e9, 1e9]);
  same(ints(gpu, [-65_536, 32_768, 1, 1, 1]).prod(), [-(2 ** 31)]);
  same(ints(gpu, [2e9, 2e9, 2e9, 2e9, 2e9, 0]).prod(), [0]);
  await overflows(() => ints(gpu, [65_536, 65_536, 1, 1, 1]).prod());
  await withDoubles(gpu, () => same(cumsum(billions, { dtype: "int64" }), [1e9, 2e9, 3e9, 4e9, 5e9]));
});

test("random running sums are right or fail, as BigInt says", ["slow"], async (gpu) => {
  const rng = seeded(22);
  for (let i = 0; i < 40; i++) {
    const dtype = rng.pick(["int32", "uint32"]);
    const data = TYPED_ARRAYS[dtype].from(range(6, () => rng.int(dtype === "int32" ? -15e8 : 0, 15e8)));
    const sums = range(6, (k) => exactSum(data.slice(0, k + 1)));
    const fits = TYPED_ARRAYS[dtype].from(sums).every((sum, k) => sum === sums[k]);
    if (fits) same(cumsum(gpu.stream(data)), sums);
    else await overflows(() => cumsum(gpu.stream(data)));
  }
});

test("integer products are exact or fail", ["core", "slow-on-gpu"], async (gpu) => {
  const [billions, ones] = [1e9, 1].map((number) => gpu.full([5], number, "int32"));
  same(dot(billions, ones), [5e9]);
  await overflows(() => dot(billions, billions));
  await overflows(() => outer(billions, billions));
  await overflows(() => matmul(billions.expandDims(0), ones));
  const signs = ints(gpu, [1, 1, 1, -1], [2, 2]);
  same(matmul(ints(gpu, [1e9, 1e9 + 1, -5, 7], [2, 2]), signs), [2e9 + 1, -1, 2, -12]);
  await overflows(() => matmul(gpu.full([2, 2], 2e9, "int32"), signs));
  same(matmul(ints(gpu, [1e8, 0, 0, 1], [2, 2]), ints(gpu, [1, 0, 0, 1e9], [2, 2])), [1e8, 0, 0, 1e9]);
  // The true product is 2³², and both int32 and float32 make it 0.
  await overflows(() => matmul(ints(gpu, [2 ** 30 + 4, -(2 ** 30)]), ints(gpu, [2 ** 30, 2 ** 30])));
  same(matmul(gpu.full([300], 255, "uint8"), gpu.full([300], 255, "uint8")), [300 * 255 * 255]);
});

test("scatterAdd fails on a total that its target cannot hold", ["core", "slow-on-gpu"], async (gpu) => {
  const add = (dtype, start, value) =>
    scatterAdd(gpu.full([2], start, dtype), gpu.zeros([300], "int32"), gpu.full([300], value, dtype));
  await overflows(() => add("uint8", 0, 1), /does not fit uint8.*wider dtype/);
  same(add("uint16", 0, 1), [300, 0]);
  await overflows(() => add("int32", 0, 1e7));
  await overflows(() => add("int32", 2e9, 1e6));
  same(add("int32", 2e9, -1e6), [17e8, 2e9]);
  await overflows(() => add("float16", 0, 300));
  same(scatterAdd(ints(gpu, [0]), [9, 9, 9, 0], ints(gpu, [1e9, 1e9, 1e9, 1]), { mode: "drop" }), [1]);
});

test("the spread of large integers keeps its digits", ["smoke"], (gpu) => {
  close(gpu.arange(1_700_000_001, 1_700_000_005).std(), [Math.sqrt(1.25)], 1e-6);
});

test("statistics of integers are those of their exact values", ["slow-on-gpu"], (gpu) => {
  same(ints(gpu, [2 ** 30 + 1, -(2 ** 30)]).mean(), [0.5]);
  same(gpu.stream([4e9, 4e9 + 2, 1, 5], [2, 2], "uint32").var(1), [1, 4]);
  close(ints(gpu, [-2e9, 2e9]).std(), [2e9], 1e-6);
  same(gpu.zeros([0], "int32").std(), [Number.NaN]);
});
