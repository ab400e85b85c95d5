import { totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import { createHeadlessContext, loadAngle } from "./headless/context.js";
import { repair } from "./headless/repairs.js";
import type { Surface, Version } from "./surface.js";

export function openSurface(version: Version, context?: WebGL2RenderingContext): Surface {
  const raw = context ?? createHeadlessContext(version);
  const gl = repair(raw, loadAngle());
  return {
    gl,
    version,
    renderer: gl.getParameter(gl.RENDERER),
    isShared: context !== undefined,
    hasFences: false,
    lost: new Promise(() => {}),
    isLost: () => false,
    close() {
      if (!context) raw.getExtension("STACKGL_destroy_context")?.destroy();
    },
  };
}

export const nextTurn = (): Promise<void> => setImmediate();

/** A third of the machine's or the container's memory, which a software rasteriser shares with everything else. */
export const memoryBudget = (): number => Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 3);
