import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { BORDER_DEFAULT } from "../constants.js";
import {
  checkNumbers,
  checkSize,
  cvRound,
  type Image,
  type Numeric,
  type Point,
  SAME_DEPTH,
  type Size,
} from "../image.js";
import { checkConversion, separable } from "./linear.js";
import { checkAnchor } from "./stencil.js";

function box(
  name: string,
  src: Image,
  ddepth: number,
  ksize: Size,
  anchor: Point,
  isMean: boolean,
  borderType: number,
): Image {
  const size = checkSize(name, "ksize", ksize);
  checkAnchor(name, anchor, size);
  const finish = checkConversion(name, src, ddepth, isMean ? 1 / (size[0] * size[1]) : 1, 0);
  const [across, down] = size.map((count) => Array(count).fill(1));
  return separable(name, src, across, down, anchor, borderType, finish);
}

/** The mean of each window. */
export function blur<D extends DType>(
  src: Image<D>,
  ksize: Size,
  anchor: Point = [-1, -1],
  borderType: number = BORDER_DEFAULT,
): Image<Numeric<D>> {
  checkArity("blur", arguments, 4);
  return box("blur", src, SAME_DEPTH, ksize, anchor, true, borderType) as Image<Numeric<D>>;
}

/** The mean of each window, or without `normalize` its sum. */
export function boxFilter(
  src: Image,
  ddepth: number,
  ksize: Size,
  anchor: Point = [-1, -1],
  normalize = true,
  borderType: number = BORDER_DEFAULT,
): Image {
  checkArity("boxFilter", arguments, 6);
  return box("boxFilter", src, ddepth, ksize, anchor, normalize, borderType);
}

/** The fixed weights that OpenCV uses when no sigma is given, by radius. */
const DEFAULT_GAUSSIANS = [
  [1],
  [1, 2, 1],
  [1, 4, 6, 4, 1],
  [2, 7, 14, 18, 14, 7, 2],
  [4, 13, 30, 51, 60, 51, 30, 13, 4],
];

function gaussian(size: number, given: number): number[] {
  const sigma = given > 0 ? given : 0.15 * size + 0.35;
  const bell = (_: unknown, i: number): number => Math.exp(-0.5 * ((i - (size >> 1)) / sigma) ** 2);
  const weights = (given <= 0 && DEFAULT_GAUSSIANS[size >> 1]) || Array.from({ length: size }, bell);
  const sum = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / sum);
}

/** For bytes, OpenCV rounds the weights to 256ths, and carries each error toward the centre. */
function inFixedPoint(weights: number[]): number[] {
  let carried = 0;
  const side = weights.slice(0, weights.length >> 1).map((weight) => {
    const whole = cvRound(256 * weight + carried);
    carried += 256 * weight - whole;
    return whole / 256;
  });
  return [...side, 1 - 2 * side.reduce((a, b) => a + b, 0), ...side.toReversed()];
}

/** A size of 0 follows from its sigma, a sigma of 0 from its size, and a `sigmaY` of 0 from `sigmaX`. */
export function GaussianBlur<D extends DType>(
  src: Image<D>,
  ksize: Size,
  sigmaX: number,
  sigmaY = 0,
  borderType: number = BORDER_DEFAULT,
): Image<Numeric<D>> {
  checkArity("GaussianBlur", arguments, 5);
  const name = "GaussianBlur";
  const finish = checkConversion(name, src, SAME_DEPTH, 1, 0);
  checkNumbers(name, { sigmaX, sigmaY });
  const isBytes = finish.depth.dtype === "uint8";
  const sigmas = [sigmaX, sigmaY > 0 ? sigmaY : sigmaX];
  const given = checkSize(name, "ksize", ksize, 0);
  const [width, height] = given.map(
    (size, axis) =>
      size || (sigmas[axis] > 0 ? 2 * Math.floor(cvRound(sigmas[axis] * (isBytes ? 6 : 8) + 1) / 2) + 1 : 0),
  );
  demand(width % 2 === 1 && height % 2 === 1, name, "ksize", "odd, or 0 with a sigma above 0", given);
  const anchor = checkAnchor(name, [-1, -1], [width, height]);
  const [across, down] = [width, height]
    .map((size, axis) => gaussian(size, sigmas[axis]))
    .map((weights) => (isBytes ? inFixedPoint(weights) : weights));
  return separable(name, src, across, down, anchor, borderType, { ...finish, isFixedPoint: isBytes }) as Image<
    Numeric<D>
  >;
}
