import { MAX_LENGTH, type Room, type Shape } from "../../backend/backend.js";
import { LimitError } from "../../errors.js";
import { type DType, sizeOf } from "../../ir/kernel.js";
import type { Argument } from "../engine.js";
import { sameShape, showShape } from "../host.js";
import type { Ownership } from "../ownership.js";
import { Node, type Recipe } from "./node.js";

/** Fusion is cut at this many operations an element, with one that is reached at several positions counted for each. */
const MAX_WORK = 160;
/** And where this many operations would be done again at another position, as in a stencil of a stencil. */
const MAX_REPEATED = 24;
/** A cut that would store more than the graph reads must save this many times the work of another. */
const GROWTH_PENALTY = 8;
/** A double takes this many times the code. */
const DOUBLE_WORK = 12;
/** What addressing the output takes, and each stream that is read. */
const OWN_UNIFORMS = 12;
const LEAF_UNIFORMS = 3;

const isFloat64 = ({ dtype }: Node): boolean => dtype === "float64";

/** On WebGL1 an integer may take two uniforms. A pointwise operation has no indices among its numbers. */
const uniformsEach = ({ dtype, recipe }: Node): number =>
  dtype === "float64" ? 4 : dtype === "float32" && recipe?.operation.isPointwise ? 1 : 2;

/** The nodes that one draw would compute and read, and what that takes. */
export class Graph {
  /** Each before its inputs, numbered in the order that they were met. */
  readonly nodes: Node[] = [];
  readonly ids = new Map<Node, number>();
  /** Each distinct shape whose sizes may be asked for. */
  readonly shapes: Shape[] = [];
  work = 0;
  usesAxes = false;
  /** The stored streams, once for each way that they are read. */
  readonly #reads = new Set<number>();
  #uniforms = OWN_UNIFORMS;
  #repeated = 0;
  /** The work that storing each operation's result would save. */
  readonly #savings = new Map<Node, number>();
  /** By way: the nodes that are reached at the root's own position. */
  readonly #seen: Set<Node>[] = [];

  /** The graph of the operands that are lazy. */
  static of(operands: readonly Argument[]): Graph {
    const graph = new Graph();
    for (const [slot, { node, shape }] of operands.entries()) if (node) graph.add(node, shape, slot);
    return graph;
  }

  /** Roots with different `way`s are read differently. */
  add(node: Node, shape: Shape, way = 0): this {
    this.shapeId(shape);
    this.#seen[way] ??= new Set();
    this.#visit(node, this.#seen[way], -1 - way, shape.length);
    return this;
  }

  shapeId(shape: Shape): number {
    const id = this.shapes.findIndex((known) => sameShape(known, shape));
    if (id >= 0) return id;
    this.#uniforms += shape.length;
    return this.shapes.push(shape) - 1;
  }

  fits({ samplers, uniforms }: Room): boolean {
    const isSmall = this.work <= MAX_WORK && this.#repeated <= MAX_REPEATED;
    return isSmall && this.#reads.size <= samplers && this.#uniforms <= uniforms;
  }

  /** Computes the node that saves the most, apart from those `spared`, and says whether there was one. */
  cutOne(spared: readonly Node[]): boolean {
    if (this.#savings.size === 0) return false;
    const sizeOfNode = ({ recipe }: Node): number => sizeOf(recipe?.shape ?? []);
    const large = Math.max(this.largestLeaf + 1, sizeOfNode(this.nodes[0]));
    let best: Node | undefined;
    let most = 0;
    for (const [node, saving] of this.#savings) {
      const worth = sizeOfNode(node) < large ? saving : saving / GROWTH_PENALTY;
      if (worth > most && !spared.includes(node)) [best, most] = [node, worth];
    }
    best?.compute();
    return best !== undefined;
  }

  /** The scalars in the largest stored stream. */
  get largestLeaf(): number {
    return Math.max(0, ...this.nodes.map(({ storage }) => storage?.length ?? 0));
  }

  /** Graphs with one key make the same code. */
  get key(): string {
    let key = "";
    for (const { dtype, recipe } of this.nodes) {
      key += ` ${dtype}`;
      if (!recipe) continue;
      const { operation, shape, inputs } = recipe;
      key += `=${operation.key}(${inputs.map(({ node }) => this.ids.get(node))})`;
      if (!operation.isPointwise) key += [shape, ...inputs.map((input) => input.shape)].map((s) => this.shapeId(s));
    }
    return `${key} ${this.shapes.map(({ length }) => length)}`;
  }

  /** `seen` holds the nodes that have been reached at this position. */
  #visit(node: Node, seen: Set<Node>, way: number, rank: number): void {
    if (seen.has(node)) return;
    seen.add(node);
    const { recipe } = node;
    const isNew = !this.ids.has(node);
    if (isNew) {
      this.ids.set(node, this.nodes.push(node) - 1);
      this.#uniforms += (recipe?.numbers.length ?? 0) * uniformsEach(node);
    }
    if (!recipe) {
      const read = (this.ids.get(node) as number) + way * 2 ** 16;
      if (!this.#reads.has(read)) this.#uniforms += LEAF_UNIFORMS + rank;
      this.#reads.add(read);
      this.work++;
      return;
    }
    const { operation, inputs } = recipe;
    const before = this.work;
    const isDouble = operation.isPointwise && inputs.some((input) => isFloat64(node) || isFloat64(input.node));
    const own = isDouble ? DOUBLE_WORK : (operation.work ?? 1);
    this.work += own;
    if (!isNew && !operation.isFree) this.#repeated += own;
    if (operation.isPointwise) {
      for (const input of inputs) this.#visit(input.node, seen, way, rank);
    } else {
      this.usesAxes ||= inputs[0]?.shape.length !== 0;
      this.shapeId(recipe.shape);
      for (const [i, { node, shape }] of inputs.entries()) {
        const id = this.shapeId(shape);
        // Whole elements are read as the operation itself is, but through a stream of their own width.
        const width = operation.vectors?.inputs[i];
        this.#visit(node, new Set(), width ? way + width / 8 : id, shape.length);
      }
    }
    // Storing a recipe that reads nothing would only add a stream.
    if (inputs.length > 0) this.#savings.set(node, (this.#savings.get(node) ?? 0) + this.work - before);
  }
}

/** A node for a recipe. Its inputs are computed as far as is needed for one draw to do the rest. */
export function derive(ownership: Ownership, dtype: DType, recipe: Recipe): Node {
  const { engine } = ownership;
  if (sizeOf(recipe.shape) > MAX_LENGTH)
    throw new LimitError(`the shape ${showShape(recipe.shape)} has more than the limit of ${MAX_LENGTH} numbers`);
  const node = new Node(ownership, dtype, recipe);
  const { room } = engine.backend;
  // A chain hands its graph on, so that a step costs the same however long the chain is.
  const earlier = recipe.operation.isPointwise ? recipe.inputs.find((input) => input.node.graph)?.node : undefined;
  let graph = (earlier?.graph ?? new Graph()).add(node, recipe.shape);
  if (earlier) earlier.graph = undefined;
  try {
    // Some of an inherited graph may have been computed since, so it is looked at anew before anything is cut.
    for (let isStale = earlier !== undefined; !graph.fits(room) && (isStale || graph.cutOne([node])); isStale = false)
      graph = new Graph().add(node, recipe.shape);
    if (recipe.inputs.length > 0) node.graph = graph;
  } catch (error) {
    node.release();
    throw error;
  }
  return node;
}
