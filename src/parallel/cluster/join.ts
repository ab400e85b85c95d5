// The worker machine's side of a cluster: it takes parts of jobs from the queue, and runs them on a local pool.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { checkArity, checkOptions, demand } from "../../library/shared/checks.js";
import { type PoolOptions, workerKindsOf } from "../pool/options.js";
import { PoolScheduler } from "../pool/scheduler.js";
import type { WorkerStats } from "../scheduler/protocol.js";
import { acceptBareUrl, connect, loadPeers, SERVER_KINDS, type ServerOptions, whenReady } from "./connect.js";
import { PartRunner } from "./part-runner.js";
import { BEAT_MS, beat } from "./presence.js";
import type { QueueEntry } from "./queue.js";

export interface JoinOptions extends ServerOptions, PoolOptions {
  /** The paths of the modules that `map` may run here. A client names one by its file name. */
  readonly modules?: readonly string[];
}

export interface Member {
  /** The server's host and port. */
  readonly server: string;
  stats(): { workers: WorkerStats[] };
  /** Leaves the cluster, once the parts in hand are done or no longer wanted. */
  dispose(): Promise<void>;
}

/** A dead worker's part goes back into the queue after about this long. */
const LOCK_MS = 4000;
const STALLED_CHECK_MS = 1000;

/** Makes this machine a worker of a cluster, as `brooklet worker` does. */
export async function joinCluster(options: JoinOptions): Promise<Member> {
  checkArity("joinCluster", arguments, 1);
  const kinds = { ...SERVER_KINDS, modules: "any", gpus: "number", cpuThreads: "number" } as const;
  const { modules = [], gpus, cpuThreads, ...server } = checkOptions("joinCluster", acceptBareUrl(options), kinds);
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
  const store = await connect(server);
  const [id, pool, [{ Worker }]] = [crypto.randomUUID(), new PoolScheduler(false), await loadPeers()];
  const runner = new PartRunner(store, pool, allowed);
  const worker = new Worker<QueueEntry>(store.name, ({ data }) => runner.work(data), {
    ...store.queueOptions,
    autorun: false,
    concurrency: devices.length,
    lockDuration: LOCK_MS,
    stalledInterval: STALLED_CHECK_MS,
    maxStalledCount: 3,
    runRetryDelay: BEAT_MS,
    // A job that has expired no longer says so itself.
    removeOnComplete: { count: 0 },
    removeOnFail: { count: 0 },
  });
  // The worker reconnects by itself, so connection errors are ignored.
  worker.on("error", () => {});
  let timer: NodeJS.Timeout | undefined;
  async function leave(isForced: boolean): Promise<void> {
    await worker.close(isForced);
    clearInterval(timer);
    store.disconnect();
    await pool.dispose();
  }
  try {
    await whenReady(store, worker);
    await pool.open(devices);
    await beat(store, id);
  } catch (error) {
    await leave(true);
    throw store.explain(error);
  }
  // Parts run in other threads and processes, so this one beats however long they take.
  timer = setInterval(() => {
    if (store.redis.status === "ready") Promise.allSettled([beat(store, id), runner.sweep()]);
  }, BEAT_MS);
  worker.run().catch(() => {});
  return {
    server: store.address,
    stats: () => ({ workers: pool.stats() }),
    dispose: () => leave(store.redis.status !== "ready"),
  };
}
