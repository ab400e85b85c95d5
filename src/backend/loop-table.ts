import { STATUS } from "../emit/status.js";
import { LimitError } from "../errors.js";
import type { Loop } from "../ir/core/nodes.js";

export const droppedError = (): LimitError =>
  new LimitError(
    "the graphics driver dropped part of a kernel's work, as it does when that takes too long. Do less for each element in one call",
  );

/** Numbers the loops of a device's programs, so that a status can name the one that failed. */
export class LoopTable {
  readonly #places: string[] = [];
  readonly #firstLoops = new Map<string, number>();

  constructor(readonly maxIterations: number) {}

  /** Gives a program's loops consecutive numbers for its status, and returns the first. */
  register(loops: readonly Loop[]): number {
    const places = loops.map((loop) => loop.place);
    const key = places.join("\n");
    const first = this.#firstLoops.get(key) ?? this.#places.push(...places) - places.length;
    this.#firstLoops.set(key, first);
    return Math.min(first + STATUS.firstLoop, STATUS.lastLoop - places.length);
  }

  /** The error that a status other than `ok` stands for. */
  explain(status: number): LimitError {
    if (status === 0 || status === STATUS.dropped) return droppedError();
    const loop = `the loop at ${this.#places[(status & 0xffff) - STATUS.firstLoop]}`;
    return new LimitError(
      status & STATUS.overBound
        ? `${loop} was still running after ${this.maxIterations} iterations for one element. If it is not endless, raise the bound with createDevice({ maxIterations })`
        : `the graphics driver cut ${loop} short (llvmpipe allows 65,535 iterations an element, over all loops). Split the loop over several calls, or use createDevice({ backend: "cpu" })`,
    );
  }
}
