// The largest of several statuses is the one that is reported.

import { type KernelIR, makeSlot } from "../core/kernel.js";
import { defineKernel } from "./define.js";

/** `(a, b) → max(a, b)`, over uints. */
export function maxKernel(): KernelIR {
  const slots = [makeSlot("input", "uint"), makeSlot("input", "uint"), makeSlot("output", "uint")];
  return defineKernel("max", slots, (b) => [
    b.op("max", b.source("element", "uint", 0), b.source("element", "uint", 1)),
  ]);
}

/** The maximum of uints, as a reducer. */
export function maxReducer(): KernelIR {
  const slots = [makeSlot("input", "uint"), makeSlot("output", "uint")];
  return defineKernel("max reducer", slots, (b) => [
    b.op("max", b.source("argument", "uint", 0, 0), b.source("argument", "uint", 0, 1)),
  ]);
}
