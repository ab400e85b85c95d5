import { LimitError } from "brooklet";
import { assert } from "chai";
import { failure, range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("loops");

const walk = (n) => range(n).reduce((x, i) => (Math.imul(x, 31) + i) | 0, 1);

test("60,000 iterations finish, whether or not the lanes share them", ["core"], (gpu) => {
  const body = "{ r = 1; for (int i = 0; i < n; i++) r = r * 31 + i; }";
  const { shared, own } = gpu.compile(
    `kernel void shared(int n, out int r<>) ${body} kernel void own(int n<>, out int r<>) ${body}`,
  );
  same(shared.over([9])(60_000), new Array(9).fill(walk(60_000)));
  same(own([60_000, 3, 59_999, 0, 60_000]), [60_000, 3, 59_999, 0, 60_000].map(walk));
});

test(
  "60,000 iterations finish with a constant bound, in two loops, around a gather, and around a short loop",
  ["core"],
  (gpu) => {
    const { fixed, two, gathering, nested } = gpu.compile(`
    kernel void fixed(int x<>, out int r<>) { r = x; for (int i = 0; i < 60000; i++) r = r * 31 + i; }
    kernel void two(int x<>, int n, out int r<>) {
      r = x;
      for (int i = 0; i < n / 2; i++) r = r * 31 + i;
      if (x > 0) for (int i = n / 2; i < n; i++) r = r * 31 + i;
    }
    kernel void gathering(int x<>, int g[], out int r<>) { r = x; for (int i = 0; i < shapeof(g).x; i++) r = r * 31 + g[i]; }
    kernel void nested(int x<>, int n, out int r<>) {
      r = x;
      for (int i = 0; i < n; i += 8) for (int k = 0; k < 8 && x > 0; k++) r = r * 31 + i + k;
    }`);
    const ones = new Array(5).fill(1);
    for (const r of [fixed(ones), two(ones, 60_000), gathering(ones, range(60_000))])
      same(r, new Array(5).fill(walk(60_000)));
    // The outer loop's own 6,000 count too.
    same(nested(ones, 48_000), new Array(5).fill(walk(48_000)));
  },
);

test("an endless loop in a called kernel, a reduction or a vout is an error too", ["core"], async (_, open) => {
  const gpu = await open({ maxIterations: 20_000 });
  const { calls, folds, pushes } = gpu.compile(`kernel int spin(int x) { do x += 2; while (x != 0); return x; }
    kernel void calls(int x<>, out int r<>) { spin(x); r = 1; }
    reduce void folds(int x<>, reduce int r<>) { r += spin(x); }
    kernel void pushes(int x<>, vout[1] int v<>) { v = spin(x); push(v); }`);
  for (const kernel of [calls, folds, pushes])
    await failure(() => kernel([-2, -4, -2, 1]).read(), LimitError, /loop at source:1:26 .* 20000 iterations/);
  gpu.dispose();
});

test("nested loops all run, or the read says which was cut", ["core"], async (gpu) => {
  const { k } = gpu.compile(`kernel void k(int n<>, out int r<>) {
    r = 1;
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) r = r * 31 + y * n + x;
  }`);
  const r = k([400]);
  if (/llvmpipe/.test(gpu.info.renderer))
    await failure(() => r.read(), LimitError, /driver cut the loop at source:4:7 short.*several calls/);
  else same(r, [walk(160_000)]);
});

test("an endless loop is an error at the read, of everything made from it", ["core"], async (_, open) => {
  const gpu = await open({ maxIterations: 20_000 });
  const { spin, add, total } = gpu.compile(`kernel void spin(int x<>, out int r<>) { while (x != 0) x += 2; r = 1; }
    kernel void add(int a<>, int b<>, out int r<>) { r = a + b; }
    reduce void total(int x<>, reduce int r<>) { r += x; }`);
  // The scope returns no promise, so it frees its streams at once, and not by way of the garbage collector.
  const pending = gpu.scope(() => {
    const [good, bad] = [spin(range(300, () => -4)), spin(range(300, (i) => (i === 277 ? 1 : 0)))];
    const reads = [bad, total(add(good, bad)), bad.domain(0, 1)].map((s) =>
      failure(() => s.read(), LimitError, /loop at source:1:42 .* 20000 iterations.*maxIterations/),
    );
    same(total(good), [300]);
    bad.write(good);
    same(total(bad), [300]);
    return reads;
  });
  await Promise.all(pending);
  assert.equal(gpu.stats().liveBytes, 0);
  gpu.dispose();
});

test("padding never runs a loop that no element would", ["core"], (gpu) => {
  const { collatz, guarded } = gpu.compile(`
    kernel void collatz(int n<>, out int r<>) { for (; n != 1; r++) n = n % 2 ? 3 * n + 1 : n / 2; }
    kernel void guarded(int x<>, int step, out int r<>) { r = x; if (x == 0) for (int i = 1; i != 0; i += step) r += i; }`);
  for (const n of [1, 3, 5, 17, 70]) {
    same(collatz(new Int32Array(n).fill(27)), new Array(n).fill(111));
    same(guarded(new Int32Array(n).fill(4), 0), new Array(n).fill(4));
  }
});

test("a counter stays exact beside one that wraps or stalls", ["core"], (gpu) => {
  const { down, up, stalls } = gpu.compile(`
    kernel void down(uint n, out int r<>) { for (uint i = n - 1u; i < n; i--) r += 1000001; }
    kernel void up(int n<>, out int r<>) {
      for (int i = 0; i < 2000000000; i += 1500000000) { r += 3000001; if (r > n) break; }
    }
    kernel void stalls(int n<>, out int r<>) {
      for (float t = 16777215; t < 16777218; t += 1) { r += 3000001; if (r > n) break; }
    }`);
  same(down.over([1])(101), [101 * 1000001]);
  let wanted = 0;
  for (let i = 0; i < 2e9 && wanted <= 5e7; i = (i + 1.5e9) | 0) wanted += 3000001;
  assert.isAbove(wanted, 2 ** 24);
  same(up([5e7]), [wanted]);
  same(stalls([5e7]), [17 * 3000001]);
});
