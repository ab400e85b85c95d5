import type { DType } from "../../base/dtype.js";
import type { Shader } from "../../emit/glsl/printer.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import type { Surface } from "../../platform/surface.js";
import type { Backend } from "../backend.js";
import type { Launch, LaunchResult } from "../launch.js";
import type { QuadRenderer } from "./draw/quad.js";
import type { Extent } from "./memory/extent.js";
import type { Texture } from "./memory/textures.js";
import type { Program } from "./state/programs.js";

/** What the parts of the WebGL back end need of the whole. */
export interface Resources extends Backend<Texture> {
  readonly surface: Surface;
  /** Until it is disposed. */
  readonly isOpen: boolean;
  /** A buffer of `texels` texels, with stale contents. */
  take(dtype: DType, texels: number, extent?: Extent): Texture;
  /** The texture, or for a stack a plain copy of its first `bytes`, which the caller releases. */
  readable(texture: Texture, bytes: number): Texture;
  clear(texture: Texture): void;
  /** Call it after each draw, with its targets, and after each transfer that writes a texture. */
  wrote(targets?: readonly Texture[]): void;
  /** Takes the context's errors, and blames them on the work since the last look. */
  checkErrors(): void;
  link(shader: Shader, kernel: string): Program;
  /** Runs GL calls that make, write or read textures. */
  transfer<T>(work: () => T): T;
}

/** Runs a launch, and adds the textures that it allocates to `made`. */
type OwnDraw = (
  backend: Resources,
  renderer: QuadRenderer,
  launch: Launch<Texture>,
  made: Texture[],
) => LaunchResult<Texture>;

/** The kernels that have no body, and how each is drawn. */
export const OWN_DRAWS = new WeakMap<KernelIR, OwnDraw>();
