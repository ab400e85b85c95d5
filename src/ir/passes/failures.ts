// A `fail` step is an effect, which no shader has. One that can never be taken is dropped; the rest become an output.

import { possibleFailures } from "../analysis/possible-failures.js";
import { Builder } from "../core/builder.js";
import { OK } from "../core/failures.js";
import { type KernelIR, makeSlot } from "../core/kernel.js";
import { type Block, type Branch, blocksOf, contains, type Loop, type Step, type Value } from "../core/nodes.js";
import { Rewriter, rewrite } from "../core/rewrite.js";
import { optimise } from "./optimise.js";
import { prune } from "./prune.js";

const isFail = (step: Step): step is Value => step.kind === "value" && step.op === "fail";
const canFail = (block: Block): boolean => contains(block, isFail);

/** Drops the checks that unrolling and interval analysis prove to pass. */
export function dropNeedlessChecks(block: Block): Block {
  if (!canFail(block)) return block;
  // With its branches made selects, a condition such as `i >= 0 && i < 8` is one expression.
  const possible = possibleFailures(optimise({ ...block, yields: [] }, Infinity));
  return prune(rewrite(block, (value, _, b) => (isFail(value) && !possible.has(value.data) ? b.int(0) : undefined)));
}

/** Carries the status of the first failure through the branches and loops that can fail. */
class StatusThreader extends Rewriter {
  status = this.b.const("uint", OK);

  override step(step: Step): void {
    const { b, status } = this;
    if (isFail(step)) {
      const isFirst = b.op("and", this.get(step.args[0]), b.op("eq", status, OK));
      this.status = b.select(isFirst, b.const("uint", step.data), status);
    } else if (!blocksOf(step).some(canFail)) super.step(step);
    else {
      const results = step.kind === "branch" ? this.#branch(step) : this.#loop(step as Loop);
      this.status = results[results.length - 1];
      this.setAll((step as Branch | Loop).results, results);
    }
  }

  #branch({ condition, arms }: Branch): Value[] {
    const before = this.status;
    const [yes, no] = arms.map((arm) =>
      this.b.block(false, () => {
        this.status = before;
        return [...this.run(arm), this.status];
      }),
    );
    return this.b.branch(this.get(condition), yes, no);
  }

  #loop(loop: Loop): Value[] {
    const { b } = this;
    const initial = [...this.getAll(loop.initial), this.status];
    let carried: Value[] = [];
    const body = b.block(true, () => {
      carried = initial.map(({ type }) => b.phi(type));
      this.setAll(loop.carried, carried);
      this.status = carried[loop.carried.length];
      for (const step of loop.body.steps) {
        if (step.kind !== "exit") this.step(step);
        else
          b.add({ ...step, condition: this.get(step.condition), values: [...this.getAll(step.values), this.status] });
      }
      return [...this.getAll(loop.body.yields), this.status];
    });
    const results = [...loop.results, this.status].map(({ type }) => b.phi(type));
    b.add({ ...loop, initial, carried, body, results });
    return results;
  }
}

/** The kernel with a last output for each element's status, or the kernel itself if it cannot fail. */
export function withStatusOutput(kernel: KernelIR): KernelIR {
  if (!canFail(kernel.body)) return kernel;
  const threader = new StatusThreader(new Builder());
  const body = threader.b.finish([...threader.run(kernel.body), threader.status]);
  return { ...kernel, slots: [...kernel.slots, makeSlot("output", "uint")], body };
}
