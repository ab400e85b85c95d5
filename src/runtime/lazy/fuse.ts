// Puts the recipes of a launch's lazy operands into its kernel, in place of the reads.

import { constantOperand, shapeOperand } from "../../backend/launch.js";
import { memo } from "../../base/memo.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { times } from "../../base/times.js";
import { clampIndex, elementAt, unravel } from "../../ir/core/address.js";
import { Builder } from "../../ir/core/builder.js";
import { type KernelIR, makeSlot, type Slot, STORED_AS, STORED_IN } from "../../ir/core/kernel.js";
import { DOMAIN, type Value } from "../../ir/core/nodes.js";
import { Rewriter } from "../../ir/core/rewrite.js";
import { prune } from "../../ir/passes/prune.js";
import { decode } from "../../ir/passes/specialise.js";
import { type EngineOperand, storedOperand } from "../launch/operands.js";
import type { FusionGraph } from "./graph.js";
import type { Argument, ElementContext, LazyOperand, LazyOperation, Node, Recipe } from "./node.js";

/** A position in the graph's shape number `shape`. */
interface Position {
  readonly shape: number;
  readonly indices: readonly Value[];
  readonly flat: Value;
  readonly vector?: VectorPosition;
  readonly values: Map<Node, Value>;
}

/** A position as a component of the element number `element`, among elements of `width` scalars. */
interface VectorPosition {
  readonly width: number;
  readonly component: number;
  readonly element: Value;
  /** Set if `element` is the one being computed, which needs no address arithmetic. It identifies the shape indexed. */
  readonly own?: number;
}

type Bind = (graph: FusionGraph) => EngineOperand;

const scalarShape = (shape: Shape, { width }: Slot): Shape => (width > 1 ? [...shape, width] : shape);

/** Builds the kernel from the first graph that has its key. The slots that it adds are bound anew for each graph. */
class Fuser {
  readonly b = new Builder();
  readonly slots: Slot[];
  readonly binds: Bind[] = [];
  readonly #added = new Map<string, number>();
  readonly #roots = new Map<string, Position>();

  constructor(
    readonly graph: FusionGraph,
    kernel: KernelIR,
  ) {
    this.slots = [...kernel.slots];
  }

  /** What a read of the lazy operand in `slot` gives. `isWhole` says that none of its axes is repeated. */
  read(
    { id, op, type, slot, data }: Value,
    args: readonly Value[],
    { node, shape }: LazyOperand,
    isWhole: boolean,
  ): Value {
    const { b, graph } = this;
    const { width } = this.slots[slot];
    // A gather is told by its own id, since what a like one made in a branch cannot be used after it.
    const key = op === "element" ? `${graph.shapeId(shape)} ${width} ${data}` : `${id}`;
    let position = this.#roots.get(key);
    if (!position) {
      const indices = times(shape.length, (axis) => {
        if (op === "element") return b.source("indexof", "int", slot, axis);
        return op === "peek" ? args[axis] : clampIndex(b, args[axis], b.source("size", "int", slot, axis));
      }).reverse();
      if (width > 1) indices.push(b.int(data));
      position = this.#position(graph.shapeId(scalarShape(shape, this.slots[slot])), indices);
      if (op === "element") {
        const element = isWhole ? b.source("flat", "int", DOMAIN) : b.op("quotient", position.flat, width);
        position = this.#within(position, { width, component: data, element, own: graph.shapeId(shape) });
      }
      this.#roots.set(key, position);
    }
    return decode(b, this.#valueAt(node, position), node.dtype, type);
  }

  #slot(key: string, slot: Slot, bind: Bind): number {
    let index = this.#added.get(key);
    if (index === undefined) {
      index = this.slots.push(slot) - 1;
      this.binds.push(bind);
      this.#added.set(key, index);
    }
    return index;
  }

