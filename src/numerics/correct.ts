import { LimitError } from "../errors.js";
import { Builder } from "../ir/core/builder.js";
import { type Block, FAST, isRare, type Op, type PureOp, type Value, walk } from "../ir/core/nodes.js";
import { Rewriter, rewrite } from "../ir/core/rewrite.js";
import { isPure } from "../ir/core/semantics.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers, isProduct, type Optimiser } from "./barriers.js";
import exact from "./corrections.br";
import elementary from "./elementary.br";
import type { Experiment, Trial } from "./experiments.js";
import fast from "./fast.br";
import { Faults } from "./faults.js";
import { functionTest, routineFor, routineLibrary } from "./library.js";
import { operationExperiment, regroupingExperiment, type Signature } from "./probes.js";
import shortcuts from "./shortcuts.br";

/** The operations that GLSL lacks, or leaves undefined in some cases, so that no probe can pass them. */
const ALWAYS_CORRECTED = /^(rem|div_u?int|round|pow|ldexp|log10|atan2|half)/;
/** The operations that most drivers get wrong, and those that most GPUs do too. */
const USUALLY_WRONG = /^(exp|log|a?sin|a?cos|a?tan|u?int_from)/;
const APPROXIMATE_ON_GPUS = /^(exp|log|a?sin|a?cos|a?tan|div_float|sqrt)/;
/** The operations that the routines assume to be right, which are therefore corrected inside them too. */
const RELIED_ON = new Set<Op>(["lt", "le", "eq", "ne", "div", "sqrt"]);
/** A routine's branch of up to this cost becomes a select, so that only a costly path stays a branch. */
export const MAX_SPECULATED = 24;

