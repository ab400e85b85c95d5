// What the compiler hands to the CPU back end: a WebAssembly module for one kernel, and the way to call it.

import type { Shape } from "../../../base/shape.js";
import type { Loop } from "../../../ir/core/nodes.js";
import type { Launch } from "../../launch.js";

/** A module may read this many bytes before and after a buffer, and ignores them. They must lie inside the memory. */
export const SLACK = 2 ** 16;

/**
 * A module's one export, `run`. It computes the units from `first` up to `last`, though it may move each end back by less
 * than a grain, to where a gang starts. So the ranges of a launch must meet, but may be run in any order, on any threads.
 * It gives 0, or else 1 more than the index in `loops` of the one that passed `bound` iterations.
 */
export type Run = (frame: number, scratch: number, first: number, last: number, bound: number) => number;

/** How a launch divides into units, each of which is an element, or a column of a tile. */
export interface Extent {
  readonly units: number;
  /** The units of a gang. A shorter range gains nothing. */
  readonly grain: number;
}

export interface WasmProgram {
  /** It imports `env.memory`, which if shared must have a maximum. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly loops: readonly Loop[];
  /** The frame holds a launch's addresses, sizes and constants. All threads read one, which starts at a multiple of 16. */
  readonly frameBytes: number;
  /** Each thread needs its own scratch memory, for local arrays. */
  readonly scratchBytes: number;
  /** A guess at the work for one unit, in additions. It can be far off if a loop's length depends on data. */
  readonly cost: number;
  extentOf(shape: Shape): Extent;
  /** `addresses` gives each slot's buffer, outputs included. It is ignored for a slot that has none. */
  writeFrame(memory: DataView, frame: number, launch: Launch<unknown>, addresses: readonly number[]): void;
}
