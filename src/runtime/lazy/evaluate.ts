// Decides which lazy arrays are fused into the draw that needs them, and which are computed and stored first.

import { MAX_LENGTH, type ShaderLimits } from "../../backend/backend.js";
import { shapeOperand } from "../../backend/launch.js";
import type { DType } from "../../base/dtype.js";
import { memo } from "../../base/memo.js";
import { formatShape, type Shape, sizeOf } from "../../base/shape.js";
import { LimitError } from "../../errors.js";
import { type KernelIR, STORED_AS } from "../../ir/core/kernel.js";
import { contains } from "../../ir/core/nodes.js";
import { copyKernel } from "../../ir/kernels/copy.js";
import type { Engine } from "../launch/engine.js";
import type { EngineOperand } from "../launch/operands.js";
import type { Ownership } from "../memory/ownership.js";
import type { Storage } from "../memory/storage.js";
import { fuse, withoutRecipe } from "./fuse.js";
import { FusionGraph } from "./graph.js";
import { type Argument, Node, type Recipe } from "./node.js";

/** A recipe that this many draws have computed is stored, unless that takes more memory than its inputs do. */
const MAX_FUSIONS = 3;

const cached = memo<KernelIR>();
/**
 * The graph of a recipe, kept for the next operation in a chain to extend, so that each step costs the same. All are
 * dropped when a node is computed: they would keep its inputs alive, and with them a loop's whole history.
 */
let graphs = new WeakMap<Recipe, FusionGraph>();

/** By device: the one stream that may hold a lazy array which was written to it. */
export const lastWritten = new WeakMap<Ownership, { readonly node?: Node }>();

/** A gather may read an element many times, so only a recipe that is as cheap as a read goes into it. */
function isWorthFusing(kernel: KernelIR, slot: number, node: Node): boolean {
  const isGathered = (): boolean =>
    contains(kernel.body, (step) => step.kind === "value" && step.op === "gather" && step.slot === slot);
  if (kernel.slots[slot].role === "input" || !cached(kernel, String(slot), isGathered)) return true;
  return new FusionGraph().add(node, []).nodes.every(({ recipe }) => !recipe || recipe.operation.isFree);
}

function isOverused(node: Node): boolean {
  const { recipe, fusions } = node;
  if (!recipe || recipe.operation.isFree || fusions < MAX_FUSIONS) return false;
  return sizeOf(recipe.shape) <= new FusionGraph().add(node, []).largestLeaf;
}

/** What a device has left for fused streams and numbers, beside a launch's own. */
function limitsLeft({ samplers, uniforms }: ShaderLimits, operands: readonly Argument[]): ShaderLimits {
  const left = { samplers, uniforms };
  for (const operand of operands) {
    if (operand.kind === "buffer") left.samplers--;
    if (operand.kind !== "lazy")
      left.uniforms -= 2 * (operand.kind === "constant" ? operand.numbers.length : operand.shape.length + 1);
  }
  return left;
}

/** Stores what was last written, if it can. If not, it stays lazy, and the error is for whoever needs it stored. */
export function tryLastWrite(ownership: Ownership): void {
  const node = lastWritten.get(ownership)?.node;
  lastWritten.delete(ownership);
  try {
    if (node?.recipe) compute(node);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
  }
}

/** What was written to a stream has to be stored anyway, so no draw computes it on the side. Says if there was any. */
function storeWriteIn({ nodes: [{ ownership }], ids }: FusionGraph, spared: readonly Node[]): boolean {
  const node = lastWritten.get(ownership)?.node;
  if (!node?.recipe || !ids.has(node) || spared.includes(node)) return false;
  tryLastWrite(ownership);
  return true;
}

/** Stores the graph's best cut, and says whether it had one. */
function cut(graph: FusionGraph, spared: readonly Node[]): boolean {
  if (storeWriteIn(graph, spared)) return true;
  const node = graph.bestCut(spared);
  if (node) compute(node);
  return node !== undefined;
}

const isEager = (operands: readonly Argument[]): operands is readonly EngineOperand[] =>
  operands.every(({ kind }) => kind !== "lazy");

/**
 * Runs a kernel with its lazy operands fused into it, and gives a storage for each output. What does not fit is
 * computed first; without `mayCutRoots`, that is never one of the operands themselves.
 */
export function launch(
  engine: Engine,
  kernel: KernelIR,
  shape: Shape,
  given: readonly Argument[],
  mayCutRoots = true,
): Storage[] {
  if (isEager(given)) return engine.run(kernel, shape, given);
  if (sizeOf(shape) === 0) return engine.run(kernel, shape, given.map(withoutRecipe));
  for (const [slot, operand] of given.entries()) {
    if (operand.kind === "lazy" && operand.node.recipe && !isWorthFusing(kernel, slot, operand.node))
      compute(operand.node);
  }
  const { shaderLimits } = engine.backend;
  for (;;) {
    const operands = given.map((operand) => (operand.kind === "lazy" ? operand.node.as(operand.shape) : operand));
    if (isEager(operands)) return engine.run(kernel, shape, operands);
    const graph = FusionGraph.of(operands);
    const spared = mayCutRoots ? [] : operands.flatMap((operand) => (operand.kind === "lazy" ? operand.node : []));
    if (storeWriteIn(graph, spared)) continue;
    const overused = graph.nodes.find((node) => !spared.includes(node) && isOverused(node));
    if (overused) compute(overused);
    else if (graph.fits(mayCutRoots ? limitsLeft(shaderLimits, operands) : shaderLimits) || !cut(graph, spared)) {
      const [fused, all] = fuse(kernel, sizeOf(shape), operands, graph);
      return engine.run(fused, shape, all);
    }
  }
}

/** A node's numbers on the device. The storage stays the node's. */
export function compute(node: Node): Storage {
  const { recipe, dtype, ownership } = node;
  if (!recipe) return node.stored();
  const width = recipe.shape.at(-1) === node.width ? node.width : 1;
  const shape = width > 1 ? recipe.shape.slice(0, -1) : recipe.shape;
  const operands = [node.as(shape), shapeOperand(dtype, shape)];
  const [storage] = launch(ownership.engine, copyKernel(STORED_AS[dtype], width), shape, operands, false);
  graphs = new WeakMap();
  return node.store(storage);
}

/** The graph of one of a pointwise recipe's inputs, which that input gives up. */
function inheritGraph({ operation, inputs }: Recipe): FusionGraph | undefined {
  for (const { node } of operation.isPointwise ? inputs : []) {
    const graph = node.recipe && graphs.get(node.recipe);
    if (!graph) continue;
    graphs.delete(node.recipe as Recipe);
    return graph;
  }
  return undefined;
}

/** A node for a recipe. Its inputs are computed as far as is needed for one draw to do the rest. */
export function derive(ownership: Ownership, dtype: DType, recipe: Recipe): Node {
  if (sizeOf(recipe.shape) > MAX_LENGTH)
    throw new LimitError(`the shape ${formatShape(recipe.shape)} has more than the limit of ${MAX_LENGTH} numbers`);
  const node = new Node(ownership, dtype, recipe);
  const { shaderLimits } = ownership.engine.backend;
  let graph = (inheritGraph(recipe) ?? new FusionGraph()).add(node, recipe.shape);
  try {
    while (!graph.fits(shaderLimits) && cut(graph, [node])) graph = new FusionGraph().add(node, recipe.shape);
    if (recipe.inputs.length > 0) graphs.set(recipe, graph);
  } catch (error) {
    node.release();
    throw error;
  }
  return node;
}
