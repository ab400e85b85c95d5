// Who frees a stream: its user, a scope, or at last the garbage collector.

import { nextTurn } from "#platform";
import type { Engine } from "../launch/engine.js";
import type { Storage } from "./storage.js";

/** Something that is freed when its scope ends. */
export interface Scoped {
  free(): void;
}

/** Something that holds a storage, and can move its numbers to the host. */
export interface Spillable {
  readonly storage?: Storage;
  spillToHost(): void;
}

const MB = 2 ** 20;
const MIN_PRESSURE = 4 * MB;
/** This much is more than enough to start a collection. */
const MAX_PRESSURE = 128 * MB;
/** The newest spillable nodes stay on the device while they are within these bounds and half of the memory is free. */
const SPILLABLE = { least: 3, most: 64, bytes: 256 * MB };

export class Ownership {
  /** The cells made in each open scope, innermost last. */
  readonly #scopes: Scoped[][] = [];
  #pressure: ArrayBuffer[] = [];
  /** The live footprint that the garbage collector has been told of. */
  #announced = 0;
  readonly #unreachable = new FinalizationRegistry<Storage>((storage) => {
    storage.release();
    this.#pressure = [];
    this.#announced = Math.min(this.#announced, this.engine.accounting.liveFootprint);
  });
  /** The nodes that were marked in this turn of the event loop, oldest first. */
  readonly #spillable = new Set<Spillable>();
  #spillableBytes = 0;
  #awaitsTurn = false;

  constructor(readonly engine: Engine) {}

  /** Has a new cell freed when the open scope ends. */
  adopt<Cell extends Scoped>(cell: Cell): Cell {
    this.spill();
    this.#scopes.at(-1)?.push(cell);
    return cell;
  }

  /** Releases the storage if the node can no longer be reached, until `forget`. */
  track(node: Spillable, storage: Storage): void {
    this.#unreachable.register(node, storage, node);
    this.#announce();
  }

  forget(node: Spillable, storage: Storage): void {
    this.#unreachable.unregister(node);
    if (this.#spillable.delete(node)) this.#spillableBytes -= storage.buffer?.bytes ?? 0;
  }

  /**
   * Notes a stored node that is likely to be held only by the temporaries of an expression: one that was overwritten
   * or disposed, an operand from the host, a reduction's result, or a recipe that was computed. Finalisers need a turn
   * of the event loop, so a loop with none would pile these up.
   */
  markSpillable(node: Spillable): void {
    if (!node.storage?.buffer || this.#spillable.has(node)) return;
    this.#spillable.add(node);
    this.#spillableBytes += node.storage.buffer.bytes;
    if (this.#awaitsTurn) return;
    this.#awaitsTurn = true;
    void nextTurn().then(() => {
      this.#awaitsTurn = false;
      this.#spillable.clear();
      this.#spillableBytes = 0;
    });
  }

  /** A node that is in use is the last to be spilled. */
  touch(node: Spillable): void {
    if (this.#spillable.delete(node)) this.#spillable.add(node);
  }

  /** Moves the oldest spillable nodes to the host. It must not be called once a launch has collected its operands. */
  spill(): void {
    const { accounting } = this.engine;
    for (const node of this.#spillable) {
      const { size } = this.#spillable;
      const isFew = size <= SPILLABLE.most && this.#spillableBytes <= SPILLABLE.bytes;
      if (size <= SPILLABLE.least || (isFew && accounting.liveFootprint <= accounting.maxBytes / 2)) return;
      node.spillToHost();
    }
  }

  /** Runs `work`, and frees the cells that it made but for those which `kept` finds in its result. */
  scope<T>(work: () => T, kept: (result: T) => ReadonlySet<Scoped>): T {
    const made: Scoped[] = [];
    let survivors: ReadonlySet<Scoped> | undefined;
    this.#scopes.push(made);
    try {
      const result = work();
      survivors = kept(result);
      return result;
    } finally {
      this.#scopes.pop();
      for (const cell of made) {
        if (survivors?.has(cell)) this.#scopes.at(-1)?.push(cell);
        else cell.free();
      }
    }
  }

  /**
   * The collector cannot see textures, so it would leave gigabytes behind a few small handles. Growth is
   * announced to it as untouched ArrayBuffers, which take address space but no memory. A program that frees
   * its streams does not grow, and pays nothing.
   */
  #announce(): void {
    const { liveFootprint } = this.engine.accounting;
    const growth = liveFootprint - this.#announced;
    if (growth < MIN_PRESSURE) {
      this.#announced = Math.min(this.#announced, 2 * liveFootprint + MAX_PRESSURE / 2);
      return;
    }
    this.#announced = liveFootprint;
    if (this.#pressure.reduce((bytes, { byteLength }) => bytes + byteLength, 0) >= MAX_PRESSURE) this.#pressure = [];
    this.#pressure.push(new ArrayBuffer(Math.min(growth, MAX_PRESSURE)));
  }
}
