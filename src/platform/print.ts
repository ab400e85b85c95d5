// Prints a stream's numbers in Node, cut short as NumPy does.

import type { ArrayOf, DType } from "../base/dtype.js";
import { type Shape, sizeOf } from "../base/shape.js";
import { times } from "../base/times.js";

/** What printing needs of a stream. */
export interface Printable {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly device: { scope<T>(work: () => T): T };
  take(indices: number[], axis: number): Printable;
  readSync(): ArrayOf;
}

/** A stream with more numbers shows only `EDGE` of them at each end of a long axis. */
const MAX_NUMBERS = 1000;
const EDGE = 3;
const LINE_WIDTH = 80;
const GAP = "...";

/** The fewest digits that tell a float32 from its neighbours. A float64 gets eight decimals. */
function formatNumber(x: number, dtype: DType): string {
  if (dtype === "bool") return `${x !== 0}`;
  if (!dtype.startsWith("float")) return `${x}`;
  if (Object.is(x, -0)) return "-0";
  // Larger floats get an exponent, so that no zeros stand in for digits that are left out.
  const isPlain = Math.abs(x) < (dtype === "float64" ? 2 ** 53 : 1e8);
  if (isPlain && Number.isInteger(x)) return `${x}`;
  const short =
    dtype === "float64"
      ? Number(Math.abs(x) < 1 ? x.toPrecision(8) : x.toFixed(8))
      : (times(9, (i) => Number(x.toPrecision(i + 1))).find((digits) => Math.fround(digits) === x) ?? x);
  return isPlain ? `${short}` : short.toExponential();
}

/** Brackets around the texts, which are in row-major order. `isCut` says which axes lack their middle. */
function layOut(texts: readonly string[], shape: Shape, isCut: readonly boolean[], axis = 0): string {
  if (axis === shape.length) return texts[0];
  const each = texts.length / shape[axis];
  const items = times(shape[axis], (i) => layOut(texts.slice(i * each, (i + 1) * each), shape, isCut, axis + 1));
  if (isCut[axis]) items.splice(EDGE, 0, GAP);
  const indent = " ".repeat(axis + 1);
  const inner = shape.length - axis - 1;
  if (inner > 0) return `[${items.join(`,${"\n".repeat(inner)}${indent}`)}]`;
  const perLine = Math.max(Math.floor((LINE_WIDTH - indent.length) / (texts[0].length + 2)), 1);
  const lines = times(Math.ceil(items.length / perLine), (i) => items.slice(i * perLine, (i + 1) * perLine).join(", "));
  return `[${lines.join(`,\n${indent}`)}]`;
}

function readValues(stream: Printable): string {
  const { shape, dtype } = stream;
  const isCut = shape.map((size) => sizeOf(shape) > MAX_NUMBERS && size > 2 * EDGE);
  const ends = times(2 * EDGE, (i) => (i < EDGE ? i : i - 2 * EDGE));
  // The cut is made on the device, so that only what is shown is read.
  const shown = isCut.reduce((part, cuts, axis) => (cuts ? part.take(ends, axis) : part), stream);
  const texts = Array.from(shown.readSync(), (x) => formatNumber(x, dtype));
  if (texts.length === 0) return "[]";
  const width = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return layOut(
    texts.map((text) => text.padStart(width)),
    shown.shape,
    isCut,
  );
}

/** The lines that follow a stream's heading. Printing never throws: it shows why the numbers cannot be read. */
export function formatValues(stream: Printable): string {
  try {
    return `\n${stream.device.scope(() => readValues(stream))}`;
  } catch (error) {
    return `\n<${error}>`;
  }
}
