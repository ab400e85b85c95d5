import type { ArrayOf, Shape } from "../../backend/backend.js";
import { BrookletError } from "../../errors.js";
import type { Builder } from "../../ir/builder.js";
import { type DType, STORED_AS } from "../../ir/kernel.js";
import type { Scalar, Value } from "../../ir/nodes.js";
import { copyKernel } from "../../ir/plumbing.js";
import { type Argument, dataArgument, plainArgument } from "../engine.js";
import type { Ownership } from "../ownership.js";
import type { Storage } from "../storage.js";
import type { Graph } from "./graph.js";

/** What an operation can ask while it builds one of its numbers. Axes count from the first, as in a shape. */
export interface Site {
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
  /** A number of an input, in its stored type: that at the same position, or at `indices`. Outside its shape it is any. */
  read(input: number, indices?: readonly Value[]): Value;
  /** For an operation on `vectors`: which component of its element this number is. */
  ownComponent(): Value;
  /** And a component of the same element of an input. */
  component(input: number, component: number): Value;
}

export interface Operation {
  /** Operations with one key build the same code from inputs of the same dtypes and ranks. */
  readonly key: string;
  /** Whether it asks for no indices or sizes, and reads its inputs only at its own position. */
  readonly isPointwise: boolean;
  /** Whether it costs no more than a read, so that even a gather is better off computing it. */
  readonly isFree?: boolean;
  /** How much code it takes, where a sum takes 1. */
  readonly work?: number;
  /** Where it maps elements to elements: the scalars in one of its own, and of each input. A table has 0. */
  readonly vectors?: { readonly width: number; readonly inputs: readonly number[] };
  /** Gives the number in its stored type. */
  build(site: Site): Value;
}

/** A node's numbers in some shape. */
export interface View {
  readonly node: Node;
  readonly shape: Shape;
}

export interface Recipe {
  readonly operation: Operation;
  readonly shape: Shape;
  readonly inputs: readonly View[];
  readonly numbers: readonly number[];
}

/** Immutable numbers: on the device, or a recipe for them, or set aside on the host. Freed with its last holder. */
export class Node {
  /** Gone once the numbers are computed. */
  recipe?: Recipe;
  storage?: Storage;
  /** How many draws have computed the recipe on their way. */
  fusions = 0;
  /** Whether a recipe has ever held it. */
  isInput = false;
  /** What the recipe takes, for an operation on this node to take over and extend. */
  graph?: Graph;
  /** How many neighbouring numbers the recipe had best compute together, since they share their work. */
  width = 1;
  #aside?: ArrayOf | Error;
  #holders = 1;

  /** Takes over a storage, or holds the inputs of a recipe. */
  constructor(
    readonly ownership: Ownership,
    readonly dtype: DType,
    source: Storage | Recipe,
  ) {
    if ("operation" in source) {
      this.recipe = source;
      const { vectors, isPointwise } = source.operation;
      this.width = vectors?.width ?? 1;
      for (const [i, { node }] of source.inputs.entries()) {
        node.retain().isInput = true;
        const isAlong = isPointwise || (vectors?.width === 1 && vectors.inputs[i] === 1);
        if (isAlong && node.width > 1) this.width = node.width;
      }
    } else this.#keep(source);
  }

  retain(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) this.#drop();
  }

  /** The numbers on the device, which stay the node's. */
  compute(): Storage {
    this.ownership.touch(this);
    if (this.storage) return this.storage;
    const { engine } = this.ownership;
    const { dtype, recipe } = this;
    if (this.#aside instanceof Error) throw this.#aside;
    const width = recipe?.shape.at(-1) === this.width ? this.width : 1;
    const shape = width > 1 ? recipe?.shape.slice(0, -1) : recipe?.shape;
    const storage = shape
      ? engine.run(copyKernel(STORED_AS[dtype], width), shape, [this.as(shape), plainArgument(dtype, shape)], false)[0]
      : engine.upload(dtype, this.#aside as ArrayOf);
    this.#drop();
    this.#keep(storage);
    this.ownership.suspect(this);
    return storage;
  }

  /** The node as an operand. A recipe is left for the launch to fuse. */
  as(shape: Shape): Argument {
    return this.recipe ? { ...plainArgument(this.dtype, shape), node: this } : dataArgument(this.compute(), shape);
  }

  /** Moves the numbers to the host, where the collector can free them without a turn of the event loop. */
  setAside(): void {
    let aside: ArrayOf | Error;
    try {
      aside = this.ownership.engine.read(this.storage as Storage);
    } catch (error) {
      // A failed loop or a lost device is for whoever reads the numbers. After anything else they are still good.
      if (!(error instanceof BrookletError)) throw error;
      aside = error;
    }
    this.#drop();
    this.#aside = aside;
  }

  #keep(storage: Storage): void {
    this.storage = storage;
    this.ownership.track(this, storage);
  }

  #drop(): void {
    const { storage, recipe } = this;
    this.storage = this.recipe = this.graph = this.#aside = undefined;
    this.width = 1;
    if (storage) {
      this.ownership.forget(this, storage);
      storage.release();
    }
    if (recipe) for (const { node } of recipe.inputs) node.release();
  }
}
