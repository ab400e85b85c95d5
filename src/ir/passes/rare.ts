// A select on a rare condition can be shared and moved like any other value. For a GPU it then becomes a branch, which
// holds whatever only its first choice needs.

import { dependencies, reachable } from "../analysis/dependence.js";
import { Builder } from "../core/builder.js";
import { type Block, type Step, type Value, walk } from "../core/nodes.js";
import { Rewriter } from "../core/rewrite.js";
import { isPure } from "../core/semantics.js";

const isRareSelect = (step?: Step): step is Value =>
  step?.kind === "value" && step.op === "select" && step.args[0].op === "rare";

class Brancher extends Rewriter {
  /** `usual` holds the steps that are needed even if no rare condition holds. */
  constructor(readonly usual: ReadonlySet<Step>) {
    super(new Builder());
  }

  /** Selects that follow one another on one condition share a branch. */
  override run({ steps, yields }: Block): Value[] {
    for (let next = 0; next < steps.length; ) {
      const step = steps[next++];
      if (!this.usual.has(step)) continue;
      if (!isRareSelect(step)) this.step(step);
      else {
        const group = [step];
        const joins = (other?: Step): other is Value =>
          isRareSelect(other) &&
          other.args[0] === step.args[0] &&
          other.args.every(({ id, op }) => op === "const" || id < step.id);
        for (let other = steps[next]; joins(other); other = steps[++next]) group.push(other);
        const made = new Map<Value, Value>();
        const choices = (): Value[] => group.map(({ args }) => this.#remake(args[1], made));
        this.setAll(group, this.b.when(this.get(step.args[0]), choices, this.getAll(group.map(({ args }) => args[2]))));
      }
    }
    return this.getAll(yields);
  }

  #remake(value: Value, made: Map<Value, Value>): Value {
    if (value.op === "const" || value.op === "phi" || this.usual.has(value)) return this.get(value);
    const copy =
      made.get(value) ??
      this.b.copy(
        value,
        value.args.map((arg) => this.#remake(arg, made)),
      );
    made.set(value, copy);
    return copy;
  }
}

export function branchOnRare(block: Block): Block {
  const selects: Value[] = [];
  const roots: Step[] = [...block.yields];
  walk(block, (step) => {
    if (isRareSelect(step)) selects.push(step);
    if (step.kind === "value" && isPure(step.op)) return;
    roots.push(step, ...("results" in step ? step.results : []), ...("carried" in step ? step.carried : []));
  });
  if (selects.length === 0) return block;
  const graph = dependencies(block);
  for (const select of selects) graph.set(select, [select.args[0], select.args[2]]);
  const brancher = new Brancher(reachable(graph, roots));
  return brancher.b.finish(brancher.run(block));
}
