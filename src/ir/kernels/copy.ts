// The kernels that copy all or part of a stream.

import { times } from "../../base/times.js";
import { isInside } from "../core/address.js";
import type { Builder } from "../core/builder.js";
import { type KernelIR, makeSlot } from "../core/kernel.js";
import { DOMAIN, type Scalar, type Value } from "../core/nodes.js";
import { defineKernel } from "./define.js";

const position = (b: Builder, axis: number): Value => b.source("position", "int", DOMAIN, axis);

/** `(start, source) → box`: copies a box out of a stream. `start` is in index order. */
export function cropKernel(type: Scalar, rank: number): KernelIR {
  const slots = [makeSlot("constant", "int", rank), makeSlot("gather", type, 1, rank), makeSlot("output", type)];
  return defineKernel(`crop ${type} ${rank}`, slots, (b) => {
    const indices = times(rank, (axis) => b.op("add", position(b, axis), b.source("constant", "int", 0, axis)));
    return [b.source("peek", type, 1, 0, indices)];
  });
}

/** `(start, box, parent) → parent`: replaces a box of a stream. `start` is in index order. */
export function pasteKernel(type: Scalar, rank: number): KernelIR {
  const box = makeSlot("gather", type, 1, rank);
  const slots = [makeSlot("constant", "int", rank), box, makeSlot("input", type), makeSlot("output", type)];
  return defineKernel(`paste ${type} ${rank}`, slots, (b) => {
    const indices = times(rank, (axis) => b.op("sub", position(b, axis), b.source("constant", "int", 0, axis)));
    const isInBox = isInside(b, indices, (axis) => b.source("size", "int", 1, axis));
    return [b.select(isInBox, b.source("peek", type, 1, 0, indices), b.source("element", type, 2))];
  });
}

/** `(start, source) → elements`: a stream, moved along so that it begins at the element `start`. */
export function shiftKernel(type: Scalar, width: number): KernelIR {
  const slots = [makeSlot("constant", "int"), makeSlot("gather", type, width, 1), makeSlot("output", type, width)];
  return defineKernel(`shift ${type} ${width}`, slots, (b) => {
    const index = b.op("sub", b.source("flat", "int", DOMAIN), b.source("constant", "int", 0));
    return times(width, (k) => b.source("peek", type, 1, k, [index]));
  });
}

/** `source → copy`. With a recipe fused into it, this is what computes a lazy array. */
export function copyKernel(type: Scalar, width = 1): KernelIR {
  const slots = [makeSlot("input", type, width), makeSlot("output", type, width)];
  const name = `expression of ${type}${width > 1 ? width : ""}`;
  return defineKernel(name, slots, (b) => times(width, (k) => b.source("element", type, 0, k)));
}

/** `(index, values, old) → values[index]`, or `old` where the index is negative. */
export function pickKernel(type: Scalar, width: number): KernelIR {
  const own = (["gather", "input", "output"] as const).map((role) => makeSlot(role, type, width, 1));
  return defineKernel(`pick ${type} ${width}`, [makeSlot("input", "int"), ...own], (b) => {
    const index = b.source("element", "int", 0);
    const isOld = b.op("lt", index, 0);
    return times(width, (k) => b.select(isOld, b.source("element", type, 2, k), b.source("peek", type, 1, k, [index])));
  });
}
