import { Builder } from "./builder.js";
import type { Block, Branch, Loop, Step, Value } from "./nodes.js";

/** Gives the replacement of a value from its rewritten arguments, or nothing to keep the operation. */
export type Replace = (value: Value, args: readonly Value[], b: Builder) => Value | undefined;

/** Replays IR into a builder. Every pass is one of these with something replaced. */
export class Rewriter {
  readonly #values = new Map<Value, Value>();

  constructor(
    readonly b: Builder,
    readonly replace?: Replace,
  ) {}

  get(value: Value): Value {
    return value.op === "const" ? this.b.const(value.type, value.data) : (this.#values.get(value) as Value);
  }

  getAll(values: readonly Value[]): Value[] {
    return values.map((value) => this.get(value));
  }

  setAll(values: readonly Value[], replacements: readonly Value[]): void {
    for (const [i, value] of values.entries()) this.#values.set(value, replacements[i]);
  }

  /** Replays a block into the open one, and returns what it yields. */
  run(block: Block): Value[] {
    for (const step of block.steps) this.step(step);
    return this.getAll(block.yields);
  }

  step(step: Step): void {
    if (step.kind === "value") {
      const args = this.getAll(step.args);
      this.#values.set(step, this.replace?.(step, args, this.b) ?? this.b.copy(step, args));
    } else if (step.kind === "exit") {
      const condition = this.get(step.condition);
      const isNever = condition.op === "const" && !condition.data;
      if (!isNever) this.b.add({ kind: "exit", condition, values: this.getAll(step.values) });
    } else {
      this.setAll(step.results, step.kind === "branch" ? this.branch(step) : this.loop(step));
    }
  }

  protected branch({ condition, arms }: Branch): Value[] {
    const test = this.get(condition);
    if (test.op === "const") return this.run(arms[test.data ? 0 : 1]);
    const [yes, no] = arms.map((arm) => this.b.block(false, () => this.run(arm)));
    // A result that is the same from both arms was made before the branch, and needs no join.
    const results = this.b.branch(test, yes, no);
    return results.map((result, i) => (yes.yields[i] === no.yields[i] ? yes.yields[i] : result));
  }

  /** Replays a loop's body until it exits. Its exits must all fold to constants. */
  protected unroll({ initial, carried, body }: Loop): Value[] {
    for (let state = this.getAll(initial); ; state = this.getAll(body.yields)) {
      this.setAll(carried, state);
      for (const step of body.steps) {
        if (step.kind !== "exit") this.step(step);
        else if (this.get(step.condition).data) return this.getAll(step.values);
      }
    }
  }

  protected loop(loop: Loop): Value[] {
    const { b } = this;
    const changes = (_: Value, i: number): boolean => loop.body.yields[i] !== loop.carried[i];
    const initial = this.getAll(loop.initial);
    let carried: Value[] = [];
    const body = b.block(true, () => {
      const tops = initial.map((value, i) => (changes(value, i) ? b.phi(value.type) : value));
      this.setAll(loop.carried, tops);
      carried = tops.filter(changes);
      return this.run(loop.body).filter(changes);
    });
    const results = loop.results.map((result) => b.phi(result.type));
    b.add({ ...loop, initial: initial.filter(changes), carried, body, results });
    return results;
  }
}

export function rewrite(block: Block, replace: Replace): Block {
  const b = new Builder();
  return b.finish(new Rewriter(b, replace).run(block));
}

/** Inlines a function: a block that reads `argument` values. */
export function call(b: Builder, body: Block, args: readonly Value[]): Value[] {
  return new Rewriter(b, (value) => (value.op === "argument" ? args[value.data] : undefined)).run(body);
}
