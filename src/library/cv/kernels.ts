import type { DType, Kernel, Kernels, Stream } from "brooklet";
import { type Defines, kernelsOf } from "../shared/kernels.js";
import border from "./border.br";
import { BORDER_REPLICATE } from "./constants.js";
import { type Image, layoutOf } from "./image.js";

/** The Brook type of a channel. Bytes count from 0 to 255. */
export const scalarOf = (dtype: DType): string => (dtype === "float32" ? "float" : "int");

/** A source's kernels for this image: `S` is a channel, `C` their number, `P` a pixel, and `F` a pixel in floats. */
export function imageKernels(image: Image, source: string, defines: Defines = {}): Kernels {
  const { channels } = layoutOf(image);
  const [S, width] = [scalarOf(image.dtype), channels > 1 ? channels : ""];
  const own = { S, C: channels, P: S + width, F: `float${width}`, IS_FLOAT: S === "float" };
  return kernelsOf(image.device, border + source, { BORDER: BORDER_REPLICATE, NEAR: false, ...own, ...defines });
}

/** The image as `[height, width]` pixels for a kernel, so without an axis of one channel. */
export const pixelsOf = <D extends DType>(image: Image<D>): Image<D> =>
  image.reshape(image.shape[2] === 1 ? image.shape.slice(0, 2) : image.shape);

/** The image as `[height, width × channels]`. */
export const rowsOf = <D extends DType>(image: Image<D>): Stream<D> => image.reshape([image.shape[0], -1]);

/** An output to pass to a kernel, which gives it its dtype. It takes no memory until then. */
export const blank = <D extends DType>({ device }: Stream, shape: readonly number[], dtype: D): Stream<D> =>
  device.full(shape, 0, dtype);

/** From this many numbers, a kernel that is slower to compile and quicker to run pays. */
export const LARGE = 2 ** 17;

/** Lets 32 neighbours in a large image share their reads. Unlike a tile of several rows, this needs no second pass. */
export const tiled = (kernel: Kernel, { size }: Stream): Kernel => (size >= LARGE ? kernel.tile([1, 32]) : kernel);
