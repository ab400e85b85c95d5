import { compileLibrary } from "../frontend/brook/compile.js";
import { cost } from "../ir/analysis/cost.js";
import { type Block, type Value, walk } from "../ir/core/nodes.js";
import { optimise } from "../ir/passes/optimise.js";
import type { Signature } from "./probes.js";

/** The name of the routine that stands in for an operation. */
export const routineFor = ({ op, type, args }: Signature): string =>
  op === "convert" ? `${type}_from_${args[0].type}` : `${op}_${args[0]?.type}`;

/**
 * Finds the functions of a Brook source by name, compiling each when it is first needed. Their loops are unrolled, so
 * that they do not count against a driver's limit on iterations.
 */
export function routineLibrary(
  source: string,
  file: string,
  maxSpeculated: number,
): (name: string) => Block | undefined {
  let find: ReturnType<typeof compileLibrary> | undefined;
  const known = new Map<string, Block | undefined>();
  return (name) => {
    if (!known.has(name)) {
      find ??= compileLibrary(source, file);
      const body = find(name);
      known.set(name, body && optimise(body, maxSpeculated, Infinity));
    }
    return known.get(name);
  };
}

/** From this many uses, a long routine is a function, which takes less time to compile than as many copies. */
const MIN_USES = 8;
const MIN_FUNCTION_COST = 40;

/** Gives a test of whether the routine for an operation of `block` should be a function. */
export function functionTest(block: Block): (value: Value, routine: Block) => boolean {
  const uses = new Map<string, number>();
  walk(block, (step) => step.kind === "value" && uses.set(routineFor(step), (uses.get(routineFor(step)) ?? 0) + 1));
  return (value, routine) => (uses.get(routineFor(value)) ?? 0) >= MIN_USES && cost(routine) >= MIN_FUNCTION_COST;
}
