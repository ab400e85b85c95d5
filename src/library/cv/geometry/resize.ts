import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkChoice, INTERPOLATIONS } from "../choices.js";
import { INTER_AREA, INTER_CUBIC, INTER_LINEAR, INTER_NEAREST } from "../constants.js";
import {
  checkImage,
  checkNumbers,
  checkSize,
  cvRound,
  type Image,
  type Numeric,
  numericOf,
  type Size,
} from "../image.js";
import { pixelsOf } from "../kernels.js";
import { type Axis, resample } from "./resample.js";

type Taps = ReturnType<Axis["tapsAt"]>;

/** Keys's cubic with a = -0.75, at a distance of up to 2. */
const cubic = (d: number): number => (d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : ((-0.75 * d + 3.75) * d - 6) * d + 3);

/**
 * INTER_AREA: how much of output pixel `i` each source pixel covers. Like OpenCV, it drops overlaps of 0.001 or less.
 */
function areaTaps(i: number, scale: number, size: number): Taps {
  const start = Math.min(i * scale, size - 1);
  const end = Math.min(i * scale + scale, size);
  const places = Array.from({ length: Math.ceil(end) - Math.floor(start) }, (_, k) => Math.floor(start) + k);
  const parts = places.map((place) => [place, Math.min(place + 1, end) - Math.max(place, start)] as const);
  return parts.filter(([, part]) => part > 1e-3).map(([place, part]) => [place, part / (end - start)]);
}

/** `zoom` is the result's size over the source's, before rounding. */
function interpolationTaps(method: number, i: number, zoom: number): Taps {
  const scale = 1 / zoom;
  const centre = (i + 0.5) * scale - 0.5;
  // OpenCV rounds the position to float32, which far from the origin would move it visibly.
  const place = method === INTER_AREA ? i * scale : centre < 2 ** 15 ? Math.fround(centre) : centre;
  const first = Math.floor(place);
  if (method === INTER_CUBIC) return [-1, 0, 1, 2].map((k) => [first + k, cubic(Math.abs(first + k - place))]);
  const part = method === INTER_AREA ? Math.max(Math.fround(i + 1 - (first + 1) * zoom), 0) % 1 : place - first;
  return [
    [first, 1 - part],
    [first + 1, part],
  ];
}

/** To `dsize`, or if that is `[0, 0]` or `null`, by the factors `fx` and `fy`. */
export function resize<D extends DType>(
  src: Image<D>,
  dsize: Size | null,
  fx = 0,
  fy = 0,
  interpolation: number = INTER_LINEAR,
): Image<Numeric<D>> {
  checkArity("resize", arguments, 5);
  const name = "resize";
  const { width, height } = checkImage(name, "src", src);
  checkNumbers(name, { fx, fy });
  checkChoice(name, "interpolation", interpolation, INTERPOLATIONS, [
    INTER_NEAREST,
    INTER_LINEAR,
    INTER_CUBIC,
    INTER_AREA,
  ]);
  const [from, given] = [[width, height], checkSize(name, "dsize", dsize ?? [0, 0], 0)];
  const zooms = given.includes(0) ? [fx, fy] : given.map((size, axis) => size / from[axis]);
  const to = from.map((size, axis) => cvRound(size * zooms[axis]));
  demand(to[0] > 0 && to[1] > 0, name, "dsize", "at least [1, 1], or follow from 'fx' and 'fy'", to);
  if (`${to}` === `${from}`) return src.device.scope(() => pixelsOf(src).astype(numericOf(src)));
  const isHalved = interpolation === INTER_LINEAR && zooms.every((zoom) => zoom === 0.5);
  const isAveraged = isHalved || (interpolation === INTER_AREA && zooms.every((zoom) => zoom <= 1));
  const [across, down] = to.map((length, axis): Axis => {
    const [zoom, size] = [zooms[axis], from[axis]];
    const tapsOf = (i: number): Taps =>
      interpolation === INTER_NEAREST
        ? [[Math.floor(i * (1 / zoom)), 1]]
        : isAveraged
          ? areaTaps(i, 1 / zoom, size)
          : interpolationTaps(interpolation, i, zoom);
    return {
      length,
      tapsAt: (i) => tapsOf(i).map(([place, weight]) => [Math.min(Math.max(place, 0), size - 1), weight]),
    };
  });
  return resample(name, src, across, down) as Image<Numeric<D>>;
}

/** A `flipCode` of 0 turns the image upside down, one above 0 mirrors it, and one below does both. It is lazy. */
export function flip<D extends DType>(src: Image<D>, flipCode: number): Image<D> {
  checkArity("flip", arguments, 2);
  checkImage("flip", "src", src);
  checkNumbers("flip", { flipCode });
  return src.flip(flipCode === 0 ? 0 : flipCode > 0 ? 1 : [0, 1]);
}
