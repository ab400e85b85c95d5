import { ArgumentError, createDevice, DisposedError, ShapeError, Stream } from "brooklet";
import * as algorithms from "brooklet/algorithms";
import { assert } from "chai";
import reference from "../reference/array-functions.json" with { type: "json" };
import { failure, range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";
import "./algorithms-scan.ts";
import "./algorithms-sort.ts";
import "./algorithms-bins.ts";
import "./algorithms-ops.ts";
import "./algorithms-random.ts";
import "./algorithms-doubles.ts";
import "./array-functions.ts";
import "./special-functions.ts";

const test = group("algorithms");
const { argsort, compact, cumsum, flatnonzero, histogram, random, scan, scatterAdd } = algorithms;
const { gatherOp, scatterOp, searchsorted, sort, sortByKey, topk, unique, uniqueCounts } = algorithms;

const KERNELS = `
  reduce void total(float x<>, reduce float r<>) { r += x; }
  reduce void capped(float cap, float x<>, reduce float r<>) { r = min(r + x, cap); }
  kernel void copy(float x<>, out float r<>) { r = x; }`;

const DATA = range(37, (i) => (i * 7) % 11);

/** A call of each function, on `DATA` as floats and as ints. */
function callsOn(gpu, x, ints) {
  const { total } = gpu.compile(KERNELS);
  const calls = {
    argsort: () => argsort(x),
    compact: () => compact(x, ints),
    cumsum: () => cumsum(x, { exclusive: true, segments: ints }),
    flatnonzero: () => flatnonzero(x),
    gatherOp: () => gatherOp(total, x, ints, x),
    histogram: () => histogram(x, 3),
    random: () => random(gpu, [5]),
    scan: () => scan(total, x),
    scatterAdd: () => scatterAdd(x, ints, x),
    scatterOp: () => scatterOp(total, x, ints, x),
    searchsorted: () => searchsorted(x, x),
    sort: () => sort(x),
    sortByKey: () => sortByKey(x, ints),
    topk: () => topk(x, 2),
    unique: () => unique(x),
    uniqueCounts: () => uniqueCounts(x),
  };
  // array-functions.ts checks the rest.
  const others = [...reference.everywhere, ...reference.more].map(({ name }) => name);
  assert.hasAllKeys(
    calls,
    Object.keys(algorithms).filter((name) => !others.includes(name)),
  );
  return Object.entries(calls);
}

const streamsIn = (result) =>
  (result instanceof Stream ? [result] : Object.values(result)).filter((item) => item instanceof Stream);

test("no function leaves memory behind or changes its inputs", async (gpu) => {
  // What earlier cases left may be moved off the device until the next turn of the event loop.
  await gpu.finish();
  const [x, ints] = [gpu.stream(DATA), gpu.stream(Int32Array.from(DATA))];
  for (const [name, call] of callsOn(gpu, x, ints)) {
    const before = gpu.stats().liveBytes;
    const results = streamsIn(call());
    const held = gpu.stats().liveBytes;
    for (const stream of results) stream.compute();
    assert.equal(gpu.stats().liveBytes, held, `${name} gave a lazy result`);
    for (const stream of results) stream.dispose();
    assert.equal(gpu.stats().liveBytes, before, name);
  }
  same(x, DATA);
  same(ints, DATA);
});

test("a result is a stream of its own, even where there was nothing to do", (gpu) => {
  const [x, none] = [gpu.stream([5]), gpu.zeros([0], "int32")];
  const merged = scatterOp(gpu.compile(KERNELS).total, x, none, 1);
  for (const result of [sort(x), cumsum(x), unique(x), compact(x), scatterAdd(x, none, gpu.zeros([0])), merged]) {
    same(result, [5]);
    result.write([6]);
    result.dispose();
  }
  same(x, [5]);
});

test("no function trips a device's checks", async () => {
  using gpu = await createDevice({ backend: "cpu", check: true });
  for (const [, call] of callsOn(gpu, gpu.stream(DATA), gpu.stream(Int32Array.from(DATA))))
    assert.isAbove(streamsIn(call())[0].readSync().length, 0);
});

test("bad input throws at the call", async (gpu) => {
  const { total, capped, copy } = gpu.compile(KERNELS);
  const [x, matrix, ints] = [gpu.stream([1, 2, 3]), gpu.zeros([2, 3]), gpu.zeros([3], "int32")];
  const gone = gpu.zeros([3]);
  gone.dispose();
  using other = await createDevice({ backend: "cpu" });
  const before = gpu.stats().liveBytes;
  const cases = [
    [() => sort([3, 1]), ArgumentError, /sort: 'x' must be a stream.*but is \[3, 1\]/],
    [() => sort(x, 1), ShapeError, /the shape \[3\] has no axis 1/],
    [() => argsort(x, { reverse: true }), ArgumentError, /no option 'reverse'; it has axis, descending/],
    [() => sort(x, { descending: "no" }), ArgumentError, /'descending' must be a boolean/],
    [() => sort(x, (a, b) => a - b), ArgumentError, /'options' must be an object/],
    [() => sort(gone), DisposedError, /disposed/],
    [() => searchsorted(gone, x), DisposedError, /disposed/],
    [() => sortByKey(x, matrix), ShapeError, /\[2, 3\], but 'keys' has \[3\]/],
    [() => sortByKey(x, other.zeros([3])), ArgumentError, /'values' belongs to another device/],
    [() => topk(x, 4), ShapeError, /'k' is 4.*\[3\]/],
    [() => topk(x, 1.5), ArgumentError, /'k' must be a whole number/],
    [() => cumsum(matrix, 0.5), ShapeError, /no axis 0.5/],
    [() => cumsum(matrix, { axis: 0, segments: x }), ShapeError, /\[3\], but 'x' has \[2, 3\]/],
    [() => scan(copy, x), ArgumentError, /must be a reduce kernel/],
    [() => copy.scan(), ArgumentError, /copy is not a reduce kernel/],
    [() => scan(capped, x), ArgumentError, /needs the constants {cap}/],
    [() => scan(total, x, { exclusive: true }), ArgumentError, /'initial'/],
    [() => scan(total, x, { exclusive: true, initial: [0, 0] }), ArgumentError, /'initial' must be a number/],
    [() => scan(total, x, 1), ShapeError, /axis 1.*\[3\]/],
    [() => scan(total, x, { segments: matrix }), ShapeError, /\[2, 3\].*\[3\]/],
    [() => scan(total, ints), ArgumentError, /astype/],
    [() => compact(matrix, x), ShapeError, /\[3\], but 'x' has \[2, 3\]/],
    [() => unique(matrix, 2), ShapeError, /no axis 2/],
    [() => scatterAdd(x, x, x), ArgumentError, /'indices' must be integers/],
    [() => scatterAdd(x, ints, ints), ArgumentError, /'values' is int32, but 'target' is float32/],
    [() => scatterAdd(matrix, ints, x), ShapeError, /\[3\], but indices of \[3\] into \[2, 3\] need \[3, 3\]/],
    [() => searchsorted(matrix, x), ShapeError, /one axis/],
    [() => searchsorted(x, ints), ArgumentError, /astype/],
    [() => searchsorted(x, x, { side: "up" }), ArgumentError, /"left" or "right"/],
    [() => histogram(x, 0), ArgumentError, /'bins' must be a count/],
    [() => histogram(x, [2, 1]), ArgumentError, /rising edges/],
    [() => histogram(x, 2, { range: [1, 0] }), ArgumentError, /the lower first/],
    [() => gpu.scope(() => histogram(gpu.stream([1, Infinity]))), ArgumentError, /needs a finite 'range'/],
    [() => random([3]), ArgumentError, /'gpu' must be a device/],
    [() => random(gpu, [-1]), ShapeError, /-1/],
    [() => random(gpu, [3], { seed: 0.5 }), ArgumentError, /'seed'/],
    [() => random(gpu, [3], { mean: 1 }), ArgumentError, /no option 'mean'/],
    [() => random(gpu, [3], { low: 2 }), ArgumentError, /'high' must be above 2/],
    [() => random(gpu, [3], { dtype: "uint32", low: -1 }), ArgumentError, /'low'/],
    [() => random(gpu, [3], { distribution: "normal", dtype: "int32" }), ArgumentError, /'dtype'/],
  ];
  for (const [call, type, message] of cases) await failure(call, type, message);
  assert.isAtMost(gpu.stats().liveBytes, before);
});
