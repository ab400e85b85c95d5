import { cores } from "#spawn";
import { checkOptions, demand, demandWhole } from "../../library/shared/checks.js";

export interface PoolOptions {
  /** 1 by default. */
  readonly gpus?: number;
  /** By default, the number of cores minus `gpus`, since each GPU worker needs a core. */
  readonly cpuThreads?: number;
}

const MAX_WORKERS = 256;

/** Checks the options, and lists the kind of device for each worker. The GPUs come first. */
export function workerKindsOf(name: string, options: PoolOptions): ("gpu" | "cpu")[] {
  const { gpus = 1, cpuThreads = Math.max(cores() - gpus, 0) } = checkOptions(name, options, {
    gpus: "number",
    cpuThreads: "number",
  });
  demandWhole(name, "gpus", gpus, 0);
  demandWhole(name, "cpuThreads", cpuThreads, 0);
  const count = gpus + cpuThreads;
  demand(count > 0 && count <= MAX_WORKERS, name, "gpus + cpuThreads", `from 1 to ${MAX_WORKERS}`, count);
  return Array.from({ length: count }, (_, i) => (i < gpus ? "gpu" : "cpu"));
}
