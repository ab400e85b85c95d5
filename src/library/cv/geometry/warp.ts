import type { DType, Stream } from "brooklet";
import { demand } from "../../shared/checks.js";
import { checkBorder } from "../border.js";
import { checkChoice, INTERPOLATIONS } from "../choices.js";
import * as cv from "../constants.js";
import {
  checkDepth,
  checkImage,
  checkNumbers,
  checkSameSize,
  checkScalar,
  checkSize,
  cvRound,
  type Image,
  layoutOf,
  type Point,
  pairOf,
  SAME_DEPTH,
  type Scalar,
  type Size,
  saturateNumber,
  shapeOf,
} from "../image.js";
import { emptyOutput, imageKernels, pixelsOf } from "../kernels.js";
import { checkMatrix, type Matrix } from "../matrix.js";
import { split } from "../pixels/channels.js";
import { requireRoom } from "./resize.js";
import source from "./warp.br";

/** OpenCV holds pixel coordinates in 16 bits. */
const MAX_SIDE = 32_766;
const TAPS: Readonly<Record<number, number>> = {
  [cv.INTER_NEAREST]: 1,
  [cv.INTER_LINEAR]: 2,
  [cv.INTER_AREA]: 2,
  [cv.INTER_CUBIC]: 4,
};

type Sampler = (kernel: string, size: readonly number[], places: Stream[]) => Image;

/** Checks the arguments that the warps and `remap` share. Returns a function that runs one of warp.br's kernels. */
function samplerOf(name: string, src: Image, interpolation: number, borderMode: number, borderValue: Scalar): Sampler {
  const { channels, width, height } = checkImage(name, "src", src);
  demand(Math.max(width, height) <= MAX_SIDE, name, "src", `at most ${MAX_SIDE} a side`, [width, height]);
  checkChoice(name, "interpolation", interpolation, INTERPOLATIONS, Object.keys(TAPS).map(Number));
  const depth = checkDepth(name, "dtype", SAME_DEPTH, src);
  const outside = checkScalar(name, "borderValue", borderValue, channels).map((x) => saturateNumber(x, depth));
  const kernels = imageKernels(src, source, {
    TAPS: TAPS[interpolation],
    BORDER: checkBorder(name, "borderMode", borderMode),
  });
  return (kernel, [width, height], places) => {
    const result = emptyOutput(src, shapeOf({ height, width, channels }), src.dtype);
    return kernels[kernel](pixelsOf(src), channels > 1 ? outside : outside[0], ...places, result);
  };
}

/** The inverse of a 3 × 3 matrix, or zeros if it is singular. */
function inverted(m: readonly number[]): number[] {
  const at = (row: number, column: number): number => m[3 * (row % 3) + (column % 3)];
  const cofactor = (row: number, column: number): number =>
    at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  const determinant = m[0] * cofactor(0, 0) + m[1] * cofactor(0, 1) + m[2] * cofactor(0, 2);
  return m.map((_, i) => determinant && cofactor(i % 3, Math.floor(i / 3)) * (1 / determinant));
}

/** Makes the tables from which warp.br finds a source position: a term for each output column, and for each row. */
type CoordinateTables = (backward: number[], size: number[], isNearest: boolean, src: Image) => Stream[];

/** Uploads `share(i)` for each column as a row of vectors (axis 0), or for each row as a column of vectors (axis 1). */
function alongAxis(
  src: Image,
  size: number[],
  axis: number,
  Numbers: typeof Int32Array | typeof Float32Array,
  share: (i: number) => number[],
): Stream {
  const values = Numbers.from(Array.from({ length: size[axis] }, (_, i) => share(i)).flat());
  return src.device.stream(values, [...(axis === 0 ? [1, size[0]] : [size[1], 1]), values.length / size[axis]]);
}

const affineTables: CoordinateTables = (m, size, isNearest, src) => {
  const fixed = (x: number): number => cvRound(Math.min(Math.max(1024 * x, -1e9), 1e9));
  return [
    alongAxis(src, size, 0, Int32Array, (x) => [m[0] * x, m[3] * x].map(fixed)),
    alongAxis(src, size, 1, Int32Array, (y) =>
      [m[1] * y + m[2], m[4] * y + m[5]].map((place) => fixed(place) + (isNearest ? 512 : 16)),
    ),
  ];
};

