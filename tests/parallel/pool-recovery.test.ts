// These tests mostly wait, so they run side by side.
// @module-tag slow
import { createPool } from "brooklet/parallel";
import { test } from "vitest";
import { runModule } from "../support/process.ts";
import { blocking, busyItem, LONG, MODULE, runItem, soon } from "./recovery.ts";

const [GPU, CPU] = [
  { gpus: 1, cpuThreads: 0 },
  { gpus: 0, cpuThreads: 1 },
];

async function open(options, onTestFinished) {
  const pool = await createPool(options);
  onTestFinished(() => pool.dispose());
  return pool;
}

test.concurrent("an item whose worker is stopped runs on a new one", async ({ expect, onTestFinished }) => {
  const pool = await open(GPU, onTestFinished);
  const [{ pid }] = pool.stats().workers;
  await runItem(pool, 300);
  process.kill(pid, "SIGSTOP");
  const other = await soon(runItem(pool, { busyMs: 1 }));
  expect(other).not.toBe(pid);
  expect(pool.stats().workers[0].pid).toBe(other);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test.concurrent("a worker is not blamed for a long item, nor for its pool's blocked event loop", async ({ expect }) => {
  const { item, runs } = busyItem(8000);
  const run = (blockedMs) =>
    runModule(`import { createPool } from "brooklet/parallel";
      const pool = await createPool(${JSON.stringify(GPU)});
      setTimeout(() => ${blocking(blockedMs)}, 500);
      await pool.map("${MODULE}", [${JSON.stringify(item)}]).next();`);
  expect(await Promise.all([run(0), run(6500)])).toEqual(Array(2).fill({ status: 0, stdout: "", stderr: "" }));
  expect(runs()).toHaveLength(2);
});

test.concurrent.for([GPU, CPU])("an abort frees the worker of a long item: %o", async (options, context) => {
  const pool = await open(options, context.onTestFinished);
  const [{ item, begun, runs }, stop] = [busyItem(1e9), new AbortController()];
  const aborted = runItem(pool, item, { signal: stop.signal });
  await begun();
  stop.abort(new Error("enough"));
  await context.expect(aborted).rejects.toThrow("enough");
  context.expect((await soon(runItem(pool, 1))).index).toBe(0);
  context.expect(runs()).toHaveLength(1);
});

test.concurrent("an abort frees the worker of a long kernel", async ({ expect, onTestFinished }) => {
  const pool = await open(CPU, onTestFinished);
  const { long_ } = pool.compile(LONG);
  await long_.over([10_000])(1);
  await expect(long_.over([10_000])(1e7, { signal: AbortSignal.timeout(200) })).rejects.toThrow(/timeout/);
  expect(await soon(long_.over([2])(1))).toEqual(Uint32Array.of(1013904223, 1013904224));
});

test.concurrent("a worker that ends an aborted item in time is kept", async ({ expect, onTestFinished }) => {
  const pool = await open(GPU, onTestFinished);
  const [pid, stop] = [await runItem(pool, { busyMs: 1 }), new AbortController()];
  const { item, begun } = busyItem(100);
  const aborted = runItem(pool, item, { signal: stop.signal }).catch(() => {});
  await begun();
  stop.abort();
  await aborted;
  // This one is still running when the time of the first is up.
  expect(await runItem(pool, { busyMs: 1500 })).toBe(pid);
  expect(pool.stats().workers).toHaveLength(1);
});
