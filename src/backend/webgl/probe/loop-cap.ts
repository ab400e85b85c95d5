import { Flow } from "../../../ir/core/flow.js";
import { makeSlot } from "../../../ir/core/kernel.js";
import { defineKernel } from "../../../ir/kernels/define.js";
import type { Trial } from "../../../numerics/experiments.js";
import { PROFILES, type Profile } from "../../profile.js";

/** Whether the driver finishes a loop of this many iterations. It counts in a float, which no compiler can shorten. */
function finishes(trial: Trial, iterations: number): boolean {
  const kernel = defineKernel("loop cap", [makeSlot("input", "float", 4), makeSlot("output", "float", 4)], (b) => {
    const flow = new Flow(b);
    const count = { type: "float" } as const;
    flow.loop("", () => {
      flow.exit(b.op("le", b.source("element", "float", 0, 0), flow.get(count)));
      flow.set(count, b.op("add", flow.get(count), b.source("element", "float", 0, 1)));
    });
    return Array(4).fill(flow.get(count));
  });
  return trial(kernel, Float32Array.of(iterations, 1, 0, 0))[0] === iterations;
}

/**
 * Gives a test of whether a fragment may run this many iterations with no guard. A browser may hide that its driver is
 * llvmpipe, so a cap past llvmpipe's is tried when it is first needed.
 */
export function loopCapTest(trial: Trial, { loopCap }: Profile): (iterations: number) => boolean {
  let holds: boolean | undefined;
  return (iterations) => {
    if (iterations <= PROFILES.software.loopCap || iterations > loopCap) return iterations <= loopCap;
    holds ??= finishes(trial, loopCap);
    return holds;
  };
}
