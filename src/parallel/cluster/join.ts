// The worker machine's side of a cluster: it takes parts of jobs from the queue, and runs them on a local pool.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { ArgumentError } from "brooklet";
import { checkArity, checkOptions, demand } from "../../library/shared/checks.js";
import { WorkerError } from "../../library/shared/errors.js";
import { type PoolOptions, workerKindsOf } from "../pool/options.js";
import { PoolScheduler } from "../pool/scheduler.js";
import { failureOf, type HostStream, type Job, type Task, type WorkerStats } from "../scheduler/protocol.js";
import { type Answer, answerKey, type QueueEntry } from "./scheduler.js";
import { acceptBareUrl, loadPeers, type ServerOptions, Store } from "./store.js";

export interface JoinOptions extends ServerOptions, PoolOptions {
  /** The paths of the modules that `map` may run here. A client names one by its file name. */
  readonly modules?: readonly string[];
}

export interface Member {
  /** The server's host and port. */
  readonly server: string;
  stats(): { workers: WorkerStats[] };
  /** Leaves the cluster, once the parts in hand are done. */
  dispose(): Promise<void>;
}

/** A dead worker's part goes back into the queue after about this long. */
const LOCK_MS = 4000;
const SWEEP_MS = 1000;

/** Makes this machine a worker of a cluster, as `brooklet worker` does. */
export async function joinCluster(options: JoinOptions): Promise<Member> {
  checkArity("joinCluster", arguments, 1);
  const kinds = { redis: "any", name: "string", modules: "any", gpus: "number", cpuThreads: "number" } as const;
  const {
    redis,
    name = "brooklet",
    modules = [],
    gpus,
    cpuThreads,
  } = checkOptions("joinCluster", acceptBareUrl(options), kinds);
  const devices = workerKindsOf("joinCluster", { gpus, cpuThreads });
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
  /** The shared streams fetched from Redis, by key. Each is cached until its job deletes the key. */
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
    // The data has expired or been deleted, so the client no longer wants this part.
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
        // If local workers keep dying, the queue retries the part, perhaps elsewhere. Any other error is the answer.
        (error) => (error instanceof WorkerError ? Promise.reject(error) : { failure: failureOf(error) }),
      );
    // `sweep` may have dropped a shared stream before it was uploaded, which would leave it on the device for good.
    scheduler.forget(needs.filter(([, key]) => !held.has(key)).map(([name]) => name));
    await store.put(answerKey(key), answer, lifeMs);
    // If the job ended meanwhile, its client has already cleaned up, and would never delete this answer.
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
  // The worker reconnects by itself, so connection errors are ignored.
  worker.on("error", () => {});
  const timer = setInterval(() => store.redis.status === "ready" && sweep().catch(() => {}), SWEEP_MS);
  await worker.waitUntilReady();
  return {
    server: store.address,
    stats: () => ({ workers: scheduler.stats() }),
    async dispose() {
      clearInterval(timer);
      await worker.close(store.redis.status !== "ready");
      store.redis.disconnect();
      await scheduler.dispose();
    },
  };
}
