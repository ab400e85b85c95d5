import { shapeOperand } from "../../backend/launch.js";
import { memo } from "../../base/memo.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { STORED_IN } from "../../ir/core/kernel.js";
import { type Fold, makeFold, type ReducerIR } from "../../ir/kernels/fold.js";
import type { Engine } from "../launch/engine.js";
import { foldSize, MIN_LEAVES, mostLeaves } from "../launch/fold-size.js";
import { storedOperand } from "../launch/operands.js";
import { launch } from "../lazy/evaluate.js";
import { FusionGraph } from "../lazy/graph.js";
import type { Argument } from "../lazy/node.js";
import { holding, type Storage } from "../memory/storage.js";

/** Data as `outer × length × inner`, where `length` is the axis that is reduced. */
type Layout = readonly [outer: number, length: number, inner: number];

/** From this many results up, a short axis is worth a program with a tree of just its length. */
const MANY = 1024;
/** The most work of a fused expression that one tree repeats, so that its shader stays quick to compile. */
const MAX_TREE_WORK = 256;
/** Below this many elements, a large tree of fused expressions takes far longer to compile than it saves. */
const FEW = 16_384;

const cached = memo<ReducerIR>();

/** `axis` counts from the first. */
function foldOf(reducer: ReducerIR, { length: rank }: Shape, axis: number, leaves: number, rounds: number): Fold {
  const key = `${rank} ${axis} ${leaves} ${rounds}`;
  return cached(reducer, key, () => makeFold(reducer, rank, rank - 1 - axis, leaves, rounds));
}

/** The same data with the axes before `axis` merged, and those after it. */
export function merged(shape: Shape, axis: number): [Shape, number] {
  const [outer, inner] = [shape.slice(0, axis), shape.slice(axis + 1)].map(sizeOf);
  return [[...(outer > 1 ? [outer] : []), shape[axis], ...(inner > 1 ? [inner] : [])], Number(outer > 1)];
}

export const inputsOf = ({ slots }: ReducerIR, operands: readonly Argument[]): Argument[] =>
  operands.filter((_, slot) => slots[slot].role === "input");

export const partials = (storages: readonly Storage[]): Argument[] =>
  storages.map((storage) => storedOperand(storage, []));

/** The operands of one pass. Partial results keep their full precision: only a last pass has the dtypes asked for. */
export function passOver(
  { slots }: ReducerIR,
  operands: readonly Argument[],
  inputs: readonly Argument[],
  shape: Shape,
  isLast: boolean,
): Argument[] {
  let next = 0;
  return slots.map(({ role, type }, slot) => {
    if (role === "input") return { ...inputs[next++], shape };
    return role === "output" && !isLast ? shapeOperand(STORED_IN[type]) : operands[slot];
  });
}

/** Reduces one axis of inputs that have the shape `given` to a single element, and gives a storage for each output. */
export function foldAxis(
  engine: Engine,
  reducer: ReducerIR,
  operands: readonly Argument[],
  given: Shape,
  givenAxis: number,
  isLastAxis = true,
): Storage[] {
  const graph = FusionGraph.of(inputsOf(reducer, operands));
  // An expression that asks for indices would have to divide merged axes apart again.
  let [shape, axis] = graph.usesAxes ? [given, givenAxis] : merged(given, givenAxis);
  const { scalarsPerTexture } = engine.backend;
  const unfused = mostLeaves(engine.backend, reducer);
  let most = Math.max(MIN_LEAVES, Math.min(unfused, 2 ** Math.floor(Math.log2(MAX_TREE_WORK / graph.work))));
  if (graph.work > 0 && sizeOf(shape) < FEW) most = MIN_LEAVES;
  const words = reducer.body.yields.reduce((sum, { type }) => sum + (type === "double" ? 2 : 1), 0);
  let partial: Storage[] | undefined;
  do {
    const length = shape[axis];
    const reads = Math.max(words, partial ? 0 : graph.nodes.filter(({ recipe }) => !recipe).length);
    const [widest, rounds] = foldSize(engine.backend, most, sizeOf(shape), length, reads);
    const isShort = length <= widest && sizeOf(shape) >= MANY * length;
    const stride = sizeOf(shape.slice(axis + 1));
    // A tree whose leaves lie in several textures would need a sampler for each.
    const isFar =
      stride > 1 && Math.min(length, widest * rounds) * stride * reducer.body.yields.length > scalarsPerTexture;
    const leaves = isFar ? 2 : isShort ? 2 ** Math.ceil(Math.log2(Math.max(length, 2))) : widest;
    const { kernel, span } = foldOf(reducer, shape, axis, leaves, isShort || isFar ? 1 : rounds);
    const earlier: Storage[] | undefined = partial;
    const inputs: Argument[] = earlier ? partials(earlier) : inputsOf(reducer, operands);
    const result = shape.with(axis, Math.ceil(length / span));
    try {
      partial = launch(
        engine,
        kernel,
        result,
        passOver(reducer, operands, inputs, shape, isLastAxis && length <= span),
      );
    } finally {
      for (const storage of earlier ?? []) storage.release();
    }
    [shape, axis] = merged(result, axis);
    most = unfused;
  } while (shape[axis] > 1);
  return partial;
}

/** The last axis goes first, which keeps a block's elements in row-major order. */
function layoutsOf(shape: Shape, target: Shape): Layout[] {
  if (sizeOf(target) === 1) return [[1, sizeOf(shape), 1]];
  const layouts: Layout[] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const [outer, length] = [sizeOf(shape.slice(0, axis)) * target[axis], shape[axis] / target[axis]];
    const inner = sizeOf(target.slice(axis + 1));
    // With one result for all later axes, this axis and those are one run of memory.
    if (length > 1) layouts.push([outer, length * (inner === 1 ? (layouts.pop()?.[1] ?? 1) : 1), inner]);
  }
  return layouts.length > 0 ? layouts : [[sizeOf(shape), 1, 1]];
}

/** Reduces each block of `shape` to one element of `target`: a single element, or sizes that divide `shape`. */
export function reduceBlocks(
  engine: Engine,
  reducer: ReducerIR,
  operands: readonly Argument[],
  shape: Shape,
  target: Shape,
): Storage[] {
  const layouts = layoutsOf(shape, target);
  return holding((hold) => {
    let partial: Storage[] | undefined;
    for (const layout of layouts) {
      const args: readonly Argument[] = partial ? passOver(reducer, operands, partials(partial), [], true) : operands;
      partial = foldAxis(engine, reducer, args, ...merged(layout, 1), layout === layouts.at(-1)).map(hold);
    }
    return (partial as Storage[]).map((storage) => storage.retain());
  });
}
