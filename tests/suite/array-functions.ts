// NumPy's and SciPy's functions of arrays, against the values of tests/reference/array-functions.py.
import { ArgumentError, CheckError, LimitError, ShapeError, Stream } from "brooklet";
import * as algorithms from "brooklet/algorithms";
import { einsum } from "brooklet/linalg";
import { assert } from "chai";
import reference from "../reference/array-functions.json" with { type: "json" };
import { close, failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { shaped } from "../support/samples.ts";

const test = group("array functions");
const functions = { ...algorithms, einsum };
const { bincount, compact, corrcoef, cov, diff, hypot, median, nanargmax, nanargmin, nanmean, nanmin } = algorithms;
const { nanquantile, quantile, repeat, softmax, sortByKey, split, takeAlongAxis, tile } = algorithms;

const TOLERANCES = { float16: 1e-3, float32: 2e-6, float64: 1e-14 };
/** These add terms of either sign, so an error is relative to the largest result. */
const CANCELLING = ["cov", "corrcoef", "einsum", "nanmean"];

function argumentOf(gpu, value) {
  if (Array.isArray(value)) return value.map(Number);
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, argumentOf(gpu, item)]));
  const data = reference.data[value];
  return data ? gpu.stream(data.values.map(Number), data.shape, data.dtype) : value;
}

function checkCall(gpu, { name, args, dtype, results }) {
  const label = `${name} ${JSON.stringify(args)}`;
  const before = gpu.stats().liveBytes;
  const given = args.map((arg) => argumentOf(gpu, arg));
  const found = [functions[name](...given)].flat();
  assert.lengthOf(found, results.length, label);
  for (const [i, { shape, values }] of results.entries()) {
    assert.deepEqual([found[i].shape, found[i].dtype], [shape, dtype], label);
    const tolerance = TOLERANCES[dtype] ?? 0;
    const scale = CANCELLING.includes(name) ? Math.max(0, ...values.filter(Number.isFinite).map(Math.abs)) : 0;
    close(found[i], values, tolerance, tolerance * scale, label);
    found[i].dispose();
  }
  for (const [i, arg] of given.entries()) {
    if (arg instanceof Stream) same(arg, reference.data[args[i]].values, `${label} changed its input`);
    for (const each of [arg, ...Object.values(arg ?? {})]) if (each instanceof Stream) each.dispose();
  }
  assert.equal(gpu.stats().liveBytes, before, `${label} leaks`);
}

test("the results are NumPy's, and no call leaks or changes its inputs", ["slow-on-gpu"], async (gpu) => {
  await gpu.finish();
  // A GPU compiles shaders for each call, so it gets one of each kind.
  for (const call of [...reference.everywhere, ...(gpu.backend === "cpu" ? reference.more : [])]) checkCall(gpu, call);
});

test("only a result whose length depends on the data waits for the GPU", ["slow-on-gpu"], (gpu) => {
  for (const { name, args } of reference.everywhere) {
    const call = () => gpu.scope(() => void functions[name](...args.map((arg) => argumentOf(gpu, arg))));
    // The first call may try an operation on the driver.
    call();
    const { downloadedBytes } = gpu.stats();
    call();
    assert.isAtMost(
      gpu.stats().downloadedBytes - downloadedBytes,
      name === "bincount" || name === "repeat" ? 64 : 0,
      name,
    );
  }
});

test("a quantile beside infinities and huge numbers is the limit of its neighbours", ["slow-on-gpu"], (gpu) => {
  const x = gpu.stream([-Infinity, 1, Infinity, Infinity, -3e38, 3e38, Infinity, -Infinity], [4, 2]);
  const wanted = [
    -Infinity,
    Infinity,
    -3e38,
    -Infinity,
    -Infinity,
    Infinity,
    -1.5e38,
    NaN,
    1,
    Infinity,
    3e38,
    Infinity,
  ];
  close(quantile(x, [0, 0.25, 1], 1), wanted, 1e-7);
  same(nanargmin(gpu.stream([NaN, Infinity, Infinity])), [1]);
});

