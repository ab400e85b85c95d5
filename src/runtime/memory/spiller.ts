// In a page, garbage is found only when the event loop turns, and until then an expression's temporaries hold all that
// it read and stored. So when a long loop leaves memory short, that data moves to the host, which needs no turn.

import { type Collector, nextTurn } from "#platform";
import type { Accounting } from "../../backend/accounting.js";
import { footprintOf } from "../../backend/buffer-pool.js";
import type { Storage } from "./storage.js";

/** Something that holds a storage, and can move its numbers to the host. */
export interface Spillable {
  readonly storage?: Storage;
  spillToHost(): void;
}

/** More buffers than one step of a loop uses, and as many as the next operation may. */
const MANY = 64;
const FEW = 3;

export class Spiller {
  /** What expressions have used or writes replaced in this turn, with its footprint. Least recently used first. */
  readonly #used = new Map<Spillable, number>();
  #footprint = 0;
  #awaitsTurn = false;

  constructor(
    readonly accounting: Accounting,
    readonly collector: Collector,
  ) {}

  add(node: Spillable): void {
    if (this.collector.isPrompt || !node.storage?.buffer) return;
    const footprint = footprintOf(node.storage.buffer.bytes);
    this.remove(node);
    this.#used.set(node, footprint);
    this.#footprint += footprint;
    if (this.#awaitsTurn) return;
    this.#awaitsTurn = true;
    void nextTurn().then(() => {
      this.#awaitsTurn = false;
      this.#used.clear();
      this.#footprint = 0;
    });
  }

  touch(node: Spillable): void {
    if (this.#used.has(node)) this.add(node);
  }

  remove(node: Spillable): void {
    if (this.#used.size === 0) return;
    this.#footprint -= this.#used.get(node) ?? 0;
    this.#used.delete(node);
  }

  /** It must not be called once a launch has collected its operands. */
  spill(): void {
    if (this.#used.size <= FEW) return;
    const { accounting } = this;
    const eighth = accounting.maxBytes / 8;
    for (const node of this.#used.keys()) {
      const { size } = this.#used;
      const isShort = (size > MANY && this.#footprint > eighth) || accounting.liveFootprint > 6 * eighth;
      if (!isShort || size <= FEW) return;
      node.spillToHost();
    }
  }
}
