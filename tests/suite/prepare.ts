import { BrookletError, DisposedError, t } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { contextPrototypes, intercept } from "../support/weaken.ts";

const test = group("prepare");

const SOURCE = `
  typedef struct { float at; int id; } Body;
  kernel void plus(float a, float x<>, out float r<>) { r = x + a; }
  kernel void wave(float x<>, out float r<>) { r = sin(x) / sqrt(x); }
  kernel void look(int at<>, float table[], out float r<>) { r = table[at]; }
  kernel void move(Body b<>, out Body moved<>) { moved.at = b.at + 1; moved.id = b.id + 2; }
  kernel void row(float x<>, out float r<>) { r = x + instance().y; }
  kernel void repeat(float n, float stop, float x<>, out float r<>) {
    for (float i = 0; i < n; i++) { if (i == stop) break; r += x; }
  }
  kernel void odd(int x<>, vout[1] int v<>) { v = x; if ((x & 1) == 1) push(v); }
  kernel void put(int at<>, out int target[]) { target[at] = at; }
  reduce void total(float x<>, reduce float r<>) { r += x; }`;

let links = 0;
let installed;

/** A new device, and `prepared(kernel, ...args)`, which prepares a call and then makes it. */
async function start(open) {
  installed ??= contextPrototypes(open).then((prototypes) =>
    intercept(prototypes, "linkProgram", (original) => {
      links++;
      return original();
    }),
  );
  await installed;
  const gpu = await open();
  async function prepared(kernel, ...args) {
    const { compiles, ...before } = gpu.stats();
    assert.isUndefined(await kernel.prepare(...args));
    const { draws, uploadedBytes, downloadedBytes, liveBytes } = before;
    assert.include(gpu.stats(), { draws, uploadedBytes, downloadedBytes }, "prepare() did work");
    assert.isAtMost(gpu.stats().liveBytes, liveBytes);
    const counts = () => ({ links, compiles: gpu.stats().compiles });
    const ready = counts();
    const result = kernel(...args);
    if (!args.includes(result)) result.compute?.();
    await gpu.finish();
    assert.deepEqual(counts(), ready, `${kernel.name} compiled after prepare()`);
    return result;
  }
  return { gpu, prepared, ...gpu.compile(SOURCE) };
}

test("a prepared call compiles nothing, not even a probe of the driver", ["core"], async (_, open) => {
  const { gpu, prepared, plus, wave, total } = await start(open);
  same(await prepared(plus, 1, [1, 2]), [2, 3]);
  assert.equal(gpu.stats().compiles, 1);
  close(await prepared(wave, [1, 4]), [Math.sin(1), Math.sin(4) / 2], 1e-6);
  // It compiles no more than the calls alone do.
  const unprepared = await start(open);
  unprepared.plus(1, [1, 2]);
  unprepared.wave([1, 4]);
  assert.equal(gpu.stats().compiles, unprepared.gpu.stats().compiles);
  unprepared.gpu.dispose();
  same(await prepared(total, gpu.stream(Array(40_000).fill(1))), [40_000]);
  gpu.dispose();
});

test("it follows modifiers, structs and traced kernels", ["core-webgl2"], async (_, open) => {
  const { gpu, prepared, plus, move, row, total } = await start(open);
  const x = gpu.stream(range(8), [2, 4]);
  const rows = (first) => range(8, (i) => i + first + (i >> 2));
  same(await prepared(row.tile([2, 4]), x), rows(0));
  same(await prepared(row.part([9, 4], 5, 7), x), rows(5));
  same(await prepared(plus.over([2, 2]), 1, gpu.stream([1, 2], [1, 2])), [2, 3, 2, 3]);
  same(await prepared(plus.lazy(), 1, [1, 2]), [2, 3]);
  const segments = gpu.stream(Uint8Array.of(0, 0, 1, 0, 0));
  same(await prepared(total.scan({ segments, exclusive: true, initial: 0 }), range(5)), [0, 0, 0, 2, 5]);
  same((await prepared(move, { at: gpu.stream([1]), id: gpu.stream(Int32Array.of(5)) })).id, [7]);
  const captured = gpu.stream([10, 20]);
  same(
    await prepared(
      gpu.trace((y, k) => y.mul(k).add(t.stream(captured))),
      [1, 2],
      0.5,
    ),
    [10.5, 21],
  );
  same(
    await prepared(
      gpu.traceReduce((a, b) => a.add(b)),
      Int32Array.of(1, 2, 3),
    ),
    [6],
  );
  gpu.dispose();
});

