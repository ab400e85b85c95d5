// Element-wise arithmetic. Every operator returns a lazy stream, so a chain of them is one draw.

import { ArgumentError, formatShape, ShapeError, Stream } from "brooklet";
import { checkArity, checkStreams, demand } from "../../shared/checks.js";
import type { Data } from "../../shared/operands.js";
import { CV_8U } from "../constants.js";
import {
  checkDepth,
  checkImage,
  checkMask,
  checkNumbers,
  checkScalar,
  cvRound,
  type Image,
  INT_DEPTH,
  layoutOf,
  numericOf,
  SAME_DEPTH,
  type Scalar,
  saturate,
  withImages,
} from "../image.js";

export type Mask = Data | null;

/** The second operand, which is an image like the first, or a number for each channel. */
export function operandOf(name: string, what: string, other: Image | Scalar, src: Image): Stream | number[] {
  const layout = checkImage(name, "src1", src);
  if (!(other instanceof Stream)) {
    const isFlatImage = (other as ArrayLike<number> | null)?.length === src.size && src.size > 4;
    demand(!isFlatImage, name, what, `rows of numbers, or gpu.stream(data, ${formatShape(src.shape)})`, other);
    return checkScalar(name, what, other, layout.channels);
  }
  checkImage(name, what, other);
  checkStreams(name, { src, [what]: other });
  if (`${Object.values(layoutOf(other))}` === `${Object.values(layout)}`) return other.reshape(src.shape);
  throw new ShapeError(
    `${name}: '${what}' is ${formatShape(other.shape)}, but the first image is ${formatShape(src.shape)}`,
  );
}

/** Collapses equal per-channel numbers to one, which is passed as a constant and needs no upload. */
export const scalarIfEqual = (numbers: number[]): number | number[] =>
  numbers.every((x) => x === numbers[0]) ? numbers[0] : numbers;

/** Zeroes the result where `mask` is 0, as OpenCV leaves those pixels of a new `dst`. */
export function masked(name: string, result: Stream, mask: Mask | undefined): Stream {
  const keep = checkMask(name, mask, result);
  return keep ? (result.shape.length > 2 ? keep.expandDims(2) : keep).where(result, 0) : result;
}

function combine(
  name: string,
  first: Data,
  second: Data | Scalar,
  dtype: number,
  kind: "sum" | "product" | "scaled",
  compute: (a: Stream, b: Stream | number | number[]) => Stream,
  mask?: Mask,
): Image {
  return withImages(name, { src1: first, src2: second }, ({ src1, src2 }) => {
    const other = operandOf(name, "src2", src2, src1);
    const isImage = other instanceof Stream;
    if (isImage && dtype === SAME_DEPTH && numericOf(other) !== numericOf(src1))
      throw new ArgumentError(
        `${name}: the images are ${src1.dtype} and ${other.dtype}, so 'dtype' must say which to give, or use astype`,
      );
    const areWhole = isImage ? other.dtype !== "float32" : other.every((x) => x === (x | 0) && Math.abs(x) < 2 ** 30);
    const depth = checkDepth(name, "dtype", dtype, src1);
    // When an integer and a float are summed to an integer depth, OpenCV rounds the float first.
    const isRounded = kind === "sum" && depth.dtype !== "float32" && (areWhole || src1.dtype !== "float32");
    // Floats hold every integer of up to 16 bits, and their sums, but not every int32.
    const fitsInt = isImage
      ? areWhole
      : other.every((x) => Math.abs(x) < 2 ** 31 && (isRounded || Number.isInteger(x)));
    const needsInt =
      kind === "sum"
        ? src1.dtype === "int32" || (isImage && other.dtype === "int32" && src1.dtype !== "float32")
        : kind === "product" && src1.dtype === "int32" && depth.high === INT_DEPTH.high;
    const working = fitsInt && needsInt ? "int32" : "float32";
    const term = (x: Stream): Stream => (isRounded && x.dtype === "float32" ? x.rint() : x).astype(working);
    const result = compute(term(src1), isImage ? term(other) : scalarIfEqual(isRounded ? other.map(cvRound) : other));
    return masked(name, saturate(result, depth), mask);
  });
}

/** The saturating sum. */
export function add(src1: Data, src2: Data | Scalar, mask?: Mask, dtype = -1): Image {
  checkArity("add", arguments, 4);
  return combine("add", src1, src2, dtype, "sum", (a, b) => a.add(b), mask);
}

/** The saturating difference. */
export function subtract(src1: Data, src2: Data | Scalar, mask?: Mask, dtype = -1): Image {
  checkArity("subtract", arguments, 4);
  return combine("subtract", src1, src2, dtype, "sum", (a, b) => a.sub(b), mask);
}

/** The absolute difference. */
export function absdiff(src1: Data, src2: Data | Scalar): Image {
  checkArity("absdiff", arguments, 2);
  return combine("absdiff", src1, src2, SAME_DEPTH, "sum", (a, b) => a.sub(b).abs());
}

/** The saturating product, times `scale`. */
export function multiply(src1: Data, src2: Data | Scalar, scale = 1, dtype = -1): Image {
  checkArity("multiply", arguments, 4);
  checkNumbers("multiply", { scale });
  return combine("multiply", src1, src2, dtype, scale === 1 ? "product" : "scaled", (a, b) => a.mul(scale).mul(b));
}

/** `src1 × alpha + src2 × beta + gamma`, saturated. */
export function addWeighted(src1: Data, alpha: number, src2: Data, beta: number, gamma: number, dtype = -1): Image {
  checkArity("addWeighted", arguments, 6);
  checkNumbers("addWeighted", { alpha, beta, gamma });
  return combine("addWeighted", src1, src2, dtype, "scaled", (a, b) => {
    checkStreams("addWeighted", { src2: b });
    return a
      .mul(alpha)
      .add((b as Stream).mul(beta))
      .add(gamma);
  });
}

/** `|src × alpha + beta|`, as bytes. */
export function convertScaleAbs(src: Image, alpha = 1, beta = 0): Image<"uint8"> {
  checkArity("convertScaleAbs", arguments, 3);
  checkImage("convertScaleAbs", "src", src);
  checkNumbers("convertScaleAbs", { alpha, beta });
  const depth = checkDepth("convertScaleAbs", "dtype", CV_8U, src);
  return src.device.scope(() => saturate(src.astype("float32").mul(alpha).add(beta).abs(), depth) as Image<"uint8">);
}

/** `src × alpha + beta`, saturated to another depth, as a Mat's method of this name. */
export function convertTo(src: Image, rtype: number, alpha = 1, beta = 0): Image {
  checkArity("convertTo", arguments, 4);
  checkImage("convertTo", "src", src);
  checkNumbers("convertTo", { alpha, beta });
  const depth = checkDepth("convertTo", "rtype", rtype, src);
  return src.device.scope(() =>
    saturate(alpha === 1 && beta === 0 ? src : src.astype("float32").mul(alpha).add(beta), depth),
  );
}
