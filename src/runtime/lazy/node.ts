import type { ArrayOf, DType } from "../../base/dtype.js";
import type { Shape } from "../../base/shape.js";
import { BrookletError } from "../../errors.js";
import type { Builder } from "../../ir/core/builder.js";
import type { Scalar, Value } from "../../ir/core/nodes.js";
import type { Ticket } from "../../platform/collector.js";
import { type EngineOperand, storedOperand } from "../launch/operands.js";
import type { Ownership } from "../memory/ownership.js";
import type { Spillable } from "../memory/spiller.js";
import { Counted, type Storage } from "../memory/storage.js";

/** What a lazy operation can ask for while it builds the IR of one number of its result. Axes count from the first, as in a shape. */
export interface ElementContext {
  readonly b: Builder;
  /** The stored type of this number. */
  readonly type: Scalar;
  /** This number's row-major position. Unlike `indices`, a pointwise operation may use it. */
  flat(): Value;
  indices(): readonly Value[];
  /** The operation's own shape, or that of an input. */
  sizes(input?: number): readonly Value[];
  /** One of the recipe's `numbers`, as a uniform. */
  number(index: number, type: Scalar): Value;
  /** An input's number at this position, or at `indices`, in its stored type. Indices out of range give garbage. */
  read(input: number, indices?: readonly Value[]): Value;
  /** For an operation on `vectors`: which component of its element this number is. */
  ownComponent(): Value;
  /** For an operation on `vectors`: a component of the same element of an input. */
  component(input: number, component: number): Value;
}

export interface LazyOperation {
  /** Operations with one key build the same code from inputs of the same dtypes and ranks. */
  readonly key: string;
  /** Whether it asks for no indices or sizes, and reads its inputs only at its own position. */
  readonly isPointwise: boolean;
  /** Whether it costs no more than a read, so that even a gather is better off computing it. */
  readonly isFree?: boolean;
  /** The shader code that it adds to a fused kernel, counted in additions. */
  readonly work?: number;
  /** For a deferred kernel: the vector width of its result, and of each input. An input that is gathered has 0. */
  readonly vectors?: { readonly width: number; readonly inputs: readonly number[] };
  /** Gives the number in its stored type. */
  build(cx: ElementContext): Value;
}

/** A node's numbers in some shape. */
export interface View {
  readonly node: Node;
  readonly shape: Shape;
}

/** How to compute a lazy array: an operation, its inputs, and the numbers that it takes as uniforms. */
export interface Recipe {
  readonly operation: LazyOperation;
  readonly shape: Shape;
  readonly inputs: readonly View[];
  readonly numbers: readonly number[];
}

/** An operand that has yet to be computed. */
export interface LazyOperand {
  readonly kind: "lazy";
  readonly dtype: DType;
  readonly shape: Shape;
  readonly node: Node;
}

/** What `launch` takes for a slot. */
export type Argument = EngineOperand | LazyOperand;

/** Immutable numbers: on the device, or a recipe for them, or spilled to the host. */
export class Node extends Counted implements Spillable {
  /** Unset once the numbers are computed. */
  recipe?: Recipe;
  storage?: Storage;
  /** How many draws the recipe has been fused into. */
  fusions = 0;
  /** The vector width to compute the recipe in, so that the components of an element share their work. */
  width = 1;
  #spilled?: ArrayOf | Error;
  /** If the node becomes garbage without being released, so does this, and the collector frees the storage. */
  #ticket?: Ticket;

  /** Takes over a storage, or holds the inputs of a recipe. */
  constructor(
    readonly ownership: Ownership,
    readonly dtype: DType,
    source: Storage | Recipe,
  ) {
    super();
    if ("operation" in source) {
      this.recipe = source;
      const { vectors, isPointwise } = source.operation;
      this.width = vectors?.width ?? 1;
      for (const [i, { node }] of source.inputs.entries()) {
        ownership.spiller.add(node.retain());
        const isAlong = isPointwise || (vectors?.width === 1 && vectors.inputs[i] === 1);
        if (isAlong && node.width > 1) this.width = node.width;
      }
    } else this.#keep(source);
  }

  /** The storage of a node that has no recipe, brought back if it was spilled. It stays the node's. */
  stored(): Storage {
    this.ownership.spiller.touch(this);
    if (this.storage) return this.storage;
    if (this.#spilled instanceof Error) throw this.#spilled;
    return this.store(this.ownership.engine.upload(this.dtype, this.#spilled as ArrayOf));
  }

  /** Takes over the storage that holds the node's numbers, in place of a recipe or a spilled copy. */
  store(storage: Storage): Storage {
    this.drop();
    this.#keep(storage);
    this.ownership.spiller.add(this);
    return storage;
  }

  /** The node as an argument. A recipe is left for the launch to fuse. */
  as(shape: Shape): Argument {
    return this.recipe ? { kind: "lazy", dtype: this.dtype, shape, node: this } : storedOperand(this.stored(), shape);
  }

  /** Moves the numbers to the host, where the collector can free them without a turn of the event loop. */
  spillToHost(): void {
    let spilled: ArrayOf | Error;
    try {
      spilled = this.ownership.engine.read(this.storage as Storage);
    } catch (error) {
      // A failed loop or a lost device is for whoever reads the numbers. After anything else they are still good.
      if (!(error instanceof BrookletError)) throw error;
      spilled = error;
    }
    this.drop();
    this.#spilled = spilled;
  }

  protected drop(): void {
    const { ownership, storage, recipe } = this;
    ownership.spiller.remove(this);
    if (this.#ticket) ownership.collector.forget(this.#ticket);
    this.storage = this.recipe = this.#spilled = this.#ticket = undefined;
    this.width = 1;
    storage?.release();
    if (recipe) for (const { node } of recipe.inputs) node.release();
  }

  #keep(storage: Storage): void {
    this.storage = storage;
    this.#ticket = this.ownership.collector.watch(storage);
  }
}
