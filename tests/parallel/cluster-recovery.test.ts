// Workers and clients that stop, die or give up. These tests mostly wait, so they run side by side.
// @module-tag slow
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkerError } from "brooklet/cluster";
import { describe, test } from "vitest";
import { SOURCE, until } from "./kernels.ts";
import { ownServer } from "./own-server.ts";
import { blocking, busyItem, LONG, runItem, soon } from "./recovery.ts";

const GPU = ["--gpus", "1", "--cpu-threads", "0"];
const mapOf = (...items) => `cluster.map("twice.js", ${JSON.stringify(items)}).next()`;

describe.concurrent("a worker", () => {
  test("that is stopped fails the job if it is the only one, and works again when it goes on", async (context) => {
    const { worker, open } = await ownServer(context);
    const [only, cluster, { item, begun }] = [await worker(), await open({ patienceMs: 2000 }), busyItem(2000)];
    const result = runItem(cluster, item);
    await begun();
    only.kill("SIGSTOP");
    await context.expect(soon(result)).rejects.toThrow(WorkerError);
    only.kill("SIGCONT");
    context.expect((await runItem(await open(), 1)).index).toBe(0);
  });

  test("replaces a GPU process that is stopped or loses its context", async (context) => {
    const { worker, open } = await ownServer(context);
    await worker(...GPU);
    const cluster = await open();
    const first = await runItem(cluster, { busyMs: 500 });
    process.kill(first, "SIGSTOP");
    const second = await soon(runItem(cluster, { busyMs: 1 }));
    const third = await runItem(cluster, { losing: second });
    context.expect(new Set([first, second, third]).size).toBe(3);
  });

  test("is not blamed for a long item", async (context) => {
    const { worker, open } = await ownServer(context);
    const [{ pid }, { item, runs }] = [await worker(), busyItem(6000)];
    context.expect(await runItem(await open({ patienceMs: 1000 }), item)).toBe(pid);
    context.expect(runs()).toEqual([pid]);
  });

  test("is freed by an abort, and ends on SIGTERM after another", async (context) => {
    const { worker, open, admin } = await ownServer(context);
    const [only, cluster] = [await worker(), await open()];
    const { long_ } = cluster.compile(LONG);
    async function abortLongKernel() {
      const stop = new AbortController();
      const aborted = long_.over([10_000])(1e7, { signal: stop.signal });
      await until(() => admin.llen("bull:brooklet:active"));
      await sleep(500);
      stop.abort(new Error("enough"));
      await context.expect(aborted).rejects.toThrow("enough");
    }
    await abortLongKernel();
    context.expect((await soon(runItem(await open(), 1))).index).toBe(0);
    await until(async () => (await admin.llen("bull:brooklet:active")) === 0);
    await abortLongKernel();
    only.kill("SIGTERM");
    context.expect(await soon(once(only, "exit"))).toEqual([0, null]);
  });
});

describe.concurrent("a client", () => {
  test("that is killed frees its worker long before its data expires", async (context) => {
    const { redis, worker, open } = await ownServer(context);
    const { item, begun, runs } = busyItem(1e9);
    await worker(...GPU);
    const client = await redis.client(mapOf(item, item, item), { expiryMs: 600_000 });
    await begun();
    client.kill("SIGKILL");
    context.expect((await soon(runItem(await open(), 1))).index).toBe(0);
    context.expect(runs()).toHaveLength(1);
  });

  test("that is killed leaves no key, and nothing for a worker to trip on", async (context) => {
    const { redis, admin, worker, open } = await ownServer(context);
    const call = `cluster.compile(${JSON.stringify(SOURCE)}).total(new Float32Array(1e5))`;
    const queued = (count) => until(async () => (await admin.llen("bull:brooklet:wait")) === count);
    const doomed = () => redis.client(call, { patienceMs: 60_000, expiryMs: 2000 });
    const first = await doomed();
    await queued(2);
    await sleep(300);
    first.kill("SIGKILL");
    await until(async () => (await admin.dbsize()) === 0);
    // Another client keeps the queue alive, with the dead one's expired jobs at its head.
    const second = await doomed();
    await queued(2);
    const result = runItem(await open({ patienceMs: 60_000 }), 1);
    await queued(3);
    second.kill("SIGKILL");
    const jobKeys = () => admin.keys("bull:brooklet:brooklet-*");
    await until(async () => (await jobKeys()).length === 1);
    await worker();
    context.expect((await result).index).toBe(0);
    await until(async () => (await jobKeys()).length === 0);
  });

  test.for([
    ["keeps its item", "&brooklet-*", 1],
    ["has its item run again if it may not subscribe", "-@pubsub", 2],
  ])("that is blocked %s", async ([, rules, count], context) => {
    const { redis, worker, user } = await ownServer(context);
    const { item, runs } = busyItem(6000);
    await worker(...GPU);
    const client = await redis.client(
      `const { existsSync } = await import("node:fs"), result = ${mapOf(item)};
      while (!existsSync("${item.mark}")) await new Promise((resolve) => setTimeout(resolve, 10));
      ${blocking(7000)};
      console.log("result", typeof (await result).value);
      await cluster.dispose();`,
      { redis: await user(rules) },
    );
    await once(client, "close");
    context.expect(client.output).toBe("connected\nresult number\n");
    context.expect(runs()).toHaveLength(count);
  });

  test("that sleeps until its data has expired is told so", async (context) => {
    const { redis, admin } = await ownServer(context);
    const text = `await ${mapOf(1)}.catch((error) => console.log(String(error))); await cluster.dispose();`;
    const client = await redis.client(text, { expiryMs: 1000, patienceMs: 20_000 });
    await until(() => admin.llen("bull:brooklet:wait"));
    client.kill("SIGSTOP");
    await until(async () => (await admin.keys("brooklet-*")).length === 0);
    await sleep(100);
    client.kill("SIGCONT");
    await once(client, "close");
    context.expect(client.output).toMatch(/ClusterError: .* has expired .* blocked.*'expiryMs'/);
  });
});
