// Finds singular matrices. Pivots cannot tell them: rounding seldom leaves one of exactly 0, and a small one may be a
// matter of scale. So it tests whether known solutions are recovered.

import type { Stream } from "brooklet";
import { SingularMatrixError } from "../../shared/errors.js";
import { store } from "../../shared/state.js";
import { matmul } from "../matmul.js";
import { type Locator, membersWhere, type Real, requireFiniteMembers, takeMembers } from "./members.js";
import { isSmallBatch, smallKernels } from "./small.js";
import { type Solver, solverOf } from "./solvers.js";

/** How many systems with known solutions are solved. */
const PROBES = 4;
const CLEARLY_SOLVED = 0.01;
/**
 * If two steps of iterative refinement shrink the error by less than this factor, it lies in the null space. Who asks
 * for float64 wants digits, so there a matrix that would leave a solution only one or two is refused as well.
 */
const MIN_GAIN = { float32: 4, float64: 1000 };
/**
 * The error at which refinement has succeeded. Rounding can shrink one in the null space by chance, but not this far.
 */
const REFINED = 1e-5;

function knownFor({ device, shape, dtype }: Stream): Stream {
  const [n] = shape.slice(-2);
  const numbers = Float32Array.from({ length: n * PROBES }, (_, i) => Math.sin((i + 1) ** 2));
  return device.stream(numbers, [n, PROBES]).astype(dtype);
}

const largestOf = (errors: Stream): ArrayLike<number> => errors.abs().max([-2, -1]).readSync();

/** The first member in which refinement does not recover the known solutions, or -1. Each round reads back once. */
function firstUnrefined(a: Stream, solver: Solver): number {
  const refine = (errors: Stream): Stream => errors.sub(solver(matmul(a, errors))).compute();
  const errors = refine(knownFor(a));
  let sizes = largestOf(errors);
  let open = membersWhere(sizes, () => true);
  let first = -1;
  while (open.length > 0) {
    const before = sizes;
    a.device.scope(() => store(errors, refine(refine(errors))));
    sizes = largestOf(errors);
    open = open.filter((member) => !(sizes[member] < REFINED));
    const stalled = open.findIndex((member) => !(sizes[member] < before[member] / MIN_GAIN[a.dtype as Real]));
    if (stalled >= 0) [first, open] = [open[stalled], open.slice(0, stalled)];
  }
  return first;
}

export interface Attempt {
  /** The solution, if there was a `b`. It is not refined. */
  readonly x?: Stream;
  /** The first singular member, or -1. */
  readonly singular: number;
}

/** Tests the `solver` of `a`, and solves for `b` in the same passes. It waits for the GPU. */
export function attempt(a: Stream, solver: Solver, b?: Stream): Attempt {
  const known = knownFor(a);
  let x: Stream | undefined;
  let sizes: ArrayLike<number>;
  if (isSmallBatch(a)) {
    x = b && solver(b);
    sizes = smallKernels(a).probe.over([a.shape[0]])(a, known).max(1).readSync();
  } else {
    const images = matmul(a, known);
    const both = solver(b ? images.concatenate(b, -1) : images);
    const columns = (index: number): (number | null)[] => [...a.shape.slice(1).map(() => null), index];
    x = b && both.slice(columns(PROBES)).compute();
    sizes = largestOf(known.sub(both.slice(null, columns(PROBES))));
  }
  const doubtful = membersWhere(sizes, (size) => !(size < CLEARLY_SOLVED));
  if (doubtful.length === 0) return { x, singular: -1 };
  const first = a.device.scope(() => {
    const few = takeMembers(a, doubtful);
    return firstUnrefined(few, few === a ? solver : solverOf(few));
  });
  return { x, singular: first < 0 ? first : doubtful[first] };
}

/** Throws for a member that `attempt` has found singular, or for NaN, which looks the same to it. */
export function requireRegular(name: string, a: Stream, { singular }: Attempt, locate: Locator): void {
  if (singular < 0) return;
  requireFiniteMembers(name, a, locate);
  const [n] = a.shape.slice(-2);
  throw new SingularMatrixError(
    `${name}: the ${n} × ${n} matrix${locate(singular)} is singular, or too nearly so for ${a.dtype}`,
  );
}
