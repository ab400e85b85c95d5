import type { DeviceBuffer } from "../../backend/launch.js";
import type { DType } from "../../base/dtype.js";
import type { Held } from "../../platform/collector.js";

/** Something with holders, which is dropped when the last of them lets go. Whoever makes it is the first. */
export abstract class Counted {
  #holders = 1;

  get isShared(): boolean {
    return this.#holders > 1;
  }

  retain(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) this.drop();
  }

  protected abstract drop(): void;
}

/** Data on a device. It never changes while it is shared. */
export class Storage extends Counted {
  constructor(
    readonly owner: { free(storage: Storage): void },
    readonly dtype: DType,
    readonly length: number,
    /** An empty stream has no buffer. */
    readonly buffer: DeviceBuffer | undefined,
    /** One uint that tells whether the work behind this data ran to its end, and passed its checks. */
    public status?: Storage,
  ) {
    super();
  }

  protected drop(): void {
    this.owner.free(this);
    this.status?.release();
  }
}

export type Hold = <Thing extends Held>(thing: Thing) => Thing;

/** Runs `work`, and then releases what it passed to `hold`, whether or not it threw. */
export function holding<T>(work: (hold: Hold) => T): T {
  const held: Held[] = [];
  try {
    return work((thing) => {
      held.push(thing);
      return thing;
    });
  } finally {
    for (const thing of held) thing.release();
  }
}
