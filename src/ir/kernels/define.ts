import { Builder } from "../core/builder.js";
import type { KernelIR, Slot } from "../core/kernel.js";
import type { Value } from "../core/nodes.js";

const made = new Map<string, KernelIR>();

/** Builds a kernel once, since programs are cached by the identity of their kernel. */
export function defineKernel(name: string, slots: readonly Slot[], build: (b: Builder) => Value[]): KernelIR {
  let result = made.get(name);
  if (!result) {
    const b = new Builder();
    result = { name, slots, body: b.finish(build(b)) };
    made.set(name, result);
  }
  return result;
}
