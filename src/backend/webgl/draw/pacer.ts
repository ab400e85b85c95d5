// Times heavy kernels, to size their bands. It never waits for the GPU itself: it notes when work was queued, and learns
// when that was done from a fence, or from a read that had to wait anyway.

import { isSteady } from "../../../ir/analysis/steady.js";
import type { Plan } from "../compile/plan.js";
import type { Resources } from "../resources.js";

/** Long enough to hide the cost of a submission, and short enough for a page to stay usable. */
const BAND_MS = 30;
/** One timing changes a band by at most this factor, so that a fluke does little harm. */
const MAX_STEP = 4;
/** Bands stay within this factor of the profile's. */
const MAX_SCALE = 64;
const POLL_MS = 2;

export class Pacer {
  /** A kernel's estimated cost can be far from its time, so each has a figure of its own. */
  readonly #timed = new WeakMap<Plan, number>();
  /** The operations that have been queued since `#since`. */
  #queued = new Map<Plan, number>();
  #since = 0;

  /** With no `backend`, nothing is timed. */
  constructor(
    readonly safeCost: number,
    readonly backend?: Resources,
  ) {}

  /** The operations for one band. */
  bandCost(plan: Plan): number {
    return this.#timed.get(plan) ?? this.safeCost;
  }

  /** Call it once all of a launch's draws are queued. It began at the time `since`, and has `cost` in all. */
  note(plan: Plan, cost: number, since: number): void {
    const { backend } = this;
    if (!backend || cost <= this.safeCost) return;
    if (this.#queued.size === 0) {
      this.#since = since;
      // If the device has failed, the next call or read says so.
      if (backend.surface.hasFences) queueMicrotask(() => this.#watch(backend).catch(() => {}));
    }
    this.#queued.set(plan, cost + (this.#queued.get(plan) ?? 0));
  }

  /** Runs a read, which returns only when all the queued work is done. */
  timeRead(read: () => void): void {
    const learn = this.#take();
    read();
    learn?.(performance.now());
  }

  async #watch(backend: Resources): Promise<void> {
    const { surface } = backend;
    const learn = this.#take();
    if (!learn || surface.isLost()) return;
    const { gl } = surface;
    const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0) as WebGLSync;
    backend.flush();
    let busyAt: number;
    do {
      busyAt = performance.now();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (surface.isLost()) return;
    } while (gl.getSyncParameter(sync, gl.SYNC_STATUS) === gl.UNSIGNALED);
    gl.deleteSync(sync);
    learn(busyAt);
  }

  /** Gives the function to call once the work so far is done, with the last time at which it was not. */
  #take(): ((busyAt: number) => void) | undefined {
    const [queued, since, { safeCost }] = [this.#queued, this.#since, this];
    if (queued.size === 0) return undefined;
    this.#queued = new Map();
    const total = [...queued.values()].reduce((sum, cost) => sum + cost);
    const from = performance.now();
    return (busyAt) => {
      for (const [plan, cost] of queued) {
        const old = this.#timed.get(plan) ?? safeCost;
        // The GPU may have been idle, or on other kernels, so the times only bound its speed. A clock may tick in ms.
        const least = (BAND_MS * cost) / (performance.now() - since + 1);
        const most = (BAND_MS * total) / (busyAt - from);
        // A kernel that was quick because its loops ended early may be slow on the next data.
        const ceiling = Math.min(old * MAX_STEP, isSteady(plan.body) ? safeCost * MAX_SCALE : safeCost);
        const wanted = Math.max(least, Math.min(old, most), old / MAX_STEP, safeCost / MAX_SCALE);
        this.#timed.set(plan, Math.min(wanted, ceiling));
      }
    };
  }
}
