import { compileLibrary } from "../frontend/brook/compile.js";
import type { Block, Value } from "../ir/core/nodes.js";
import { optimise } from "../ir/passes/optimise.js";

/** The name of the routine that stands in for an operation. */
export const routineFor = ({ op, type, args }: Value): string =>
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
