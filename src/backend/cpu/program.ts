import { emitJavaScript, type Script } from "../../emit/javascript.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import { flattenLoads } from "../../ir/passes/flatten-loads.js";
import { optimise } from "../../ir/passes/optimise.js";
import { type Specialisation, specialise } from "../../ir/passes/specialise.js";

/** A CPU predicts branches well, so only those that cost this little become selects. */
const MAX_SPECULATED = 4;

export function toScript(kernel: KernelIR, specialisation: Specialisation): Script {
  const body = specialise({ ...kernel, body: optimise(kernel.body, MAX_SPECULATED) }, specialisation);
  return emitJavaScript(flattenLoads(body, kernel.slots), kernel.slots, specialisation.rank);
}