test("nanquantile finds its place in a long row, and reads back only the counts", ["slow"], (gpu) => {
  const rng = seeded(3);
  const data = Float32Array.from(range(3000, () => (rng() < 0.2 ? NaN : rng())));
  const q = range(101, (i) => i / 100);
  const rows = [0, 1500].map((start) =>
    data
      .slice(start, start + 1500)
      .filter((x) => x >= 0)
      .sort(),
  );
  const { downloadedBytes } = gpu.stats();
  const found = nanquantile(gpu.stream(data, [2, 1500]), q, { axis: 1, method: "lower" });
  assert.isAtMost(gpu.stats().downloadedBytes - downloadedBytes, 64);
  same(
    found,
    q.flatMap((each) => rows.map((row) => row[Math.floor((row.length - 1) * each)])),
  );
});

test("host arrays go beside a stream", ["slow-on-gpu"], (gpu) => {
  const x = gpu.stream([3, 1, 2]);
  same(shaped(cov([6, 2, 4], x), [2, 2], "float32"), [4, 2, 2, 1]);
  same(einsum("i,i", [1, 10, 100], x), [213]);
  same(takeAlongAxis(x, [2, -3]), [2, 3]);
  same(compact(x, [1, 0, 1]), [3, 2]);
  same(sortByKey(x, [30, 10, 20]).values, [10, 20, 30]);
  same(bincount([2, 0, 2], { weights: x }), [1, 0, 5]);
  same(bincount([2, 0, 2], x, { minlength: 4 }), [1, 0, 5, 0]);
  same(algorithms.scatterAdd(x, [2, 0, 2], [0.5, 1, 2]), [4, 1, 4.5]);
  same(algorithms.scatterAdd([0.5, 0, 0], [2, 0, 2], x), [1.5, 0, 5]);
  same(algorithms.cumsum(x, { segments: [1, 0, 1] }), [3, 4, 2]);
  const { total } = gpu.compile("reduce void total(float x<>, reduce float r<>) { r += x; }");
  same(algorithms.scatterOp(total, x, [2, 0, 2], [0.5, 1, 2]), [4, 1, 4.5]);
  same(algorithms.scan(total, x, { segments: [1, 0, 1] }), [3, 4, 2]);
});

test("a plain array keeps its digits beside a stream that is narrower", ["slow-on-gpu"], (gpu) => {
  const [x, times] = [gpu.stream([3, 1, 2]), [1700000003, 1700000001, 1700000002]];
  same(sortByKey(times, x).values, [1, 2, 3]);
  same(compact(times, x), times);
  // The rest differ only in the dtype that the host picks, so they need no shaders.
  if (gpu.backend !== "cpu") return;
  const bytes = x.astype("uint8");
  same(sortByKey(x, times).values, times.toSorted());
  same(
    sortByKey(
      times.map((time) => time + 0.5),
      x,
    ).values,
    [1, 2, 3],
  );
  same(takeAlongAxis([0, 3e12 + 1, 0, -1], bytes), [-1, 3e12 + 1, 0]);
  same(repeat([1000, -1, 0.5], bytes, null), [1000, 1000, 1000, -1, 0.5, 0.5]);
  same(cov(x.astype("float16"), times), [1, 1, 1, 1]);
  close(cov(bytes, { fweights: [0, 300, 300], ddof: 0 }), [0.25], TOLERANCES.float32);
  same(einsum("i,i,i", x, Float64Array.of(0, 1, 0), [0, 0.1, 0]), [0.1]);
  same(median(gpu.stream([2 ** 40, 1, 2 ** 33], null, "int64")), [2 ** 33]);
});

