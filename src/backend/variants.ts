import { type Shape, sizeAt } from "../base/shape.js";
import type { KernelIR } from "../ir/core/kernel.js";
import { type Specialisation, usesAxes } from "../ir/passes/specialise.js";
import type { Launch } from "./launch.js";

/** The axes along which an input is repeated, as bits. */
function repeatsOf(input: Shape, domain: Shape): number {
  let bits = 0;
  if (input !== domain) {
    for (let axis = 0; axis < domain.length; axis++)
      if (sizeAt(input, axis) !== sizeAt(domain, axis)) bits |= 1 << axis;
  }
  return bits;
}

/** The programs of each kernel, one for each way that its calls specialise it. */
export class Variants<Program> {
  readonly #kernels = new WeakMap<KernelIR, { readonly usesAxes: boolean; readonly programs: Map<string, Program> }>();

  /** `tuning` is whatever else of the launch that `make` specialises on. */
  constructor(
    readonly make: (launch: Launch<unknown>, specialisation: Specialisation) => Program,
    readonly tuning: (launch: Launch<unknown>, rank: number) => string = () => "",
  ) {}

  get(launch: Launch<unknown>): Program {
    const { kernel, operands, shape } = launch;
    let known = this.#kernels.get(kernel);
    if (!known) {
      known = { usesAxes: usesAxes(kernel), programs: new Map() };
      this.#kernels.set(kernel, known);
    }
    const repeats = kernel.slots.map(({ role }, slot) =>
      role === "input" ? repeatsOf(operands[slot].shape, shape) : 0,
    );
    let rank = known.usesAxes ? shape.length : 1;
    let key = "";
    for (let slot = 0; slot < operands.length; slot++) {
      key += operands[slot].dtype;
      if (repeats[slot]) {
        key += `(${repeats[slot]})`;
        rank = shape.length;
      }
    }
    key += rank + this.tuning(launch, rank);
    let program = known.programs.get(key);
    if (!program) {
      program = this.make(launch, { rank, repeats, dtypes: operands.map((operand) => operand.dtype) });
      known.programs.set(key, program);
    }
    return program;
  }
}
