import { joinCluster } from "brooklet/cluster";
import { type TlsFlags, tlsOf } from "./tls.js";

interface Options extends TlsFlags {
  readonly redis: string;
  readonly name?: string;
  readonly module?: readonly string[];
  readonly gpus?: number;
  readonly cpuThreads?: number;
}

export async function worker(options: Options): Promise<void> {
  const { redis, name, module: modules, gpus, cpuThreads } = options;
  const member = await joinCluster({ redis, name, modules, gpus, cpuThreads, tls: tlsOf(options) });
  const devices = member
    .stats()
    .workers.map(({ backend, renderer, card }) => `\n  ${backend}: ${renderer}${card ? ` at ${card}` : ""}`);
  console.log(`working for Redis at ${member.server}, on${devices.join("")}`);
  // The first signal finishes the work in hand. A second finds no handler, and so ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => member.dispose().then(() => process.exit()));
}
