import type { Device } from "brooklet";
import type { Simulation } from "./demo.ts";

/** One of three sizes: for the CPU or a GPU with no float textures, for a software rasteriser, and for a real GPU. */
export const bySpeed = <Size>(gpu: Device, slow: Size, software: Size, fast: Size): Size =>
  !gpu.info.limits.floatTextures ? slow : gpu.info.software ? software : fast;

/** A picture's `[height, width]`, in whole tiles of 16 pixels. */
export const pictureShape = (gpu: Device): [number, number] =>
  bySpeed<[number, number]>(gpu, [160, 256], [240, 384], [800, 1280]);

/** Frees the streams, and anything else with a `dispose`, in a simulation's `state`. */
export function stop({ state }: Simulation): void {
  for (const part of Object.values(state)) part.dispose();
}
