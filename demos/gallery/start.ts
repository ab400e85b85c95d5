import type { Device, DeviceOptions } from "brooklet";
import type { Control, Demo, Progress, Settings, Simulation } from "../common/demo.ts";

export const BACKENDS: Record<string, { label: string; options: DeviceOptions }> = {
  webgl2: { label: "WebGL2", options: { backend: "webgl2" } },
  webgl1: { label: "WebGL1", options: { backend: "webgl1" } },
  rgba8: { label: "RGBA8", options: { backend: "webgl1", limits: { floatTextures: false, maxDrawBuffers: 1 } } },
  cpu: { label: "CPU", options: { backend: "cpu" } },
};

export const settingsOf = ({ controls }: Pick<Demo, "controls">): Settings =>
  Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value]));

/** Starts a demo in a scope, so that only its state stays on the device. One that awaits sees to that itself. */
export function begin(
  gpu: Device,
  demo: Demo,
  settings: Settings,
  progress: Progress = () => {},
): Simulation | Promise<Simulation> {
  const start = () => demo.start(gpu, settings, progress);
  return demo.start.constructor === Function ? gpu.scope(start) : start();
}

/** The value of a slider, a list or a checkbox that is written as text, or `undefined` if the control has no such value. */
export function parseSetting({ range, options }: Control, text: string): number | string | boolean | undefined {
  if (range) return text.trim() !== "" && +text >= range[0] && +text <= range[1] ? +text : undefined;
  if (options) return options.includes(text) ? text : undefined;
  return text === "true" || text === "false" ? text === "true" : undefined;
}
