import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkBorder, wrapsAtMostOnce } from "../border.js";
import { BORDER_DEFAULT } from "../constants.js";
import { checkImage, checkNumbers, cvRound, type Image, type Numeric, numericOf } from "../image.js";
import { emptyOutput, imageKernels, pixelsOf } from "../kernels.js";

/** `falloff` is -1 / (2 σ²), for colour and for distance. */
const SOURCE = `
  kernel void bilateral(P src[][], int radius, float2 falloff, out P r<>) {
    int2 p = instance().xy, size = shapeof(src).xy;
    F own = src[p.y][p.x], sum;
    float total;
    for (int down = 0; down <= 120 && down <= 2 * radius; down++)
      for (int across = 0; across <= 120 && across <= 2 * radius; across++) {
        int i = across - radius, j = down - radius;
        F other = src[borderAt(p.y + j, size.y)][borderAt(p.x + i, size.x)];
        other = isBeyond(p.y + j, size.y) || isBeyond(p.x + i, size.x) ? 0 : other;
        float gap = dot(abs(other - own), F(1)), far = i * i + j * j;
        float weight = far <= radius * radius ? exp(falloff.x * gap * gap + falloff.y * far) : 0;
        sum += weight > 0 ? weight * other : 0;
        total += weight;
      }
    r = IS_FLOAT ? sum / total : floor(sum / total + 0.5);
  }`;

/** With a larger radius, the loops over the window would exceed some drivers' limit on iterations. */
const MAX_RADIUS = 60;

/** Smooths over a disc of diameter `d`, but not across edges. With a `d` of 0 the size follows from `sigmaSpace`. */
export function bilateralFilter<D extends DType>(
  src: Image<D>,
  d: number,
  sigmaColor: number,
  sigmaSpace: number,
  borderType: number = BORDER_DEFAULT,
): Image<Numeric<D>> {
  checkArity("bilateralFilter", arguments, 5);
  const name = "bilateralFilter";
  const layout = checkImage(name, "src", src, { channels: [1, 3] });
  checkNumbers(name, { d, sigmaColor, sigmaSpace });
  const sigmas = [sigmaColor, sigmaSpace].map((sigma) => (sigma > 0 ? sigma : 1));
  const radius = Math.max(d > 0 ? Math.floor(d / 2) : cvRound(1.5 * sigmas[1]), 1);
  demand(radius <= MAX_RADIUS, name, "d", `at most ${2 * MAX_RADIUS + 1}`, 2 * radius + 1);
  const defines = { BORDER: checkBorder(name, "borderType", borderType), NEAR: wrapsAtMostOnce(layout, radius) };
  const falloff = sigmas.map((sigma) => Math.max(-0.5 / sigma ** 2, -1e38));
  return src.device.scope(() => {
    const pixels = pixelsOf(src);
    return imageKernels(src, SOURCE, defines)
      .bilateral(pixels, radius, falloff, emptyOutput(src, pixels.shape, numericOf(src)))
      .reshape(src.shape);
  });
}
