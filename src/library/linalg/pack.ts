import type { Stream } from "brooklet";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import source from "./pack.br";

/** How many runs (vectors of four) it takes to hold this many numbers. */
export const runsOf = (count: number): number => Math.ceil(count / 4);

interface Packing {
  readonly isTransposed?: boolean;
  /** Gives `[batch, runs, rows, 4]` instead. */
  readonly asPanels?: boolean;
}

/**
 * Packs `[batch, height, width]` as `[batch, rows, runs, 4]`, padded with zeros, so that one fetch reads four numbers.
 */
export function pack(x: Stream, rows: number, runs: number, { isTransposed, asPanels }: Packing = {}): Stream {
  const [batch, height, width] = x.shape;
  if (!isTransposed && !asPanels && height === rows && width === 4 * runs) return x.reshape([batch, rows, runs, 4]);
  const T = BROOK_TYPES[x.dtype];
  const kernels = kernelsOf(x.device, source, { T, T4: `${T}4`, TRANSPOSED: isTransposed ? 1 : 0 });
  return asPanels ? kernels.panels.over([batch, runs, rows])(x) : kernels.rows.over([batch, rows, runs])(x);
}

/** A matrix, as `[rows, runs, 4]`. A batch keeps its first axis. */
export const packMatrix = (x: Stream, rows: number, runs: number): Stream =>
  x.shape.length > 2 ? pack(x, rows, runs) : pack(x.expandDims(0), rows, runs).reshape([rows, runs, 4]);

/** Undoes the packing of the last axes. */
export function unpack(packed: Stream, rows: number, columns: number): Stream {
  const [height, runs] = packed.shape.slice(-3);
  const batch = packed.shape.slice(0, -3);
  const padded = packed.reshape([...batch, height, 4 * runs]);
  if (height === rows && 4 * runs === columns) return padded;
  return padded.slice(null, [...batch, rows, columns]).compute();
}
