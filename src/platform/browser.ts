import { BackendError } from "../errors.js";
import type { Printable } from "./print.js";
import type { Surface, Version } from "./surface.js";

export { Collector } from "./collector.js";

const ATTRIBUTES: WebGLContextAttributes = {
  antialias: false,
  depth: false,
  stencil: false,
  powerPreference: "high-performance",
};

/** Gives nothing where there is no canvas, as on a server. */
function createCanvas(width: number, height: number): HTMLCanvasElement | OffscreenCanvas | undefined {
  if (globalThis.document) return Object.assign(document.createElement("canvas"), { width, height });
  return globalThis.OffscreenCanvas && new OffscreenCanvas(width, height);
}

function createContext(version: Version): WebGL2RenderingContext {
  const gl = createCanvas(1, 1)?.getContext(version === 2 ? "webgl2" : "webgl", ATTRIBUTES);
  if (gl) return gl as WebGL2RenderingContext;
  throw new BackendError(
    `this browser gave no WebGL${version} context. Turn on hardware acceleration in its settings, or update the graphics driver`,
  );
}

export function openSurface(version: Version, context?: WebGL2RenderingContext): Surface {
  const gl = context ?? createContext(version);
  const debug = gl.getExtension("WEBGL_debug_renderer_info");
  let isOpen = true;
  let wasLost = false;
  let announce: () => void;
  const lost = new Promise<void>((resolve) => {
    announce = resolve;
  });
  const onLost = (event: Event): void => {
    wasLost = true;
    // The browser restores a context only if this event is cancelled, and only after it is over.
    if (context) event.preventDefault();
    void nextTurn().then(announce);
  };
  gl.canvas.addEventListener("webglcontextlost", onLost, { capture: true, once: true });
  // Asking for the line width waits for the GPU process, and gives 0 only if that has died.
  const isLost = (asks?: boolean): boolean =>
    (wasLost ||= isOpen && (gl.isContextLost() || (!!asks && !gl.getParameter(gl.LINE_WIDTH))));
  return {
    gl,
    version,
    renderer: gl.getParameter(debug?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    isShared: context !== undefined,
    hasFences: version === 2,
    lost,
    isLost,
    close() {
      // A lost context keeps its listener, since the event may be still to come.
      if (isLost()) return;
      isOpen = false;
      gl.canvas.removeEventListener("webglcontextlost", onLost, true);
      // A page may hold only about 16 contexts, and the browser would take the oldest away.
      if (!context) gl.getExtension("WEBGL_lose_context")?.loseContext();
    },
  };
}

let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

/** Resolves in a new task. Unlike a timer, a message is not delayed. */
export function nextTurn(): Promise<void> {
  // jsdom has no channels.
  if (!globalThis.MessageChannel) return new Promise((resolve) => setTimeout(resolve));
  channel ??= new MessageChannel();
  const { port1 } = channel;
  port1.onmessage = () => {
    waiting.shift()?.();
    // On a server, a port that listens keeps the process alive.
    if (waiting.length === 0) port1.onmessage = null;
  };
  channel.port2.postMessage(0);
  return new Promise((resolve) => waiting.push(resolve));
}

/** Half of the machine's memory as the browser tells it, which is never more than 8 GB. */
export function memoryBudget(): number {
  const { deviceMemory = 4 } = (globalThis.navigator ?? {}) as { deviceMemory?: number };
  return (Math.min(deviceMemory, 8) / 2) * 2 ** 30;
}

/** A page would have to stop to read a stream's numbers, so they are not printed. */
export const formatValues = (_: Printable): string => "";
