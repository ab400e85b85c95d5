/// <reference lib="esnext.disposable" preserve="true" />

import { formatValues } from "#platform";
import { type ArrayOf, type DType, isFloat, type ResultArray, TYPED_ARRAYS } from "../base/dtype.js";
import { doubledAxisHint, formatShape, type Shape, sameShape, sizeOf } from "../base/shape.js";
import { times } from "../base/times.js";
import { ArgumentError, DisposedError, ShapeError } from "../errors.js";
import type { StreamArrays } from "./arrays/types.js";
import type { Precision } from "./call/precision.js";
import type { RunWriter } from "./collectives/writes.js";
import type { Device } from "./device.js";
import {
  checkDType,
  checkShape,
  describe,
  type HostArray,
  type HostData,
  inspect,
  inspectAs,
  isTypedArray,
  tagOf,
} from "./host/data.js";
import { limitArities } from "./host/options.js";
import type { StreamTexture } from "./interop/textures.js";
import type { Engine } from "./launch/engine.js";
import { assign, type Write } from "./lazy/assign.js";
import { Cell } from "./lazy/cell.js";
import { type Box, meet } from "./lazy/domain.js";
import { compute, derive } from "./lazy/evaluate.js";
import { Node, type Recipe, type View } from "./lazy/node.js";
import { converted, stretched } from "./lazy/recipes.js";
import { asRead, type Ownership } from "./memory/ownership.js";
import { holding, type Storage } from "./memory/storage.js";

/** A number, or arrays of the same again. */
export type Nested = number | Nested[];

/** What a stream can be read into. It may be on shared memory. */
type ReadTarget<D extends DType> = ArrayOf<D> | (D extends "uint8" | "bool" ? Uint8ClampedArray : never);

/** The shape and dtype of a stream that is to be made. @internal */
export type Wanted = readonly [shape: Shape, dtype: DType];

/** What a device offers if its kernels can write anywhere, and its streams are in the host's memory. @internal */
export interface Direct {
  readonly runWriter: RunWriter;
  /** See `loopOnHost`. */
  loop(inputs: readonly Stream[], results: readonly Wanted[], loop: (...arrays: ArrayOf[]) => void): Stream[];
}

/** The parts of a device that its streams use. @internal */
export interface Runtime {
  readonly precision: Precision;
  readonly direct?: Direct;
  readonly engine: Engine;
  readonly ownership: Ownership;
  readonly device: Device;
}

// biome-ignore lint/correctness/noUnusedVariables: a merged interface repeats the class's parameters
export interface Stream<D extends DType = DType> extends StreamArrays {}

