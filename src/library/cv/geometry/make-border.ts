import type { DType } from "brooklet";
import { checkArity, demandWhole } from "../../shared/checks.js";
import { checkBorder } from "../border.js";
import { BORDER_CONSTANT } from "../constants.js";
import { checkImage, checkScalar, depthOf, type Image, numericOf, type Scalar, saturateNumber } from "../image.js";
import { requireRoom } from "./resample.js";

/** NumPy's names for OpenCV's borders, in the order of their numbers. */
const PAD_MODES = ["constant", "edge", "symmetric", "wrap", "reflect"] as const;

/** Adds rows and columns around the image. `value` is the colour of a BORDER_CONSTANT. It is lazy. */
export function copyMakeBorder<D extends DType>(
  src: Image<D>,
  top: number,
  bottom: number,
  left: number,
  right: number,
  borderType: number,
  value: Scalar = 0,
): Image<D extends "bool" ? "bool" | "uint8" : D> {
  checkArity("copyMakeBorder", arguments, 7);
  const name = "copyMakeBorder";
  const { width, height, channels } = checkImage(name, "src", src);
  for (const [what, margin] of Object.entries({ top, bottom, left, right })) demandWhole(name, what, margin, 0);
  const mode = checkBorder(name, "borderType", borderType);
  const colour = checkScalar(name, "value", value, channels).map((x) => saturateNumber(x, depthOf(src)));
  requireRoom(name, src, left + width + right, top + height + bottom);
  const padded = (image: Image, fill?: number): Image => {
    const margins = image.shape.map((_, axis) => [[top, left][axis] ?? 0, [bottom, right][axis] ?? 0]);
    return image.pad(margins, PAD_MODES[mode], fill);
  };
  const gpu = src.device;
  return gpu.scope(() => {
    if (mode !== BORDER_CONSTANT) return padded(src);
    // A mask stays one unless the colour does not fit it.
    const image: Image = colour.some((x) => x > 1) ? src.astype(numericOf(src)) : src;
    if (colour.every((x) => x === colour[0])) return padded(image, colour[0]);
    const isInside = padded(gpu.ones([height, width, 1], "bool"));
    return isInside.where(padded(image), gpu.stream(colour, null, image.dtype)).astype(image.dtype);
  }) as never;
}
