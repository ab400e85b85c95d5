import { LimitError } from "../errors.js";
import type { Accounting } from "./accounting.js";
import type { DeviceBuffer } from "./launch.js";

/** A driver spends about this much on even the smallest texture. */
const MIN_FOOTPRINT = 16 * 1024;
/** The pool may hold this much, or as much as is in use if that is more. */
const MIN_CAPACITY = 64 * 2 ** 20;

export const footprintOf = (bytes: number): number => Math.max(bytes, MIN_FOOTPRINT);
const megabytes = (bytes: number): string =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${Math.ceil(bytes / 2 ** 20)} MB`;

export function outOfMemory(bytes: number, cause: string): LimitError {
  return new LimitError(
    `cannot allocate ${megabytes(bytes)}: ${cause}. Free streams with dispose() or gpu.scope(); in a page, also let the event loop run (await gpu.finish()) so that unused ones are collected`,
  );
}

/** Keeps released buffers for reuse, and holds a device to its memory budget. */
export class BufferPool<B extends DeviceBuffer> {
  readonly #byKey = new Map<DeviceBuffer["key"], B[]>();
  /** Oldest first. */
  readonly #idle = new Set<B>();
  #idleFootprint = 0;

  constructor(
    readonly accounting: Accounting,
    readonly destroy: (buffer: B) => void,
  ) {}

  /** A buffer with stale contents. `create` gives nothing if the system has no memory for it. */
  take(key: DeviceBuffer["key"], bytes: number, create: () => B | undefined): B {
    const { accounting } = this;
    if (accounting.liveFootprint + footprintOf(bytes) > accounting.maxBytes) accounting.reclaim();
    const free = accounting.maxBytes - accounting.liveFootprint - footprintOf(bytes);
    if (free < 0) {
      const budget = `${megabytes(accounting.maxBytes)}, which createDevice({ maxBytes }) sets`;
      if (bytes > accounting.maxBytes)
        throw new LimitError(`cannot allocate ${megabytes(bytes)}: that is more than all of the device's ${budget}`);
      throw outOfMemory(bytes, `streams hold ${megabytes(accounting.liveFootprint)} of the device's ${budget}`);
    }
    const idle = this.#byKey.get(key)?.pop();
    if (idle) this.#forget(idle);
    let buffer = idle ?? this.#makeWithin(free, create);
    if (!buffer) accounting.reclaim();
    buffer ??= this.#makeWithin(0, create);
    if (!buffer) throw outOfMemory(bytes, "the system is out of memory");
    accounting.liveFootprint += footprintOf(bytes);
    accounting.stats.liveBytes += bytes;
    return buffer;
  }

  give(buffer: B): void {
    const { accounting } = this;
    const footprint = footprintOf(buffer.bytes);
    accounting.liveFootprint -= footprint;
    accounting.stats.liveBytes -= buffer.bytes;
    this.#trim(Math.max(MIN_CAPACITY, accounting.liveFootprint) - footprint);
    const alike = this.#byKey.get(buffer.key);
    if (alike) alike.push(buffer);
    else this.#byKey.set(buffer.key, [buffer]);
    this.#idle.add(buffer);
    this.#idleFootprint += footprint;
    accounting.stats.pooledBytes += buffer.bytes;
  }

  /** Destroys every idle buffer. */
  drain(): void {
    this.#trim(0);
  }

  #makeWithin(idleFootprint: number, create: () => B | undefined): B | undefined {
    this.#trim(idleFootprint);
    return create();
  }

  /** Destroys the oldest idle buffers until the footprint of the rest is at most `footprint`. */
  #trim(footprint: number): void {
    if (this.#idleFootprint <= footprint) return;
    for (const buffer of this.#idle) {
      const alike = this.#byKey.get(buffer.key) as B[];
      alike.shift();
      if (alike.length === 0) this.#byKey.delete(buffer.key);
      this.#forget(buffer);
      this.destroy(buffer);
      if (this.#idleFootprint <= footprint) return;
    }
  }

  #forget(buffer: B): void {
    this.#idle.delete(buffer);
    this.#idleFootprint -= footprintOf(buffer.bytes);
    this.accounting.stats.pooledBytes -= buffer.bytes;
  }
}
