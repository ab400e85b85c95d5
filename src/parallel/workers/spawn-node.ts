// Starts workers in Node: a thread for the CPU, and a process for a GPU, since headless-gl needs a main thread.

import { fork } from "node:child_process";
import type { Socket } from "node:net";
import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { BEAT_FD, watchBeats } from "./heartbeat.js";

export interface Channel {
  send(message: unknown): void;
  /** While a reply is awaited, the worker keeps this process from exiting, and is ended if it stops answering. */
  setAwaited(isOn: boolean): void;
  /** Resolves when the worker is gone. */
  kill(): Promise<void>;
}

const ENTRY = new URL("./worker-node.js", import.meta.url);

export const cores = availableParallelism;

export const resolveModule = (module: string | URL): string =>
  module instanceof URL || module.startsWith("file:") ? `${module}` : pathToFileURL(module).href;

/** Starts a process for a GPU, or else a thread. `onExit` is given the reason that it ended. */
export function spawn(isGpu: boolean, onMessage: (message: unknown) => void, onExit: (cause: string) => void): Channel {
  // `execArgv` is cleared, or the parent's own flags, such as --eval, would apply to the worker too.
  const worker = isGpu
    ? fork(ENTRY, { execArgv: [], serialization: "advanced", stdio: ["ignore", "inherit", "inherit", "ipc", "pipe"] })
    : new Worker(ENTRY, { execArgv: [] });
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
  // A thread cannot be stopped apart from its process, so it needs no heartbeat.
  const beats = isThread ? undefined : (worker.stdio?.[BEAT_FD] as Socket | undefined)?.unref();
  const watch =
    beats &&
    watchBeats(beats, () => {
      // Its exit is not waited for, since a process that is frozen or stuck in a driver may outlast SIGKILL.
      onExit("it stopped answering");
      if (!isThread) worker.kill("SIGKILL");
    });
  return {
    // A failed send is ignored: the process is dying, and its exit will be reported.
    send: (message) => (isThread ? worker.postMessage(message) : worker.send(message as object, () => {})),
    setAwaited(isOn) {
      keepAlive(isOn);
      watch?.(isOn);
    },
    kill() {
      isEnding = true;
      keepAlive(true);
      if (isThread) worker.terminate();
      else worker.kill("SIGKILL");
      return ended;
    },
  };
}
