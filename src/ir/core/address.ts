import type { Builder } from "./builder.js";
import type { Value } from "./nodes.js";

export type Size = (axis: number) => Value;

export const clampIndex = (b: Builder, index: Value, size: Value): Value => b.clamp(index, 0, b.op("sub", size, 1));

/** The row-major number of the element at `indices`, whose first entry is for the last axis. */
export function elementAt(b: Builder, indices: readonly Value[], size: Size): Value {
  return indices.reduceRight((outer, index, axis) => b.op("add", b.op("mul", outer, size(axis)), index), b.int(0));
}

export function isInside(b: Builder, indices: readonly Value[], size: Size): Value {
  return indices
    .map((index, axis) => b.op("and", b.op("le", b.int(0), index), b.op("lt", index, size(axis))))
    .reduce((x, y) => b.op("and", x, y));
}

/** The indices of element number `flat`, from the last axis on: for axes of these sizes, and one more outside them. */
export function unravel(b: Builder, flat: Value, sizes: readonly Value[]): Value[] {
  let outer = flat;
  const inner = sizes.map((size) => {
    const rest = b.op("rest", outer, size);
    outer = b.op("quotient", outer, size);
    return rest;
  });
  return [...inner, outer];
}
