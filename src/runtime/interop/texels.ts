// Converts between streams and pictures, which have one element in each RGBA texel.

import { pitchOf, type TextureInterop } from "../../backend/backend.js";
import { bufferOperand, constantOperand, type DeviceBuffer, shapeOperand } from "../../backend/launch.js";
import type { ArrayOf, DType } from "../../base/dtype.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { ArgumentError } from "../../errors.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import { fromTexelsKernel, type PixelLayout, toTexelsKernel } from "../../ir/kernels/texels.js";
import { describe } from "../host/data.js";
import { storedOperand } from "../launch/operands.js";
import { compute } from "../lazy/evaluate.js";
import { Node } from "../lazy/node.js";
import { holding } from "../memory/storage.js";
import { type Runtime, Stream } from "../stream.js";

/** The back end's interop, if it has one and the picture fits in a texture. @internal */
export function interopFor({ engine }: Runtime, width: number, height: number): TextureInterop | undefined {
  const { interop, info } = engine.backend;
  engine.requireOpen();
  return Math.max(width, height) <= info.limits.maxTextureSize ? interop : undefined;
}

/** @internal */
export function checkedStream(runtime: Runtime, stream: unknown, name: string): Stream {
  if (stream instanceof Stream) return stream.check(runtime, `the stream for ${name}()`);
  throw new ArgumentError(`${name}() needs a stream, but is given ${describe(stream)}`);
}

/** Draws a stream's elements as texels into a buffer, or with none gives them to the host. @internal */
export function toTexels(
  runtime: Runtime,
  stream: Stream,
  [height, width, channels]: Shape,
  layout: PixelLayout,
  into?: DeviceBuffer,
): ArrayOf | undefined {
  const { engine } = runtime;
  const dtype = layout === "numbers" && stream.dtype !== "bool" ? stream.dtype : "uint8";
  // Read as floats, which run from 0 to 1, a mask shows as black and white.
  const type = layout !== "numbers" && stream.dtype === "bool" ? "float" : STORED_AS[stream.dtype];
  const kernel = toTexelsKernel(type, channels, layout, dtype === "uint8" ? 255 : 1);
  const shape = [height, into ? pitchOf(width) : width];
  return holding((hold) => {
    const storage = compute(hold(Stream.nodeOf(runtime, stream)));
    // A picture is never read back, so this is the last chance to report a failed draw.
    engine.requireComplete(storage);
    const elements = storedOperand(storage, [stream.size / channels]);
    const operands = [constantOperand("int32", [width]), elements, shapeOperand(dtype, shape)];
    if (!into) return engine.read(hold(engine.run(kernel, shape, operands)[0]));
    engine.backend.run({ kernel, shape, count: sizeOf(shape), operands, into });
    return undefined;
  });
}

/** A stream from a buffer of texels, which it takes over. `from` is their dtype, if they are an image's. @internal */
export function fromTexels(
  runtime: Runtime,
  buffer: DeviceBuffer,
  rows: Shape,
  width: number,
  shape: Shape,
  dtype: DType,
  channels: number,
  from?: DType,
): Stream {
  const { engine } = runtime;
  try {
    const count = [sizeOf(shape) / channels];
    const texels = bufferOperand(from ?? dtype, rows, buffer);
    const operands = [constantOperand("int32", [width]), texels, shapeOperand(dtype, count)];
    const [storage] = engine.run(fromTexelsKernel(STORED_AS[dtype], channels, from !== undefined), count, operands);
    return new Stream(runtime, Object.freeze(shape), new Node(runtime.ownership, dtype, storage));
  } finally {
    engine.backend.release(buffer);
  }
}
