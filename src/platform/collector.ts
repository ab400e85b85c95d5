// The garbage collector cannot see textures, so it would leave gigabytes of them behind a few small handles.

const MB = 2 ** 20;
const MIN_BALLAST = 4 * MB;
/** This much is more than enough to start a collection. */
const MAX_BALLAST = 128 * MB;

/** Most tickets are soon forgotten, so they are registered only in lots of this many, or when the code pauses. */
const MAX_YOUNG = 256;

export interface Held {
  release(): void;
}

/** Stands for a hold on something. */
export interface Ticket {
  held?: Held;
  isRegistered: boolean;
}

/** Releases the things whose tickets have become garbage. `inUse` gives the bytes that all things take, of `maxBytes`. */
export class Collector {
  /** Whether `collect` works. If not, nothing is released until the event loop turns. */
  isPrompt = false;
  readonly #young: Ticket[] = [];
  #awaitsPause = false;
  #ballast: ArrayBuffer[] = [];
  /** The bytes in use that the garbage collector has been told of. */
  #announced = 0;
  readonly #registry = new FinalizationRegistry<Held>((held) => {
    held.release();
    this.#ballast = [];
    this.#announced = Math.min(this.#announced, this.#weight);
  });

  constructor(
    readonly inUse: () => number,
    readonly maxBytes: number,
  ) {}

  watch(held: Held): Ticket {
    const ticket = { held, isRegistered: false };
    if (this.#young.push(ticket) === MAX_YOUNG) this.registerYoung();
    if (!this.#awaitsPause) {
      this.#awaitsPause = true;
      queueMicrotask(() => {
        this.#awaitsPause = false;
        this.registerYoung();
      });
    }
    this.noteGrowth();
    return ticket;
  }

  forget(ticket: Ticket): void {
    if (ticket.isRegistered) this.unregister(ticket);
    ticket.held = undefined;
  }

  /** Releases all that it can now. */
  collect(): void {}

  protected registerYoung(): void {
    for (const ticket of this.#young.splice(0)) if (ticket.held) this.register(ticket, ticket.held);
  }

  protected register(ticket: Ticket, held: Held): void {
    Object.assign(ticket, { held, isRegistered: true });
    this.#registry.register(ticket, held, ticket);
  }

  protected unregister(ticket: Ticket): void {
    this.#registry.unregister(ticket);
  }

  /** The bytes in use, scaled up if need be so that a quarter of all that may be used starts a collection. */
  get #weight(): number {
    return this.inUse() * Math.max(1, (4 * MAX_BALLAST) / this.maxBytes);
  }

  /** Growth is announced as untouched ArrayBuffers, which take address space but no memory. */
  protected noteGrowth(): void {
    const inUse = this.#weight;
    const growth = inUse - this.#announced;
    if (growth < MIN_BALLAST) {
      this.#announced = Math.min(this.#announced, 2 * inUse + MAX_BALLAST / 2);
      return;
    }
    this.#announced = inUse;
    if (this.#ballast.reduce((bytes, { byteLength }) => bytes + byteLength, 0) >= MAX_BALLAST) this.#ballast = [];
    this.#ballast.push(new ArrayBuffer(Math.min(growth, MAX_BALLAST)));
  }
}
