// Mesa's Vulkan rasteriser, lavapipe, checks whether each branch's condition depends only on uniforms. It follows every
// path back from the condition until it meets a value that varies, so its time is exponential in the depth of a
// computation on uniforms. An emulated hash of a seed, as in `randomNormal`, is deep enough that it never finishes.

import { type Block, DOMAIN, type Value } from "../../../ir/core/nodes.js";
import { rewrite } from "../../../ir/core/rewrite.js";

const MAX_PATHS = 2 ** 14;

/** The routine for a bitwise "and" of floats reads each argument this many times. */
const AND_READS = 16;

const LEAVES = new Set<Value["op"]>(["constant", "size", "count"]);

/** Makes a value seem to vary, without changing it, wherever too many paths lead from it to uniforms alone. */
export function cutUniformChains(block: Block): Block {
  /** It has no entry for a value that varies. */
  const paths = new Map<Value, number>();
  const pathsTo = (value: Value): number => (value.op === "const" ? 1 : (paths.get(value) ?? Number.NaN));
  let hasCut = false;
  const cut = rewrite(block, (value, args, b) => {
    const isLeaf = LEAVES.has(value.op);
    const reads = value.op === "and" && value.type === "float" ? AND_READS : 1;
    const count = isLeaf ? 1 : reads * value.args.reduce((sum, arg) => sum + pathsTo(arg), 0);
    if (!count || value.op === "fetch") return undefined;
    if (count <= MAX_PATHS || value.type !== "float") {
      paths.set(value, count);
      return undefined;
    }
    hasCut = true;
    // No fragment's column is negative, but the driver cannot know that.
    const isNever = b.op("lt", b.source("fragment", "float", DOMAIN), -1);
    return b.select(isNever, b.const("float", 0), b.copy(value, args));
  });
  return hasCut ? cut : block;
}