  #sizes(shape: number): Value[] {
    const { length } = this.graph.shapes[shape];
    const slot = this.#slot(`shape ${shape}`, makeSlot("constant", "int"), binders.shape(shape));
    return times(length, (axis) => this.b.source("size", "int", slot, length - 1 - axis));
  }

  #position(shape: number, indices: readonly Value[]): Position {
    const sizes = this.#sizes(shape).reverse();
    return { shape, indices, flat: elementAt(this.b, indices.toReversed(), (axis) => sizes[axis]), values: new Map() };
  }

  #within(position: Position, vector: VectorPosition): Position {
    const { b } = this;
    return { ...position, vector, flat: b.op("add", b.op("mul", vector.element, vector.width), vector.component) };
  }

  /** The position of a component of an input, in the element that `position` is in. */
  #beside(
    cx: ElementContext,
    { operation, inputs }: Recipe,
    position: Position,
    input: number,
    component: number,
  ): Position {
    const { width: ownWidth, inputs: widths } = operation.vectors as NonNullable<LazyOperation["vectors"]>;
    const width = widths[input];
    if (width === 1 && ownWidth === 1) return position;
    const { element, own } =
      position.vector?.width === ownWidth
        ? position.vector
        : { element: this.b.op("quotient", position.flat, ownWidth), own: undefined };
    const shape = this.graph.shapeId(inputs[input].shape);
    const key = `beside ${shape} ${width} ${component} ${element.id} ${own}`;
    let beside = this.#roots.get(key);
    if (!beside) {
      const outer = cx.indices().slice(0, ownWidth > 1 ? -1 : undefined);
      const indices = width > 1 ? [...outer, this.b.int(component)] : outer;
      beside = this.#within(this.#position(shape, indices), { width, component, element, own });
      this.#roots.set(key, beside);
    }
    return beside;
  }

  #valueAt(node: Node, position: Position): Value {
    let value = position.values.get(node);
    value ??= node.recipe?.operation.build(this.#cx(node, node.recipe, position)) ?? this.#load(node, position);
    position.values.set(node, value);
    return value;
  }

  #load(node: Node, { shape, indices, vector }: Position): Value {
    const { b } = this;
    const id = this.graph.ids.get(node) as number;
    const type = STORED_AS[node.dtype];
    if (vector) {
      const { own, width, component, element } = vector;
      const key = `whole ${id} ${own} ${width}`;
      if (own !== undefined)
        return b.source(
          "element",
          type,
          this.#slot(key, makeSlot("input", type, width), binders.leaf(id, own)),
          component,
        );
      const slot = this.#slot(key, makeSlot("gather", type, width, 1), binders.run(id, shape, width));
      return b.source("peek", type, slot, component, [element]);
    }
    const at = indices.length > 0 ? indices.toReversed() : [b.int(0)];
    const slot = this.#slot(`indexed ${id} ${shape}`, makeSlot("gather", type, 1, at.length), binders.leaf(id, shape));
    return b.source("peek", type, slot, 0, at);
  }

  #cx(node: Node, recipe: Recipe, position: Position): ElementContext {
    const { shape, inputs } = recipe;
    const { b, graph } = this;
    const id = graph.ids.get(node) as number;
    const shapeOf = (input?: number): number => graph.shapeId(input === undefined ? shape : inputs[input].shape);
    const cx: ElementContext = {
      b,
      type: STORED_AS[node.dtype],
      flat: () => position.flat,
      indices: () =>
        shapeOf() === position.shape || shape.length === 0
          ? position.indices.slice(0, shape.length)
          : unravel(b, position.flat, this.#sizes(shapeOf()).slice(1).reverse()).reverse(),
      sizes: (input) => this.#sizes(shapeOf(input)),
      number: (index, type) => {
        const slot = makeSlot("constant", type);
        return b.source(
          "constant",
          type,
          this.#slot(`number ${id} ${index} ${type}`, slot, binders.number(id, index, slot)),
        );
      },
      read: (input, indices) =>
        this.#valueAt(inputs[input].node, indices ? this.#position(shapeOf(input), indices) : position),
      ownComponent: () => {
        const width = recipe.operation.vectors?.width ?? 1;
        return position.vector?.width === width ? b.int(position.vector.component) : b.op("rest", position.flat, width);
      },
      component: (input, component) =>
        this.#valueAt(inputs[input].node, this.#beside(cx, recipe, position, input, component)),
    };
    return cx;
  }
}

/** These closures are cached with the kernel. Made inside `Fuser`, they would keep its graph and data alive. */
const binders = {
  shape:
    (shape: number): Bind =>
    (graph) =>
      shapeOperand("int32", graph.shapes[shape]),
  leaf:
    (id: number, shape: number): Bind =>
    (graph) =>
      storedOperand(graph.nodes[id].stored(), graph.shapes[shape]),
  run:
    (id: number, shape: number, width: number): Bind =>
    (graph) =>
      storedOperand(graph.nodes[id].stored(), [sizeOf(graph.shapes[shape]) / width]),
  number:
    (id: number, index: number, { type }: Slot): Bind =>
    (graph) =>
      constantOperand(STORED_IN[type], [(graph.nodes[id].recipe as Recipe).numbers[index]]),
};

const cached = memo<KernelIR>();

/** The kernel with the recipes of its lazy operands in it, and its new operands. `graph` is that of `operands`. */
export function fuse(
  kernel: KernelIR,
  count: number,
  operands: readonly Argument[],
  graph: FusionGraph,
): [KernelIR, EngineOperand[]] {
  const isWhole = operands.map(({ shape }) => sizeOf(shape) === count);
  const roots = operands.map((operand, slot) =>
    operand.kind === "lazy"
      ? [
          graph.ids.get(operand.node),
          graph.shapeId(operand.shape),
          graph.shapeId(scalarShape(operand.shape, kernel.slots[slot])),
          isWhole[slot],
        ]
      : "",
  );
  const { fused, binds } = cached(kernel, `${roots.join(";")}${graph.key}`, () => {
    const fuser = new Fuser(graph, kernel);
    const yields = new Rewriter(fuser.b, (value, args) => {
      const isRead = value.op === "element" || value.op === "gather" || value.op === "peek";
      const operand = operands[value.slot];
      return isRead && operand.kind === "lazy" ? fuser.read(value, args, operand, isWhole[value.slot]) : undefined;
    }).run(kernel.body);
    return { fused: { ...kernel, slots: fuser.slots, body: prune(fuser.b.finish(yields)) }, binds: fuser.binds };
  });
  for (const node of graph.nodes) node.fusions++;
  return [fused, [...operands.map(withoutRecipe), ...binds.map((bind) => bind(graph))]];
}

/** A lazy operand whose numbers are not read, or are computed in the kernel, leaves only its shape. */
export const withoutRecipe = (operand: Argument): EngineOperand =>
  operand.kind === "lazy" ? shapeOperand(operand.dtype, operand.shape) : operand;
