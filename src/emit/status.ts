// A draw that can fail reports on itself in a status: one uint for each fragment, of which the largest counts. Its low
// half is the number of the busiest loop. Its high half is twice that loop's iterations, in units of 16, plus one if
// the device's bound ended it rather than the driver. A failed check has a status of its own: see ir/core/failures.ts.

import { iterations } from "../ir/analysis/trip-count.js";
import { OK } from "../ir/core/failures.js";
import { type Block, type Loop, walk } from "../ir/core/nodes.js";

export const STATUS = {
  ok: OK,
  /** Part of a draw never ran. */
  dropped: 2 ** 32 - 1,
  firstLoop: 2,
  lastLoop: 2 ** 16 - 2,
  overBound: 2 ** 16,
  mostBusy: 2 ** 15 - 1,
} as const;

/** A quarter of what the strictest known driver, llvmpipe, allows a shader in total. */
export const SAFE_ITERATIONS = 16_384;

/** The loops that a program must count: all of them, or none if together they are short. */
export function guardedLoops(block: Block): Loop[] {
  const loops: Loop[] = [];
  if (iterations(block) > SAFE_ITERATIONS) walk(block, (step) => step.kind === "loop" && loops.push(step));
  return loops;
}
