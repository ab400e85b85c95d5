import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { borderInterpolate, checkBorder } from "../border.js";
import { BORDER_DEFAULT, BORDER_REFLECT, BORDER_REPLICATE, BORDER_WRAP } from "../constants.js";
import { checkImage, checkSize, type Image, type Numeric, type Size } from "../image.js";
import { type Axis, resample } from "./resample.js";

const BINOMIAL = [1, 4, 6, 4, 1];

/** Blurs, and drops every other row and column. */
export function pyrDown<D extends DType>(
  src: Image<D>,
  dstsize: Size | null = null,
  borderType: number = BORDER_DEFAULT,
): Image<Numeric<D>> {
  checkArity("pyrDown", arguments, 3);
  const { width, height } = checkImage("pyrDown", "src", src);
  const mode = checkBorder("pyrDown", "borderType", borderType, [
    BORDER_REPLICATE,
    BORDER_REFLECT,
    BORDER_WRAP,
    BORDER_DEFAULT,
  ]);
  const given = checkSize("pyrDown", "dstsize", dstsize ?? [0, 0], 0);
  const [across, down] = [width, height].map((size, axis): Axis => {
    const length = given.includes(0) ? (size + 1) >> 1 : given[axis];
    demand(Math.abs(2 * length - size) <= 2, "pyrDown", "dstsize", `about half of [${width}, ${height}]`, given);
    return {
      length,
      tapsAt: (i) => BINOMIAL.map((weight, k) => [borderInterpolate(2 * i + k - 2, size, mode), weight / 16]),
    };
  });
  return resample("pyrDown", src, across, down) as Image<Numeric<D>>;
}

/** Doubles the size, and blurs. */
export function pyrUp<D extends DType>(
  src: Image<D>,
  dstsize: Size | null = null,
  borderType: number = BORDER_DEFAULT,
): Image<Numeric<D>> {
  checkArity("pyrUp", arguments, 3);
  const { width, height } = checkImage("pyrUp", "src", src);
  checkBorder("pyrUp", "borderType", borderType, [BORDER_DEFAULT]);
  const given = checkSize("pyrUp", "dstsize", dstsize ?? [0, 0], 0);
  const [across, down] = [width, height].map((size, axis): Axis => {
    const length = given.includes(0) ? 2 * size : given[axis];
    demand(Math.abs(length - 2 * size) <= 1, "pyrUp", "dstsize", `within 1 of [${2 * width}, ${2 * height}]`, given);
    const tapsAt: Axis["tapsAt"] = (i) => {
      // OpenCV fills an extra column from the last one, and an extra row from the one before the last.
      const at = i < 2 * size ? i : i - 1 - axis;
      const places = at % 2 ? [-1, 1] : [-2, 0, 2];
      return places.map((k) => [borderInterpolate(at + k, 2 * size, BORDER_DEFAULT) >> 1, BINOMIAL[k + 2] / 8]);
    };
    return { length, tapsAt };
  });
  return resample("pyrUp", src, across, down) as Image<Numeric<D>>;
}