/** An array on a device. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: arrays/install.ts adds the methods
export class Stream<D extends DType = DType> {
  readonly shape: Shape;
  readonly dtype: D;
  readonly #runtime: Runtime;
  /** @internal */
  readonly cell: Cell;
  /** For a domain: its part of the cell. */
  readonly #box?: Box;
  #isDisposed = false;

  static {
    limitArities(Stream.prototype, {
      ...{ item: 0, toArray: 0, toString: 0, compute: 0, dispose: 0, read: 1, readSync: 1, write: 1 },
      ...{ reshape: 1, astype: 1, stretch: 1, texture: 1, domain: 2 },
    });
    // JavaScript would take a stream for NaN, a string or an empty array.
    const refuse = (): never => {
      throw new ArgumentError(
        "a stream is not a number or an array; write s.add(1), s.mul(2) or s.size, or use await s.read()",
      );
    };
    const [method, property] = [{ value: refuse }, { get: refuse }];
    Object.defineProperties(Stream.prototype, {
      valueOf: method,
      [Symbol.iterator]: method,
      length: property,
      0: property,
    });
  }

  /** Takes over a node, or shares the cell of another stream. @internal */
  constructor(runtime: Runtime, shape: Shape, source: Node | Cell, box?: Box) {
    this.#runtime = runtime;
    this.shape = shape;
    this.#box = box;
    this.cell = source instanceof Cell ? source : runtime.ownership.adopt(new Cell(source));
    this.dtype = this.cell.node?.dtype as D;
  }

  /** A lazy stream. @internal */
  static from<D extends DType>(runtime: Runtime, dtype: D, recipe: Recipe): Stream<D> {
    return new Stream(runtime, recipe.shape, derive(runtime.ownership, dtype, recipe));
  }

  /** The contents of a checked stream, or host data on the device. The caller releases the node. @internal */
  static nodeOf({ engine, ownership }: Runtime, source: Stream | HostData): Node {
    if (!(source instanceof Stream))
      return new Node(ownership, source.dtype, engine.upload(source.dtype, source.flatten()));
    return source.cell.contents(source.#box);
  }

  /** @internal */
  static runtimeOf(stream: Stream): Runtime {
    return stream.#runtime;
  }

  get device(): Device {
    return this.#runtime.device;
  }

  /** How many numbers it holds. */
  get size(): number {
    return sizeOf(this.shape);
  }

  get [Symbol.toStringTag](): string {
    return "Stream";
  }

  /** The same numbers with the axes reversed. */
  get T(): Stream<D> {
    return this.transpose();
  }

  /** The shape and the dtype. In Node it also reads the numbers, or the first and last few of many. */
  toString(): string {
    return `Stream ${formatShape(this.shape)} ${this.dtype}${formatValues(this)}`;
  }

  /** What `console.log` calls in Node. @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** JSON has no NaN or infinity, and cannot wait for a read. So this throws, and names the cure. */
  toJSON(): never {
    throw new ArgumentError("a stream's numbers are on its device; use JSON.stringify(await s.toArray())");
  }

  /** The contents as plain arrays, nested as the shape is. A stream with no axes gives a number. */
  toArray<Result extends Nested = Nested>(): Promise<Result> {
    const { shape } = this;
    const nest = (flat: ArrayOf, axis: number, index: number): Nested =>
      axis < shape.length ? times(shape[axis], (i) => nest(flat, axis + 1, index * shape[axis] + i)) : flat[index];
    return asRead(this.#read().then((flat) => nest(flat, 0, 0) as Result));
  }

  /** Reads into an array of the stream's dtype and size, and gives that array. */
  read<Into extends ReadTarget<D>>(into: Into): Promise<Into>;
  read(into: ArrayOf<D> | undefined): Promise<ArrayOf<D>>;
  /** The contents as they are now, in row-major order. In a browser the page keeps running meanwhile. */
  read(): Promise<ResultArray<D>>;
  read(into?: ArrayOf<D>): Promise<unknown> {
    return asRead(this.#read(into));
  }

  readSync<Into extends ReadTarget<D>>(into: Into): Into;
  readSync(into: ArrayOf<D> | undefined): ArrayOf<D>;
  /** The same as `read`, but it blocks until the device is done. */
  readSync(): ResultArray<D>;
  readSync(into?: ArrayOf<D>): unknown {
    return holding((hold) => this.#runtime.engine.read(hold(this.#contentsFor(into)), into));
  }

  /** The one number in the stream. */
  item(): Promise<number> {
    return asRead(this.#item());
  }

  /** Computes and stores a lazy stream now, and not as part of whatever uses it. */
  compute(): this {
    this.#contentsFor(undefined).release();
    return this;
  }

  /** Replaces the contents. A flat host array needs only the right length. Integers of another dtype must fit this one. */
  write(data: HostArray | Stream<D | (D extends `float${string}` ? never : Exclude<DType, `float${string}`>)>): void {
    const what = "the data for write()";
    this.check(this.#runtime, "the stream");
    const source = data instanceof Stream ? data.check(this.#runtime, what) : inspect(data, what, this.dtype);
    if (source.dtype !== this.dtype && (isFloat(source.dtype) || isFloat(this.dtype)))
      throw new ArgumentError(
        `${what} is ${source.dtype}, but the stream is ${this.dtype}; convert it with astype("${this.dtype}")`,
      );
    const isFlat = !(source instanceof Stream) && sameShape(source.shape, [sizeOf(this.shape)]);
    if (!isFlat && !sameShape(source.shape, this.shape)) {
      throw new ShapeError(
        `${what} has the shape ${formatShape(source.shape)}, but the stream has ${formatShape(this.shape)}${doubledAxisHint(source.shape)}`,
      );
    }
    if (source instanceof Stream && source.dtype !== this.dtype) {
      this.device.scope(() => this.write(source.narrow(this.dtype, what, "write it to a wider stream")));
      return;
    }
    const node = Stream.nodeOf(this.#runtime, source instanceof Stream ? source : inspectAs(data, what, this.dtype));
    holding((hold) => assign([this.writing(hold(node))], hold));
  }

  /** A view of the elements from `start` up to but not including `end`. Axes that are left off are whole. */
  domain(start: number | readonly number[], end: number | readonly number[]): Stream<D> {
    const { shape } = this.check(this.#runtime, "the stream");
    const [from, to] = [start, end].map((corner) =>
      checkShape(typeof corner === "number" ? [corner] : corner, "a corner of a domain"),
    );
    const isInside =
      from.length === to.length && to.every((limit, axis) => from[axis] <= limit && limit <= shape[axis]);
    if (!isInside || from.length === 0) {
      throw new ShapeError(
        `the domain from ${formatShape(from)} to ${formatShape(to)} is not a box inside the shape ${formatShape(shape)}`,
      );
    }
    const box: Box = {
      outer: this.#box?.outer ?? shape,
      start: shape.map((_, axis) => (from[axis] ?? 0) + (this.#box?.start[axis] ?? 0)),
      shape: Object.freeze(shape.map((size, axis) => (to[axis] ?? size) - (from[axis] ?? 0))),
    };
    return new Stream(this.#runtime, box.shape, this.cell, box);
  }

  /** A new stream with the same numbers in another shape. One size may be -1, for whatever is left. No data moves. */
  reshape(shape: readonly number[]): Stream<D> {
    const length = sizeOf(this.check(this.#runtime, "the stream").shape);
    const free = Array.isArray(shape) ? shape.indexOf(-1) : -1;
    const known = checkShape(free < 0 ? shape : shape.with(free, 1), "the new shape");
    const sizes = free < 0 ? known : Object.freeze(known.with(free, Math.floor(length / sizeOf(known))));
    if (sizeOf(sizes) !== length)
      throw new ShapeError(`cannot reshape ${formatShape(this.shape)} to ${formatShape(shape)}`);
    return new Stream(this.#runtime, sizes, Stream.nodeOf(this.#runtime, this));
  }

  /** The same numbers in another dtype. Floats are truncated and saturate, and integers wrap. */
  astype<To extends DType>(dtype: To): Stream<To> {
    checkDType(dtype, "the dtype for astype()");
    if (dtype === (this.dtype as DType)) return this.reshape(this.shape) as Stream as Stream<To>;
    return this.#lazy(dtype, (input) => converted(input, dtype));
  }

  /** Resizes by Brook's rule, with no copy: on each axis `in = floor(out × inSize / outSize)`. Later axes are kept. */
  stretch(shape: readonly number[]): Stream<D> {
    const given = checkShape(shape, "the shape for stretch()");
    const sizes = Object.freeze([...given, ...this.shape.slice(given.length)]);
    if (given.length > this.shape.length || (sizeOf(this.shape) === 0 && sizeOf(sizes) > 0)) {
      const cure = given.length > this.shape.length ? "reshape it to as many axes first" : "it is empty";
      throw new ShapeError(`cannot stretch ${formatShape(this.shape)} to ${formatShape(given)}; ${cure}`);
    }
    const result = this.#lazy(this.dtype, (input) => stretched(input, sizes));
    result.cell.stretchedFrom = this.shape;
    return result;
  }

  /** A copy that the caller owns, for drawing with the device's context: element i is texel (i % width, ⌊i / width⌋). */
  texture(options: { readonly width?: number } = {}): StreamTexture<D> {
    return this.#runtime.device.textureOf(this, options);
  }

  /** Frees the memory at once. Reads that are pending still finish. Disposing a domain leaves its parent alone. */
  dispose(): void {
    this.#isDisposed = true;
    if (!this.#box) this.cell.free();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** What a compiled `using` calls in a browser that has no `Symbol.dispose`. @internal */
  [Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }

  /** Throws unless the stream is alive and belongs to `runtime`. @internal */
  check(runtime: Runtime, what: string): this {
    if (runtime !== this.#runtime)
      throw new ArgumentError(`${what} belongs to another device; move it with gpu.stream(await s.read(), s.shape)`);
    runtime.engine.requireOpen();
    if (this.#isDisposed || !this.cell.node) {
      const cause = this.cell.hasOutlivedScope
        ? "at the end of a scope that did not return it. A scope waits for a promise only if that promise is what it returns"
        : "by dispose()";
      throw new DisposedError(`${what} has been disposed, ${cause}`);
    }
    return this;
  }

  /** The shape that `indexof` refers to, if this is a result of `stretch`. A domain has its own positions. @internal */
  get origin(): Shape | undefined {
    return this.#box ? undefined : this.cell.stretchedFrom;
  }

  /** Whether writing one of the two would change the other. @internal */
  overlaps(other: Stream): boolean {
    return this.cell === other.cell && meet(this.#box, other.#box);
  }

  /** @internal */
  writing(part: Node): Write {
    return { cell: this.cell, box: this.#box, part };
  }

  async #read(into?: ArrayOf<D>): Promise<ArrayOf<D>> {
    const { engine } = this.#runtime;
    const storage = this.#contentsFor(into);
    try {
      return (await engine.readLater(storage, into, () => this.#checkTarget(into))) as ArrayOf<D>;
    } finally {
      storage.release();
    }
  }

  async #item(): Promise<number> {
    if (sizeOf(this.shape) !== 1)
      throw new ShapeError(
        `item() needs a stream of one number, but this one is ${formatShape(this.shape)}; use read()`,
      );
    return (await this.#read())[0];
  }

  #lazy<To extends DType>(dtype: To, recipe: (input: View) => Recipe): Stream<To> {
    const node = Stream.nodeOf(this.#runtime, this.check(this.#runtime, "the stream"));
    return holding((hold) => Stream.from(this.#runtime, dtype, recipe({ node: hold(node), shape: this.shape })));
  }

  #contentsFor(into: unknown): Storage {
    this.check(this.#runtime, "the stream").#checkTarget(into);
    return holding((hold) => compute(hold(Stream.nodeOf(this.#runtime, this))).retain());
  }

  #checkTarget(into: unknown): void {
    if (into === undefined) return;
    const { name } = TYPED_ARRAYS[this.dtype];
    const length = sizeOf(this.shape);
    const isRightKind = isTypedArray(into) && tagOf(into).replace("Clamped", "") === name;
    if (isRightKind && into.length === length) return;
    throw new (isRightKind ? ShapeError : ArgumentError)(
      `the array to read into must be a ${name} of length ${length}, but is ${describe(into)}`,
    );
  }
}
