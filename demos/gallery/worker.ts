// Runs one demo on one back end. Compiling, reading files and computing all happen here, so the page never waits.
import { createDevice, type Device } from "brooklet";
import { expose, transfer } from "comlink";
import type { Control, Demo, Progress, Settings, Simulation } from "../common/demo.ts";
import { stop } from "../common/device.ts";
import { loadDemo } from "./load.ts";
import type { Gesture } from "./pointer.ts";
import { release } from "./release.ts";
import { BACKENDS, begin, settingsOf } from "./start.ts";

/** A setting's new value: as it is, or as files to read. With neither, it is the demo's default. */
export type Input = { value?: unknown; files?: File[] };

/** What the page needs to know of a demo. */
export type Description = Pick<Demo, "hint" | "controls" | "plots"> & { source: string };

export type Status = Awaited<ReturnType<Runner["status"]>>;

/** A function cannot be sent to the page, and a file's default value is of no use there. */
const describe = ({ read, ...control }: Control): Control =>
  control.accept === undefined ? control : { ...control, value: undefined };

export class Runner {
  #demo!: Demo;
  #settings!: Settings;
  #progress!: Progress;
  #gpu!: Device;
  #simulation?: Simulation;
  readonly #canvas = new OffscreenCanvas(1, 1);

  async load(name: string, progress: Progress): Promise<Description> {
    this.#demo = await loadDemo(name);
    this.#settings = settingsOf(this.#demo);
    this.#progress = progress;
    const { hint, plots, controls, kernels } = this.#demo;
    const described = Object.entries(controls).map(([key, control]) => [key, describe(control)]);
    return { hint, plots, source: kernels.source, controls: Object.fromEntries(described) };
  }

  /** Opens one of `BACKENDS`, or the best there is. Gives its key, and its name for the visitor. */
  async open(backend?: string): Promise<{ backend: string; label: string }> {
    const gpu = await createDevice({ ...(backend && BACKENDS[backend].options), maxIterations: 50_000 });
    this.#gpu = gpu;
    const details = `${gpu.info.limits.floatTextures ? "" : ", RGBA8"}${gpu.info.software ? " (software)" : ""}`;
    const label = gpu.backend === "cpu" ? "cpu" : gpu.backend + details;
    return { backend: backend ?? gpu.backend, label };
  }

  /** Starts the demo, or starts it again. If that throws, the simulation that was running goes on. */
  async start(): Promise<{ isDraggable: boolean; isClickable: boolean }> {
    const next = await begin(this.#gpu, this.#demo, this.#settings, this.#progress);
    if (this.#simulation) stop(this.#simulation);
    this.#simulation = next;
    return { isDraggable: "drag" in next, isClickable: "click" in next };
  }

  /** Changes a setting, and with `restarts` starts again. If either throws, the setting keeps its old value. */
  async change(key: string, { value, files }: Input, restarts: boolean): Promise<Started | undefined> {
    const control = this.#demo.controls[key];
    const old = this.#settings[key];
    this.#settings[key] = files ? await control.read?.(files, this.#progress) : (value ?? control.value);
    try {
      const started = restarts ? await this.start() : undefined;
      release(old);
      return started;
    } catch (error) {
      release(this.#settings[key]);
      this.#settings[key] = old;
      throw error;
    }
  }

  async frame(fed: Settings, gestures: Gesture[]): Promise<{ picture: ImageBitmap; ms: number }> {
    const gpu = this.#gpu;
    const simulation = this.#running();
    for (const [key, value] of Object.entries(fed)) await this.change(key, { value }, false);
    for (const { kind, x, y, dx, dy } of gestures) await simulation[kind]?.(x, y, dx, dy);
    const before = performance.now();
    gpu.scope(() => gpu.show(simulation.frame(), this.#canvas));
    await gpu.finish();
    const picture = this.#canvas.transferToImageBitmap();
    return transfer({ picture, ms: performance.now() - before }, [picture]);
  }

  /** The text that goes with the picture. */
  async status() {
    const simulation = this.#running();
    return {
      figures: (await simulation.figures?.()) ?? {},
      caption: simulation.caption?.() ?? this.#demo.hint,
      labels: simulation.labels?.() ?? [],
      legend: simulation.legend?.() ?? [],
    };
  }

  call(action: string, ...args: unknown[]): unknown {
    const run = this.#running().actions?.[action];
    if (!run) throw new Error(`The demo has no action '${action}'.`);
    return run(...(args as never[]));
  }

  #running(): Simulation {
    if (!this.#simulation) throw new Error("The demo has not started.");
    return this.#simulation;
  }
}

export type Started = Awaited<ReturnType<Runner["start"]>>;

expose(new Runner());
