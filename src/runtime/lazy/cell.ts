import type { Scoped } from "../memory/ownership.js";
import type { Node } from "./node.js";

/** The mutable reference that a stream and its domains share. Writing swaps the node, and freeing leaves none. */
export class Cell implements Scoped {
  constructor(public node: Node | undefined) {}

  free(): void {
    this.replace(undefined);
  }

  /** Takes over a node. */
  replace(node: Node | undefined): void {
    const old = this.node;
    this.node = node;
    old?.release();
    if (!old || old === node) return;
    if (node || old.isInput) old.ownership.markSpillable(old);
    if (node) old.ownership.spill();
  }
}
