import type { DType, Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import type { Data } from "../../shared/operands.js";
import { checkBorder } from "../border.js";
import { checkChoice, INTERPOLATIONS } from "../choices.js";
import * as cv from "../constants.js";
import {
  checkImage,
  checkNumbers,
  checkSameSize,
  checkScalar,
  checkSize,
  depthOf,
  type Image,
  layoutOf,
  type Numeric,
  type Point,
  pairOf,
  type Scalar,
  type Size,
  saturateNumber,
  shapeOf,
  withImages,
} from "../image.js";
import { emptyOutput, imageKernels, pixelsOf } from "../kernels.js";
import { checkMatrix, type Matrix } from "../matrix.js";
import { split } from "../pixels/channels.js";
import { requireRoom } from "./resample.js";
import source from "./warp.br";
import { affineTables, type CoordinateTables, perspectiveTables } from "./warp-tables.js";

const TAPS: Readonly<Record<number, number>> = {
  [cv.INTER_NEAREST]: 1,
  [cv.INTER_LINEAR]: 2,
  [cv.INTER_AREA]: 2,
  [cv.INTER_CUBIC]: 4,
};

type Sampler = (size: readonly number[], kernel: string, places: Stream[]) => Image;

/** Checks the arguments that the warps and `remap` share. Returns a function that runs one of warp.br's kernels. */
function samplerOf(name: string, src: Image, interpolation: number, borderMode: number, borderValue: Scalar): Sampler {
  const { channels } = checkImage(name, "src", src);
  checkChoice(name, "interpolation", interpolation, INTERPOLATIONS, Object.keys(TAPS).map(Number));
  const depth = depthOf(src);
  const outside = checkScalar(name, "borderValue", borderValue, channels).map((x) => saturateNumber(x, depth));
  const kernels = imageKernels(src, source, {
    TAPS: TAPS[interpolation],
    IS_SIGNED: depth.low < 0,
    BORDER: checkBorder(name, "borderMode", borderMode),
  });
  return ([width, height], kernel, places) => {
    const result = emptyOutput(src, shapeOf({ height, width, channels }), depth.dtype);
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

type Warp = <D extends DType>(
  src: Image<D>,
  M: Matrix,
  dsize: Size | null,
  flags?: number,
  borderMode?: number,
  borderValue?: Scalar,
) => Image<Numeric<D>>;

function warp(name: string, rows: number, place: CoordinateTables, ...args: Parameters<Warp>): Image {
  checkArity(name, args, 6);
  const [src, M, dsize, flags = cv.INTER_LINEAR, borderMode = cv.BORDER_CONSTANT, borderValue = 0] = args;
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
  const [isNearest, border] = [interpolation === cv.INTER_NEAREST, checkBorder(name, "borderMode", borderMode)];
  return src.device.scope(() => sample(size, ...place(src, backward, size, isNearest, border)));
}

/** Moves the image by a 2 × 3 matrix. */
export const warpAffine = ((...args) => warp("warpAffine", 2, affineTables, ...args)) as Warp;

/** Moves the image by a 3 × 3 matrix. */
export const warpPerspective = ((...args) => warp("warpPerspective", 3, perspectiveTables, ...args)) as Warp;

/** Takes each pixel from the place that the maps give: x and y, or with no `map2` the two channels of `map1`. */
export function remap<D extends DType>(
  src: Data<D>,
  map1: Data,
  map2: Data | null,
  interpolation: number,
  borderMode: number = cv.BORDER_CONSTANT,
  borderValue: Scalar = 0,
): Image<Numeric<D>> {
  checkArity("remap", arguments, 6);
  const run = ({ src, map1, map2 }: Record<string, Image>): Image => {
    const sample = samplerOf("remap", src, interpolation, borderMode, borderValue);
    const { width, height } = checkImage("remap", "map1", map1, { dtypes: ["float32"], channels: [map2 ? 1 : 2] });
    if (map2) {
      checkImage("remap", "map2", map2, { dtypes: ["float32"], channels: [1] });
      checkSameSize("remap", "map2", map2, map1);
    }
    return sample([width, height], "mapped", map2 ? [map1, map2].map(pixelsOf) : split(map1));
  };
  const given = { src, map1, map2: map2 as Data };
  return withImages("remap", given, run, { map1: "float32", map2: "float32" }) as Image<Numeric<D>>;
}

/** The matrix for `warpAffine` that turns by `angle` degrees, anticlockwise, about `center`. */
export function getRotationMatrix2D(center: Point, angle: number, scale: number): number[][] {
  checkArity("getRotationMatrix2D", arguments, 3);
  const [x, y] = pairOf(center, ["x", "y"]);
  checkNumbers("getRotationMatrix2D", { "center.x": x, "center.y": y, angle, scale });
  const [cos, sin] = [Math.cos, Math.sin].map((part) => scale * part((angle * Math.PI) / 180));
  return [
    [cos, sin, (1 - cos) * x - sin * y],
    [-sin, cos, sin * x + (1 - cos) * y],
  ];
}