test("it covers the passes of long loops, pushes and scatters", async (_, open) => {
  const { gpu, prepared, repeat, odd, put } = await start(open);
  same(await prepared(repeat, 1e6, 3, gpu.stream(Array(40_000).fill(1))), Array(40_000).fill(3));
  same(await prepared(odd, Int32Array.from(range(6))), [1, 3, 5]);
  const target = gpu.zeros([4], "int32");
  await put.prepare(Int32Array.of(3, 1), target);
  same(target, [0, 0, 0, 0]);
  same(await prepared(put, Int32Array.of(3, 1), target), [0, 1, 0, 3]);
  gpu.dispose();
});

test("outputs keep their numbers, whether they would be replaced, pasted or written in place", async (_, open) => {
  const { gpu, prepared, plus } = await start(open);
  for (const length of [2, 8, 2 ** 16]) {
    const whole = gpu.zeros([length]);
    const target = length > 2 ? whole.domain(1, 3) : whole;
    await plus.prepare(1, [1, 2], target);
    same(whole, Array(length).fill(0));
    same(await prepared(plus, 1, [1, 2], target), [2, 3]);
  }
  gpu.dispose();
});

test("lazy arguments stay lazy, and are prepared as the call will fuse or store them", async (_, open) => {
  const { gpu, prepared, plus, look } = await start(open);
  const random = seeded(16);
  const host = range(6);
  const values = [{ stream: gpu.stream(host), host }];
  const steps = [
    (x) => ({ stream: x.stream.add(1), host: x.host.map((v) => v + 1) }),
    (x) => ({ stream: x.stream.flip(0), host: x.host.toReversed() }),
    (x) => ({ stream: x.stream.assert(x.stream.ge(0), "negative"), host: x.host }),
    (x) => {
      x.stream.write(x.stream.add(2));
      return Object.assign(x, { host: x.host.map((v) => v + 2) });
    },
  ];
  for (const _ of range(12)) {
    values.push(random.pick(steps)(random.pick(values)));
    const { stream, host } = random.pick(values.slice(-3));
    if (random() < 0.3) same(await prepared(look, Int32Array.of(5, 0), stream), [host[5], host[0]]);
    else same(await prepared(plus, 0, stream), host);
  }
  // An expression that several calls have fused is stored by the next.
  const reused = values[0].stream.mul(0).sub(4);
  for (const _ of range(5)) same(await prepared(plus, 1, reused), Array(6).fill(-3));
  same(await prepared(look, gpu.ones([1], "int32").sum(0, true), [7, 8]), [8]);
  gpu.dispose();
});

test("it rejects with the error that the call throws", async (gpu, open) => {
  const { plus, move, total } = gpu.compile(SOURCE);
  const other = await open();
  const [x, gone] = [gpu.zeros([2]), gpu.zeros([2])];
  gone.dispose();
  let scoped;
  gpu.scope(() => {
    scoped = gpu.zeros([2]);
  });
  const calls = [
    [plus, 1],
    [plus, "1", x],
    [plus, 1, [1, "2"]],
    [plus, 1, gpu.zeros([2], "int32")],
    [plus, 1, x, gpu.zeros([3])],
    [plus, 1, gone],
    [plus, 1, scoped],
    [plus, 1, other.zeros([2])],
    [plus.over([2 ** 20, 2 ** 20]), 1, [[1]]],
    [move, { at: x }],
    [total.scan({ axis: 3 }), x],
    [gpu.trace((y) => y.add("1")), x],
  ];
  for (const [kernel, ...args] of calls) {
    const thrown = await (async () => kernel(...args))().then(assert.fail, (error) => error);
    assert.instanceOf(thrown, BrookletError);
    assert.equal(await kernel.prepare(...args).then(assert.fail, String), String(thrown));
  }
  other.dispose();
});

test("a call, a second prepare or a disposal may come while it waits", ["core-webgl2"], async (_, open) => {
  for (const turns of range(4)) {
    const { gpu, plus, wave } = await start(open);
    const pause = async () => {
      for (const _ of range(turns)) await new Promise((resolve) => setTimeout(resolve));
    };
    const both = Promise.all([plus.prepare(1, [1]), plus.prepare(1, [1])]);
    await pause();
    same(plus(1, [1]), [2]);
    await both;
    assert.equal(gpu.stats().compiles, 1);
    const pending = wave.prepare([1]).catch((error) => assert.instanceOf(error, DisposedError));
    await pause();
    gpu.dispose();
    await pending;
    await failure(() => plus.prepare(1, [1]), DisposedError, /device has been disposed/);
  }
});
