import { cores } from "#spawn";
import { checkOptions, demand, demandWhole } from "../../library/shared/checks.js";

export interface PoolOptions {
  /** 1 by default. */
  readonly gpus?: number;
  /** By default, one for each core but those that serve a GPU. */
  readonly cpuThreads?: number;
}

const MAX_WORKERS = 256;

/** What each worker is to open. The GPUs come first. */
export function kindsOf(name: string, options: PoolOptions): ("gpu" | "cpu")[] {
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
