// What a launch's own sizes and constants tell of a fragment's work.

import { runCost } from "../../../ir/analysis/cost.js";
import { Ranges } from "../../../ir/analysis/ranges.js";
import { iterations } from "../../../ir/analysis/trip-count.js";
import type { Launch } from "../../launch.js";
import { exactly, sourceRanges } from "./launch-ranges.js";
import type { Plan } from "./plan.js";

export interface Work {
  /** An estimate of its operations. */
  readonly cost: number;
  /** A sure bound on its loop iterations, which may be infinite. */
  readonly iterations: number;
}

const latest = new WeakMap<Plan, { readonly key: string; readonly work: Work }>();

/** The numbers that a launch's fragments can have, those past the end of the data included. */
export const fragmentRange = (fragments: number): [number, number] => [0, 2 ** (32 - Math.clz32(fragments - 1)) - 1];

/** A loop that may run for more than `bound` iterations is guessed at. */
export function workOf(plan: Plan, launch: Launch<unknown>, fragments: number, bound: number): Work {
  if (plan.cost !== undefined) return { cost: plan.cost, iterations: 0 };
  const source = sourceRanges(plan, launch, fragmentRange(fragments), exactly);
  // Most calls are like the last.
  const key = `${fragments} ${plan.uniforms.map(source)}`;
  const known = latest.get(plan);
  if (known?.key === key) return known.work;
  const { trips, provenTrips } = new Ranges(plan.body, source);
  const work = {
    cost: runCost(plan.body, (loop) => trips.get(loop) as number, bound),
    iterations: iterations(plan.body, (loop) => provenTrips.get(loop) as number),
  };
  latest.set(plan, { key, work });
  return work;
}
