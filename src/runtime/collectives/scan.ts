import { shapeOperand } from "../../backend/launch.js";
import { memo } from "../../base/memo.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { makeFold, type ReducerIR } from "../../ir/kernels/fold.js";
import { makeScan, segmented } from "../../ir/kernels/scan.js";
import type { Engine } from "../launch/engine.js";
import { foldSize } from "../launch/fold-size.js";
import { storedOperand } from "../launch/operands.js";
import { launch } from "../lazy/evaluate.js";
import type { Argument } from "../lazy/node.js";
import { holding, type Storage } from "../memory/storage.js";
import { inputsOf, merged, partials, passOver } from "./reduce.js";

/** The elements in a block: one texel's worth. */
const SCAN_SPAN = 4;

const cached = memo<ReducerIR>();

/**
 * The inclusive scan along one axis, in O(n) work: blocks are folded, their totals scanned, and those handed back.
 * `starts` has an int for each element, which is not 0 where the scan starts again.
 */
export function scanAxis(
  engine: Engine,
  reducer: ReducerIR,
  operands: readonly Argument[],
  given: Shape,
  givenAxis: number,
  starts?: Argument,
): Storage[] {
  const [whole, axis] = merged(given, givenAxis);
  const rank = whole.length;
  const scan = (inputs: readonly Argument[], marks: Argument | undefined, shape: Shape): Storage[] =>
    holding((hold) => {
      const [leaves] = foldSize(engine.backend, SCAN_SPAN, sizeOf(shape), shape[axis]);
      const { up, down, span } = cached(reducer, `${rank} ${axis} ${!starts} ${leaves}`, () => {
        const { kernel, span } = makeFold(starts ? segmented(reducer) : reducer, rank, rank - 1 - axis, leaves, 1);
        return { up: kernel, span, down: makeScan(reducer, rank, rank - 1 - axis, span, starts !== undefined) };
      });
      const blocks = shape.with(axis, Math.ceil(shape[axis] / span));
      const flags = marks ? [{ ...marks, shape }] : [];
      // One block has nothing before it, so any stream can stand in for the totals.
      let before = inputs.map((input) => ({ ...input, shape }));
      if (blocks[axis] > 1) {
        const extra = flags.flatMap((flag) => [flag, shapeOperand("int32")]);
        const folded = launch(engine, up, blocks, [...passOver(reducer, operands, inputs, shape, false), ...extra]);
        const totals = partials(folded.map(hold));
        const sums = scan(totals.slice(0, inputs.length), totals[inputs.length], blocks);
        before = sums.map((storage) => storedOperand(hold(storage), blocks));
      }
      const own = passOver(reducer, operands, inputs, shape, shape === whole);
      return launch(engine, down, shape, [...own, ...before, ...flags]);
    });
  return scan(inputsOf(reducer, operands), starts, whole);
}
