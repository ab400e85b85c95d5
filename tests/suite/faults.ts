import { LimitError } from "brooklet";
import { assert } from "chai";
import { failure, range, same } from "../support/check.ts";
import { failing, forDraws, installFaults } from "../support/faults.ts";
import { group } from "../support/harness.ts";

const test = group("a failing driver", ["core"]);

const SOURCE = `
  kernel void twice(float x<>, out float r<>) { r = 2 * x; }
  kernel void plus(float a, float x<>, out float r<>) { r = x + a; }
  kernel void heavy(float n, float stop, float x<>, out float r<>) {
    for (float i = 0; i < n; i++) { if (i == stop) break; r += x; }
  }`;
const MESSAGES = { drop: /dropped part of a kernel's work/, reject: /refused a command \(GL error 0x502\)/ };

async function start(open) {
  await installFaults(open);
  const gpu = await open();
  /** The CPU back end has no driver to fail. */
  const requireFailed = async (stream, fate, right) => {
    if (gpu.backend === "cpu") return same(stream, right);
    await failure(() => stream.read(), LimitError, MESSAGES[fate]);
    await failure(() => stream.readSync(), LimitError, MESSAGES[fate]);
  };
  return { gpu, requireFailed, ...gpu.compile(SOURCE) };
}

for (const fate of ["reject", "drop"]) {
  test(`after a ${fate}, a result is an error and not an earlier one, and older data stays good`, async (_, open) => {
    const { gpu, twice, plus, requireFailed } = await start(open);
    for (const length of [4, 100_000]) {
      const host = range(length, (i) => i % 50);
      const x = gpu.stream(host);
      for (const stream of [plus(1, x), twice(x)]) {
        stream.readSync();
        stream.dispose();
      }
      const y = await failing(
        () => fate,
        () => plus(100, x),
      );
      const right = host.map((value) => value + 100);
      await requireFailed(y, fate, right);
      await requireFailed(plus(0, y), fate, right);
      same(x, host);
      same(plus(100, x), right);
    }
    gpu.dispose();
  });

  test(`after a ${fate}, a table that was written in place does not read as it was`, async (_, open) => {
    const { gpu, requireFailed } = await start(open);
    const [table, row] = [gpu.zeros([200, 256]), gpu.ones([1, 256]).compute()];
    table.domain(0, 1).write(row);
    table.readSync();
    await failing(
      () => fate,
      () => table.domain(1, 2).write(row),
    );
    await requireFailed(
      table,
      fate,
      range(200 * 256, (i) => i < 512),
    );
    gpu.dispose();
  });

  test(`after a ${fate}, a heavy kernel does not pass by the status of an earlier call`, async (_, open) => {
    const { gpu, heavy, requireFailed } = await start(open);
    const x = gpu.ones([40_000]).compute();
    gpu.scope(() => void heavy(1e6, 2, x).readSync());
    const y = await failing(
      () => fate,
      () => heavy(1e6, 3, x),
    );
    await requireFailed(y, fate, Array(40_000).fill(3));
    same(heavy(1e6, 3, x), Array(40_000).fill(3));
    gpu.dispose();
  });
}

test("one rejected draw, or a batch of 16 that is dropped, is found anywhere in a long chain", async (_, open) => {
  const { gpu, plus, requireFailed } = await start(open);
  const x = gpu.zeros([8]);
  for (const first of range(20)) {
    for (const [fate, count] of [
      ["drop", 16],
      ["reject", 1],
    ]) {
      same(x, Array(8).fill(0));
      const chain = () => gpu.scope(() => range(40).reduce((sum) => plus(1, sum), x));
      await requireFailed(await failing(forDraws(first, count, fate), chain), fate, Array(8).fill(40));
    }
  }
  gpu.dispose();
});

test("a dropped call is found whatever comes between it and the read", async (_, open) => {
  const { gpu, plus, requireFailed } = await start(open);
  const x = gpu.stream([1, 2]);
  const afterwards = [
    (y) => plus(0, y),
    (y) => y.astype("int32").compute(),
    (y) => x.readSync() && y,
    (y) => gpu.scope(() => void gpu.zeros([2])) ?? y,
  ];
  for (const then of afterwards) {
    // A first use probes the driver, which is a read too.
    same(then(plus(0, x)), [1, 2]);
    const y = await failing(
      () => "drop",
      () => plus(100, x),
    );
    await requireFailed(then(y), "drop", [101, 102]);
  }
  gpu.dispose();
});

test("a dropped batch is found though a later one ran, whichever stream is read first", async (_, open) => {
  const { gpu, plus, requireFailed } = await start(open);
  const old = gpu.stream([1, 2]);
  same(old, [1, 2]);
  const x = plus(1, old);
  const lost = await failing(
    () => "drop",
    async () => {
      const result = plus(1, x);
      await gpu.finish();
      return result;
    },
  );
  const later = plus(1, lost);
  same(old, [1, 2]);
  await requireFailed(later, "drop", [4, 5]);
  gpu.dispose();
});

test("the render pass of each band is ended before the flush that is to submit it", async (_, open) => {
  const { gpu, heavy } = await start(open);
  const x = gpu.ones([40_000]).compute();
  heavy(1e6, 2, x).readSync();
  const calls = [];
  const y = await failing(
    (call) => void calls.push(call),
    () => heavy(1e6, 3, x),
  );
  same(y, Array(40_000).fill(3));
  // Only a later band starts above the first row, and has more than one texel.
  const bands = [...calls.keys()].filter((i) => !calls[i].isFlush && calls[i].bottom > 0 && calls[i].texels > 1);
  assert.equal(bands.length > 1, gpu.backend !== "cpu");
  for (const i of bands) {
    assert.notStrictEqual(calls[i + 1].framebuffer, calls[i].framebuffer);
    assert.isTrue(calls.slice(i + 1, i + 4).some(({ isFlush }) => isFlush));
  }
  gpu.dispose();
});

test("results are right where one draw cannot write several layers of a texture", async (_, open) => {
  await installFaults(open);
  await failing(
    ({ layers }) => layers > 0 && "drop",
    async () => {
      const gpu = await open();
      const { spread } = gpu.compile(
        "kernel void spread(float x<>, out float3 a<>, out int b<>) { a = float3(x, x + 1, x + 2); b = int(x); }",
      );
      const [a, b] = spread.tile([1, 8])(gpu.arange(20_000).astype("float32").compute());
      same(
        a,
        range(60_000, (i) => Math.floor(i / 3) + (i % 3)),
      );
      same(b, range(20_000));
      gpu.dispose();
    },
  );
});
