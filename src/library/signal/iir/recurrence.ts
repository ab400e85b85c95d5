// A recursive filter as a parallel scan. The state after a block of samples is a matrix times the state before it, plus
// what the block would leave from rest. So blocks are run from rest, their states are combined up a tree and handed back
// down it, and each block is run again from its true state. Every level's matrix comes from float64, so a rounded
// coefficient acts for a few steps, and never for the whole length of the filter's memory.

import { type Device, type Kernels, LimitError, type Stream } from "brooklet";
import { inDType } from "../../shared/dtypes.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Cascade } from "./cascade.js";
import source from "./recurrence.br";
import { type Section, stepOf } from "./sections.js";

const BLOCK = 16;

/** The states that one level of the tree combines. More take fewer draws, but more reads. */
const radixOf = (gpu: Device): number => (gpu.info.tuning.hasSlowReads ? 4 : 8);

type Matrix = number[][];

function kernelsFor({ device, dtype }: Stream): Kernels {
  const T = dtype === "float64" ? "double" : "float";
  return kernelsOf(device, source, { T, T3: `${T}3`, T4: `${T}4`, RADIX: radixOf(device), UNROLLS: T === "float" });
}

/** `x` in the dtype that the filter must be computed in. */
export function inWorkingDType(name: string, x: Stream, { needsFloat64 }: Cascade): Stream {
  if (needsFloat64 && !x.device.info.doubles)
    throw new LimitError(
      `${name}: these sections amplify rounding errors so much that they need float64, which WebGL1 lacks`,
    );
  return inDType(x, needsFloat64 || x.dtype === "float64" ? "float64" : "float32");
}

/**
 * A constant to take from each row, as `[rows, 1]`, so that a large offset does not use up the digits. It makes no sample
 * larger, and is 0 for a row that crosses 0.
 */
export function offsetsOf(x: Stream): Stream {
  const offsets: Stream = kernelsFor(x).nearestZero.over([x.shape[0], 1])(x);
  return offsets.isfinite().where(offsets, 0).compute();
}

/** A matrix, as a list of columns, to a power that is a power of two. */
function powerOf(m: Matrix, power: number): Matrix {
  if (power === 1) return m;
  const square = m.map((column) => column.map((_, i) => column.reduce((sum, value, k) => sum + value * m[k][i], 0)));
  return powerOf(square, power / 2);
}

/** The state before each element, from the state before the first and what each would leave from rest. */
function startsOf(first: Stream, ends: Stream, transition: Matrix): Stream {
  const [[rows, count], radix] = [ends.shape, radixOf(ends.device)];
  const { merge, spread } = kernelsFor(ends);
  const groupsOf = (): Stream => merge.over([rows, Math.ceil(count / radix)])(ends, ...transition);
  const groupStarts = count <= radix ? first : startsOf(first, groupsOf(), powerOf(transition, radix));
  return spread.over([rows, count])(groupStarts, ends, ...transition);
}

export interface Run {
  /** The `[rows, 1, 4]` state that the two sections from this one on start from. */
  readonly startOf: (section: number) => Stream;
  /** `[rows, 1]` numbers to take from the samples, and to add to the results. */
  readonly offsets?: readonly [before: Stream, after: Stream];
  readonly wantsStates?: boolean;
}

/** Filters the rows of `x`. If wanted, it also gives the last state of each two sections. */
export function runSections(sections: readonly Section[], x: Stream, run: Run): { y: Stream; states: Stream[] } {
  const gpu = x.device;
  const [rows, n] = x.shape;
  const count = Math.ceil(n / BLOCK);
  const { split, fromRest, apply, finish, join } = kernelsFor(x);
  const [before, after] = run.offsets ?? Array(2).fill(gpu.zeros([1, 1], x.dtype));
  let quarters: readonly Stream[] = split.over([rows, count])(x, before);
  const states: Stream[] = [];
  for (let i = 0; i < sections.length; i += 2) {
    const pair = sections.slice(i, i + 2);
    const constants = pair.flatMap((s) => [
      [s.q, s.coupling, s.p],
      [s.toU, s.toV, s.direct],
    ]);
    const unit = (k: number): number[] => [0, 0, 0, 0].with(k, 1);
    const step = [0, 1, 2, 3].map((k) => stepOf(pair, unit(k)));
    const inputs = quarters;
    const results = gpu.scope(() => {
      const starts = startsOf(run.startOf(i), fromRest(...inputs, ...constants), powerOf(step, BLOCK));
      const outputs: Stream[] = [...apply(...inputs, starts, ...constants)];
      if (!run.wantsStates) return outputs;
      const last = [...inputs, starts].map((stream) => stream.slice([0, count - 1]));
      return [...outputs, finish(...last, n - BLOCK * (count - 1), ...constants)];
    });
    for (const input of inputs) input.dispose();
    quarters = results.slice(0, 4);
    states.push(...results.slice(4));
  }
  const y: Stream = join
    .over([rows, Math.ceil(n / 4)])(...quarters, after)
    .reshape([rows, -1]);
  for (const quarter of quarters) quarter.dispose();
  return { y: n % 4 ? y.slice(null, [rows, n]) : y, states };
}
