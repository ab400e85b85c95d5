// Chooses the order in which einsum multiplies its operands, two at a time.

import { sizeOf } from "brooklet";
import type { Labels, Sizes } from "./subscripts.js";

/** Two operands leave the list, and their product joins its end. */
export interface Step {
  readonly pair: readonly [number, number];
  /** The labels that the product keeps. The rest are summed over. */
  readonly kept: Labels;
}

export const sizeWith = (labels: Labels, sizes: Sizes): number =>
  sizeOf(labels.map((label) => sizes.get(label) as number));

/** Of all pairs, the one with the smallest product, and of those the one that takes the least work. */
function bestStep(terms: readonly Labels[], output: Labels, sizes: Sizes): Step {
  const uses = new Map<string, number>();
  for (const label of [...terms.flat(), ...output]) uses.set(label, (uses.get(label) ?? 0) + 1);
  const steps = terms.flatMap((b, second) =>
    terms.slice(0, second).map((a, first) => {
      const labels = [...new Set([...a, ...b])];
      const kept = labels.filter(
        (label) => (uses.get(label) as number) > Number(a.includes(label)) + Number(b.includes(label)),
      );
      return { pair: [first, second] as const, kept, size: sizeWith(kept, sizes), work: sizeWith(labels, sizes) };
    }),
  );
  return steps.reduce((best, step) => ((step.size - best.size || step.work - best.work) < 0 ? step : best));
}

export function planOf(inputs: readonly Labels[], output: Labels, sizes: Sizes): Step[] {
  const steps: Step[] = [];
  for (let terms = inputs; terms.length > 1; ) {
    const step = bestStep(terms, output, sizes);
    steps.push(step);
    terms = [...terms.filter((_, i) => !step.pair.includes(i)), step.kept];
  }
  return steps;
}
