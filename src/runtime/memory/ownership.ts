// Who frees a stream: its user, a scope, or at last the garbage collector.

import { Collector } from "#platform";
import { tagOf } from "../host/data.js";
import type { Engine } from "../launch/engine.js";
import { type Spillable, Spiller } from "./spiller.js";

/** Something that is freed when its scope ends. */
export interface Scoped {
  readonly node?: Spillable;
  free(isByScope: boolean): void;
}

const reads = new WeakSet<Promise<unknown>>();

/** Marks the promise of a read, which holds its own data. A scope need not wait for it. */
export function asRead<T>(promise: Promise<T>): Promise<T> {
  reads.add(promise);
  return promise;
}

const mayUseStreams = (value: unknown): value is Promise<unknown> =>
  tagOf(value as object) === "Promise" && !reads.has(value as Promise<unknown>);

export class Ownership {
  readonly collector: Collector;
  readonly spiller: Spiller;
  /** The cells made in each open scope, innermost last. */
  readonly #scopes: Scoped[][] = [];

  constructor(readonly engine: Engine) {
    const { accounting } = engine;
    this.collector = new Collector(() => accounting.liveFootprint, accounting.maxBytes);
    this.spiller = new Spiller(accounting, this.collector);
    accounting.reclaim = () => this.collector.collect();
  }

  /** Has a new cell freed when the open scope ends. */
  adopt<Cell extends Scoped>(cell: Cell): Cell {
    this.spiller.spill();
    this.#scopes.at(-1)?.push(cell);
    return cell;
  }

  /** Runs `work`, and frees the cells that it made but for those which `kept` finds in its result. */
  scope<T>(work: () => T, kept: (result: unknown) => ReadonlySet<Scoped>): T {
    const made: Scoped[] = [];
    const end = <Result>(cells: readonly (Scoped | undefined)[], result: Result): Result => {
      const survivors = kept(result);
      for (const cell of cells) {
        if (cell && survivors.has(cell)) this.#scopes.at(-1)?.push(cell);
        else cell?.free(true);
      }
      return result;
    };
    let result: T;
    this.#scopes.push(made);
    try {
      result = work();
    } catch (error) {
      end(made, undefined);
      throw error;
    } finally {
      this.#scopes.pop();
    }
    if (!mayUseStreams(result)) return end(made, result);
    // The promise may need none of them, so until it settles they can be collected or spilled.
    for (const { node } of made) if (node) this.spiller.add(node);
    const waiting = made.splice(0).map((cell) => new WeakRef(cell));
    const settle = <Value>(value: Value): Value =>
      end(
        waiting.map((cell) => cell.deref()),
        value,
      );
    return result.then(settle, (error) => {
      settle(undefined);
      throw error;
    }) as T;
  }
}
