// Puts the recipes of a launch's lazy operands into its kernel, in place of the reads.

import type { Room, Shape } from "../../backend/backend.js";
import { clampIndex, elementAt, unravel } from "../../ir/address.js";
import { Builder } from "../../ir/builder.js";
import { type KernelIR, makeSlot, type Slot, STORED_AS, STORED_IN, sizeOf } from "../../ir/kernel.js";
import { memo } from "../../ir/memo.js";
import { contains, DOMAIN, times, type Value } from "../../ir/nodes.js";
import { prune } from "../../ir/prune.js";
import { Rewriter } from "../../ir/rewrite.js";
import { decode } from "../../ir/specialise.js";
import { type Argument, plainArgument } from "../engine.js";
import { Graph } from "./graph.js";
import type { Node, Operation, Recipe, Site } from "./node.js";

/** A recipe that this many draws have computed is stored, unless that takes more memory than its inputs do. */
const MAX_FUSIONS = 3;

/** A position in the graph's shape number `shape`. */
interface Place {
  readonly shape: number;
  readonly indices: readonly Value[];
  readonly flat: Value;
  readonly vector?: Vector;
  readonly values: Map<Node, Value>;
}

/** A place as a component of the element number `element`, among elements of `width` scalars. */
interface Vector {
  readonly width: number;
  readonly component: number;
  readonly element: Value;
  /** The consumer's shape, where this is its own element, which is read with no addressing. */
  readonly own?: number;
}

type Bind = (graph: Graph) => Argument;

const scalarShape = (shape: Shape, { width }: Slot): Shape => (width > 1 ? [...shape, width] : shape);

/** Builds the kernel from the first graph that has its key. The slots that it adds are bound anew for each graph. */
class Fuser {
  readonly b = new Builder();
  readonly slots: Slot[];
  readonly binds: Bind[] = [];
  readonly #added = new Map<string, number>();
  readonly #roots = new Map<string, Place>();

  constructor(
    readonly graph: Graph,
    kernel: KernelIR,
  ) {
    this.slots = [...kernel.slots];
  }

  /** What a read of the lazy operand in `slot` gives. `isWhole` says that none of its axes is repeated. */
  read({ op, type, slot, data }: Value, args: readonly Value[], { node, shape }: Argument, isWhole: boolean): Value {
    const { b, graph } = this;
    const { width } = this.slots[slot];
    const key = `${op} ${op === "element" ? `${graph.shapeId(shape)} ${width}` : slot} ${data} ${args.map(({ id }) => id)}`;
    let place = this.#roots.get(key);
    if (!place) {
      const indices = times(shape.length, (axis) => {
        if (op === "element") return b.source("indexof", "int", slot, axis);
        return op === "peek" ? args[axis] : clampIndex(b, args[axis], b.source("size", "int", slot, axis));
      }).reverse();
      if (width > 1) indices.push(b.int(data));
      place = this.#place(graph.shapeId(scalarShape(shape, this.slots[slot])), indices);
      if (op === "element") {
        const element = isWhole ? b.source("flat", "int", DOMAIN) : b.op("quotient", place.flat, width);
        place = this.#within(place, { width, component: data, element, own: graph.shapeId(shape) });
      }
      this.#roots.set(key, place);
    }
    return decode(b, this.#valueAt(node as Node, place), (node as Node).dtype, type);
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

  #place(shape: number, indices: readonly Value[]): Place {
    const sizes = this.#sizes(shape).reverse();
    return { shape, indices, flat: elementAt(this.b, indices.toReversed(), (axis) => sizes[axis]), values: new Map() };
  }

  #within(place: Place, vector: Vector): Place {
    const { b } = this;
    return { ...place, vector, flat: b.op("add", b.op("mul", vector.element, vector.width), vector.component) };
  }

  /** The place of a component of an input, in the element that `place` is in. */
  #beside(site: Site, { operation, inputs }: Recipe, place: Place, input: number, component: number): Place {
    const { width: ownWidth, inputs: widths } = operation.vectors as NonNullable<Operation["vectors"]>;
    const width = widths[input];
    if (width === 1 && ownWidth === 1) return place;
    const { element, own } =
      place.vector?.width === ownWidth
        ? place.vector
        : { element: this.b.op("quotient", place.flat, ownWidth), own: undefined };
    const shape = this.graph.shapeId(inputs[input].shape);
    const key = `beside ${shape} ${width} ${component} ${element.id} ${own}`;
    let beside = this.#roots.get(key);
    if (!beside) {
      const outer = site.indices().slice(0, ownWidth > 1 ? -1 : undefined);
      const indices = width > 1 ? [...outer, this.b.int(component)] : outer;
      beside = this.#within(this.#place(shape, indices), { width, component, element, own });
      this.#roots.set(key, beside);
    }
    return beside;
  }

  #valueAt(node: Node, place: Place): Value {
    let value = place.values.get(node);
    value ??= node.recipe?.operation.build(this.#site(node, node.recipe, place)) ?? this.#load(node, place);
    place.values.set(node, value);
    return value;
  }

  #load(node: Node, { shape, indices, vector }: Place): Value {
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
    const slot = this.#slot(`far ${id} ${shape}`, makeSlot("gather", type, 1, at.length), binders.leaf(id, shape));
    return b.source("peek", type, slot, 0, at);
  }

  #site(node: Node, recipe: Recipe, place: Place): Site {
    const { shape, inputs } = recipe;
    const { b, graph } = this;
    const id = graph.ids.get(node) as number;
    const shapeOf = (input?: number): number => graph.shapeId(input === undefined ? shape : inputs[input].shape);
    const site: Site = {
      b,
      type: STORED_AS[node.dtype],
      flat: () => place.flat,
      indices: () =>
        shapeOf() === place.shape || shape.length === 0
          ? place.indices.slice(0, shape.length)
          : unravel(b, place.flat, this.#sizes(shapeOf()).slice(1).reverse()).reverse(),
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
        this.#valueAt(inputs[input].node, indices ? this.#place(shapeOf(input), indices) : place),
      ownComponent: () => {
        const width = recipe.operation.vectors?.width ?? 1;
        return place.vector?.width === width ? b.int(place.vector.component) : b.op("rest", place.flat, width);
      },
      component: (input, component) =>
        this.#valueAt(inputs[input].node, this.#beside(site, recipe, place, input, component)),
    };
    return site;
  }
}

