import type { Backend } from "../../backend/backend.js";
import { mustFill } from "../../backend/profile.js";
import { MAX_LEAVES, type ReducerIR } from "../../ir/kernels/fold.js";

/** The smallest tree that is worth a pass. */
export const MIN_LEAVES = 4;
/**
 * The texels that a fragment reads in a large pass on a GPU. They are all in registers at once, and since elements stay
 * in order, a longer run would set the reads of neighbouring fragments far apart.
 */
const MAX_RUN = 16;

/** How many elements one round of a fold may combine. On WebGL1 each integer takes dozens of operations. */
export function mostLeaves({ info }: Backend, { body }: ReducerIR): number {
  return !info.nativeIntegers && body.yields.some(({ type }) => type !== "float") ? MIN_LEAVES : MAX_LEAVES;
}

/**
 * The leaves of a tree, and the trees in turn, that each result of a pass over `size` elements combines. They lie along
 * an axis of `length`, and each `reads` this many words. A small pass costs little more than its draw, so it folds all that it can.
 */
export function foldSize(
  { profile }: Backend,
  most: number,
  size: number,
  length = size,
  reads = 1,
): [leaves: number, rounds: number] {
  if (!mustFill(profile, size)) return [most, profile.foldRounds];
  let leaves = Math.min(most, Math.max(2, MAX_RUN >> Math.ceil(Math.log2(reads))));
  // A fragment has up to four results.
  while (leaves > 2 && (size / length) * Math.ceil(length / leaves) < 4 * profile.minFragments) leaves /= 2;
  return [leaves, 1];
}
