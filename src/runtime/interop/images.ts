// Streams from a page's images, and onto its canvases.

import { pitchOf } from "../../backend/backend.js";
import { doubledAxisHint, formatShape } from "../../base/shape.js";
import { ArgumentError, LimitError, ShapeError } from "../../errors.js";
import { bytesOf, pictureOf } from "../../platform/images.js";
import { describe, isPicture, isTypedArray, tagOf } from "../host/data.js";
import { check, type Rule, whole } from "../host/options.js";
import type { Runtime, Stream } from "../stream.js";
import { checkedStream, fromTexels, interopFor, toTexels } from "./texels.js";

export interface ImageOptions<D = "uint8" | "float32"> {
  /** Bytes, by default, or floats from 0 to 1. */
  readonly dtype?: D;
  /** Grey, which has no axis for it; grey and alpha; RGB; or by default RGBA. */
  readonly channels?: 1 | 2 | 3 | 4;
}

const IMAGE_OPTIONS: Record<keyof ImageOptions, Rule> = {
  dtype: [`"uint8" or "float32"`, (value) => value === "uint8" || value === "float32"],
  channels: whole(1, 4),
};

/** @internal */
export function image(runtime: Runtime, given: object, options: ImageOptions): Stream {
  const { engine } = runtime;
  check(options, IMAGE_OPTIONS, "option");
  const { dtype = "uint8", channels = 4 } = options;
  const data = (given as ImageData | undefined)?.data;
  const isData = isTypedArray(data) && /^Uint8/.test(tagOf(data));
  if (!isData && (!isPicture(given) || tagOf(given) === "ImageData"))
    throw new ArgumentError(
      `image() needs an image, video, canvas, ImageBitmap or ImageData of bytes, but is given ${describe(given)}`,
    );
  const picture = pictureOf(given);
  const { width, height } = picture;
  if (![width, height].every(whole(1)[1]) || (isData && data.length !== 4 * width * height)) {
    const cure = isData ? "its data is not width × height × 4 bytes" : "it has no pixels; wait until it has loaded";
    throw new ArgumentError(`image() is given ${describe(given)}, but ${cure}`);
  }
  const shape = channels > 1 ? [height, width, channels] : [height, width];
  const interop = interopFor(runtime, width, height);
  if (isData && dtype === "uint8" && channels === 4) return runtime.device.stream(data, shape);
  const isDirect = interop && !isData;
  const buffer = isDirect
    ? interop.fromImage(width, height, picture.source)
    : engine.backend.upload(
        "uint8",
        isData ? new Uint8Array(data.buffer, data.byteOffset, data.length) : bytesOf(picture),
      );
  engine.accounting.stats.uploadedBytes += 4 * width * height;
  return fromTexels(
    runtime,
    buffer,
    [height, isDirect ? pitchOf(width) : width],
    width,
    shape,
    dtype,
    channels,
    "uint8",
  );
}

/** @internal */
export function show(runtime: Runtime, stream: Stream, target: object): void {
  const { shape, size } = checkedStream(runtime, stream, "show");
  const [height, width, channels = 1] = shape;
  if (shape.length < 2 || shape.length > 3 || ![1, 3, 4].includes(channels) || size === 0)
    throw new ShapeError(
      `show() needs the shape [height, width] or [height, width, 1 | 3 | 4], not ${formatShape(shape)}${doubledAxisHint(shape)}`,
    );
  const canvas = target as HTMLCanvasElement;
  const own = runtime.engine.backend.interop?.canvas as HTMLCanvasElement | undefined;
  const context = canvas === own ? undefined : canvas?.getContext?.("2d");
  if (!context && !(own && canvas === own))
    throw new ArgumentError(
      `show() needs a canvas that is free for a 2D context, or the device's, but is given ${describe(canvas)}`,
    );
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  const screen = interopFor(runtime, width, height)?.screen(width, height, canvas);
  if (!screen && !context) throw new LimitError(`${width}×${height} is more than this GPU can draw on its canvas`);
  const layout = screen ? (screen.isPremultiplied ? "premultiplied" : "screen") : "image";
  const bytes = toTexels(runtime, stream, [height, width, channels], layout, screen?.buffer);
  if (!context) return;
  if (bytes) {
    const pixels = context.createImageData(width, height);
    pixels.data.set(bytes);
    context.putImageData(pixels, 0, 0);
  } else if (own) {
    context.save();
    context.resetTransform();
    Object.assign(context, { globalAlpha: 1, globalCompositeOperation: "copy", filter: "none", shadowColor: "#0000" });
    context.drawImage(own, 0, height - own.height);
    context.restore();
  }
}