/** They are made here so that they hold no node of the first graph. */
const binders = {
  shape:
    (shape: number): Bind =>
    (graph) =>
      plainArgument("int32", graph.shapes[shape]),
  leaf:
    (id: number, shape: number): Bind =>
    (graph) =>
      graph.nodes[id].as(graph.shapes[shape]),
  run:
    (id: number, shape: number, width: number): Bind =>
    (graph) =>
      graph.nodes[id].as([sizeOf(graph.shapes[shape]) / width]),
  number:
    (id: number, index: number, { type }: Slot): Bind =>
    (graph) =>
      plainArgument(STORED_IN[type], [], [(graph.nodes[id].recipe as Recipe).numbers[index]]),
};

const cached = memo<KernelIR>();

/** A gather may read an element many times, so only a recipe that is as cheap as a read goes into it. */
function suits(kernel: KernelIR, slot: number, node: Node): boolean {
  const isGathered = (): boolean =>
    contains(kernel.body, (step) => step.kind === "value" && step.op === "gather" && step.slot === slot);
  if (kernel.slots[slot].role === "input" || !cached(kernel, String(slot), isGathered)) return true;
  return new Graph().add(node, []).nodes.every(({ recipe }) => !recipe || recipe.operation.isFree);
}

function isOverused(node: Node): boolean {
  const { recipe, fusions } = node;
  if (!recipe || recipe.operation.isFree || fusions < MAX_FUSIONS) return false;
  return sizeOf(recipe.shape) <= new Graph().add(node, []).largestLeaf;
}

/** What a device has left for fused streams and numbers, beside a launch's own. */
function roomLeft({ samplers, uniforms }: Room, operands: readonly Argument[]): Room {
  const own = operands.filter(({ node }) => !node);
  return {
    samplers: samplers - own.filter(({ buffer }) => buffer).length,
    uniforms: own.reduce((left, { numbers, shape }) => left - 2 * (numbers?.length ?? shape.length + 1), uniforms),
  };
}

/** A launch with no lazy operand, that does the same. What cannot go into it is computed first. */
export function fuse(
  room: Room,
  kernel: KernelIR,
  count: number,
  given: readonly Argument[],
  mayCut: boolean,
): [KernelIR, readonly Argument[]] {
  for (const [slot, { node }] of given.entries()) if (node?.recipe && !suits(kernel, slot, node)) node.compute();
  let operands: Argument[];
  let graph: Graph;
  for (;;) {
    operands = given.map((operand) => operand.node?.as(operand.shape) ?? operand);
    graph = Graph.of(operands);
    const roots = operands.flatMap(({ node }) => node ?? []);
    const overused = graph.nodes.find((node) => (mayCut || !roots.includes(node)) && isOverused(node));
    if (overused) overused.compute();
    else if (graph.fits(mayCut ? roomLeft(room, operands) : room) || !graph.cutOne(mayCut ? [] : roots)) break;
  }
  if (graph.nodes.length === 0) return [kernel, operands];

  const isWhole = operands.map(({ shape }) => sizeOf(shape) === count);
  const roots = operands.map(({ node, shape }, slot) =>
    node
      ? [
          graph.ids.get(node),
          graph.shapeId(shape),
          graph.shapeId(scalarShape(shape, kernel.slots[slot])),
          isWhole[slot],
        ]
      : "",
  );
  const { fused, binds } = cached(kernel, `${roots.join(";")}${graph.key}`, () => {
    const fuser = new Fuser(graph, kernel);
    const yields = new Rewriter(fuser.b, (value, args) => {
      const isRead = value.op === "element" || value.op === "gather" || value.op === "peek";
      return isRead && operands[value.slot].node
        ? fuser.read(value, args, operands[value.slot], isWhole[value.slot])
        : undefined;
    }).run(kernel.body);
    return { fused: { ...kernel, slots: fuser.slots, body: prune(fuser.b.finish(yields)) }, binds: fuser.binds };
  });
  for (const node of graph.nodes) node.fusions++;
  const own = operands.map((operand) => (operand.node ? plainArgument(operand.dtype, operand.shape) : operand));
  return [fused, [...own, ...binds.map((bind) => bind(graph))]];
}
