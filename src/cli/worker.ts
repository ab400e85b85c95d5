import { joinCluster } from "brooklet/cluster";

interface Options {
  readonly redis: string;
  readonly name?: string;
  readonly module?: readonly string[];
  readonly gpus?: number;
  readonly cpuThreads?: number;
}

export async function worker({ module: modules, ...options }: Options): Promise<void> {
  const member = await joinCluster({ ...options, modules });
  const devices = member.stats().workers.map(({ backend, renderer }) => `\n  ${backend}: ${renderer}`);
  console.log(`working for Redis at ${member.server}, on${devices.join("")}`);
  // The first signal finishes the work in hand. A second finds no handler, and so ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => member.dispose().then(() => process.exit()));
}
