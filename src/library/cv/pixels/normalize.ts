import type { Stream } from "brooklet";
import { norm } from "brooklet/linalg";
import { checkArity } from "../../shared/checks.js";
import { checkChoice, NORMS } from "../choices.js";
import { NORM_INF, NORM_L1, NORM_L2, NORM_MINMAX } from "../constants.js";
import {
  checkDepth,
  checkImage,
  checkMask,
  checkNumbers,
  FLOAT_DEPTH,
  type Image,
  INT_DEPTH,
  offsetsFrom,
  saturate,
} from "../image.js";
import { type Mask, masked } from "./arithmetic.js";

const ORDERS = { [NORM_INF]: Infinity, [NORM_L1]: 1, [NORM_L2]: 2 } as Readonly<Record<number, number>>;

/** Scales the image's norm to `alpha`, or with NORM_MINMAX its range to that from `alpha` to `beta`. */
export function normalize(src: Image, alpha = 1, beta = 0, normType: number = NORM_L2, dtype = -1, mask?: Mask): Image {
  checkArity("normalize", arguments, 6);
  const name = "normalize";
  checkImage(name, "src", src);
  checkNumbers(name, { alpha, beta });
  checkChoice(name, "normType", normType, NORMS, [NORM_INF, NORM_L1, NORM_L2, NORM_MINMAX]);
  const depth = checkDepth(name, "dtype", dtype, src);
  return src.device.scope(() => {
    const values = src.astype("float32");
    const [exact, { low, high }] = src.dtype === "int32" ? [src, INT_DEPTH] : [values, FLOAT_DEPTH];
    const keep = checkMask(name, mask, src)?.reshape(src.shape.map((size, axis) => (axis < 2 ? size : 1)));
    // As in OpenCV, NaN is never the least or the greatest.
    const skipsNaN = src.dtype === "float32" && (normType === NORM_MINMAX || normType === NORM_INF);
    const within = (image: Stream, otherwise: number): Stream => {
      const numbers = skipsNaN ? image.eq(image).where(image, otherwise) : image;
      return keep?.where(numbers, otherwise) ?? numbers;
    };
    const ratio = (wanted: number, size: Stream): Stream =>
      size.gt(Number.EPSILON).where(size.rdiv(wanted), 0).compute();
    const stretched = (least: Stream): Stream =>
      offsetsFrom(exact, least)
        .mul(ratio(Math.abs(alpha - beta), offsetsFrom(within(exact, low).max(), least)))
        .add(Math.min(alpha, beta));
    const result =
      normType === NORM_MINMAX
        ? stretched(within(exact, high).min())
        : values.mul(ratio(alpha, norm(within(values, 0).flatten(), { ord: ORDERS[normType] })));
    return masked(name, saturate(result, depth), mask);
  });
}
