// Proves loops short by running their counters.

import { type Block, blocksOf, exitsOf, type Loop, type Value } from "../core/nodes.js";
import { evaluate, isPure } from "../core/semantics.js";

/** A loop that has not ended after this many iterations counts as unbounded. */
const MAX_TRIPS = 1024;
const MAX_COUNTER_VALUES = 32;

/** A condition that ends a loop: `test` is true (1) or false (0). */
export type Reason = readonly [test: Value, outcome: number];

export function reasons(test: Value, outcome: number, depth = 8): Reason[] {
  if (depth > 0 && test.op === "not") return reasons(test.args[0], 1 - outcome, depth - 1);
  if (depth > 0 && test.op === (outcome ? "or" : "and")) {
    return test.args.flatMap((arg) => reasons(arg, outcome, depth - 1));
  }
  return [[test, outcome]];
}

/** Everything that decides a test, oldest first, provided that it is made of constants and counters. */
function counterValues(loop: Loop, test: Value): Value[] | undefined {
  const values = new Set([test]);
  for (const value of values) {
    const carried = loop.carried.indexOf(value);
    if (carried >= 0 && loop.initial[carried].op === "const") values.add(loop.body.yields[carried]);
    else if (value.op !== "const" && !isPure(value.op)) return undefined;
    for (const arg of value.args) values.add(arg);
    if (values.size > MAX_COUNTER_VALUES) return undefined;
  }
  return [...values].sort((a, b) => a.id - b.id);
}

function tripsUntil(loop: Loop, [test, outcome]: Reason): number {
  const values = counterValues(loop, test);
  if (!values) return Infinity;
  const counters = values.filter((value) => value.op === "phi").map((value) => loop.carried.indexOf(value));
  const known = new Map<Value, number>();
  const read = (value: Value): number => known.get(value) ?? value.data;
  let state = counters.map((i) => loop.initial[i].data);
  for (let trip = 0; trip <= MAX_TRIPS; trip++) {
    for (const [k, i] of counters.entries()) known.set(loop.carried[i], state[k]);
    for (const value of values) {
      const { op, type, args } = value;
      if (isPure(op)) known.set(value, evaluate(op, type, args[0].type, args.map(read)));
    }
    if (read(test) === outcome) return trip;
    state = counters.map((i) => read(loop.body.yields[i]));
  }
  return Infinity;
}

export interface Trips {
  /** The most whole iterations that the loop can run. */
  readonly most: number;
  /** Whether constants decide every exit, so that it always runs `most`. */
  readonly exact: boolean;
}

const cache = new WeakMap<Loop, Trips>();

export function trips(loop: Loop): Trips {
  let result = cache.get(loop);
  if (!result) {
    const all = exitsOf(loop).flatMap((exit) => reasons(exit.condition, 1));
    const counts = all.map((reason) => tripsUntil(loop, reason));
    result = { most: Math.min(...counts), exact: counts.length > 0 && counts.every(Number.isFinite) };
    cache.set(loop, result);
  }
  return result;
}

type Bound = (loop: Loop) => number;

const byConstants: Bound = (loop) => trips(loop).most;

/** A bound on the iterations of a loop and of those inside it, given the `most` of each. */
export const loopIterations = (loop: Loop, most = byConstants): number =>
  (most(loop) + 1) * (1 + iterations(loop.body, most));

/** A bound on the iterations of all loops in a block. */
export function iterations(block: Block, most = byConstants): number {
  let total = 0;
  for (const step of block.steps) {
    if (step.kind === "loop") total += loopIterations(step, most);
    else for (const inner of blocksOf(step)) total += iterations(inner, most);
  }
  return total;
}
