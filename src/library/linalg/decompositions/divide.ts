// The values and vectors of bands, by divide and conquer. The host does the serial part, in float64 and in about n²
// steps. The n³ steps that form the vectors are products on the device, and nothing is read back for them.

import { Stream } from "brooklet";
import { matmul } from "../matmul.js";
import { merge } from "./merge.js";
import { upload } from "./operand.js";
import type { Band } from "./reduce.js";
import { applyBlocks } from "./reflectors.js";

/** Up to this many vectors, a product is quicker on the host than its draws would be. */
const MAX_ON_HOST = 40;

/** A square matrix with a vector in each row. */
type Vectors = Float64Array | Stream;

interface Solved {
  readonly values: number[];
  /** The first and last number of each vector of the last side, which is all that a merge needs of them. */
  readonly firsts: number[];
  readonly lasts: number[];
  readonly sides: Vectors[];
}

/** Each row of `mix`, from its column `from` on, times `x`. */
function mixed(mix: Float64Array, n: number, from: number, x: readonly number[]): number[] {
  return Array.from({ length: n }, (_, i) => {
    let sum = 0;
    for (let j = 0; j < x.length; j++) sum += mix[i * n + from + j] * x[j];
    return sum;
  });
}

const onDevice = (like: Stream, x: Vectors, n: number): Stream => (x instanceof Stream ? x : upload(like, x, [n, n]));

/** `mix` times the matrix that has the two halves on its diagonal. The first has `split` of the `n` rows. */
function combine(like: Stream, mix: Float64Array, halves: readonly Vectors[], split: number, n: number): Vectors {
  const ranges = [
    [0, split],
    [split, n - split],
  ];
  if (n > MAX_ON_HOST) {
    const whole = onDevice(like, mix, n);
    const parts = ranges.map(([from, size], half) =>
      matmul(whole.slice([0, from], [n, from + size]), onDevice(like, halves[half], size)),
    );
    return like.device.concatenate(parts, 1).compute();
  }
  const product = new Float64Array(n * n);
  for (const [half, [from, size]] of ranges.entries()) {
    const vectors = halves[half] as Float64Array;
    for (let i = 0; i < n; i++)
      for (let j = 0; j < size; j++)
        for (let k = 0; k < size; k++) product[i * n + from + k] += mix[i * n + from + j] * vectors[j * size + k];
  }
  return product;
}

/**
 * A range of a bidiagonal matrix has one row fewer than columns: the row between two halves is what joins them. So the
 * whole gets a last column of zeros, and each range has a last singular value of 0 that stands for its missing row.
 */
function solveBand(like: Stream, d: number[], e: number[], isSingular: boolean, sideCount: number): Solved {
  const solve = (start: number, end: number): Solved => {
    const n = end - start;
    if (n === 1) {
      const sides = Array.from({ length: sideCount }, () => Float64Array.of(1));
      return { values: [isSingular ? 0 : d[start]], firsts: [1], lasts: [1], sides };
    }
    const split = n >> 1;
    const k = start + split - 1;
    const root = Math.sqrt(Math.abs(e[k]));
    const [before, after] = isSingular ? [d[k], e[k]] : [root, Math.sign(e[k]) * root];
    if (!isSingular) for (const i of [k, k + 1]) d[i] -= Math.abs(e[k]);
    const join = (): Solved => {
      const [top, bottom] = [solve(start, k + 1), solve(k + 1, end)];
      const z = [...top.lasts.map((x) => x * before), ...bottom.firsts.map((x) => x * after)];
      const { values, sides: mixes } = merge([...top.values, ...bottom.values], z, isSingular ? split - 1 : undefined);
      const last = mixes[mixes.length - 1];
      const sides = top.sides.map((half, side) => combine(like, mixes[side], [half, bottom.sides[side]], split, n));
      return { values, firsts: mixed(last, n, 0, top.firsts), lasts: mixed(last, n, split, bottom.lasts), sides };
    };
    return n > MAX_ON_HOST ? like.device.scope(join) : join();
  };
  return solve(0, d.length + Number(isSingular));
}

/** The values of each matrix that was reduced to this band, and for each side a stack with the vectors in columns. */
export function diagonalize({ band, sides }: Band, isSingular: boolean): { values: number[][]; vectors: Stream[] } {
  const [, batch, n] = band.shape;
  const size = n + Number(isSingular);
  const numbers = band.readSync();
  const solved = Array.from({ length: batch }, (_, i) => {
    const [d, e] = [i, batch + i].map((row) => Array.from(numbers.subarray(row * n, (row + 1) * n)));
    return solveBand(band, d, e.fill(0, -1), isSingular, sides.length);
  });
  const vectors = sides.map((blocks, side) => {
    const each = solved.map((one) => one.sides[side]);
    const stack =
      size > MAX_ON_HOST ? band.device.stack(each as Stream[]) : stackOf(band, each as Float64Array[], size);
    return applyBlocks(blocks, stack.slice(null, [batch, n, n]).transpose([0, 2, 1]).compute());
  });
  return { values: solved.map(({ values }) => values.slice(0, n)), vectors };
}

function stackOf(like: Stream, matrices: readonly Float64Array[], n: number): Stream {
  const all = new Float64Array(matrices.length * n * n);
  for (const [i, matrix] of matrices.entries()) all.set(matrix, i * n * n);
  return upload(like, all, [matrices.length, n, n]);
}
