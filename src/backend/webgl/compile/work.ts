// What a launch's own sizes and constants tell of a fragment's work.

import { memo } from "../../../base/memo.js";
import { SAFE_ITERATIONS } from "../../../emit/status.js";
import { runCost } from "../../../ir/analysis/cost.js";
import { Ranges } from "../../../ir/analysis/ranges.js";
import { iterations } from "../../../ir/analysis/trip-count.js";
import type { Launch } from "../../launch.js";
import { exactly, sourceRanges } from "./launch-ranges.js";
import type { Plan, Work } from "./plan.js";

/** Below this many operations in all, a loose bound does no harm, since no device would cut the draw into bands. */
const LIGHT = 2 ** 29;

const cached = memo<Plan>();

/** The numbers that a launch's fragments can have, those past the end of the data included. */
export const fragmentRange = (fragments: number): [number, number] => [0, 2 ** (32 - Math.clz32(fragments - 1)) - 1];

/** A loop that may run for more than `bound` iterations is guessed at. */
export function workOf(plan: Plan, launch: Launch<unknown>, fragments: number, bound: number): Work {
  const { body, uniforms, work } = plan;
  if (work.iterations === 0 || (work.iterations <= SAFE_ITERATIONS / 4 && work.cost * fragments < LIGHT)) return work;
  const source = sourceRanges(plan, launch, fragmentRange(fragments), exactly);
  return cached(plan, `${fragments} ${uniforms.map(source)}`, () => {
    const { trips, provenTrips } = new Ranges(body, source);
    return {
      cost: runCost(body, (loop) => trips.get(loop) as number, bound),
      iterations: iterations(body, (loop) => provenTrips.get(loop) as number),
    };
  });
}
