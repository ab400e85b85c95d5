import { ArgumentError, ShapeError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const vout = group("vout");

vout("the result is compacted in input order, then push order", ["core"], (gpu) => {
  const { repeat } = gpu.compile(`
    kernel void repeat(int n<>, vout[] float2 v<>) {
      for (int i = 0; i < n; i++) { v = float2(instance().x, i); push(v); }
    }`);
  const random = seeded(1);
  for (const length of [1, 4, 5, 17, 1030]) {
    const counts = range(length, () => random.pick([0, 0, 1, 2, 7]));
    const pushed = counts.flatMap((n, element) => range(n).flatMap((i) => [element, i]));
    const result = repeat(counts);
    assert.deepEqual(result.shape, [pushed.length / 2, 2]);
    same(result, pushed);
  }
});

vout("pushes beyond the size are dropped, and none gives an empty stream", (gpu) => {
  const { twice } = gpu.compile(`
    kernel void twice(float x<>, vout[2] float v<>) { if (x > 0) { v = x; push(v); v *= 2; push(v); push(v); } }`);
  same(twice([1, -1, 3]), [1, 2, 3, 6]);
  assert.deepEqual(twice([-1, -2]).shape, [0]);
  assert.deepEqual(twice([]).shape, [0]);
});

vout("positions, repeated axes, gathers and random numbers are those of the element", (gpu) => {
  const { both } = gpu.compile(`
    kernel void both(float a<>, float row<>, float g[], vout[1] float4 v<>, out float4 r<>) {
      v = float4(a + row, indexof(r).y * 10 + indexof(row).y + shapeof(r).x, g[instance().x], random(3u, 0u));
      r = v;
      if (a > 4) push(v);
    }`);
  const [pushed, all] = both(gpu.stream(range(15), [3, 5]), [range(5, (i) => 100 * i)], [5, 6, 7, 8, 9]);
  same(pushed, all.readSync().slice(20));
  same(pushed.readSync().slice(4, 7), [106, 15, 6]);
});

vout("structs and several vouts are filled, also by a called kernel", (gpu) => {
  const { split } = gpu.compile(`
    typedef struct { int id; fixed shade; } Hit;
    kernel void emit(int id, vout[] Hit hit<>) { hit.id = id; hit.shade = 1; push(hit); }
    kernel void split(int x<>, vout[] Hit odd<>, vout[] int even<>) {
      if (x % 2 != 0) emit(x, odd); else { even = x; push(even); }
    }`);
  const [odd, even] = split([3, 4, 2 ** 31 - 1, -6]);
  same(odd.id, [3, 2 ** 31 - 1]);
  same(odd.shade, [255, 255]);
  same(even, [4, -6]);
});

vout("a stream for it is refused", async (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, vout[1] float v<>) { v = x; push(v); }");
  await failure(() => k([1], gpu.zeros([1])), ArgumentError, /'v' is a vout.*leave it off/);
});

const scatter = group("scatter");

scatter("the last element wins, a write out of range is dropped, and the rest is kept", (gpu) => {
  const { put } = gpu.compile("kernel void put(int at<>, float x<>, out float s[]) { s[at] = x; }");
  const random = seeded(2);
  for (const [writes, size] of [
    [1, 1],
    [3, 9],
    [37, 5],
    [2500, 900],
  ]) {
    const at = range(writes, () => random.int(-2, size + 1));
    const expected = range(size, (i) => -i - 1);
    const target = gpu.stream(expected);
    for (const [i, index] of at.entries()) if (index >= 0 && index < size) expected[index] = i;
    assert.strictEqual(put(at, range(writes), target), target);
    same(target, expected);
  }
});

scatter("an element's later write wins, in loops and on two axes", (gpu) => {
  const { lines } = gpu.compile(`
    kernel void lines(int3 line<>, out int2 s[][]) {
      for (int i = 0; i < line.z; i++) s[line.y][line.x + i / 2] = int2(instance().x, i);
    }`);
  const random = seeded(3);
  const given = range(20, () => [random.int(-2, 6), random.int(-1, 4), random.int(0, 9)]);
  const expected = range(4 * 7, () => [0, 0]);
  for (const [element, [x, y, count]] of given.entries()) {
    for (const i of range(count)) {
      const column = x + (i >> 1);
      if (y >= 0 && y < 4 && column >= 0 && column < 7) expected[y * 7 + column] = [element, i];
    }
  }
  same(lines(given, gpu.zeros([4, 7, 2], "int32")), expected.flat());
});

scatter("reads see the values from before the call, and a domain takes relative positions", ["core"], (gpu) => {
  const { reverse } = gpu.compile(
    "kernel void reverse(float x<>, out float s[]) { s[shapeof(s).x - 1 - indexof(x).x] = x; }",
  );
  const x = gpu.stream(range(7));
  same(reverse(x, x), [6, 5, 4, 3, 2, 1, 0]);
  reverse([10, 20], x.domain(1, 4));
  same(x, [6, 5, 20, 10, 2, 1, 0]);
  same(reverse([], x), [6, 5, 20, 10, 2, 1, 0]);
  same(reverse([1], gpu.zeros([0])), []);
});

scatter("a wrong target is refused", async (gpu) => {
  const { put, pair } = gpu.compile(`
    typedef struct { float a; int b; } Pair;
    kernel void put(float x<>, out float s[]) { s[0] = x; }
    kernel void pair(Pair x<>, out Pair s[]) { s[1] = x; }`);
  await failure(() => put([1]), ArgumentError, /'s' is missing/);
  await failure(() => put([1], [0]), ArgumentError, /'s' is a scatter, so it must be a stream/);
  await failure(() => put([1], gpu.zeros([2, 2])), ShapeError, /'s' is a scatter with 1 axis/);
  const target = (size) => ({ a: gpu.zeros([2]), b: gpu.zeros([size], "int32") });
  await failure(
    () => pair({ a: [1], b: [2] }, target(3)),
    ShapeError,
    /'s.b' has the shape \[3\], but 's.a' has \[2\]/,
  );
  same(pair({ a: [1], b: [2] }, target(2)).b, [0, 2]);
});

scatter("nothing is left allocated", (gpu) => {
  const { k } = gpu.compile(`
    kernel void k(int n<>, out int s[], vout[] int v<>) { for (int i = 0; i < n; i++) { s[i] = n; push(v); } }`);
  const before = gpu.stats().liveBytes;
  gpu.scope(() => same(k([3, 1], gpu.zeros([4], "int32"))[0], [1, 3, 3, 0]));
  assert.equal(gpu.stats().liveBytes, before);
});
