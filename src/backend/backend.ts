// The interface between the runtime and whatever runs kernels.

import type { ArrayOf, DType } from "../base/dtype.js";
import type { DeviceLostError } from "../errors.js";
import type { Accounting } from "./accounting.js";
import type { DeviceBuffer, Launch, LaunchResult } from "./launch.js";
import type { LoopTable } from "./loop-table.js";
import type { Profile, ProfileName, Tuning } from "./profile.js";

export type BackendName = "webgl2" | "webgl1" | "cpu";

/** The most scalars in an array. Addresses are 32-bit ints, with room to step past the end. */
export const MAX_LENGTH = 2 ** 31 - 2 ** 16;

/** What a GPU can do. */
export interface Limits {
  readonly maxTextureSize: number;
  readonly maxDrawBuffers: number;
  readonly floatTextures: boolean;
  readonly floatBlend: boolean;
}

export interface BackendInfo {
  readonly renderer: string;
  /** Whether the work is done by the CPU, on a software rasteriser or on the CPU back end. */
  readonly software: boolean;
  /** On the CPU back end: the most threads that share a call, the caller's included. */
  readonly threads?: number;
  /** The kind of device that shaders and draws are made for. */
  readonly profile: ProfileName;
  readonly tuning: Tuning;
  readonly limits: Limits;
  /** Whether kernels can compute with `double`. */
  readonly doubles: boolean;
  /** Whether the device has integers of its own. Otherwise they are emulated, which is exact but slow. */
  readonly nativeIntegers: boolean;
  /** The most scalars in one stream. */
  readonly maxLength: number;
}

export interface DeviceInfo extends BackendInfo {
  /** The most memory that streams may hold. */
  readonly maxBytes: number;
  /** The operations on floats for which the driver's own are not exact enough. The first look probes the driver. */
  readonly corrected: readonly string[];
}

/** The bounds that the user sets on a device. */
export interface Budget {
  readonly maxBytes: number;
  readonly maxIterations: number;
}

/** How many streams, and how many scalar uniforms, one shader can read. */
export interface ShaderLimits {
  readonly samplers: number;
  readonly uniforms: number;
}

/** The texels in a row of a buffer that holds a picture. */
export const pitchOf = (width: number): number => 2 ** Math.ceil(Math.log2(width));

/** A texture that the user owns. */
export interface ExternalTexture<B = DeviceBuffer> {
  readonly texture: object;
  /** The texture as a render target, if the device can draw into it. Otherwise it is filled by `write`. */
  readonly buffer?: B;
  write(texels: ArrayOf): void;
  dispose(): void;
}

/** Copies pictures between a page and the GPU. Each fits in one texture, and its buffer has rows of `pitchOf(width)`. */
export interface TextureInterop<B = DeviceBuffer> {
  /** The context's own, in a browser. */
  readonly canvas?: object;
  createTexture(dtype: DType, width: number, height: number): ExternalTexture<B>;
  fromTexture(dtype: DType, width: number, height: number, texture: object): B;
  fromImage(width: number, height: number, image: object): B;
  /** The bottom left of `canvas` as a render target, if a picture for the canvas `shown` may be drawn there. */
  screen(width: number, height: number, shown: object): { buffer: B; isPremultiplied: boolean } | undefined;
}

/** A read that ends in a later turn of the event loop. Its buffers must be held until then. */
export interface ReadRequest<B = DeviceBuffer> {
  readonly buffer: B;
  /** It is left as it was unless the status is `ok`. */
  readonly into: ArrayOf;
  readonly status?: B;
  /** Is called after each wait, and throws if the read can no longer go on. */
  readonly check: () => void;
}

export interface Backend<B extends DeviceBuffer = DeviceBuffer> {
  readonly name: BackendName;
  readonly info: BackendInfo;
  readonly profile: Profile;
  readonly accounting: Accounting;
  readonly loops: LoopTable;
  readonly shaderLimits: ShaderLimits;
  /** The scalars that one texture of a long stream is sure to hold. Reads that lie further apart take more samplers. */
  readonly scalarsPerTexture: number;
  /** Resolves if the device is lost. */
  readonly lost?: Promise<DeviceLostError>;
  readonly interop?: TextureInterop<B>;
  corrected(): string[];
  zeros(dtype: DType, length: number): B;
  upload(dtype: DType, data: ArrayOf): B;
  run(launch: Launch<B>): LaunchResult<B>;
  /**
   * Compiles what `work` would run, without blocking a page where it can. `work` is given a back end that computes and
   * allocates nothing, and may be interrupted and started again.
   */
  prepare(work: (standIn: Backend<B>) => void): Promise<void>;
  /** Where buffers are in the host's memory: a buffer's own numbers, to read or fill before the next allocation. */
  view?(buffer: B): ArrayOf;
  canOverwrite(buffer: B): boolean;
  /** Copies `length` numbers into `target` at `start`. Both are multiples of four, unless the target ends there. */
  overwrite(target: B, source: B, dtype: DType, start: number, length: number): void;
  /** Fills `into` from the start of the buffer, waiting for the work that makes it. */
  read(buffer: B, into: ArrayOf): void;
  release(buffer: B): void;
  /** Makes sure that the work so far has been started. */
  flush(): void;
  /** Resolves, in a later turn of the event loop, when all work so far is done. */
  finish(): Promise<void>;
  /** Resolves, in a later turn of the event loop, when `read` would keep a page waiting as little as it can. */
  beforeRead(): Promise<void>;
  /** Reads with no call that waits for the GPU, and gives the status. Where it cannot, it gives and reads nothing. */
  readLater?(request: ReadRequest<B>): Promise<number | undefined>;
  dispose(): void;
}
