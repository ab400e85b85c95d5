// How a pool and its GPU processes know that each other are alive. A process beats from a thread of its own, so a long
// kernel does not silence it.

import type { Readable } from "node:stream";
import { Worker } from "node:worker_threads";

/** The descriptor of the pipe that carries the beats. */
export const BEAT_FD = 4;
const BEAT_MS = 250;
const SILENCE_MS = 5000;
/** Node can take long to start when many workers do so at once. */
const START_MS = 60_000;

/** Starts this process's beat. The same thread ends the process when its parent has died. */
export function startBeating(): void {
  const script = `setInterval(() => {
    if (process.ppid !== ${process.ppid}) process.kill(process.pid, "SIGKILL");
    try {
      process.getBuiltinModule("node:fs").writeSync(${BEAT_FD}, ".");
    } catch (error) {
      if (error.code === "EPIPE") process.kill(process.pid, "SIGKILL");
    }
  }, ${BEAT_MS})`;
  new Worker(script, { eval: true }).unref();
}

/** Gives a switch. While it is on, `onSilence` is called if the beats stop. */
export function watchBeats(beats: Readable, onSilence: () => void): (isOn: boolean) => void {
  let [silentMs, limitMs] = [0, START_MS];
  let timer: NodeJS.Timeout | undefined;
  beats.on("data", () => {
    [silentMs, limitMs] = [0, SILENCE_MS];
  });
  // A broken pipe is silence too.
  beats.on("error", () => {});
  // Ticks are counted, not time, so that a blocked event loop or a machine's sleep is not held against the worker.
  const tick = (): void => {
    silentMs += BEAT_MS;
    if (silentMs > limitMs) onSilence();
  };
  return (isOn) => {
    clearInterval(timer);
    if (isOn) timer = setInterval(tick, BEAT_MS).unref();
  };
}
