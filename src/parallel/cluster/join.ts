// A machine's side: it takes parts from the queue, and runs them on a local pool.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { ArgumentError } from "brooklet";
import { checkOptions, demand } from "../../library/shared/checks.js";
import { WorkerError } from "../../library/shared/errors.js";
import { kindsOf, type PoolOptions } from "../pool/options.js";
import { PoolScheduler } from "../pool/scheduler.js";
import { failureOf, type HostStream, type Job, type Task, type WorkerStats } from "../scheduler/protocol.js";
import { type Answer, answerKey, type QueueEntry } from "./scheduler.js";
import { hidden, loadPeers, type ServerOptions, Store } from "./store.js";

export interface JoinOptions extends ServerOptions, PoolOptions {
  /** The paths of the modules that `map` may run here. A client names one by its file name. */
  readonly modules?: readonly string[];
}

export interface Member {
  /** The server's host and port. */
  readonly server: string;
  stats(): { workers: WorkerStats[] };
  /** Leaves, once the parts in hand are done. */
  dispose(): Promise<void>;
}

/** A dead worker's part goes back into the queue after about this long. */
const LOCK_MS = 4000;
const SWEEP_MS = 1000;

/** Makes this machine a worker of a cluster, as `brooklet worker` does. */
export async function joinCluster(options: JoinOptions): Promise<Member> {
  const kinds = { redis: "any", name: "string", modules: "any", gpus: "number", cpuThreads: "number" } as const;
  const {
    redis,
    name = "brooklet",
    modules = [],
    gpus,
    cpuThreads,
  } = checkOptions("joinCluster", hidden(options), kinds);
  const devices = kindsOf("joinCluster", { gpus, cpuThreads });
  const allowed = new Map(modules.map((path) => [basename(path), path]));
  for (const path of modules)
    demand(
      existsSync(path) && allowed.get(basename(path)) === path,
      "joinCluster",
      "modules",
      "files that exist, with different names",
      path,
    );
  const store = await Store.open(redis, name);
  const scheduler = await new PoolScheduler(false).open(devices).catch((error) => {
    store.redis.disconnect();
    throw error;
  });
  /** By key: the shared streams that have been fetched, until their job removes them. */
  const held = new Map<string, { name: string; host: Promise<HostStream | undefined> }>();
  const answers = new WeakMap<Job, Answer>();
  scheduler.onPart = (job, { identity, adapter }, ms, hasCompiled) =>
    answers.set(job, {
      value: undefined,
      ms,
      hasCompiled,
      worker: { ...identity, id: `${hostname()} ${process.pid} ${adapter}` },
    });

  function permitted(task: Task): Task {
    if (!("module" in task)) return task;
    const path = allowed.get(task.module);
    if (path) return { ...task, module: scheduler.nameOf(path) };
    throw new ArgumentError(
      `a worker on ${hostname()} may not run ${task.module}; start it with --module and that file's path`,
    );
  }

  async function work({ task: key, shared: needs, lifeMs }: QueueEntry): Promise<void> {
    for (const [name, key] of needs) if (!held.has(key)) held.set(key, { name, host: store.get(key) });
    const [task, ...hosts] = await Promise.all([store.get<Task>(key), ...needs.map(([, key]) => held.get(key)?.host)]);
    // Its client has gone.
    if (!task || hosts.includes(undefined)) return;
    let value: unknown;
    const accept: Job["accept"] = (_start, _end, result) => {
      value = result;
    };
    const shared = new Map(needs.map(([name], i) => [name, hosts[i] as HostStream]));
    const job: Job = {
      key: "",
      rows: 1,
      rowElements: 1,
      shared,
      isPure: false,
      taskFor: () => permitted(task),
      accept,
    };
    const answer = await scheduler
      .run(job, () => {})
      .then(
        () => ({ ...answers.get(job), value }),
        // Another machine may do better than one whose workers die.
        (error) => (error instanceof WorkerError ? Promise.reject(error) : { failure: failureOf(error) }),
      );
    // A sweep may have passed before the device had them.
    scheduler.forget(needs.filter(([, key]) => !held.has(key)).map(([name]) => name));
    await store.put(answerKey(key), answer, lifeMs);
    // The job may have ended meanwhile, and cleared up already.
    if (!(await store.redis.exists(key))) await store.redis.unlink(answerKey(key));
  }

  async function sweep(): Promise<void> {
    for (const [key, { name }] of held)
      if (!(await store.redis.exists(key)) && held.delete(key)) scheduler.forget([name]);
  }

  const [{ Worker }] = await loadPeers();
  const timing = { lockDuration: LOCK_MS, stalledInterval: SWEEP_MS, maxStalledCount: 3 };
  const worker = new Worker<QueueEntry>(name, ({ data }) => work(data), {
    connection: store.redis,
    concurrency: devices.length,
    ...timing,
  });
  // It connects again by itself.
  worker.on("error", () => {});
  const timer = setInterval(() => store.redis.status === "ready" && sweep().catch(() => {}), SWEEP_MS);
  await worker.waitUntilReady();
  return {
    server: store.place,
    stats: () => ({ workers: scheduler.stats() }),
    async dispose() {
      clearInterval(timer);
      await worker.close(store.redis.status !== "ready");
      store.redis.disconnect();
      await scheduler.dispose();
    },
  };
}
