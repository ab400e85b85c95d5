import { Builder } from "./builder.js";
import type { Block, Branch, Loop, Scalar, Value } from "./nodes.js";

export type Parts = readonly Value[];

/** Replays IR with each value turned into several. It is how a type that a GPU lacks is emulated. */
export abstract class Splitter {
  readonly b = new Builder();
  readonly #parts = new Map<Value, Parts>();

  /** The parts of a constant, or of an operation whose arguments have theirs. */
  protected abstract lower(value: Value): Parts;
  /** The types of a phi's parts. */
  protected abstract typesOf(phi: Value): readonly Scalar[];

  /** The parts of `value` in the form that the phi which it flows into has. */
  protected into(value: Value, _phi: Value): Parts {
    return this.partsOf(value);
  }

  protected partsOf(value: Value): Parts {
    return value.op === "const" ? this.lower(value) : (this.#parts.get(value) as Parts);
  }

  /** `loop` is the one whose body the block is. */
  protected run(block: Block, loop?: Loop): void {
    for (const step of block.steps) {
      if (step.kind === "value") this.#parts.set(step, this.lower(step));
      else if (step.kind === "branch") this.#branch(step);
      else if (step.kind === "loop") this.#loop(step);
      else {
        const values = this.#flow(step.values, loop?.results ?? []);
        this.b.add({ kind: "exit", condition: this.partsOf(step.condition)[0], values });
      }
    }
  }

  #flow(values: readonly Value[], phis: readonly Value[]): Value[] {
    return values.flatMap((value, i) => this.into(value, phis[i]));
  }

  #define(phis: readonly Value[]): Value[] {
    return phis.flatMap((phi) => {
      const parts = this.typesOf(phi).map((type) => this.b.phi(type));
      this.#parts.set(phi, parts);
      return parts;
    });
  }

  #branch({ condition, arms, results }: Branch): void {
    const [yes, no] = arms.map((arm) =>
      this.b.block(false, () => {
        this.run(arm);
        return this.#flow(arm.yields, results);
      }),
    );
    this.b.add({
      kind: "branch",
      condition: this.partsOf(condition)[0],
      arms: [yes, no],
      results: this.#define(results),
    });
  }

  #loop(loop: Loop): void {
    const initial = this.#flow(loop.initial, loop.carried);
    let carried: Value[] = [];
    const body = this.b.block(true, () => {
      carried = this.#define(loop.carried);
      this.run(loop.body, loop);
      return this.#flow(loop.body.yields, loop.carried);
    });
    this.b.add({ ...loop, initial, carried, body, results: this.#define(loop.results) });
  }
}
