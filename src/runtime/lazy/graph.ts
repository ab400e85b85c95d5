import type { ShaderLimits } from "../../backend/backend.js";
import { isDouble } from "../../base/dtype.js";
import { type Shape, sameShape, sizeOf } from "../../base/shape.js";
import type { Argument, Node } from "./node.js";

/** Fusion is cut at this many operations an element, with one that is reached at several positions counted for each. */
const MAX_WORK = 160;
/** It is also cut where this many operations would be done again at another position, as in a stencil of a stencil. */
const MAX_REPEATED = 24;
/** A cut that would store more than the graph reads must save this many times the work of another. */
const GROWTH_PENALTY = 8;
/** An operation on doubles takes this many times the code of one on floats. */
const DOUBLE_WORK = 12;
/** The uniforms that addressing the output takes, and that each stream which is read takes. */
const OWN_UNIFORMS = 12;
const LEAF_UNIFORMS = 3;

/** On WebGL1 an integer may take two uniforms. A pointwise operation has no indices among its numbers. */
const uniformsEach = ({ dtype, recipe }: Node): number =>
  isDouble(dtype) ? 4 : dtype === "float32" && recipe?.operation.isPointwise ? 1 : 2;

/** How a stream is addressed. A stream that is read in two ways is bound twice. */
type Access = string;
/** As the kernel reads one of its slots. */
const asSlot = (slot: number): Access => `slot ${slot}`;
/** At computed indices into the graph's shape number `shape`. */
const byIndices = (shape: number): Access => `shape ${shape}`;
/** At the same element as `outer`, in a stream of vectors. */
const asVectors = (outer: Access, width: number): Access => `${outer} by ${width}`;

/** The nodes that one draw would compute and read, and what that takes. */
export class FusionGraph {
  /** The nodes in the order that they were met, so each before its inputs. `ids` holds their places. */
  readonly nodes: Node[] = [];
  readonly ids = new Map<Node, number>();
  /** Each distinct shape whose sizes may be asked for. */
  readonly shapes: Shape[] = [];
  work = 0;
  usesAxes = false;
  /** The stored streams, once for each access. Each takes a sampler. */
  readonly #reads = new Set<string>();
  #uniforms = OWN_UNIFORMS;
  #repeated = 0;
  /** The work that storing each operation's result would save. */
  readonly #savings = new Map<Node, number>();
  /** By the root's slot: the nodes that are reached at that root's own position. */
  readonly #seen: Set<Node>[] = [];

  /** The graph of the operands that are lazy. */
  static of(operands: readonly Argument[]): FusionGraph {
    const graph = new FusionGraph();
    for (const [slot, operand] of operands.entries())
      if (operand.kind === "lazy") graph.add(operand.node, operand.shape, slot);
    return graph;
  }

  /** Adds the expression that fills one slot of a kernel. */
  add(node: Node, shape: Shape, slot = 0): this {
    this.shapeId(shape);
    this.#seen[slot] ??= new Set();
    this.#visit(node, this.#seen[slot], asSlot(slot), shape.length);
    return this;
  }

  shapeId(shape: Shape): number {
    const id = this.shapes.findIndex((known) => sameShape(known, shape));
    if (id >= 0) return id;
    this.#uniforms += shape.length;
    return this.shapes.push(shape) - 1;
  }

  fits({ samplers, uniforms }: ShaderLimits): boolean {
    const isSmall = this.work <= MAX_WORK && this.#repeated <= MAX_REPEATED;
    return isSmall && this.#reads.size <= samplers && this.#uniforms <= uniforms;
  }

  /** The node whose storing would save the most work, apart from those `spared`. */
  bestCut(spared: readonly Node[]): Node | undefined {
    if (this.#savings.size === 0) return undefined;
    const sizeOfNode = ({ recipe }: Node): number => sizeOf(recipe?.shape ?? []);
    const large = Math.max(this.largestLeaf + 1, sizeOfNode(this.nodes[0]));
    let best: Node | undefined;
    let most = 0;
    for (const [node, saving] of this.#savings) {
      const worth = sizeOfNode(node) < large ? saving : saving / GROWTH_PENALTY;
      if (worth > most && !spared.includes(node)) [best, most] = [node, worth];
    }
    return best;
  }

  /** The scalars in the largest stored stream. */
  get largestLeaf(): number {
    return Math.max(0, ...this.nodes.map(({ storage }) => storage?.length ?? 0));
  }

  /** Graphs with equal keys make the same code. */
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
  #visit(node: Node, seen: Set<Node>, access: Access, rank: number): void {
    if (seen.has(node)) return;
    seen.add(node);
    const { recipe } = node;
    const isNew = !this.ids.has(node);
    if (isNew) {
      this.ids.set(node, this.nodes.push(node) - 1);
      this.#uniforms += (recipe?.numbers.length ?? 0) * uniformsEach(node);
    }
    if (!recipe) {
      const read = `${this.ids.get(node)} ${access}`;
      if (!this.#reads.has(read)) this.#uniforms += LEAF_UNIFORMS + rank;
      this.#reads.add(read);
      this.work++;
      return;
    }
    const { operation, inputs } = recipe;
    const before = this.work;
    const isEmulated =
      operation.isPointwise && inputs.some((input) => isDouble(node.dtype) || isDouble(input.node.dtype));
    const own = (isEmulated ? DOUBLE_WORK : 1) * (operation.work ?? 1);
    this.work += own;
    if (!isNew && !operation.isFree) this.#repeated += own;
    if (operation.isPointwise) {
      for (const input of inputs) this.#visit(input.node, seen, access, rank);
    } else {
      this.usesAxes ||= inputs[0]?.shape.length !== 0;
      this.shapeId(recipe.shape);
      for (const [i, { node, shape }] of inputs.entries()) {
        const id = this.shapeId(shape);
        const width = operation.vectors?.inputs[i];
        this.#visit(node, new Set(), width ? asVectors(access, width) : byIndices(id), shape.length);
      }
    }
    // Storing a recipe that reads nothing would only add a stream.
    if (inputs.length > 0) this.#savings.set(node, (this.#savings.get(node) ?? 0) + this.work - before);
  }
}
