import { totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import { createHeadlessContext, loadAngle } from "./headless/context.js";
import { repair } from "./headless/repairs.js";
import type { Surface, Version } from "./surface.js";

export { Collector } from "./collector-node.js";
export { formatValues } from "./print.js";

/** No event tells of a lost context, so an idle one is asked this often. */
const WATCH_MS = 500;

export function openSurface(version: Version, context?: WebGL2RenderingContext): Surface {
  const raw = context ?? createHeadlessContext(version);
  const gl = repair(raw, loadAngle());
  let wasLost = false;
  let isOpen = true;
  let announce: () => void;
  const lost = new Promise<void>((resolve) => {
    announce = resolve;
  });
  const isLost = (asks?: boolean): boolean => {
    wasLost ||= !!asks && isOpen && gl.isContextLost();
    if (wasLost) announce();
    return wasLost;
  };
  const watch = setInterval(isLost, WATCH_MS, true).unref();
  return {
    gl,
    version,
    renderer: gl.getParameter(gl.RENDERER),
    isShared: context !== undefined,
    hasFences: false,
    lost,
    isLost,
    close() {
      isOpen = false;
      clearInterval(watch);
      if (!context) raw.getExtension("STACKGL_destroy_context")?.destroy();
    },
  };
}

export const nextTurn = (): Promise<void> => setImmediate();

/** A third of the machine's or the container's memory, which a software rasteriser shares with everything else. */
export const memoryBudget = (): number => Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 3);
