// @module-tag slow
import { once } from "node:events";
import { inspect } from "node:util";
import { ClusterError, createCluster, joinCluster, WorkerError } from "brooklet/cluster";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fails, succeeds } from "../cli/command.ts";
import { same } from "../support/check.ts";
import { runTypeScript, scratchFolders } from "../support/process.ts";
import { PASSWORD, started, startRedis } from "../support/redis.js";
import { SOURCE, slowly, testKernels, until } from "./kernels.ts";

const folderWith = scratchFolders();
const MODULES = ["--module", "tests/parallel/twice.js", "demos/spread-worker.js"];

let [redis, cluster, admin, workers] = [];
beforeAll(async () => {
  redis = await startRedis();
  workers = await Promise.all([
    redis.worker(...MODULES),
    redis.worker(...MODULES, "--gpus", "1", "--cpu-threads", "0"),
  ]);
  [cluster, admin] = [await createCluster({ redis: redis.url }), new Redis(redis.url)];
});
afterAll(async () => {
  await cluster.dispose();
  admin.disconnect();
  redis.stop();
});
const dataKeys = (name = "brooklet") => admin.keys(`${name}-*`);

testKernels(() => cluster);

test("a gather goes once to each worker, and no data outlasts its job", async () => {
  const { look } = cluster.compile("kernel void look(int table[], out int r<>) { r = table[instance().y * 5000]; }");
  const table = new Int32Array(3_000_000).map((_, i) => i);
  const sent = async () => Number(/total_net_output_bytes:(\d+)/.exec(await admin.info("stats"))[1]);
  const before = await sent();
  same(
    await look.over([600, 40])(table),
    new Int32Array(24_000).map((_, i) => 5000 * Math.floor(i / 40)),
  );
  expect((await sent()) - before).toBeLessThan(2.1 * table.byteLength);
  await until(async () => (await dataKeys()).length === 0);
});

test("a worker runs only the modules on its own command line", async () => {
  await expect(cluster.map("bench/run.js", [1]).next()).rejects.toThrow(/may not run run.js/);
});

test("a client that is busy for a while does not blame the server", async () => {
  const hasty = await createCluster({ redis: redis.url, patienceMs: 500 });
  const results = hasty.map("twice.js", [1, 500]);
  try {
    await results.next();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    expect((await results.next()).value.index).toBe(1);
  } finally {
    await hasty.dispose();
  }
});

test("a worker in another database does not count", async () => {
  const apart = await createCluster({ redis: `${redis.url}/1`, patienceMs: 500 });
  await expect(apart.compile(SOURCE).total([1])).rejects.toThrow(/no worker/);
  await apart.dispose();
});

test("a bad name is refused before anything is opened", async () => {
  for (const open of [createCluster, joinCluster])
    await expect(open({ redis: redis.url, name: "a:b" })).rejects.toThrow(/'name' must/);
});

test("brooklet run --redis and the two examples run on the cluster", async () => {
  const files = {
    "k.br": "reduce void k(float x<>, reduce float r<>) { r += x; }",
    "ones.br": "kernel void k(out float r<>) { r = 1; }",
  };
  const ones = await succeeds(`run ones.br r=x.npy --shape 50000 --redis ${redis.url}`, files);
  expect(
    (await succeeds(`run k.br x=x.npy --redis ${redis.url}`, { ...files, "x.npy": ones.read("x.npy") })).stdout,
  ).toMatch(/50000\n$/);
  const example = async (line) =>
    (await runTypeScript(["demos/spread.ts", ...line.split(" "), "--redis", redis.url])).stdout;
  expect(await example(`raytracer --items 2 --work 1 --out ${folderWith()}/teapot.png`)).toMatch(/2 paths a pixel/);
  expect(await example("protein --items 2 --work 20")).toMatch(/replica 1: \d+%/);
});

test("workers come, are killed and leave in mid-job, and every element is right", async () => {
  let joining;
  const onProgress = ({ fraction }) => {
    if (fraction < 0.05 || joining) return;
    workers[0].kill("SIGKILL");
    joining = redis.worker().then(() => workers[1].kill("SIGTERM") && once(workers[1], "exit"));
  };
  same(await cluster.compile(SOURCE).slow.over([1_000_000])(1000, { onProgress }), slowly(1000, 1_000_000));
  expect(await joining).toEqual([0, null]);
  expect(workers.map(({ output }) => output).join()).not.toContain(PASSWORD);
});

test("with no worker a call says so, and a killed client's data expires", async () => {
  const lonely = await createCluster({ redis: redis.url, name: "lonely", patienceMs: 500 });
  await expect(lonely.compile(SOURCE).total([1])).rejects.toThrow(WorkerError);
  await lonely.dispose();
  const script = `import { createCluster } from "brooklet/cluster";
    const cluster = await createCluster({ redis: "${redis.url}", name: "doomed", patienceMs: 60000, expiryMs: 1500 });
    cluster.compile(${JSON.stringify(SOURCE)}).total(new Float32Array(1e5)); console.log("sent");`;
  const client = await started(process.execPath, ["--input-type=module", "--eval", script], "sent");
  await until(async () => (await dataKeys("doomed")).length > 0);
  client.kill("SIGKILL");
  await until(async () => (await dataKeys("doomed")).length === 0);
});

test("a server that stops, is not there or refuses the password is a clear error, which never shows that", async () => {
  const own = await startRedis();
  try {
    const refusal = await createCluster({ redis: own.url.replace(PASSWORD, `${PASSWORD}2`) }).catch((error) => error);
    await own.worker();
    const doomed = await createCluster({ redis: own.url, patienceMs: 1000 });
    const stopped = await doomed
      .compile(SOURCE)
      .slow.over([1e6])(1000, { onProgress: () => own.server.kill("SIGKILL") })
      .catch((error) => error);
    await doomed.dispose();
    const absent = await createCluster({ redis: own.url }).catch((error) => error);
    for (const [error, message] of [
      [refusal, /WRONGPASS/],
      [stopped, /stopped answering/],
      [absent, /cannot connect to Redis at 127.0.0.1/],
    ]) {
      expect(error).toBeInstanceOf(ClusterError);
      expect(error.message).toMatch(message);
      expect(inspect(error, { depth: 9 })).not.toContain(PASSWORD);
    }
    for (const line of [
      `worker --redis ${own.url}`,
      `worker --redis ${own.url.slice(1)}`,
      `worker --redis ${own.url} --rediss=${own.url}`,
    ])
      expect(await fails(line)).not.toContain(PASSWORD);
  } finally {
    own.stop();
  }
});
