// The code that a kernel becomes, for people to read. It is made for the declared dtypes, with no driver at hand.

import type { KernelIR } from "../ir/core/kernel.js";
import { MAX_LEAVES, makeFold } from "../ir/kernels/fold.js";
import { capturing, type Writer } from "../ir/kernels/writes.js";
import { withStatusOutput } from "../ir/passes/failures.js";
import { type Specialisation, usesAxes } from "../ir/passes/specialise.js";
import { PROFILES } from "./profile.js";

export interface ListedKernel {
  readonly ir: KernelIR;
  readonly isReduce: boolean;
  readonly writers: readonly Writer[];
}

/** Prints each program of a kernel: its main one, and one for each vout or scatter. */
export function listPrograms(
  { ir, isReduce, writers }: ListedKernel,
  print: (kernel: KernelIR, specialisation: Specialisation) => string[],
  prepare = (kernel: KernelIR): KernelIR => kernel,
): string {
  const main = isReduce
    ? [makeFold(ir, 1, 0, MAX_LEAVES, PROFILES.software.foldRounds).kernel]
    : ir.body.yields.length > 0
      ? [ir]
      : [];
  const programs = [...main, ...writers.map((writer) => capturing(ir, writer, 1))].flatMap((given) => {
    const kernel = prepare(withStatusOutput(given));
    const { slots } = kernel;
    const rank = !isReduce && usesAxes(kernel) ? slots.reduce((most, slot) => Math.max(most, slot.rank), 2) : 1;
    return print(kernel, { rank, dtypes: slots.map(({ dtype }) => dtype), repeats: slots.map(() => 0) });
  });
  return programs.join("\n");
}