export const SOURCE = exact + elementary + shortcuts + fast;
const routineNamed = routineLibrary(SOURCE, "corrections.br", MAX_SPECULATED);
/** Most kernels need no routine, and should not wait for the source to be parsed. */
const NAMES = new Set(SOURCE.match(/\w+(?=\()/g));

const onFloats = (op: string): Signature => ({
  op: op as Op,
  type: /^(lt|le|eq|ne|isnan|isinf)$/.test(op) ? "bool" : "float",
  args: Array<Signature["args"][number]>(/^(lt|le|eq|ne|min|max|div)$/.test(op) ? 2 : 1).fill({ type: "float" }),
});

/** These are quick to try, and most programs come to need them, so the first probe of floats takes them all. */
const COMMON = "lt le eq ne min max div sqrt".split(" ");
const PROBED = [
  ...COMMON,
  ..."isnan isinf rsqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh".split(" "),
];

/** Whether the routine for an operation will fold to plain products, which need no trial. */
export const isSmallPower = ({ op }: Signature, [, y]: readonly Value[]): boolean =>
  op === "pow" && y.op === "const" && [0, 1, 2, 3, 4].includes(y.data);

/** What the corrections depend on, beside the driver's faults. */
export interface CorrectorOptions {
  /** Whether the driver is taken for a GPU, whose division, roots and elementary functions are approximate. */
  readonly isApproximate?: boolean;
  /** Set where that is to be assumed, and not probed: on a rasteriser that stands in for a GPU. */
  readonly isStandIn?: boolean;
  /** Whether a branch that no fragment takes costs nothing, so that short routines pay. */
  readonly skipsBranches?: boolean;
  /** Whether integers are the driver's own, and shaders have functions of them. */
  readonly hasIntegers?: boolean;
  /** Whether Mesa is free to fuse products with sums. */
  readonly fuses?: boolean;
  /** Whether dividing integers by way of floats is quicker than the driver's own division. */
  readonly hasSlowDivision?: boolean;
}

/** Replaces the operations that one driver cannot be trusted with by routines made of those that it can. */
export class Corrector {
  /** Named by the routine that corrects each, or "regroups". With " fails" after it, the routine is wrong too. */
  readonly faults: Faults;
  /** The corrected body of each function, by its own. */
  readonly #functions = new Map<Block, Block>();
  readonly #optimiser: Optimiser;
  #triesFloats = false;

  /** `trial` runs probes on the driver. Without it, only what every driver needs is corrected. */
  constructor(
    trial?: Trial,
    readonly options: CorrectorOptions = {},
  ) {
    this.faults = new Faults(trial);
    this.#optimiser = { ...options, regroups: this.#regroups };
  }

  /** Throws if the block needs a routine that the driver gets wrong too. */
  correct(block: Block): Block {
    for (;;) {
      let isSettled = false;
      try {
        const corrected = this.#corrected(block);
        isSettled = this.#settle();
        if (isSettled) return corrected;
      } finally {
        if (!isSettled) this.#functions.clear();
      }
    }
  }

  /** The operations on floats that get a routine. Those not yet tried are tried first, if it `mayProbe`. */
  correctedOperations(mayProbe: boolean): string[] {
    const isWrong = (op: string): boolean => this.#isWrong(`${op}_float`, onFloats(op));
    if (!mayProbe) return PROBED.filter((op) => this.faults.known.get(`${op}_float`) ?? this.#isAssumed(`${op}_float`));
    PROBED.forEach(isWrong);
    this.#settle();
    return PROBED.filter(isWrong);
  }

  #settle(): boolean {
    if (this.#triesFloats) {
      for (const op of COMMON) this.#isWrong(`${op}_float`, onFloats(op));
      [false, true].forEach(this.#regroups);
    }
    // The probe's own draw may need a pass that is corrected in turn.
    this.#triesFloats = false;
    return this.faults.settle();
  }

  readonly #regroups = (isInTest: boolean): boolean =>
    this.faults.has(isInTest ? "regroups tests" : "regroups", false, () => {
      this.#triesFloats = true;
      return regroupingExperiment(isInTest);
    });

  #isAssumed(name: string): boolean {
    return ALWAYS_CORRECTED.test(name) || Boolean(this.options.isStandIn && APPROXIMATE_ON_GPUS.test(name));
  }

  #isWrong(name: string, signature: Signature): boolean {
    const guess = USUALLY_WRONG.test(name) || Boolean(this.options.isApproximate && APPROXIMATE_ON_GPUS.test(name));
    const design = (): Experiment => {
      this.#triesFloats ||= signature.args[0].type === "float";
      return operationExperiment(signature);
    };
    return this.#isAssumed(name) || this.faults.has(name, guess, design);
  }

  /** Whether a routine misses its bounds on this driver. */
  #fails(name: string, value: Value): boolean {
    return this.faults.has(`${name} fails`, false, () =>
      operationExperiment(value, {
        subject: name.endsWith("_fast") ? "fast" : "exact",
        optimiser: this.#optimiser,
        build: (b, args) => this.#inline(b, name, value, args),
      }),
    );
  }

  #corrected(block: Block): Block {
    const isFunction = functionTest(block);
    const corrected = rewrite(block, (value, args, b) => {
      if (value.body)
        return b.call(
          this.#function(value.body, (body) => this.#corrected(body)),
          args,
        );
      const name = this.#routineName(value, args);
      if (!name) return undefined;
      const isPlain = isSmallPower(value, args);
      const isCalled = this.options.hasIntegers && !isPlain && isFunction(value, routineNamed(name) as Block);
      const result = isCalled ? this.#call(b, name, value, args) : this.#inline(b, name, value, args);
      if (result.op === "const" || isPlain || !this.#fails(name, value)) return result;
      throw new LimitError(
        `this GPU's driver computes ${this.faults.known.get(`${name} fails`)}, even with Brooklet's correction; use another back end, such as "cpu"`,
      );
    });
    return prune(addBarriers(prune(corrected), this.#optimiser));
  }

  /** The routine that an operation needs, if any. */
  #routineName(value: Value, args: readonly Value[]): string | undefined {
    const { op, data } = value;
    const name = routineFor(value);
    if (!isPure(op) || !NAMES.has(name) || args.every((arg) => arg.op === "const")) return undefined;
    if (!this.#isWrong(name, value)) return undefined;
    if (isSmallPower(value, args)) return name;
    return data === FAST && !this.#fails(`${op}_fast`, value) ? `${op}_fast` : this.#shortened(name, value);
  }

  #shortened(name: string, { op, type }: Value): string {
    const { skipsBranches, hasIntegers } = this.options;
    return skipsBranches && hasIntegers && type === "float" && NAMES.has(`${op}_short`) ? `${op}_short` : name;
  }

  #inline(b: Builder, name: string, outer: Value, given: readonly Value[]): Value {
    const body = routineNamed(name) as Block;
    const isFast = name.endsWith("_fast");
    // A product would otherwise be fused with the routine's sums, and so be rounded in some uses and not in others.
    const args = given.map((arg) => (!isFast && arg.type === "float" && isProduct(arg) ? b.op("opaque", arg) : arg));
    const inRareArm = new Set<unknown>();
    walk(body, (step) => step.kind === "branch" && isRare(step) && walk(step.arms[0], (inner) => inRareArm.add(inner)));
    return new Rewriter(b, (inner, operands) => {
      const { op, type } = inner;
      if (op === "argument") return args[inner.data];
      if (op === "div" && type === "uint") {
        // A driver turns a division by a constant into a product.
        const isSlow = this.options.hasSlowDivision && this.options.hasIntegers && operands[1].op !== "const";
        return isSlow || this.#isWrong("quotient", inner) ? this.#inline(b, "quotient", inner, operands) : undefined;
      }
      if (inner.args[0]?.type !== "float") return undefined;
      const own = routineFor(inner);
      const isReciprocal = op === "div" && inner.args[0].op === "const" && inner.args[0].data === 1;
      if (isReciprocal || op === "rsqrt" || (isFast && OWN.test(op))) return b.pure(op as PureOp, type, operands, FAST);
      if (op === outer.op && name.endsWith("_short") && inRareArm.has(inner))
        return this.#call(b, own, inner, operands);
      if (!RELIED_ON.has(op) || op === outer.op || !this.#isWrong(own, inner)) return undefined;
      return this.#inline(b, this.#shortened(own, inner), inner, operands);
    }).run(body)[0];
  }

  #call(b: Builder, name: string, value: Value, args: readonly Value[]): Value {
    const body = this.#function(routineNamed(name) as Block, () => {
      const inner = new Builder();
      const parameters = args.map(({ type }, k) => inner.source("argument", type, 0, k));
      const result = this.#inline(inner, name, value, parameters);
      // A call's result may go into a test.
      return prune(
        addBarriers(prune(inner.finish([result])), { ...this.#optimiser, regroups: () => this.#regroups(true) }),
      );
    });
    return b.call(body, args);
  }

  #function(own: Block, make: (own: Block) => Block): Block {
    const body = this.#functions.get(own) ?? make(own);
    this.#functions.set(own, body);
    return body;
  }
}

/** The operations of a fast routine that are the driver's own, approximate ones. */
const OWN = /^(div|r?sqrt|exp|log|sin|cos)/;
