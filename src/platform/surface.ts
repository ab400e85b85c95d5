import { DeviceLostError } from "../errors.js";

export type Version = 1 | 2;

/** A WebGL context that behaves as the standard says, wherever it came from. */
export interface Surface {
  /** Under version 1, only what WebGL1 has may be used. */
  readonly gl: WebGL2RenderingContext;
  readonly version: Version;
  readonly renderer: string;
  /** Whether it is the caller's, who also draws with it. */
  readonly isShared: boolean;
  readonly hasFences: boolean;
  readonly lost: Promise<void>;
  /** Stays true even if the context is restored, since its textures are not. With `asks`, it queries the driver. */
  isLost(asks?: boolean): boolean;
  /** Frees the context, unless it is shared. */
  close(): void;
}

export const lossError = (): DeviceLostError =>
  new DeviceLostError(
    "the WebGL context was lost, and its streams with it; create a new device, once the context is restored if it is your own",
  );

/** The WebGL version of a context, or nothing if the object is not one. */
export function versionOf(context: object): Version | undefined {
  const has = (method: string): boolean => typeof Reflect.get(context, method) === "function";
  // headless-gl gives its WebGL1 the methods of WebGL2 too.
  const isOld = context.constructor?.name === "WebGLRenderingContext";
  return has("texStorage2D") && !isOld ? 2 : has("texImage2D") ? 1 : undefined;
}
