import { checkArity, demand } from "../../shared/checks.js";
import { BORDER_DEFAULT, FILTER_SCHARR } from "../constants.js";
import type { Image } from "../image.js";
import { checkConversion, correlate, separable } from "./linear.js";

const CENTRE = [-1, -1] as const;

/** Sobel's weights along one axis: binomial smoothing, and `order` differences. */
export function sobelWeights(order: number, size: number): number[] {
  if (size === FILTER_SCHARR) return order ? [-1, 0, 1] : [3, 10, 3];
  let weights = [1];
  for (let i = 1; i < (size === 1 && order > 0 ? 3 : size); i++)
    weights = [...weights, 0].map((weight, k) => (weights[k - 1] ?? 0) + (i <= order ? -weight : weight));
  return weights;
}

function checkAperture(name: string, ksize: number): void {
  demand(ksize % 2 === 1 && ksize <= 31, name, "ksize", "odd, from 1 to 31", ksize);
}

function derivative(
  name: string,
  src: Image,
  ddepth: number,
  dx: number,
  dy: number,
  ksize: number,
  scale: number,
  delta: number,
  borderType: number,
): Image {
  const finish = checkConversion(name, src, ddepth, scale, delta);
  if (ksize !== FILTER_SCHARR) checkAperture(name, ksize);
  const most = ksize === FILTER_SCHARR ? 1 : Math.max(ksize - 1, 2);
  for (const [what, order] of Object.entries({ dx, dy }))
    demand(
      Number.isInteger(order) && order >= 0 && order <= most,
      name,
      what,
      `a whole number from 0 to ${most}`,
      order,
    );
  demand(dx + dy > 0 && (most > 1 || dx + dy === 1), name, "dx + dy", most > 1 ? "above 0" : "1", dx + dy);
  return separable(name, src, sobelWeights(dx, ksize), sobelWeights(dy, ksize), CENTRE, borderType, finish);
}

/** The derivative of the orders `dx` and `dy`. */
export function Sobel(
  src: Image,
  ddepth: number,
  dx: number,
  dy: number,
  ksize = 3,
  scale = 1,
  delta = 0,
  borderType: number = BORDER_DEFAULT,
): Image {
  checkArity("Sobel", arguments, 8);
  return derivative("Sobel", src, ddepth, dx, dy, ksize, scale, delta, borderType);
}

/** A first derivative that depends less on direction than Sobel's. */
export function Scharr(
  src: Image,
  ddepth: number,
  dx: number,
  dy: number,
  scale = 1,
  delta = 0,
  borderType: number = BORDER_DEFAULT,
): Image {
  checkArity("Scharr", arguments, 7);
  return derivative("Scharr", src, ddepth, dx, dy, FILTER_SCHARR, scale, delta, borderType);
}

/** The sum of the two second derivatives. */
export function Laplacian(
  src: Image,
  ddepth: number,
  ksize = 1,
  scale = 1,
  delta = 0,
  borderType: number = BORDER_DEFAULT,
): Image {
  checkArity("Laplacian", arguments, 6);
  const finish = checkConversion("Laplacian", src, ddepth, scale, delta);
  checkAperture("Laplacian", ksize);
  const [bend, smooth] = [sobelWeights(2, ksize), ksize === 1 ? [0, 1, 0] : sobelWeights(0, ksize)];
  const weights = bend.flatMap((_, j) => bend.map((_, i) => bend[i] * smooth[j] + smooth[i] * bend[j]));
  return correlate("Laplacian", src, weights, bend.length, CENTRE, borderType, finish);
}
