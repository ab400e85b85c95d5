import type { Builder } from "../ir/core/builder.js";
import type { Block, Op, Value } from "../ir/core/nodes.js";
import { Rewriter, rewrite } from "../ir/core/rewrite.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers } from "./barriers.js";
import exact from "./corrections.br";
import elementary from "./elementary.br";
import { library, routineFor } from "./library.js";
import { isSound, regroups, type Trial } from "./probes.js";

/** GLSL lacks these, or leaves some of their cases undefined, so no probe could clear them. */
const ALWAYS = /^(rem|div_u?int|round|pow|ldexp|log10|atan2|half)/;
/** What a correction may rely on, and so is corrected inside it too. */
const RELIED_ON = new Set<Op>(["lt", "le", "eq", "ne", "div", "sqrt"]);
/** Only a rare and costly path stays behind a branch. */
const MAX_SPECULATED = 24;

const correctionNamed = library(exact + elementary, "corrections.br", MAX_SPECULATED);

/** The correction for an operation inside that of `outer`, if it takes one. */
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
  /** Whether the driver has each fault that has been asked about: an operation's, or "regroups". */
  readonly faults = new Map<string, boolean>();

  /** With no driver to try, only what every driver needs is corrected. */
  constructor(readonly trial?: Trial) {}

  correct(block: Block): Block {
    const corrected = prune(rewrite(block, (value, args, b) => this.#replace(b, routineFor(value), value, args)));
    return prune(addBarriers(corrected, () => this.#has("regroups", regroups)));
  }

  #has(fault: string, probe: (trial: Trial) => boolean): boolean {
    const found = this.faults.get(fault) ?? (ALWAYS.test(fault) || (this.trial !== undefined && probe(this.trial)));
    this.faults.set(fault, found);
    return found;
  }

  #replace(b: Builder, name: string, value: Value, args: readonly Value[]): Value | undefined {
    const body = correctionNamed(name);
    if (!body || !this.#has(name, (trial) => !isSound(trial, value))) return undefined;
    return new Rewriter(b, (inner, operands) => {
      if (inner.op === "argument") return args[inner.data];
      const needed = innerName(inner, value);
      return needed ? this.#replace(b, needed, inner, operands) : undefined;
    }).run(body)[0];
  }
}
