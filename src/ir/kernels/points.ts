import { type KernelIR, makeSlot } from "../core/kernel.js";
import { defineKernel } from "./define.js";

/** Cells and values → their sums, by blending. It has no body: WebGL2 has a shader for it, and no other back end runs it. */
export const pointsKernel = (): KernelIR =>
  defineKernel(
    "points",
    [makeSlot("input", "int"), makeSlot("input", "float", 4), makeSlot("output", "float", 4)],
    () => [],
  );
