import { isDouble } from "../../../base/dtype.js";
import { memo } from "../../../base/memo.js";
import { LimitError } from "../../../errors.js";
import type { KernelIR } from "../../../ir/core/kernel.js";
import { computesDoubles, NO_DOUBLES } from "../../../ir/passes/doubles.js";
import { splitDoubles, wordsOf } from "../../../numerics/double.js";
import { constantOperand, type Launch, type LaunchOperand } from "../../launch.js";

const cached = memo<KernelIR>();

/** A launch as a GPU sees it, with two uints for each double. */
export function withoutDoubles<B>(launch: Launch<B>, version: 1 | 2): Launch<B> {
  const kernel = cached(launch.kernel, `${version}`, () => splitDoubles(launch.kernel, version === 2));
  if (kernel === launch.kernel) return launch;
  if (version === 1 && cached(launch.kernel, "computes", () => computesDoubles(launch.kernel)))
    throw new LimitError(`the kernel '${kernel.name}' does ${NO_DOUBLES}`);
  const operands = launch.operands.map(
    (operand): LaunchOperand<B> =>
      !isDouble(operand.dtype)
        ? operand
        : operand.kind === "constant"
          ? constantOperand("uint32", wordsOf(operand.numbers))
          : { ...operand, dtype: "uint32" },
  );
  return { ...launch, kernel, operands };
}
