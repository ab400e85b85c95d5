import type { Builder } from "../ir/core/builder.js";
import type { Block, Op, Value } from "../ir/core/nodes.js";
import { Rewriter, rewrite } from "../ir/core/rewrite.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers } from "./barriers.js";
import exact from "./corrections.br";
import elementary from "./elementary.br";
import { routineFor, routineLibrary } from "./library.js";
import { isAccurate, reassociates, type Trial } from "./probes.js";

/**
 * The operations that are always replaced: GLSL lacks them or leaves some cases undefined, so no probe can pass them.
 */
const ALWAYS_CORRECTED = /^(rem|div_u?int|round|pow|ldexp|log10|atan2|half)/;
/**
 * The operations that the routines in corrections.br assume to be right, which are therefore corrected inside them too.
 */
const RELIED_ON = new Set<Op>(["lt", "le", "eq", "ne", "div", "sqrt"]);
/** A routine's branch of up to this cost becomes a select, so that only a rare and costly path stays a branch. */
const MAX_SPECULATED = 24;

const correctionNamed = routineLibrary(exact + elementary, "corrections.br", MAX_SPECULATED);

/** The name of the routine for `inner`, an operation inside the routine for `outer`, if it may need correcting too. */
function innerName(inner: Value, outer: Value): string | undefined {
  const { op, type, args } = inner;
  if (op === "div" && type === "uint") return "quotient";
  const isReciprocal = op === "div" && args[0].op === "const" && args[0].data === 1;
  return RELIED_ON.has(op) && args[0].type === "float" && op !== outer.op && !isReciprocal
    ? routineFor(inner)
    : undefined;
}

/** Replaces the operations that one driver cannot be trusted with by routines made of those that it can. */
export class Corrector {
  /** Caches whether the driver has each fault, by the name of the routine that corrects it, or "regroups". */
  readonly faults = new Map<string, boolean>();

  /** `trial` runs probes on the driver. Without it, only what every driver needs is corrected. */
  constructor(readonly trial?: Trial) {}

  correct(block: Block): Block {
    const corrected = prune(rewrite(block, (value, args, b) => this.#replace(b, routineFor(value), value, args)));
    return prune(addBarriers(corrected, () => this.#has("regroups", reassociates)));
  }

  #has(fault: string, probe: (trial: Trial) => boolean): boolean {
    const found =
      this.faults.get(fault) ?? (ALWAYS_CORRECTED.test(fault) || (this.trial !== undefined && probe(this.trial)));
    this.faults.set(fault, found);
    return found;
  }

  #replace(b: Builder, name: string, value: Value, args: readonly Value[]): Value | undefined {
    const body = correctionNamed(name);
    if (!body || !this.#has(name, (trial) => !isAccurate(trial, value))) return undefined;
    return new Rewriter(b, (inner, operands) => {
      if (inner.op === "argument") return args[inner.data];
      const needed = innerName(inner, value);
      return needed ? this.#replace(b, needed, inner, operands) : undefined;
    }).run(body)[0];
  }
}
