// An index that is out of range is an error: at the call if the host has it, and otherwise at the read.
import { ArgumentError, CheckError, t } from "brooklet";
import { scatterAdd } from "brooklet/algorithms";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("indices");

const fails = (make, message) => failure(() => make().read(), CheckError, message);

test("take checks its indices", ["smoke"], async (gpu) => {
  const grid = gpu.stream(range(6), [2, 3]);
  for (const index of [7, 3, [0, -4], Int32Array.of(3), Uint32Array.of(2 ** 32 - 1)])
    await failure(() => grid.take(index, 1), ArgumentError, /out of range for an axis of size 3.*mode: "clip"/);
  const picks = (...indices) => gpu.stream(Int32Array.from(indices));
  same(grid.take(picks(-3, 2), 1), [0, 2, 3, 5]);
  for (const stray of [3, -4]) await fails(() => grid.take(picks(0, stray), 1), /out of range.*mode: "clip"/);
  same(grid.take(picks(7, -4), 1, { mode: "clip" }), [2, 0, 5, 3]);
});

test("a failed check reaches whatever is made from its stream, and nothing else", async (_, open) => {
  using gpu = await open();
  const [x, picks] = [gpu.stream([1, 2, 3]), gpu.stream(Int32Array.of(0, 3))];
  const { twice } = gpu.compile("kernel void twice(float x<>, out float r<>) { r = 2 * x; }");
  const { liveBytes } = gpu.stats();
  for (const use of [(y) => y.sum(), twice, (y) => y.slice(0, 1), (y) => x.concatenate(y), (y) => y.assert(true, "")]) {
    using result = gpu.scope(() => use(x.take(picks)));
    await fails(() => result, /take\(\)/);
  }
  assert.equal(gpu.stats().liveBytes, liveBytes);
  same(picks, [0, 3]);
  same(x.assert(x.gt(0), "not positive"), [1, 2, 3]);
  await fails(() => x.assert(x.gt(1), "not above 1").add(1), /^not above 1$/);
  await failure(() => x.assert(x, "floats"), ArgumentError, /needs a mask/);
  await failure(() => x.take(0, 0, { mode: "wrap" }), ArgumentError, /"raise" or "clip"/);
});

test("scatterAdd checks its indices", ["core", "slow-on-gpu"], async (gpu) => {
  const [target, values] = [gpu.zeros([2]), gpu.stream([1, 10])];
  for (const stray of [-1, 2]) {
    const indices = gpu.stream(Int32Array.of(1, stray));
    await fails(() => scatterAdd(target, indices, values), /out of range.*mode: "drop"/);
    await failure(() => scatterAdd(target, [1, stray], values), ArgumentError, /index -?\d is out of range/);
    same(scatterAdd(target, indices, values, { mode: "drop" }), [0, 1]);
  }
  same(scatterAdd(target, [1, 1], values), [0, 11]);
});

const STACK = `kernel void stacked(int pushes<>, out int sum<>) {
  int stack[8], top = 0;
  for (int i = 0; i < pushes; i++) stack[top++] = i;
  while (top > 0) sum += stack[--top];
}`;

test("a push past the end of a local array fails at the read, with its line", ["smoke"], async (gpu) => {
  const { stacked } = gpu.compile(STACK, { file: "stack.br" });
  same(stacked([8, 0, 3]), [28, 0, 3]);
  await fails(
    () => stacked([8, 12, 3]),
    /^stack\.br:3:\d+: error: this index is out of range of int\[8\].*\n.*top\+\+/,
  );
});

test("only an index that is really used can fail", ["core", "slow-on-gpu"], async (gpu) => {
  const { walk } = gpu.compile(`kernel void walk(int2 job<>, out int r<>) {
    int seen[5];
    for (int i = 0; i < job.y; i++) {
      if (job.x + i == 7) break;
      if (job.x != -3 && seen[job.x + i]++ == 0) r += job.x + i;
    }
  }`);
  const plain = ([start, count]) => {
    const visits = range(count, (i) => start + i).filter((at) => start !== -3 && (at < 7 || start > 7));
    return visits.some((at) => at < 0 || at > 4) ? undefined : visits.reduce((sum, at) => sum + at, 0);
  };
  const rng = seeded(23);
  const jobs = range(60, () => [rng.int(-4, 9), rng.int(0, 4)]);
  const good = jobs.filter((job) => plain(job) !== undefined);
  same(walk(good), good.map(plain));
  for (const bad of jobs.filter((job) => plain(job) === undefined).slice(0, 8))
    await fails(() => walk(good.toSpliced(rng.int(0, good.length), 0, bad)), /:5:/);
});

test("a remainder or a quotient that is negative is no index", ["slow-on-gpu"], async (gpu) => {
  for (const [index, good, bad] of [
    ["(i - 1) % 4", 6, 0],
    ["min(i, 30) / 10", 15, -25],
    ["i / 2 < 4 ? i / 2 : 0", 3, -6],
    ["4 / clamp(i, 0, 4) - 1", 2, 0],
  ]) {
    const { k } = gpu.compile(`kernel void k(int i<>, out int r<>) { int a[] = { 5, 6, 7, 8 }; r = a[${index}]; }`);
    same(k([good]), [6], index);
    await fails(() => k([bad]), /out of range/);
  }
});

test("local indices are checked in every kind of kernel", ["slow-on-gpu"], async (gpu) => {
  const { lookUp, component, fold, emit, put } = gpu.compile(`const int TABLE[] = { 0, 1, 2 };
    kernel void lookUp(int i<>, out int r<>) { r = TABLE[i]; }
    kernel void component(int i<>, out int r<>) { r = int3(0, 1, 2)[i]; }
    reduce void fold(int i<>, reduce int r<>) { r = TABLE[max(r, i)]; }
    kernel void emit(int i<>, vout[] int v<>) { v = TABLE[i]; push(v); }
    kernel void put(int i<>, out int s[]) { s[instance().x] = TABLE[i]; }`);
  const traced = gpu.trace([t.int], (i) => t.array([0, 1, 2].map((n) => t.int(n))).at(i));
  const scattered = (i) => put(i, gpu.zeros([3], "int32"));
  for (const kernel of [lookUp, lookUp.lazy(), lookUp.tile([1, 8]), component, fold.scan(), emit, scattered, traced]) {
    same(kernel([0, 1, 2]), [0, 1, 2]);
    await fails(() => kernel([0, 3, 2]), /out of range of int/);
  }
  same(fold([0, 2, 1]), [2]);
  await fails(() => fold([0, 3, 1]), /out of range/);
});

test("an index that is sure to be in range costs no check, and a gather's is clamped", (gpu) => {
  const { k } = gpu.compile(`kernel int at(int g[], int i) { return g[i]; }
    kernel void k(int n<>, out int r<>) {
      int a[40];
      for (int i = 0; i < 40; i++) a[i] = i;
      for (int i = 1; i <= 39; i++) r += a[i - 1];
      if (n >= 0 && n < 40) r += a[n];
      r += a[clamp(n, 0, 39)] + a[n & 31] + at(a, n) + a[instance().x % 40];
    }`);
  const { draws } = gpu.stats();
  same(k([50, 2]), [741 + 39 + 18 + 39, 741 + 8 + 1]);
  assert.notInclude(k.glsl, "plane1");
  assert.isAtMost(gpu.stats().draws - draws, 2);
});
