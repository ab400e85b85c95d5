import type { Backend } from "../../backend/backend.js";
import { MAX_LEAVES, type ReducerIR } from "../../ir/kernels/fold.js";

/** The smallest tree that is worth a pass. */
export const MIN_LEAVES = 4;

/** How many elements one round of a fold may combine. On WebGL1 each integer takes dozens of operations. */
export function mostLeaves({ info }: Backend, { body }: ReducerIR): number {
  return !info.nativeIntegers && body.yields.some(({ type }) => type !== "float") ? MIN_LEAVES : MAX_LEAVES;
}
