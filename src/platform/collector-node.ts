// Finalisers run only between turns of the event loop, and a script's loop often has none. Node can collect without one.

import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { type Context, createContext, runInContext } from "node:vm";
import { type Held, Collector as LateCollector, type Ticket } from "./collector.js";

/** The least growth that is worth a collection, which takes 10 ms or more. */
const MIN_GROWTH = 128 * 2 ** 20;
/** V8 keeps the target of a new WeakRef alive until the turn ends. They are let go when there are this many. */
const MAX_KEPT = 1024;

let context: Context | undefined;

/** A context that has `gc`. It also has its own microtask queue, so to V8 each run of code in it ends a turn. */
function collectingContext(): Context {
  const create = (): Context => createContext({}, { microtaskMode: "afterEvaluate" });
  const plain = create();
  // Setting a flag once they are frozen, as they are in Electron's pages, ends the process.
  const isFrozen = "electron" in process.versions || /--freeze.flags/.test(process.execArgv.join());
  if (isFrozen || runInContext("globalThis.gc", plain)) return plain;
  try {
    setFlagsFromString("--expose-gc");
    const exposed = create();
    setFlagsFromString("--no-expose-gc");
    return exposed;
  } catch {
    // Other runtimes load this build of the package too. `collect` finds out that it does not work there.
    return plain;
  }
}

function run(code: string): void {
  context ??= collectingContext();
  runInContext(code, context);
}

/** A collector that also releases in the middle of a turn, whenever the memory in use has grown by much. */
export class Collector extends LateCollector {
  override isPrompt = true;
  readonly #watched = new Map<Held, WeakRef<Ticket>>();
  #kept = 0;
  /** The fewest bytes in use since the last collection, and the growth from there that starts the next. */
  #least = 0;
  #allowance = MIN_GROWTH;

  override collect(): void {
    const before = this.inUse();
    const trial = new WeakRef({});
    this.registerYoung();
    run("");
    run("globalThis.gc?.()");
    this.isPrompt = !trial.deref();
    for (const [held, ticket] of this.#watched) if (!ticket.deref()) held.release();
    this.#least = this.inUse();
    // A program that frees its own streams is soon left alone. A collection's time grows with the heap.
    const freed = before - this.#least;
    const allowance = freed > MIN_GROWTH / 2 ? this.#allowance / 2 : Math.min(2 * this.#allowance, 2 * before);
    this.#allowance = Math.max(allowance, MIN_GROWTH, 2 * getHeapStatistics().used_heap_size);
  }

  protected override register(ticket: Ticket, held: Held): void {
    // Both the finaliser and `collect` may find that the ticket is gone.
    const once: Held = { release: () => this.#watched.delete(once) && held.release() };
    super.register(ticket, once);
    this.#watched.set(once, new WeakRef(ticket));
    if (++this.#kept % MAX_KEPT === 0) run("");
  }

  protected override unregister(ticket: Ticket): void {
    this.#watched.delete(ticket.held as Held);
    super.unregister(ticket);
  }

  protected override noteGrowth(): void {
    const inUse = this.inUse();
    this.#least = Math.min(this.#least, inUse);
    if (!this.isPrompt) super.noteGrowth();
    else if (inUse - this.#least > this.#allowance) this.collect();
  }
}
