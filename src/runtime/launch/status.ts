// A draw that can fail gives a status for each fragment. They are reduced on the device to one number, which travels
// with the data and is looked at only when that is read.

import type { Backend } from "../../backend/backend.js";
import { shapeOperand } from "../../backend/launch.js";
import { memo } from "../../base/memo.js";
import type { Shape } from "../../base/shape.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import { makeFold } from "../../ir/kernels/fold.js";
import { maxKernel, maxReducer } from "../../ir/kernels/max.js";
import { holding, type Storage } from "../memory/storage.js";
import { foldSize, mostLeaves } from "./fold-size.js";
import { type EngineOperand, storedOperand } from "./operands.js";

type Run = (kernel: KernelIR, shape: Shape, operands: readonly EngineOperand[]) => Storage[];

const cached = memo<KernelIR>();

/** The largest of all numbers in `statuses`, of which there is at least one. The caller releases it. */
export function worstStatus(backend: Backend, run: Run, statuses: readonly Storage[]): Storage {
  const reducer = maxReducer();
  const output = shapeOperand("uint32");
  return holding((hold) => {
    const largest = (status: Storage): Storage => {
      if (status.length === 1) return status;
      const size = foldSize(backend, mostLeaves(backend, reducer), status.length);
      const fold = cached(reducer, `${size}`, () => makeFold(reducer, 1, 0, ...size));
      const operands = [storedOperand(status, [status.length]), output];
      return largest(hold(run(fold.kernel, [Math.ceil(status.length / fold.span)], operands)[0]));
    };
    const larger = (a: Storage, b: Storage): Storage =>
      hold(run(maxKernel(), [], [storedOperand(a, []), storedOperand(b, []), output])[0]);
    return statuses.map(largest).reduce(larger).retain();
  });
}
