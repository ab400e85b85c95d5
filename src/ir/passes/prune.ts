import { dependencies, reachable } from "../analysis/dependence.js";
import { trips } from "../analysis/trip-count.js";
import { type Block, blocksOf, isEffect, type Step, type Value } from "../core/nodes.js";

/** Removes what the block's result does not need. A loop that may not end stays, so that it is reported. */
export function prune(block: Block): Block {
  const live = reachable(dependencies(block), [...block.yields, ...effects(block)]);
  const keep = (values: readonly Value[], owners = values): Value[] => values.filter((_, i) => live.has(owners[i]));

  const filter = (steps: readonly Step[], loopResults: readonly Value[] = []): Step[] =>
    steps.flatMap((step): Step[] => {
      if (step.kind === "exit") return [{ ...step, values: keep(step.values, loopResults) }];
      if (!live.has(step)) return [];
      if (step.kind === "value") return [step];
      const results = keep(step.results);
      if (step.kind === "branch") {
        const [yes, no] = step.arms.map((arm) => ({
          steps: filter(arm.steps),
          yields: keep(arm.yields, step.results),
        }));
        return [{ ...step, arms: [yes, no], results }];
      }
      const body = { steps: filter(step.body.steps, step.results), yields: keep(step.body.yields, step.carried) };
      return [{ ...step, initial: keep(step.initial, step.carried), carried: keep(step.carried), body, results }];
    });

  return { steps: filter(block.steps), yields: block.yields };
}

/** The unbounded loops and the effects, with the branches and loops around them. */
function effects(block: Block): Step[] {
  return block.steps.flatMap((step) => {
    const inner = blocksOf(step).flatMap(effects);
    const isEndless = step.kind === "loop" && trips(step).most === Infinity;
    return inner.length > 0 || isEndless || isEffect(step) ? [step, ...inner] : [];
  });
}
