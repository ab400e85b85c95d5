// Starts workers in a page. Which GPU each gets is the browser's choice.

import type { spawn as nodeSpawn } from "./spawn-node.js";

export const cores = (): number => navigator.hardwareConcurrency;

export const resolveModule = (module: string | URL): string => new URL(module, location.href).href;

export const spawn: typeof nodeSpawn = (_isGpu, onMessage, onExit) => {
  const worker = new Worker(new URL("./worker-browser.js", import.meta.url), { type: "module" });
  const kill = async (cause = "it was stopped"): Promise<void> => {
    worker.terminate();
    onExit(cause);
  };
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onerror = ({ message }) => kill(message ?? "its script could not be loaded");
  return { send: (message) => worker.postMessage(message), setAwaited() {}, kill: () => kill() };
};
