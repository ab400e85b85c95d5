import { checkArity, checkOptions, demandWhole } from "../../library/shared/checks.js";
import { createClient, type Pool } from "../scheduler/client.js";
import { ClusterScheduler } from "./scheduler.js";
import { acceptBareUrl, type ServerOptions, Store } from "./store.js";

export { ClusterError, WorkerError } from "../../library/shared/errors.js";
export type { Pool, PoolArgument, PoolKernel } from "../scheduler/client.js";
export { type JoinOptions, joinCluster, type Member } from "./join.js";

export interface ClusterOptions extends ServerOptions {
  /** How long a job waits with no server, or no worker, before it fails: 5,000 by default. */
  readonly patienceMs?: number;
  /** How long the data of a client that has died stays on the server: 60,000 by default. */
  readonly expiryMs?: number;
}

/** A pool whose workers are the machines that have joined a Redis or Valkey server. */
export async function createCluster(options: ClusterOptions): Promise<Pool> {
  checkArity("createCluster", arguments, 1);
  const kinds = { redis: "any", name: "string", patienceMs: "number", expiryMs: "number" } as const;
  const {
    redis,
    name = "brooklet",
    patienceMs = 5000,
    expiryMs = 60_000,
  } = checkOptions("createCluster", acceptBareUrl(options), kinds);
  demandWhole("createCluster", "patienceMs", patienceMs, 500);
  demandWhole("createCluster", "expiryMs", expiryMs, 1000);
  return createClient(async () => {
    const store = await Store.open(redis, name);
    return ClusterScheduler.open(store, name, patienceMs, expiryMs).catch((error) => {
      store.redis.disconnect();
      throw error;
    });
  });
}
