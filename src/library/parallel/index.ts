import { frontOf, type Pool } from "./front.js";
import { LocalFarm } from "./local.js";
import { kindsOf, type PoolOptions } from "./options.js";

export { WorkerError } from "../faults.js";
export type { Progress, ProgressOptions } from "../progress.js";
export type { Pool, PoolArgument, PoolKernel } from "./front.js";
export type { WorkerStats } from "./task.js";
export type { PoolOptions };

/** Starts workers on this machine's GPUs and CPU cores. */
export async function createPool(options: PoolOptions = {}): Promise<Pool> {
  const kinds = kindsOf("createPool", options);
  return frontOf(() => new LocalFarm().open(kinds));
}
