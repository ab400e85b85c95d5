import { times } from "../../base/times.js";
import { cost } from "../analysis/cost.js";
import { Builder } from "../core/builder.js";
import { Flow, type Variable } from "../core/flow.js";
import type { KernelIR } from "../core/kernel.js";
import { DOMAIN, hasEffects, type Value } from "../core/nodes.js";
import { call } from "../core/rewrite.js";

/**
 * A reduce kernel. Its input slots are the elements, and its output slots the accumulator. The body reads the
 * accumulator's scalars and then an element's as `argument` values, and yields the new accumulator.
 */
export type ReducerIR = KernelIR;

/** One pass of a reduction: a kernel whose every element combines `span` neighbours, in order. */
export interface Fold {
  readonly kernel: KernelIR;
  readonly span: number;
}

/** Scalars in the tree that one round combines, when combining is cheap. */
export const MAX_LEAVES = 32;
/** The most code that the tree may take. */
const MAX_COST = 512;

function leavesOf({ body }: ReducerIR, maxLeaves: number): number {
  const most = Math.min(maxLeaves, MAX_LEAVES / body.yields.length, MAX_COST / cost(body));
  return Math.max(2, 2 ** Math.floor(Math.log2(most)));
}

/** Folds along `axis` of a stream of `rank` axes, which the kernel takes as a gather. */
export function makeFold(reducer: ReducerIR, rank: number, axis: number, maxLeaves: number, maxRounds: number): Fold {
  const b = new Builder();
  const flow = new Flow(b);
  // Loops in the combine share one budget of iterations, so such a pass combines only once.
  const [leaves, rounds] = hasEffects(reducer.body) ? [2, 1] : [leavesOf(reducer, maxLeaves), maxRounds];
  const slots = reducer.slots.map((slot) =>
    slot.role === "input" ? { ...slot, role: "gather" as const, rank } : slot,
  );
  const inputs = reducer.slots.flatMap((slot, index) => (slot.role === "input" ? [{ ...slot, index }] : []));
  const position = times(rank, (i) => b.source("position", "int", DOMAIN, i));
  const size = b.source("size", "int", inputs[0].index, axis);
  const start = b.op("mul", position[axis], leaves * rounds);
  const join = (test: Value, left: readonly Value[], right: readonly Value[]): Value[] =>
    b.when(test, () => call(b, reducer.body, [...left, ...right]), left);

  /** A tree, so that the rounding error of a sum grows slowly. Elements past the end are left out. */
  const tree = (first: Value): Value[] => {
    const remaining = b.op("sub", size, first);
    const combine = (from: number, count: number): Value[] => {
      const middle = from + count / 2;
      if (count > 1)
        return join(b.op("lt", b.int(middle), remaining), combine(from, count / 2), combine(middle, count / 2));
      const indices = position.with(axis, b.op("add", first, from));
      return inputs.flatMap(({ type, width, index }) => times(width, (k) => b.source("peek", type, index, k, indices)));
    };
    return combine(0, leaves);
  };

  // The exit differs between lanes on purpose, so that each lane reads its run of memory in one go.
  const inRounds = (): Value[] => {
    const round: Variable = { type: "int" };
    const total = reducer.body.yields.map(({ type }): Variable => ({ type }));
    const get = (): Value[] => total.map((variable) => flow.get(variable));
    flow.loop(reducer.name, () => {
      const offset = b.op("mul", flow.get(round), leaves);
      const first = b.op("add", start, offset);
      flow.exit(b.op("or", b.op("eq", flow.get(round), rounds), b.op("le", size, first)));
      const part = tree(first);
      const joined = call(b, reducer.body, [...get(), ...part]);
      for (const [i, variable] of total.entries())
        flow.set(variable, b.select(b.op("eq", offset, 0), part[i], joined[i]));
      flow.set(round, b.op("add", flow.get(round), 1));
    });
    return get();
  };
  return {
    span: leaves * rounds,
    kernel: { ...reducer, slots, body: b.finish(rounds > 1 ? inRounds() : tree(start)) },
  };
}
