// Two scenes of up to 100,000 bodies: particles that collide, and stars that pull on each other.
import type { Device } from "brooklet";
import type { Controls, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { galaxies, kernels as gravityKernels } from "./gravity.ts";
import { kernels as particleKernels, particles } from "./particles.ts";

export const kernels = { source: `${particleKernels.source}\n${gravityKernels.source}` };
export const frames = 260;
export const hint = "Drag to push the particles, or to pull the stars.";
export const controls = {
  scene: { label: "Scene", value: "particles", options: ["particles", "gravity"], restarts: true },
  count: { label: "Count", value: "to suit", options: ["to suit", "1000", "10000", "100000"], restarts: true },
} satisfies Controls;

export function start(gpu: Device, { scene, count }: Settings<typeof controls>): Simulation {
  if (scene === "gravity") return galaxies(gpu, Number(count) || bySpeed(gpu, 10_000, 10_000, 100_000));
  return particles(gpu, Number(count) || bySpeed(gpu, 1000, 3000, 100_000));
}
