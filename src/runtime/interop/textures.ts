// Streams to and from the user's own textures.

import { pitchOf, type TextureInterop } from "../../backend/backend.js";
import type { DType } from "../../base/dtype.js";
import { formatShape, type Shape, sameShape, sizeOf } from "../../base/shape.js";
import { ArgumentError, BackendError, DisposedError, LimitError, ShapeError } from "../../errors.js";
import { checkDType, checkShape } from "../host/data.js";
import { check, limitArities, whole } from "../host/options.js";
import type { Runtime, Stream } from "../stream.js";
import { checkedStream, fromTexels, interopFor, toTexels } from "./texels.js";

export interface TextureSource<D extends DType = DType> {
  /** A `WebGLTexture`. */
  readonly texture: object;
  readonly width: number;
  readonly height: number;
  /** By default `[height, width, 4]`. Of several axes, a last one up to 4 holds the channels. */
  readonly shape?: Shape;
  /** By default float32. */
  readonly dtype?: D;
}

export interface StreamTexture<D extends DType = DType> extends Required<TextureSource<D>> {
  /** Copies into the same texture the stream as it is now, or another of its shape and dtype. */
  update(stream?: Stream): void;
  dispose(): void;
}

const channelsOf = (shape: Shape): number => (shape.length > 1 && shape[shape.length - 1] <= 4 && shape.at(-1)) || 1;

function requireInterop(runtime: Runtime, width: number, height: number): TextureInterop {
  const interop = interopFor(runtime, width, height);
  if (interop) return interop;
  const { backend, info } = runtime.device;
  if (backend === "cpu") throw new BackendError("the CPU back end has no textures; use read() and stream()");
  throw new LimitError(
    `a texture of ${width}×${height} is past this GPU's maxTextureSize of ${info.limits.maxTextureSize}`,
  );
}

/** @internal */
export function toTexture<D extends DType>(
  runtime: Runtime,
  first: Stream<D>,
  options: { width?: number },
): StreamTexture<D> {
  check(options, { width: whole(1) }, "option");
  const { shape, dtype, size } = checkedStream(runtime, first, "texture") as Stream<D>;
  if (size === 0) throw new ShapeError(`texture() needs some elements, but the shape is ${formatShape(shape)}`);
  const channels = channelsOf(shape);
  const count = size / channels;
  // A stream of several axes keeps its rows as the texture's, if they fit.
  const axes = shape.length > 1 && shape.at(-1) === channels ? shape.slice(0, -1) : shape;
  const row = axes[axes.length - 1];
  const { width = axes.length > 1 && interopFor(runtime, row, count / row) ? row : Math.ceil(Math.sqrt(count)) } =
    options;
  const height = Math.ceil(count / width);
  const external = requireInterop(runtime, width, height).createTexture(dtype, width, height);
  let isDisposed = false;
  const update = (stream: Stream = first): void => {
    if (isDisposed) throw new DisposedError("the texture has been disposed");
    if (checkedStream(runtime, stream, "update").dtype !== dtype || !sameShape(stream.shape, shape)) {
      throw new (stream.dtype === dtype ? ShapeError : ArgumentError)(
        `the texture holds ${dtype} ${formatShape(shape)}, but update() is given ${stream.dtype} ${formatShape(stream.shape)}`,
      );
    }
    const texels = toTexels(runtime, stream, [height, width, channels], "numbers", external.buffer);
    if (texels) external.write(texels);
  };
  const dispose = (): void => {
    if (!isDisposed) external.dispose();
    isDisposed = true;
  };
  try {
    update();
  } catch (error) {
    dispose();
    throw error;
  }
  return limitArities({ texture: external.texture, width, height, shape, dtype, update, dispose }, { update: 1 });
}

/** @internal */
export function fromTexture(runtime: Runtime, source: TextureSource): Stream {
  const { texture, width, height, shape = [height, width, 4], dtype = "float32" } = source ?? {};
  if (!/^WebGLTexture$/.test(texture?.constructor?.name) || ![width, height].every(whole(1)[1]))
    throw new ArgumentError(`fromTexture() needs { texture, width, height }: a WebGLTexture, and its size`);
  const sizes = checkShape(shape, "the shape for fromTexture()");
  const channels = channelsOf(sizes);
  if (sizeOf(sizes) > width * height * channels)
    throw new ShapeError(`the shape ${formatShape(sizes)} has more elements than a texture of ${width}×${height}`);
  checkDType(dtype, "the dtype for fromTexture()");
  const buffer = requireInterop(runtime, width, height).fromTexture(dtype, width, height, texture);
  return fromTexels(runtime, buffer, [height, pitchOf(width)], width, sizes, dtype, channels);
}
