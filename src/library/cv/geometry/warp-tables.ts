// The tables from which warp.br finds a source position: a term for each output column, and one for each row.

import { LimitError, type Stream } from "brooklet";
import { periodOf } from "../border.js";
import { cvRound, type Image } from "../image.js";

/** `backward` is the 3 × 3 matrix from the result to the source, and `size` the result's width and height. */
export type CoordinateTables = (
  src: Image,
  backward: number[],
  size: number[],
  isNearest: boolean,
  border: number,
) => Stream[];

/** Uploads `share(i)` for each column as a row of vectors (axis 0), or for each row as a column of vectors (axis 1). */
function alongAxis(
  src: Image,
  size: number[],
  axis: number,
  Numbers: typeof Int32Array | typeof Float32Array,
  share: (i: number) => number[],
): Stream {
  const width = share(0).length;
  const values = new Numbers(size[axis] * width);
  for (let i = 0; i < size[axis]; i++) values.set(share(i), i * width);
  return src.device.stream(values, [...(axis === 0 ? [1, size[0]] : [size[1], 1]), width]);
}

/** A term is cut off at this many pixels, so that the sum of two fits an int. */
const FARTHEST = 1e9;

export const affineTables: CoordinateTables = (src, m, size, isNearest, border) => {
  const periods = [src.shape[1], src.shape[0]].map((side) => periodOf(side, border));
  const termsAt = (axis: number, i: number): number[] => [0, 3].map((row) => m[row + axis] * i + axis * m[row + 2]);
  const isFar = (axis: number, k: number): boolean =>
    [0, size[axis] - 1].some((i) => Math.abs(termsAt(axis, i)[k]) > FARTHEST / 2);
  // Two terms that were both cut off could cancel, and land inside the image.
  if (periods.some((period, k) => period === 0 && isFar(0, k) && isFar(1, k)))
    throw new LimitError(
      `warpAffine: 'M' reads more than ${FARTHEST / 2} pixels from the image; is it nearly singular?`,
    );
  const bounded = (pixels: number, k: number): number =>
    periods[k] ? pixels % periods[k] : Math.min(Math.max(pixels, -FARTHEST), FARTHEST);
  const halfStep = isNearest ? 512 : 16;
  return [0, 1].map((axis) =>
    alongAxis(src, size, axis, Int32Array, (i) => {
      const [x, y] = termsAt(axis, i).map((term) => cvRound(1024 * term) + axis * halfStep);
      return [bounded(Math.floor(x / 1024), 0), bounded(Math.floor(y / 1024), 1), x & 1023, y & 1023];
    }),
  );
};

export const perspectiveTables: CoordinateTables = (src, given, size) => {
  const boundOf = (m: number[], row: number): number =>
    Math.abs(m[3 * row]) * size[0] + Math.abs(m[3 * row + 1]) * size[1] + Math.abs(m[3 * row + 2]) || 1;
  const powerOf = (x: number): number => 2 ** Math.ceil(Math.log2(x));
  const m = given.map((x) => x / powerOf(boundOf(given, 2)));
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
