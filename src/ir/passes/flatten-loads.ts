import { clampIndex, elementAt, type Size } from "../core/address.js";
import type { KernelIR } from "../core/kernel.js";
import { type Block, DOMAIN } from "../core/nodes.js";
import { rewrite } from "../core/rewrite.js";
import { prune } from "./prune.js";

/** Turns every read into a `load` of one scalar, for a back end with flat memory. */
export function flattenLoads(block: Block, slots: KernelIR["slots"]): Block {
  return prune(
    rewrite(block, ({ op, type, slot, data }, args, b) => {
      if (op !== "element" && op !== "gather" && op !== "peek") return undefined;
      const size: Size = (axis) => b.source("size", "int", slot, axis);
      const indices = args.map((index, axis) => clampIndex(b, index, size(axis)));
      const element = op === "element" ? b.source("flat", "int", DOMAIN) : elementAt(b, indices, size);
      return b.source("load", type, slot, 0, [b.op("add", b.op("mul", element, slots[slot].width), data)]);
    }),
  );
}
