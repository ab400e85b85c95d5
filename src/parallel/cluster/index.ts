import { checkArity, checkOptions, demandWhole } from "../../library/shared/checks.js";
import { createClient, type Pool } from "../scheduler/client.js";
import { acceptBareUrl, connect, SERVER_KINDS, type ServerOptions } from "./connect.js";
import { ClusterScheduler } from "./scheduler.js";

export { ClusterError, WorkerError } from "../../library/shared/errors.js";
export type { Pool, PoolArgument, PoolKernel } from "../scheduler/client.js";
export { type JoinOptions, joinCluster, type Member } from "./join.js";
export type { TlsOptions } from "./tls.js";

export interface ClusterOptions extends ServerOptions {
  /** How long a job waits with no server, or no worker, before it fails: 5,000 by default. */
  readonly patienceMs?: number;
  /** How long the data of a client that has died stays on the server: 60,000 by default. */
  readonly expiryMs?: number;
}

/** A pool whose workers are the machines that have joined a Redis or Valkey server. */
export async function createCluster(options: ClusterOptions): Promise<Pool> {
  checkArity("createCluster", arguments, 1);
  const kinds = { ...SERVER_KINDS, patienceMs: "number", expiryMs: "number" } as const;
  const {
    patienceMs = 5000,
    expiryMs = 60_000,
    ...server
  } = checkOptions("createCluster", acceptBareUrl(options), kinds);
  demandWhole("createCluster", "patienceMs", patienceMs, 500);
  demandWhole("createCluster", "expiryMs", expiryMs, 1000);
  return createClient(async () => ClusterScheduler.open(await connect(server), patienceMs, expiryMs));
}
