import type { DType } from "brooklet";
import { checkArity, demandWhole } from "../../shared/checks.js";
import { checkBorder, wrapsAtMostOnce } from "../border.js";
import { BORDER_CONSTANT } from "../constants.js";
import { checkImage, checkScalar, depthOf, type Image, numericOf, type Scalar, saturateNumber } from "../image.js";
import { emptyOutput, imageKernels, rowsOf, scalarOf } from "../kernels.js";
import { requireRoom } from "./resample.js";

/** The image is seen as rows of numbers. Inside it they are only shifted, so neighbours are read together. */
const SOURCE = `
  kernel void framed(S src[][], int top, int left, COLOUR colour, out S r<>) {
    int x = instance().x, y = instance().y - top, height = shapeof(src).y, length = shapeof(src).x;
    int shifted = x - C * left, channel = x % C;
    bool isShifted = BORDER == 0 || (shifted >= 0 && shifted < length);
    S value = src[borderAt(y, height)][isShifted ? shifted : C * borderAt(x / C - left, length / C) + channel];
    r = isBeyond(y, height) || isBeyond(shifted, length) ? colour[channel] : value;
  }`;

/** Adds rows and columns around the image. `value` is the colour of a BORDER_CONSTANT. */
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
  const layout = checkImage(name, "src", src);
  for (const [what, margin] of Object.entries({ top, bottom, left, right })) demandWhole(name, what, margin, 0);
  const mode = checkBorder(name, "borderType", borderType);
  const colour = checkScalar(name, "value", value, layout.channels).map((x) => saturateNumber(x, depthOf(src)));
  const [width, height] = [left + layout.width + right, top + layout.height + bottom];
  requireRoom(name, src, width, height);
  // A mask stays one unless the colour does not fit it.
  const dtype = mode === BORDER_CONSTANT && colour.some((x) => x > 1) ? numericOf(src) : src.dtype;
  const { framed } = imageKernels(src, SOURCE, {
    BORDER: mode,
    NEAR: wrapsAtMostOnce(layout, Math.max(top, bottom, left, right)),
    // A margin may be long, however small the image is.
    IS_LONG: true,
    COLOUR: `${scalarOf(dtype)}4`,
  });
  return src.device.scope(() => {
    const result = emptyOutput(src, [height, width * layout.channels], dtype);
    const fourChannels = [0, 1, 2, 3].map((channel) => colour[channel] ?? 0);
    return framed(rowsOf(src), top, left, fourChannels, result).reshape([height, width, ...src.shape.slice(2)]);
  }) as never;
}