const perspectiveTables: CoordinateTables = (given, size, isNearest, src) => {
  const boundOf = (m: number[], row: number): number =>
    Math.abs(m[3 * row]) * size[0] + Math.abs(m[3 * row + 1]) * size[1] + Math.abs(m[3 * row + 2]) || 1;
  const powerOf = (x: number): number => 2 ** Math.ceil(Math.log2(x));
  const m = given.map((x, i) => (x * (i < 6 && !isNearest ? 32 : 1)) / powerOf(boundOf(given, 2)));
  // High parts are rounded to these units, so that their sums are exact in float32, and so is w times an 11-bit number.
  const units = [22, 22, 12].map((bits, row) => powerOf(boundOf(m, row)) / 2 ** bits);
  return [0, 1].flatMap((axis) => {
    const share = (i: number): number[] => [0, 3, 6].map((row) => m[row + axis] * i + axis * m[row + 2]);
    const short = (x: number, row: number): number => Math.round(x / units[row]) * units[row];
    return [short, (x: number, row: number) => x - short(x, row)].map((part) =>
      alongAxis(src, size, axis, Float32Array, (i) => share(i).map(part)),
    );
  });
};

type Warp = <D extends DType>(
  src: Image<D>,
  M: Matrix,
  dsize: Size | null,
  flags?: number,
  borderMode?: number,
  borderValue?: Scalar,
) => Image<D>;

function warp(
  name: string,
  rows: number,
  place: CoordinateTables,
  ...[src, M, dsize, flags = cv.INTER_LINEAR, borderMode = cv.BORDER_CONSTANT, borderValue = 0]: Parameters<Warp>
): Image {
  const interpolation = Number.isInteger(flags) ? flags & ~(cv.WARP_INVERSE_MAP | cv.WARP_FILL_OUTLIERS) : flags;
  const sample = samplerOf(name, src, interpolation, borderMode, borderValue);
  const { values, columns } = checkMatrix(name, "M", M);
  demand(values.length === 3 * rows && (columns === 3 || columns === values.length), name, "M", `${rows} rows of 3`, [
    values.length / columns,
    columns,
  ]);
  const whole = [...values, 0, 0, 1].slice(0, 9);
  const given = checkSize(name, "dsize", dsize ?? [0, 0], 0);
  const size = given.includes(0) ? [layoutOf(src).width, layoutOf(src).height] : given;
  requireRoom(name, src, size[0], size[1]);
  const backward = flags & cv.WARP_INVERSE_MAP ? whole : inverted(whole);
  return src.device.scope(() =>
    sample(rows === 2 ? "affine" : "perspective", size, place(backward, size, interpolation === cv.INTER_NEAREST, src)),
  );
}

/** Moves the image by a 2 × 3 matrix. */
export const warpAffine = ((...args) => warp("warpAffine", 2, affineTables, ...args)) as Warp;

/** Moves the image by a 3 × 3 matrix. */
export const warpPerspective = ((...args) => warp("warpPerspective", 3, perspectiveTables, ...args)) as Warp;

/** Takes each pixel from the place that the maps give: x and y, or with no `map2` the two channels of `map1`. */
export function remap<D extends DType>(
  src: Image<D>,
  map1: Image,
  map2: Image | null,
  interpolation: number,
  borderMode: number = cv.BORDER_CONSTANT,
  borderValue: Scalar = 0,
): Image<D> {
  const sample = samplerOf("remap", src, interpolation, borderMode, borderValue);
  const { width, height } = checkImage("remap", "map1", map1, { dtypes: ["float32"], channels: [map2 ? 1 : 2] });
  if (map2) {
    checkImage("remap", "map2", map2, { dtypes: ["float32"], channels: [1] });
    checkSameSize("remap", "map2", map2, map1);
  }
  return src.device.scope(() =>
    sample("mapped", [width, height], map2 ? [map1, map2].map(pixelsOf) : split(map1)),
  ) as Image<D>;
}

/** The matrix for `warpAffine` that turns by `angle` degrees, anticlockwise, about `center`. */
export function getRotationMatrix2D(center: Point, angle: number, scale: number): number[][] {
  const [x, y] = pairOf(center, ["x", "y"]);
  checkNumbers("getRotationMatrix2D", { "center.x": x, "center.y": y, angle, scale });
  const [cos, sin] = [Math.cos, Math.sin].map((part) => scale * part((angle * Math.PI) / 180));
  return [
    [cos, sin, (1 - cos) * x - sin * y],
    [-sin, cos, sin * x + (1 - cos) * y],
  ];
}
