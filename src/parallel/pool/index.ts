import { checkArity } from "../../library/shared/checks.js";
import { createClient, type Pool } from "../scheduler/client.js";
import { type PoolOptions, workerKindsOf } from "./options.js";
import { PoolScheduler } from "./scheduler.js";

export { WorkerError } from "../../library/shared/errors.js";
export type { Progress, ProgressOptions } from "../../library/shared/progress.js";
export type { Pool, PoolArgument, PoolKernel } from "../scheduler/client.js";
export type { WorkerStats } from "../scheduler/protocol.js";
export type { PoolOptions };

/** Starts workers on this machine's GPUs and CPU cores. */
export async function createPool(options: PoolOptions = {}): Promise<Pool> {
  checkArity("createPool", arguments, 1);
  const kinds = workerKindsOf("createPool", options);
  return createClient(() => new PoolScheduler().open(kinds));
}
