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
) => [kernel: string, tables: Stream[]];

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
/** Up to this many pixels, the sum of two terms fits an int even in 1024ths, which is quicker. */
const NEAR = 1e6;

export const affineTables: CoordinateTables = (src, m, size, isNearest, border) => {
  const termsAt = (axis: number, i: number): number[] => [0, 3].map((row) => m[row + axis] * i + axis * m[row + 2]);
  const tablesOf = (share: (fixed: number[]) => number[]): Stream[] =>
    [0, isNearest ? 512 : 16].map((halfStep, axis) =>
      alongAxis(src, size, axis, Int32Array, (i) =>
        share(termsAt(axis, i).map((term) => cvRound(1024 * term) + halfStep)),
      ),
    );
  // For x and for y: how large the columns' terms are, and the rows'.
  const reaches = [0, 1].map((k) =>
    size.map((count, axis) => Math.max(...[0, count - 1].map((i) => Math.abs(termsAt(axis, i)[k])))),
  );
  if (Math.max(...reaches.flat()) <= NEAR) return ["affine", tablesOf((fixed) => fixed)];
  const periods = [src.shape[1], src.shape[0]].map((side) => periodOf(side, border));
  // Two terms that were both cut off could cancel, and land inside the image.
  if (periods.some((period, k) => period === 0 && Math.min(...reaches[k]) > FARTHEST / 2))
    throw new LimitError(
      `warpAffine: 'M' reads more than ${FARTHEST / 2} pixels from the image; is it nearly singular?`,
    );
  const pixelsOf = (fixed: number, k: number): number => {
    const pixels = Math.floor(fixed / 1024);
    return periods[k] ? pixels % periods[k] : Math.min(Math.max(pixels, -FARTHEST), FARTHEST);
  };
  return ["farAffine", tablesOf((fixed) => [...fixed.map(pixelsOf), ...fixed.map((x) => x & 1023)])];
};

export const perspectiveTables: CoordinateTables = (src, given, size) => {
  const boundOf = (m: number[], row: number): number =>
    Math.abs(m[3 * row]) * size[0] + Math.abs(m[3 * row + 1]) * size[1] + Math.abs(m[3 * row + 2]) || 1;
  const powerOf = (x: number): number => 2 ** Math.ceil(Math.log2(x));
  const m = given.map((x) => x / powerOf(boundOf(given, 2)));
  // High parts are rounded to these units, so that their sums are exact in float32, and so is w times an 11-bit number.
  const units = [22, 22, 12].map((bits, row) => powerOf(boundOf(m, row)) / 2 ** bits);
  const tables = [0, 1].flatMap((axis) => {
    const share = (i: number): number[] => [0, 3, 6].map((row) => m[row + axis] * i + axis * m[row + 2]);
    const short = (x: number, row: number): number => Math.round(x / units[row]) * units[row];
    return [short, (x: number, row: number) => x - short(x, row)].map((part) =>
      alongAxis(src, size, axis, Float32Array, (i) => share(i).map(part)),
    );
  });
  return ["perspective", tables];
};
