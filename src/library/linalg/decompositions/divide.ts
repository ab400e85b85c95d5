// The values and vectors of bands, by divide and conquer. The host does the serial part, in float64 and in about n²
// steps. The n³ steps that form the vectors are products on the device, and nothing is read back for them.

import type { Stream } from "brooklet";
import { combinerOf, MAX_ON_HOST, type Vectors } from "./combine.js";
import { type Merged, merge } from "./merge.js";
import { upload } from "./operand.js";
import type { Band } from "./reduce.js";
import { applyBlocks } from "./reflectors.js";

/** The roots of a float32 problem need only be well past float32's digits. */
const toleranceOf = ({ dtype }: Stream): number => (dtype === "float64" ? Number.EPSILON : 1e-9);

interface Solved {
  readonly values: number[];
  /** The first and last number of each right vector, which is all that a merge needs of them. */
  readonly firsts: number[];
  readonly lasts: number[];
  /** None, the eigenvectors, or the left and the right singular vectors. */
  readonly sides: Vectors[];
}

/** The product of `x` with the numbers of `vector` that start at `from`. */
function dot(vector: Float64Array, from: number, x: readonly number[]): number {
  let sum = 0;
  for (let j = 0; j < x.length; j++) sum += vector[from + j] * x[j];
  return sum;
}

function joinHalves(like: Stream, top: Solved, bottom: Solved, { values, writeVector }: Merged): Solved {
  const n = values.length;
  const split = top.values.length;
  const vector = new Float64Array(n);
  const combiners = top.sides.map((half, side) => combinerOf(like, [half, bottom.sides[side]], vector, split));
  const firsts: number[] = [];
  const lasts: number[] = [];
  for (let i = 0; i < n; i++) {
    writeVector(i, false, vector);
    firsts.push(dot(vector, 0, top.firsts));
    lasts.push(dot(vector, split, bottom.lasts));
    combiners.at(-1)?.add(i);
    if (combiners.length < 2) continue;
    writeVector(i, true, vector);
    combiners[0].add(i);
  }
  return { values, firsts, lasts, sides: combiners.map((combiner) => combiner.finish()) };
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
      const z = top.lasts.map((x) => x * before).concat(bottom.firsts.map((x) => x * after));
      const merged = merge(top.values.concat(bottom.values), z, toleranceOf(like), isSingular ? split - 1 : undefined);
      return joinHalves(like, top, bottom, merged);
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
