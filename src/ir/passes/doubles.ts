import type { KernelIR } from "../core/kernel.js";
import { contains, type Step } from "../core/nodes.js";
import { prune } from "./prune.js";

const onDoubles =
  (ops: RegExp) =>
  (step: Step): boolean =>
    step.kind === "value" && step.type === "double" && ops.test(step.op);

export const isElementary = onDoubles(/^(exp|log|pow|a?sin|a?cos|a?tan)/);
const isArithmetic = onDoubles(/^(add|sub|mul|div|r?sqrt)$/);

export const NO_DOUBLES =
  "arithmetic on doubles, which WebGL1 can only store, compare and convert; use float, WebGL2 or the CPU back end";

/** Whether a kernel needs the long routines for doubles. */
export const computesDoubles = ({ body }: Pick<KernelIR, "body">): boolean =>
  contains(prune(body), (step) => isArithmetic(step) || isElementary(step));
