import { cumsum } from "brooklet/algorithms";
import { checkArity } from "../../shared/checks.js";
import { UNCHECKED } from "../../shared/dtypes.js";
import { checkChoice, DEPTHS } from "../choices.js";
import { CV_32F, CV_32S, CV_64F } from "../constants.js";
import { checkImage, depthOf, type Image } from "../image.js";

/** A little under 2³¹, by more than the error of the float32 total that is compared with it. */
const MAX_TOTAL = 2 ** 31 * (1 - 1e-5);

/**
 * The sum of all pixels above and to the left of each corner, as `[height + 1, width + 1]`. By default bytes give int32,
 * and the rest float64; but WebGL1, which has no doubles, gives int32 or float32. Sums that do not fit are an error at the read.
 */
export function integral(src: Image, sdepth = -1): Image {
  checkArity("integral", arguments, 2);
  const { width, height } = checkImage("integral", "src", src);
  const { dtype: own, low, high } = depthOf(src);
  const [isWhole, hasDoubles] = [own !== "float32", src.device.info.doubles];
  const usual = own !== "uint8" && hasDoubles ? CV_64F : isWhole ? CV_32S : CV_32F;
  const depth = sdepth === -1 ? usual : sdepth;
  checkChoice("integral", "sdepth", depth, DEPTHS, [...(isWhole ? [CV_32S] : []), CV_32F, CV_64F]);
  const dtype = depth === CV_32S ? "int32" : depth === CV_32F ? "float32" : "float64";
  const alwaysFits = Math.max(-low, high) * width * height < 2 ** 31;
  return src.device.scope(() => {
    const working = alwaysFits ? "int32" : dtype;
    const options = working === "int32" ? UNCHECKED : {};
    const sums = cumsum(cumsum(src.astype(working), { axis: 1, ...options }), { axis: 0, ...options }).astype(dtype);
    const table = sums.pad(src.shape.map((_, axis) => [axis < 2 ? 1 : 0, 0])).compute();
    if (alwaysFits || dtype !== "int32") return table;
    const cure = hasDoubles ? "CV_64F" : "CV_32F, which rounds them";
    const fits = src.astype("float32").abs().sum([0, 1]).lt(MAX_TOTAL);
    return table.assert(fits, `integral: the sums of this image do not fit int32; pass an 'sdepth' of ${cure}`);
  });
}
