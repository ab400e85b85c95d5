import { type DType, formatShape, type HostArray, ShapeError, Stream } from "brooklet";
import { checkArity, checkStreams, demand } from "../../shared/checks.js";
import { CLIP } from "../../shared/dtypes.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Data } from "../../shared/operands.js";
import {
  checkImage,
  checkSameDepth,
  checkSameSize,
  cvRound,
  type Image,
  layoutOf,
  namedItems,
  type Scalar,
  shapeOf,
  withImages,
} from "../image.js";
import { imageKernels, pixelsOf, scalarOf } from "../kernels.js";
import { operandOf, scalarIfEqual } from "./arithmetic.js";

const PICK = `
  kernel void pick(P pixel<>, out S r<>) { r = pixel.WHICH; }
  kernel void every(P pixel<>, out int r<>) { r = all(pixel) ? 255 : 0; }`;

/** Each channel as an image of its own. */
export function split<D extends DType>(src: Image<D>): Image<D>[] {
  checkArity("split", arguments, 1);
  const { channels } = checkImage("split", "src", src);
  const pick = (WHICH: string): Image<D> =>
    imageKernels(src, PICK, { WHICH }).pick.lazy()(pixelsOf(src)).astype(src.dtype);
  return src.device.scope(() => [..."xyzw".slice(0, channels)].map(pick));
}

/** One image with the channels of them all. */
export function merge<D extends DType>(mv: readonly Data<D>[]): Image<D> {
  checkArity("merge", arguments, 1);
  demand(Array.isArray(mv) && mv.length > 0, "merge", "mv", "an array of images", mv);
  return withImages("merge", namedItems("mv", mv), (images) => joined(Object.values(images) as Image<D>[]));
}

function joined<D extends DType>(mv: readonly Image<D>[]): Image<D> {
  for (const [i, image] of mv.entries()) {
    checkImage("merge", `mv[${i}]`, image);
    checkSameSize("merge", `mv[${i}]`, image, mv[0]);
    checkSameDepth("merge", mv[0], image);
  }
  const { device: gpu, dtype } = mv.find((image) => image.dtype !== "bool") ?? mv[0];
  return gpu.scope(() => {
    const planes = mv.flatMap((image) => (layoutOf(image).channels > 1 ? split(image) : [pixelsOf(image)]));
    if (planes.length > 4) throw new ShapeError(`merge: an image has at most 4 channels, not ${planes.length}`);
    if (planes.length === 1) return planes[0];
    const names = [..."abcd".slice(0, planes.length)];
    const source = `kernel void join(${names.map((name) => `S ${name}<>`)}, out V r<>) { r = V(${names}); }`;
    const S = scalarOf(dtype);
    return kernelsOf(gpu, source, { S, V: S + planes.length })
      .join.lazy()(...planes)
      .astype(dtype);
  });
}

/** 255 where every channel is within its bounds, and 0 elsewhere. */
export function inRange(src: Data, lowerb: Data | Scalar, upperb: Data | Scalar): Image<"uint8"> {
  checkArity("inRange", arguments, 3);
  return withImages("inRange", { src, lowerb, upperb }, ({ src, ...bounds }) => {
    checkImage("inRange", "src", src);
    const [low, high] = Object.entries(bounds).map(([what, bound]) => {
      const given = operandOf("inRange", what, bound, src);
      return given instanceof Stream
        ? given
        : scalarIfEqual(given.map(src.dtype === "float32" ? Math.fround : cvRound));
    });
    const isInside = pixelsOf(src.ge(low).and(src.le(high)));
    return imageKernels(isInside, PICK, { WHICH: "x" }).every.lazy()(isInside).astype("uint8");
  });
}

/** Looks each byte up in 256 entries, of one channel or of the image's. A plain array holds bytes. */
export function LUT(src: Image, lut: Stream | HostArray): Image {
  checkArity("LUT", arguments, 2);
  const layout = checkImage("LUT", "src", src, { dtypes: ["uint8"] });
  const gpu = src.device;
  return gpu.scope(() => {
    const table =
      lut instanceof Stream ? lut : Array.isArray(lut) ? gpu.stream(lut).rint().astype("uint8") : gpu.stream(lut);
    checkStreams("LUT", { src, lut: table });
    const { channels } = layout;
    if (table.size !== 256 && (table.size !== 256 * channels || table.shape.at(-1) !== channels))
      throw new ShapeError(
        `LUT: 'lut' must have 256 entries of 1 or ${channels} channels, but its shape is ${formatShape(table.shape)}`,
      );
    const places =
      table.size === 256 ? src.astype("uint8").flatten() : src.astype("int32").mul(channels).add(gpu.arange(channels));
    return table.flatten().compute().take(places, CLIP).reshape(shapeOf(layout));
  });
}
