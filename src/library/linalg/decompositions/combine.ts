// Multiplies the vectors that a merge gives by those of its two halves.

import { Stream } from "brooklet";
import { matmul } from "../matmul.js";
import { upload } from "./operand.js";

/** Up to this many vectors, a product is quicker on the host than its draws would be. */
export const MAX_ON_HOST = 40;

/** A square matrix with a vector in each row. */
export type Vectors = Float64Array | Stream;

/** Is given each of the `n` new vectors in terms of the old ones, and then gives them in full. */
interface Combiner {
  /** Takes what `vector` now holds as new vector `i`. */
  add(i: number): void;
  finish(): Vectors;
}

function combinerOnHost(halves: readonly Vectors[], vector: Float64Array, split: number): Combiner {
  const n = vector.length;
  const product = new Float64Array(n * n);
  const addHalf = (i: number, half: Float64Array, from: number, size: number): void => {
    for (let k = 0; k < size; k++) {
      let sum = 0;
      for (let j = 0; j < size; j++) sum += vector[from + j] * half[j * size + k];
      product[i * n + from + k] = sum;
    }
  };
  const add = (i: number): void => {
    addHalf(i, halves[0] as Float64Array, 0, split);
    addHalf(i, halves[1] as Float64Array, split, n - split);
  };
  return { add, finish: () => product };
}

function combinerOnDevice(like: Stream, halves: readonly Vectors[], vector: Float64Array, split: number): Combiner {
  const n = vector.length;
  const [first, second] = [vector.subarray(0, split), vector.subarray(split)];
  const sizes = [split, n - split];
  const mixes = sizes.map((size) => new (like.dtype === "float64" ? Float64Array : Float32Array)(n * size));
  const add = (i: number): void => {
    mixes[0].set(first, i * split);
    mixes[1].set(second, i * (n - split));
  };
  const productOf = (size: number, i: number): Stream => {
    const half = halves[i] instanceof Stream ? halves[i] : upload(like, halves[i], [size, size]);
    return matmul(like.device.stream(mixes[i], [n, size]), half);
  };
  return { add, finish: () => like.device.concatenate(sizes.map(productOf), 1).compute() };
}

/** The first half has `split` vectors. Products on the device are in the dtype of `like`. */
export const combinerOf = (like: Stream, halves: readonly Vectors[], vector: Float64Array, split: number): Combiner =>
  vector.length > MAX_ON_HOST ? combinerOnDevice(like, halves, vector, split) : combinerOnHost(halves, vector, split);
