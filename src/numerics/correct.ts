import { LimitError } from "../errors.js";
import type { Builder } from "../ir/core/builder.js";
import type { Block, Op, Value } from "../ir/core/nodes.js";
import { Rewriter, rewrite } from "../ir/core/rewrite.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers } from "./barriers.js";
import exact from "./corrections.br";
import elementary from "./elementary.br";
import { routineFor, routineLibrary } from "./library.js";
import { findErrors, reassociates, type Trial } from "./probes.js";

/**
 * The operations that are always replaced: GLSL lacks them or leaves some cases undefined, so no probe can pass them.
 */
const ALWAYS_CORRECTED = /^(rem|div_u?int|round|pow|ldexp|log10|atan2|half)/;
const COMPARISONS: readonly Op[] = ["lt", "le", "eq", "ne"];
/**
 * The operations that the routines in corrections.br assume to be right, which are therefore corrected inside them too.
 */
const RELIED_ON = new Set<Op>([...COMPARISONS, "div", "sqrt"]);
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

/** Whether the routine for an operation will fold to plain products, which need no trial. */
const isSmallPower = ({ op }: Value, [, y]: readonly Value[]): boolean =>
  op === "pow" && y.op === "const" && [0, 1, 2, 3, 4].includes(y.data);

/** Replaces the operations that one driver cannot be trusted with by routines made of those that it can. */
export class Corrector {
  /** Caches whether the driver has each fault, by the name of the routine that corrects it, or "regroups". */
  readonly faults = new Map<string, boolean>();
  /** The wrong result, if any, of each routine that has been tried. */
  readonly #errors = new Map<string, string | undefined>();

  /** `trial` runs probes on the driver. Without it, only what every driver needs is corrected. */
  constructor(readonly trial?: Trial) {}

  /** Throws if the block needs a routine that the driver gets wrong too. */
  correct(block: Block): Block {
    const corrected = rewrite(block, (value, args, b) => {
      const name = routineFor(value);
      const result = this.#replace(b, name, value, args);
      if (result && result.op !== "const" && !isSmallPower(value, args)) this.#requireAccurate(name, value);
      return result;
    });
    return prune(addBarriers(prune(corrected), this.#regroups));
  }

  readonly #regroups = (): boolean => this.#has("regroups", reassociates);

  #requireAccurate(name: string, value: Value): void {
    if (this.trial && !this.#errors.has(name)) {
      const build = (b: Builder, args: readonly Value[]): Value => this.#replace(b, name, value, args) as Value;
      this.#errors.set(name, findErrors(this.trial, [value], { build, regroups: this.#regroups })[0]);
    }
    const error = this.#errors.get(name);
    if (error)
      throw new LimitError(
        `this GPU's driver computes ${error}, even with Brooklet's correction; use another back end, such as "cpu"`,
      );
  }

  #has(fault: string, probe: (trial: Trial) => boolean): boolean {
    const found =
      this.faults.get(fault) ?? (ALWAYS_CORRECTED.test(fault) || (this.trial !== undefined && probe(this.trial)));
    this.faults.set(fault, found);
    return found;
  }

  /** Most routines need several comparisons, and a draw costs a compile, so one draw tries all four. */
  #isWrong(trial: Trial, value: Value): boolean {
    if (!COMPARISONS.includes(value.op)) return findErrors(trial, [value])[0] !== undefined;
    const values = COMPARISONS.map((op) => ({ ...value, op }));
    const errors = findErrors(trial, values);
    for (const [k, each] of values.entries()) this.faults.set(routineFor(each), errors[k] !== undefined);
    return errors[COMPARISONS.indexOf(value.op)] !== undefined;
  }

  #replace(b: Builder, name: string, value: Value, args: readonly Value[]): Value | undefined {
    const body = correctionNamed(name);
    if (!body || !this.#has(name, (trial) => this.#isWrong(trial, value))) return undefined;
    return new Rewriter(b, (inner, operands) => {
      if (inner.op === "argument") return args[inner.data];
      const needed = innerName(inner, value);
      return needed ? this.#replace(b, needed, inner, operands) : undefined;
    }).run(body)[0];
  }
}
