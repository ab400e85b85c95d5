import { createDevice, DeviceLostError } from "brooklet";
import { stop } from "../common/device.ts";
import { BACKENDS, begin } from "./catalogue.ts";

const FIGURES_MS = 400;

/** Runs a demo on a canvas. One loop does everything in turn, so a change never meets a frame half done. */
export class Player {
  /** A key of `BACKENDS`. With none, the best is taken. */
  backend;
  gpu;
  simulation;
  isPaused = false;
  /** After an error it waits for a change. */
  hasFailed = false;
  #openedAs;
  #isStale = true;
  #isLost = false;
  #times = [];
  #figuresAt = 0;

  /** `view` has the `canvas`, and hears `onStart()`, `onFigures(figures, frameMs)` and `onError(error)`. */
  constructor(demo, settings, view) {
    Object.assign(this, { demo, settings, view });
  }

  restart() {
    [this.#isStale, this.hasFailed] = [true, false];
  }

  async run() {
    for (;;) {
      try {
        if (!this.hasFailed) await this.#turn();
      } catch (error) {
        if (error instanceof DeviceLostError) this.#isLost = true;
        else {
          this.hasFailed = true;
          this.view.onError(error);
        }
      }
      await new Promise(requestAnimationFrame);
    }
  }

  async #turn() {
    if (!this.gpu || this.#isLost || this.#openedAs !== this.backend) {
      const { backend } = this;
      const gpu = await createDevice({ ...BACKENDS[backend]?.options, maxIterations: 50_000 });
      this.gpu?.dispose();
      [this.gpu, this.simulation, this.#isLost, this.#isStale] = [gpu, undefined, false, true];
      this.#openedAs = backend ?? gpu.backend;
      this.backend ??= gpu.backend;
    }
    if (this.#isStale) {
      this.#isStale = false;
      const next = await begin(this.gpu, this.demo, this.settings);
      if (this.simulation) stop(this.simulation);
      [this.simulation, this.#times, this.#figuresAt] = [next, [], 0];
      this.view.onStart();
    } else if (this.isPaused) return;
    const { gpu, simulation, view } = this;
    const start = performance.now();
    gpu.scope(() => gpu.show(simulation.frame(), view.canvas));
    await gpu.finish();
    this.#times = [...this.#times.slice(-14), performance.now() - start];
    if (start < this.#figuresAt) return;
    const figures = await simulation.figures?.();
    this.#figuresAt = performance.now() + FIGURES_MS;
    view.onFigures(figures ?? {}, this.#times.toSorted((a, b) => a - b)[this.#times.length >> 1]);
  }
}
