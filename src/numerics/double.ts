// WebGL has no doubles, so each becomes two uints, low word first as in a Float64Array, with the routines of double.br.

import type { KernelIR, Slot } from "../ir/core/kernel.js";
import { type Block, contains, type Scalar, type Step, type Value } from "../ir/core/nodes.js";
import { call, rewrite } from "../ir/core/rewrite.js";
import { isPure } from "../ir/core/semantics.js";
import { type Parts, Splitter } from "../ir/core/splitter.js";
import { isElementary } from "../ir/passes/doubles.js";
import { optimise } from "../ir/passes/optimise.js";
import source from "./double.br";
import elementary from "./double-elementary.br";
import { functionTest, routineFor, routineLibrary } from "./library.js";
import { turnBits } from "./turn-bits.js";

const routines = /* @__PURE__ */ routineLibrary(
  source + elementary.replace("TURN_BITS", turnBits().join("u,")),
  "double.br",
  Infinity,
);

/** Puts in the routines for the elementary functions of doubles, which leaves only arithmetic on them. */
export const expandElementary = (block: Block): Block =>
  rewrite(block, (value, args, b) =>
    isElementary(value) ? call(b, routines(routineFor(value)) as Block, args)[0] : undefined,
  );

export const wordsOf = (numbers: readonly number[]): number[] => [
  ...new Uint32Array(Float64Array.from(numbers).buffer),
];

class DoubleSplitter extends Splitter {
  constructor(readonly isFunction?: ReturnType<typeof functionTest>) {
    super();
  }

  split(block: Block): Block {
    this.run(block);
    return this.b.finish(block.yields.flatMap((value) => this.partsOf(value)));
  }

  protected typesOf({ type }: Value): Scalar[] {
    return type === "double" ? ["uint", "uint"] : [type];
  }

  protected lower(value: Value): Parts {
    const { b } = this;
    const { op, type, slot, data } = value;
    if (op === "const")
      return type === "double" ? wordsOf([data]).map((word) => b.const("uint", word)) : [b.const(type, data)];
    const parts = value.args.map((arg) => this.partsOf(arg));
    const args = parts.flat();
    if (type !== "double" && args.length === parts.length) return [b.copy(value, args)];
    if (op === "select") return [0, 1].map((word) => b.select(args[0], parts[1][word], parts[2][word]));
    if (op === "fromWords") return args;
    if (op === "lowWord" || op === "highWord") return [args[Number(op === "highWord")]];
    if (!isPure(op)) return [0, 1].map((word) => b.source(op, "uint", slot, 2 * data + word, args));
    const routine = routines(routineFor(value)) as Block;
    if (!this.isFunction?.(value, routine)) return call(b, routine, args);
    const result = b.call(routine, args);
    return type === "double" ? [0, 1].map((word) => b.source("channel", "uint", 0, word, [result])) : [result];
  }
}

const isDouble = (step: Step | Slot): boolean => "type" in step && step.type === "double";

/** The same kernel with uints for doubles, or the kernel itself if it has none. */
export function splitDoubles(kernel: KernelIR, hasFunctions = true): KernelIR {
  if (!kernel.slots.some(isDouble) && !contains(kernel.body, isDouble)) return kernel;
  const slots = kernel.slots.map(
    (slot): Slot => (isDouble(slot) ? { ...slot, type: "uint", dtype: "uint32", width: 2 * slot.width } : slot),
  );
  const body = expandElementary(optimise(kernel.body, 0));
  return { ...kernel, slots, body: new DoubleSplitter(hasFunctions ? functionTest(body) : undefined).split(body) };
}
