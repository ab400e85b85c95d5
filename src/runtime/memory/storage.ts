import type { DeviceBuffer } from "../../backend/launch.js";
import type { DType } from "../../base/dtype.js";

/** Immutable data on a device, freed when its last holder lets go. */
export class Storage {
  #holders = 1;

  constructor(
    readonly owner: { free(storage: Storage): void },
    readonly dtype: DType,
    readonly length: number,
    /** An empty stream has no buffer. */
    readonly buffer: DeviceBuffer | undefined,
    /** One uint that tells whether the work behind this data ran to its end, and passed its checks. */
    public status?: Storage,
  ) {}

  retain(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders > 0) return;
    this.owner.free(this);
    this.status?.release();
  }
}

interface Held {
  release(): void;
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
