import type { CompileOptions, Device, Stream } from "brooklet";
import type { Draw, RawGl, Texture } from "./raw-gl.js";

export type Input = readonly [data: Float32Array, shape: number[]];

/** Hand-written GLSL, ready to run. */
export interface HandWritten {
  /** Queues the draws, and returns the texture that gets the result. */
  start(): Texture;
  /** Takes the result's numbers from that texture's. */
  unpack(texels: Float32Array): ArrayLike<number>;
  readonly textures: readonly Texture[];
}

/** The same work at one size, done three ways. */
export interface Work {
  readonly inputs: readonly Input[];
  onDevice(gpu: Device, options: CompileOptions): (...inputs: Stream[]) => Stream;
  /** Each is a setting to try, such as a texture width. */
  readonly byHand: readonly ((raw: RawGl) => HandWritten)[];
  /** One number of the result in float64, or nothing where float32 may rightly differ from that. */
  expected(index: number): number | undefined;
}

/** A job in Brook and in hand-written GLSL. */
export interface Pair {
  /** What limits the hand-written shader on a card. */
  readonly bound: "memory" | "arithmetic";
  /** Elements, as powers of four: for a rasteriser or a phone, for any card, and for a large card. */
  readonly sizes: readonly [small: number, medium: number, large: number];
  /** The error allowed by default, relative to the larger of the result and 1. */
  readonly tolerance: number;
  /** `trips` replaces the length of the kernel's loop, if it has one. */
  make(size: number, trips?: number): Work;
}

/** Runs the one kernel of this source, with `constants` before the streams. */
export const brookKernel =
  (source: string, constants: number[] = [], shape?: number[]): Work["onDevice"] =>
  (gpu, options) => {
    const [kernel] = Object.values(gpu.compile(source, options));
    const call = shape ? kernel.over(shape) : kernel;
    return (...inputs) => call(...constants, ...inputs) as Stream;
  };

/** One draw. Its calls take turns between two targets, since a driver may skip a draw that the next one covers. */
export function singlePass(
  raw: RawGl,
  draw: Draw,
  [width, height]: readonly number[],
  inputs: Texture[],
  unpack: HandWritten["unpack"] = (texels) => texels,
): HandWritten {
  const targets = [raw.texture(width, height), raw.texture(width, height)];
  return { start: () => draw(targets.reverse()[0], ...inputs), unpack, textures: [...targets, ...inputs] };
}
