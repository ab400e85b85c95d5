import { TYPED_ARRAYS } from "../../../base/dtype.js";
import type { KernelIR } from "../../../ir/core/kernel.js";
import type { Numbers, Trial } from "../../../numerics/experiments.js";
import type { Backend } from "../../backend.js";
import { bufferOperand, type DeviceBuffer, shapeOperand } from "../../launch.js";

function draw(backend: Backend, kernel: KernelIR, input: Numbers, output: Numbers): void {
  const count = input.length / 4;
  const shape = [count];
  const [from, to] = kernel.slots;
  const held: DeviceBuffer[] = [backend.upload(from.dtype, input)];
  try {
    const operands = [bufferOperand(from.dtype, shape, held[0]), shapeOperand(to.dtype, shape)];
    const { outputs, statuses } = backend.run({ kernel, shape, count, operands });
    held.push(...outputs, ...statuses.map(({ buffer }) => buffer));
    backend.read(held[1], output);
  } finally {
    for (const buffer of held) backend.release(buffer);
  }
}

/** Lets the corrector try the driver. A trial is not the user's work, so it is left out of their counts and budget. */
export function trialOn(backend: Backend): Trial {
  return (kernel, input) => {
    const { accounting } = backend;
    const { draws, compiles } = accounting.stats;
    const { maxBytes } = accounting;
    const raw = { ...kernel, isRaw: true };
    const output = new TYPED_ARRAYS[kernel.slots[1].dtype](input.length) as Numbers;
    accounting.maxBytes = Infinity;
    try {
      draw(backend, raw, input, output);
      return output;
    } finally {
      accounting.maxBytes = maxBytes;
      Object.assign(accounting.stats, { draws, compiles });
    }
  };
}
