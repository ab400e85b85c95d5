import { ArgumentError, CheckError, ShapeError } from "brooklet";
import { gatherOp, scatterOp } from "brooklet/algorithms";
import { assert } from "chai";
import { close, failure, range, same, seeded, sizeOf, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { shaped } from "../support/samples.ts";

const test = group("scatterOp and gatherOp");

const SOURCE = `
  typedef struct { float key; int2 at; } Best;
  reduce void add(int x<>, reduce int r<>) { r += x; }
  reduce void total(float x<>, reduce float r<>) { r += x; }
  reduce void assign(float x<>, reduce float r<>) { r = x; }
  reduce void fetch(float x<>, reduce float r<>) {}
  reduce void widest(double x<>, reduce double r<>) { r = x > r ? x : r; }
  reduce void sum64(double x<>, reduce double r<>) { r += x; }
  reduce void brighter(fixed x<>, reduce fixed r<>) { r = max(r, x); }
  reduce void chain(uint2 x<>, reduce uint2 r<>) { r = uint2(r.x * x.x, r.y * x.x + x.y); }
  reduce void best(Best x<>, reduce Best r<>) { if (x.key < r.key) r = x; }
  reduce void capped(int most, int x<>, reduce int r<>) { r = min(max(r, x), most); }`;

const compiled = new WeakMap();
const reducers = (gpu) => compiled.get(gpu) ?? compiled.set(gpu, gpu.compile(SOURCE)).get(gpu);

/** The loop that both stand for. An index that is out of range is left out, and reads `none`. */
function loop(merge, given, indices, values, none = 0) {
  const target = [...given];
  const fetched = indices.map((index, i) => {
    if (!(index in target)) return none;
    const old = target[index];
    target[index] = merge(old, values[i]);
    return old;
  });
  return { fetched, target };
}

const chained = ([a, b], [c, d]) => [Math.imul(a, c) >>> 0, (Math.imul(b, c) + d) >>> 0];

test("counters hand out their numbers in order, and the arguments stay as they were", (gpu) => {
  const counters = gpu.stream(Int32Array.of(10, 20, 30));
  const { fetched, target } = gatherOp(reducers(gpu).add, counters, [2, 0, 2, 2, 0], 1);
  same(shaped(fetched, [5], "int32"), [30, 10, 31, 32, 11]);
  same(shaped(target, [3], "int32"), [12, 20, 33]);
  same(counters, [10, 20, 30]);
});

test("vectors are merged in order by a kernel that is not commutative", ["slow-on-gpu"], (gpu) => {
  const rng = seeded(71);
  const pairs = (count) => range(count, () => [2 * rng.int(0, 999) + 1, rng.int(0, 999)]);
  const upload = (list) => gpu.stream(list.flat(), [list.length, 2], "uint32");
  for (const [length, count] of [
    [1, 1],
    [1, 70],
    [500, 2],
    [9, 64],
    [rng.int(20, 60), rng.int(300, 900)],
    [4, 0],
    [0, 3],
  ]) {
    const [old, values, indices] = [pairs(length), pairs(count), range(count, () => rng.int(-2, length + 1))];
    if (count === 1) indices[0] = 0;
    const args = [reducers(gpu).chain, upload(old), gpu.stream(Int32Array.from(indices)), upload(values)];
    const expected = loop(chained, old, indices, values, [0, 0]);
    const { fetched, target } = gatherOp(...args, { mode: "drop" });
    same(shaped(fetched, [count, 2], "uint32"), expected.fetched.flat());
    same(shaped(target, [length, 2], "uint32"), expected.target.flat());
    same(scatterOp(...args, { mode: "drop" }), expected.target.flat());
  }
});

test("one index that is hit more often than a loop could run costs no more draws", ["slow-on-gpu"], (gpu) => {
  const count = 70_000;
  const run = (indices) => {
    const { draws } = gpu.stats();
    const { fetched, target } = gatherOp(reducers(gpu).add, gpu.zeros([count], "int32"), Int32Array.from(indices), 1);
    return { fetched, target, draws: gpu.stats().draws - draws };
  };
  const [spread, hot] = [range(count), range(count, () => 7)].map(run);
  same(hot.fetched, range(count));
  same(
    hot.target,
    range(count, (i) => (i === 7 ? count : 0)),
  );
  same(
    spread.target,
    range(count, () => 1),
  );
  assert.isAbove(hot.draws, 0);
  assert.isAtMost(hot.draws, spread.draws);
});

test("assigning keeps the last value, and fetching changes nothing", ["slow-on-gpu"], (gpu) => {
  const { assign, fetch, total } = reducers(gpu);
  const [old, indices, values] = [gpu.stream([NaN, -1, Infinity]), [1, 2, 1], gpu.stream([5, NaN, 7])];
  same(scatterOp(assign, old, indices, values), [NaN, 7, NaN]);
  same(gatherOp(assign, old, indices, values).fetched, [-1, Infinity, 5]);
  const { fetched, target } = gatherOp(fetch, old, indices, 0);
  same(fetched, [-1, Infinity, -1]);
  same(target, [NaN, -1, Infinity]);
  close(scatterOp(total, gpu.stream([1, 2]), new Int32Array(3000), 0.1), [301, 2], 1e-6);
});

test("indices of any shape pick rows, or with `axes` positions that have x first", ["slow-on-gpu"], (gpu) => {
  const rng = seeded(72);
  const [shape, outer] = [
    [3, 4, 5],
    [6, 7],
  ];
  const old = range(sizeOf(shape), () => rng.int(-99, 99));
  for (const axes of [1, 2, 3]) {
    const [sizes, row] = [shape.slice(0, axes), sizeOf(shape.slice(axes))];
    const positions = range(sizeOf(outer), () => sizes.map((size) => rng.int(-1, size)));
    const flat = positions.flatMap((at) => {
      const isInside = at.every((index, axis) => index >= 0 && index < sizes[axis]);
      const first = at.reduce((number, index, axis) => number * sizes[axis] + index, 0) * row;
      return range(row, (k) => (isInside ? first + k : -1));
    });
    const values = flat.map(() => rng.int(-99, 99));
    const valueShape = [...outer, ...shape.slice(axes)];
    const indices = gpu.stream(
      positions.flatMap((at) => at.toReversed()),
      axes > 1 ? [...outer, axes] : outer,
      "int32",
    );
    const [x, terms] = [gpu.stream(old, shape, "int32"), gpu.stream(values, valueShape, "int32")];
    const { fetched, target } = gatherOp(reducers(gpu).add, x, indices, terms, { axes, mode: "drop" });
    const expected = loop((a, b) => a + b, old, flat, values);
    same(shaped(fetched, valueShape, "int32"), expected.fetched);
    same(shaped(target, shape, "int32"), expected.target);
  }
});

test("structs, constants and traced reducers", ["slow-on-gpu"], (gpu) => {
  const { best, capped } = reducers(gpu);
  const old = { key: gpu.stream([5, 5]), at: gpu.zeros([2, 2], "int32") };
  const values = { key: gpu.stream([3, 9, 3, 1]), at: gpu.stream(range(8), [4, 2], "int32") };
  const { fetched, target } = gatherOp(best, old, [0, 1, 0, 0], values);
  same(fetched.key, [5, 5, 3, 3]);
  same(fetched.at, [0, 0, 0, 0, 0, 1, 0, 1]);
  same(target.key, [1, 5]);
  same(target.at, [6, 7, 0, 0]);
  const ints = gpu.stream(Int32Array.of(3, 70, 4));
  same(scatterOp(capped, ints, [0, 2, 2], ints, { constants: { most: 9 } }), [3, 70, 9]);
  same(
    scatterOp(
      gpu.traceReduce((a, b) => a.mul(b)),
      gpu.stream([2, 3]),
      [1, 1],
      gpu.stream([0.5, 7]),
    ),
    [2, 10.5],
  );
});

test("a result has the target's dtype, and one that does not fit is an error", ["slow-on-gpu"], async (gpu) => {
  const { add, brighter, widest, sum64 } = reducers(gpu);
  const bytes = gpu.stream(Uint8Array.of(250, 7));
  same(shaped(scatterOp(add, bytes, gpu.stream(Uint8Array.of(0, 0)), 2), [2], "uint8"), [254, 7]);
  await failure(() => scatterOp(add, bytes, [0, 0], 3).read(), CheckError, /does not fit uint8/);
  same(shaped(scatterOp(brighter, bytes, [1, 0], 99), [2], "uint8"), [250, 99]);
  await failure(() => scatterOp(brighter, bytes.gt(9), [1], 1), ArgumentError, /bool target/);
  const doubles = gpu.stream(Float64Array.of(0.1, 0.2));
  same(scatterOp(widest, doubles, [0, 1], 0.15), [0.15, 0.2]);
  await withDoubles(gpu, () => same(scatterOp(sum64, doubles, [0], 0.2), [0.1 + 0.2, 0.2]));
  const far = gpu.stream([2 ** 32, 1], null, "int64");
  same(scatterOp(add, bytes, far, 1, { mode: "drop" }), [250, 8]);
});

test("bad arguments are named", async (gpu) => {
  const { add, chain, best, capped } = reducers(gpu);
  const x = gpu.zeros([3], "int32");
  const stray = gpu.stream(Int32Array.of(0, 3));
  for (const [run, type, message] of [
    [() => scatterOp(x, x, [0], 1), ArgumentError, /'reducer' must be a reduce kernel/],
    [() => scatterOp(add, [1], [0], 1), ArgumentError, /'target' must be a stream/],
    [() => scatterOp(best, { key: x }, [0], 1), ArgumentError, /'target.at' must be a stream/],
    [() => scatterOp(chain, x, [0], 1), ShapeError, /'target' has the shape \[3\], but uint2 elements/],
    [() => scatterOp(add, x, 0, 1), ArgumentError, /'indices' must be a stream or an array/],
    [() => scatterOp(add, x, gpu.stream([0]), 1), ArgumentError, /must be integers/],
    [() => scatterOp(add, x, [0], "1"), ArgumentError, /'values' must be a stream, an array or a number/],
    [() => scatterOp(add, x, [0], 0.5), ArgumentError, /int32/],
    [() => scatterOp(add, x, [0], gpu.stream([1])), ArgumentError, /'values' is float32, but 'target' is int32/],
    [() => scatterOp(add, x, [0], x), ShapeError, /'values' has the shape \[3\].*need \[1\]/],
    [() => scatterOp(add, x, [0], 1, { axes: 2 }), ShapeError, /no axis 1 to index/],
    [() => scatterOp(add, x.reshape([3, 1]), [0], 1, { axes: 2 }), ShapeError, /need a last axis of 2/],
    [() => scatterOp(add, x.reshape([3, 1]), [[1, 0]], 1, { axes: 2 }), ArgumentError, /index 1 .* axis of size 1/],
    [() => scatterOp(add, x, [0], 1, { mode: "clip" }), ArgumentError, /'mode' must be one of/],
    [() => scatterOp(capped, x, [0], 1), ArgumentError, /capped needs the constants \{most\}/],
    [() => gatherOp(add, x, [-1], 1), ArgumentError, /gatherOp: the index -1 is out of range/],
    [() => scatterOp(add, x, stray, 1).read(), CheckError, /out of range; .*"drop"/],
    [() => gatherOp(add, x, stray, 1).fetched.read(), CheckError, /out of range/],
  ])
    await failure(run, type, message);
});
