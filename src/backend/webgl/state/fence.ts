import { nextTurn } from "#platform";

/** Polling this long with no timer keeps a short wait short; after it, spinning would only starve the driver. */
const EAGER_MS = 2;

/** Resolves, in a later turn of the event loop, once the driver is no longer busy. */
export async function poll(isBusy: () => unknown): Promise<void> {
  const start = performance.now();
  do {
    // The timers of a hidden tab fire only once a second, or once a minute.
    const maySleep = performance.now() - start > EAGER_MS && !globalThis.document?.hidden;
    if (maySleep) await new Promise((resolve) => setTimeout(resolve, 1));
    // This also keeps the timers from counting as nested, which would make each wait 4 ms.
    await nextTurn();
  } while (isBusy());
}

/** Resolves when the GPU has done everything so far, or the context is no longer open. It never blocks the page. */
export async function fence(gl: WebGL2RenderingContext, isOpen: () => boolean): Promise<void> {
  const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  await poll(() => sync && isOpen() && gl.getSyncParameter(sync, gl.SYNC_STATUS) !== gl.SIGNALED);
  if (isOpen()) gl.deleteSync(sync);
}
