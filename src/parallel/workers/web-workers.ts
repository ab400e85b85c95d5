// A pool's workers in a page. Which GPU each gets is the browser's choice. Only the way to start one depends on the build.

import type { spawn as nodeSpawn } from "./spawn-node.js";

export const cores = (): number => navigator.hardwareConcurrency;

export const resolveModule = (module: string | URL): string => new URL(module, location.href).href;

export const spawnWith =
  (startWorker: () => Worker): typeof nodeSpawn =>
  (_isGpu, onMessage, onExit) => {
    const worker = startWorker();
    const kill = async (cause = "it was stopped"): Promise<void> => {
      worker.terminate();
      onExit(cause);
    };
    worker.onmessage = ({ data }) => onMessage(data);
    worker.onerror = ({ message }) => kill(message || "its script could not be loaded");
    return { send: (message) => worker.postMessage(message), setAwaited() {}, kill: () => kill() };
  };

/** A URL of the page's own origin for a script. It is never revoked, since a worker that dies is started again. */
export const scriptUrl = (text: string): string => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
