// Starts workers in Node: a thread for the CPU, and a process for a GPU, since headless-gl needs a main thread.

import { fork } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

export interface Channel {
  send(message: unknown): void;
  /** Sets whether the worker keeps this process from exiting. */
  keepAlive(isOn: boolean): void;
  /** Resolves when the worker is gone. */
  kill(): Promise<void>;
}

const ENTRY = new URL("./worker-node.js", import.meta.url);
const DEVICES = "/sys/class/drm";

export const cores = availableParallelism;

export const resolveModule = (module: string | URL): string =>
  module instanceof URL || module.startsWith("file:") ? `${module}` : pathToFileURL(module).href;

/** The environment that selects a GPU. On Linux, Mesa's drivers and its Vulkan layer choose one by its PCI address. */
function environmentFor(adapter: number): NodeJS.ProcessEnv {
  const nodes = existsSync(DEVICES) ? readdirSync(DEVICES).filter((name) => name.startsWith("renderD")) : [];
  const addresses = nodes
    .map((name) => basename(realpathSync(`${DEVICES}/${name}/device`)))
    .filter((name) => /^[\da-f:]+\.\d$/.test(name));
  if (addresses.length < 2) return process.env;
  const DRI_PRIME = `pci-${addresses[adapter % addresses.length].replace(/\W/g, "_")}`;
  return { DRI_PRIME, MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE: "1", ...process.env };
}

/** Starts a process for a GPU `adapter`, or a thread if there is none. `onExit` is given the reason that it ended. */
export function spawn(
  adapter: number | undefined,
  onMessage: (message: unknown) => void,
  onExit: (cause: string) => void,
): Channel {
  // `execArgv` is cleared, or the parent's own flags, such as --eval, would apply to the worker too.
  const worker =
    adapter === undefined
      ? new Worker(ENTRY, { execArgv: [] })
      : fork(ENTRY, {
          execArgv: [],
          serialization: "advanced",
          env: environmentFor(adapter),
          stdio: ["ignore", "inherit", "inherit", "ipc"],
        });
  const events: NodeJS.EventEmitter = worker;
  const isThread = worker instanceof Worker;
  const ended = new Promise<void>((resolve) => {
    events.on("message", onMessage);
    events.on("error", ({ message }: Error) => {
      onExit(message);
      if (!isThread && worker.pid === undefined) resolve();
    });
    events.on("exit", (code: number, signal?: string) => {
      onExit(`it ended with ${signal ?? `the status ${code}`}`);
      resolve();
    });
  });
  let isEnding = false;
  const keepAlive = (isOn: boolean): void => {
    for (const handle of [worker, isThread ? undefined : worker.channel])
      handle?.[isOn || isEnding ? "ref" : "unref"]();
  };
  return {
    // A failed send is ignored: the process is dying, and its exit will be reported.
    send: (message) => (isThread ? worker.postMessage(message) : worker.send(message as object, () => {})),
    keepAlive,
    kill() {
      isEnding = true;
      keepAlive(true);
      if (isThread) worker.terminate();
      else worker.kill("SIGKILL");
      return ended;
    },
  };
}