test("bad input gives an error that names the cause", async (gpu) => {
  await gpu.finish();
  const [x, matrix, none] = [gpu.stream([1, 2, 3]), gpu.zeros([2, 3]), gpu.zeros([0])];
  const [negative, huge, nans] = [Int32Array.of(1, -1, 0), Int32Array.of(2 ** 31 - 1, 2 ** 30, 0), [NaN, NaN]].map(
    (data) => gpu.stream(data),
  );
  const before = gpu.stats().liveBytes;
  const cases = [
    [() => median([1, 2]), ArgumentError, /median: 'x' must be a stream/],
    [() => median(x, 1), ShapeError, /\[3\] has no axis 1/],
    [() => median(matrix, [0, -2]), ShapeError, /twice/],
    [() => median(x, 0, { axis: 0 }), ArgumentError, /'axis' twice/],
    [() => median(x, { method: "lower" }), ArgumentError, /no option 'method'/],
    [() => nanmean(x, x), ArgumentError, /'axis' must be a number/],
    [() => nanmean(x, { ddof: 1 }), ArgumentError, /no option 'ddof'/],
    [() => nanmin(none), ShapeError, /empty axis/],
    [() => quantile(x, 50), ArgumentError, /'q' must be a number from 0 to 1.*but is 50/],
    [() => quantile(x, [0.5, NaN]), ArgumentError, /but is NaN/],
    [() => quantile(x, 0.5, { method: "cubic" }), ArgumentError, /'method' must be one of "linear"/],
    [() => cov(x, [1, 2]), ShapeError, /'x' has 3 observations, but 'y' has 2/],
    [() => cov(x, { aweights: [1, 2] }), ShapeError, /'aweights' has the shape \[2\]/],
    [() => corrcoef(x, { ddof: 0 }), ArgumentError, /no option 'ddof'/],
    [() => bincount(x), ArgumentError, /must be integers/],
    [() => bincount(negative, x, 5), ArgumentError, /'options' must be an object/],
    [() => diff(x, -1), ArgumentError, /'n' must be a whole number/],
    [() => split(x, 2), ShapeError, /2 equal parts/],
    [() => tile(x, 1.5), ArgumentError, /'reps'/],
    [() => tile(x, 1e12), LimitError, /./],
    [() => repeat(x, [1, 2]), ShapeError, /\[2\], but there are 3 elements/],
    [() => repeat(x, [1, -2, 3]), ArgumentError, /holds -2/],
    [() => takeAlongAxis(matrix, negative), ShapeError, /as many axes/],
    [() => takeAlongAxis(x, x), ArgumentError, /must be integers/],
    [() => hypot(matrix, [1, 2]), ShapeError, /hypot cannot broadcast/],
    [() => hypot(3, 4), ArgumentError, /must be a stream/],
    [() => softmax(x, { keepdims: true }), ArgumentError, /no option 'keepdims'/],
    [() => einsum(x, x), ArgumentError, /'subscripts' must be a string/],
    [() => einsum("i,i", x), ArgumentError, /2 operand\(s\), but it is given 1/],
    [() => einsum("i1", matrix), ArgumentError, /must have letters/],
    [() => einsum("ij", x), ShapeError, /\[3\], which does not fit "ij"/],
    [() => einsum("ij,i", matrix, x), ShapeError, /label i has the size 3 in operand 1, \[3\], but 2 before/],
    [() => einsum("ii", matrix), ShapeError, /label i/],
    [() => einsum("i->j", x), ArgumentError, /j in the result, but in no operand/],
    [() => einsum("i->ii", x), ArgumentError, /i twice/],
    [() => einsum("...i->i", matrix), ArgumentError, /need "..." in the result/],
  ];
  // These look at the data, which takes a GPU many shaders.
  const onData = [
    [() => bincount(negative), ArgumentError, /holds -1/],
    [() => bincount(huge), LimitError, /use uniqueCounts/],
    [() => repeat(x, huge), LimitError, /adds up to 3221225471/],
    [() => gpu.scope(() => nanargmax(nans).readSync()), CheckError, /only NaN/],
    [() => gpu.scope(() => takeAlongAxis(x, huge).readSync()), CheckError, /takeAlongAxis.*out of range/],
    [() => gpu.scope(() => cov(x, { fweights: negative }).readSync()), CheckError, /'fweights'/],
    [() => gpu.scope(() => einsum("i,i->i", huge, huge).readSync()), CheckError, /too large for int32/],
  ];
  for (const [call, type, message] of [...cases, ...(gpu.backend === "cpu" ? onData : [])])
    await failure(call, type, message);
  assert.isAtMost(gpu.stats().liveBytes, before);
});
