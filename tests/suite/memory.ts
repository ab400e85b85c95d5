import { DisposedError, LimitError } from "brooklet";
import { assert } from "chai";
import { failure, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("memory");

const STEP = "kernel void step(float x<>, out float r<>) { r = x + 1; }";
const MB = 2 ** 20;

test("a float32 stream takes 4 bytes an element, and less than a row more, or a texture if it has several", async (_, open) => {
  const gpu = await open();
  for (const length of [1000, 65_537, 1_000_003, 4_194_304]) {
    const stream = gpu.zeros([length]);
    // At these sizes a row is at most 256 texels of 16 bytes.
    const padding = gpu.stats().liveBytes - 4 * length;
    assert.isAtLeast(padding, 0);
    const page = 16 * gpu.info.limits.maxTextureSize ** 2;
    assert.isBelow(padding, page > 0 && 4 * length > page ? page : Math.min(16 * 256, length / 2));
    stream.dispose();
  }
  gpu.dispose();
});

test("scope frees what it made, but for what it returns", async (_, open) => {
  const gpu = await open();
  const { step } = gpu.compile(STEP);
  const outer = gpu.stream([0, 0, 0, 0]);
  const one = gpu.stats().liveBytes;
  let lost;
  const { list, map, view, pending } = gpu.scope(() => {
    lost = gpu.scope(() => step(step(outer)));
    step(lost, outer);
    const kept = {
      list: [[step(outer)]],
      map: new Map([["a", step(lost)]]),
      view: step(lost).domain(1, 2),
      pending: lost.read(),
    };
    return Object.assign(kept, { kept });
  });
  same(await pending, [2, 2, 2, 2]);
  assert.equal(gpu.stats().liveBytes, 4 * one);
  same(
    [outer, list[0][0], map.get("a"), view].map((s) => s.readSync()[0]),
    [3, 4, 3, 3],
  );
  await failure(() => lost.read(), DisposedError, /end of a scope/);
  assert.throws(() => gpu.scope(() => step(outer).reshape([5])));
  assert.equal(gpu.stats().liveBytes, 4 * one);
  gpu.dispose();
});

test("`using` frees a stream and a device", ["smoke"], async (_, open) => {
  let stats;
  {
    using gpu = await open();
    stats = () => gpu.stats();
    {
      using stream = gpu.zeros([100]);
      assert.isAtLeast(stats().liveBytes, stream.shape[0] * 4);
    }
    assert.equal(stats().liveBytes, 0);
    assert.isAbove(stats().pooledBytes, 0);
  }
  assert.equal(stats().pooledBytes, 0);
});

test("a loop that never yields meets a LimitError that names the cures", async (_, open) => {
  const gpu = await open({ maxBytes: 64 * MB });
  const { step } = gpu.compile(STEP);
  const all = [gpu.zeros([MB])];
  const grow = () => {
    for (;;) all.push(step(all.at(-1)));
  };
  await failure(grow, LimitError, /dispose\(\).*scope\(\).*event loop/);
  assert.lengthOf(all, 16);
  all[0].dispose();
  assert.equal(step(all[15]).readSync()[MB - 1], 16);
  gpu.dispose();
});

test("a call that runs out of memory changes nothing", async (_, open) => {
  const gpu = await open({ maxBytes: 14 * MB });
  const { both } = gpu.compile("kernel void both(out float a<>, out float b<>) { a = 1; b = 2; }");
  const [a, b] = [gpu.zeros([MB]), gpu.zeros([MB])];
  await failure(() => both(a, b), LimitError, /cannot allocate 4 MB/);
  assert.equal(gpu.stats().liveBytes, 8 * MB);
  same([a.readSync()[0], b.readSync()[0]], [0, 0]);
  gpu.dispose();
});

test("a stream that could never fit is not blamed on the others", async (_, open) => {
  using gpu = await open({ maxBytes: 2 ** 20 });
  await failure(() => gpu.zeros([600, 600]), LimitError, /more than all of the device's 1 MB.*maxBytes/);
});
