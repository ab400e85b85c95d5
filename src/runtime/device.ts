/// <reference lib="esnext.disposable" preserve="true" />

import type { Stats } from "../backend/accounting.js";
import type { BackendName, DeviceInfo } from "../backend/backend.js";
import type { DType } from "../base/dtype.js";
import { formatShape, sizeOf } from "../base/shape.js";
import { ArgumentError, type DeviceLostError, ShapeError } from "../errors.js";
import { compile } from "../frontend/brook/compile.js";
import type { Options } from "../frontend/brook/context.js";
import type { Entry } from "../frontend/brook/entry.js";
import type { Declaration, Declarations, Declared, Joined, Returned } from "../frontend/trace/api.js";
import type { TracedOperand, Untyped } from "../frontend/trace/types.js";
import { installArrays } from "./arrays/install.js";
import type { DeviceArrays } from "./arrays/types.js";
import { compiledKernel } from "./call/compiled.js";
import type { Kernel } from "./call/kernel.js";
import type { Kernels } from "./call/kernel-names.js";
import { makeKernel } from "./call/modifiers.js";
import { type CompileOptions, type KernelModule, sourceOf } from "./call/module.js";
import { checkPrecision, type Precision } from "./call/precision.js";
import { type TracedKernel, tracedKernel } from "./call/traced.js";
import {
  checkDType,
  checkShape,
  type DTypeOf,
  describe,
  type HostArray,
  inspect,
  inspectAs,
  isHostArray,
} from "./host/data.js";
import { limitArities } from "./host/options.js";
import { type ImageOptions, image, show } from "./interop/images.js";
import { fromTexture, type StreamTexture, type TextureSource, toTexture } from "./interop/textures.js";
import type { Engine } from "./launch/engine.js";
import type { Cell } from "./lazy/cell.js";
import { tryLastWrite } from "./lazy/evaluate.js";
import { Node } from "./lazy/node.js";
import { iterator } from "./lazy/recipes.js";
import { Ownership } from "./memory/ownership.js";
import { type Direct, type Runtime, Stream } from "./stream.js";

/** The cells of the streams in a value, and in the arrays, maps, sets and objects inside it. */
function cellsIn(root: unknown): Set<Cell> {
  const cells = new Set<Cell>();
  const seen = new Set([root]);
  for (const value of seen) {
    if (value instanceof Stream) cells.add(value.cell);
    else if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) {
      const items =
        value instanceof Map || value instanceof Set ? [...value.keys(), ...value.values()] : Object.values(value);
      for (const item of items) if (typeof item === "object") seen.add(item);
    }
  }
  return cells;
}

export interface Device extends DeviceArrays {}

/** A GPU, or the CPU standing in for one. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: arrays/install.ts adds the methods
export class Device {
  /** The back end that really runs. */
  readonly backend: BackendName;
  readonly info: DeviceInfo;
  /** Resolves if the GPU drops the device, which is final. It never rejects, and `dispose()` does not settle it. */
  readonly lost: Promise<DeviceLostError>;
  readonly #runtime: Runtime;
  readonly #debugging: Options;

  static {
    installArrays(Device.prototype, (device) => device.#runtime);
    limitArities(Device.prototype, {
      ...{ stats: 0, finish: 0, dispose: 0, scope: 1, fromTexture: 1 },
      ...{ zeros: 2, image: 2, show: 2, compile: 2, stream: 3, iter: 3 },
    });
  }

  /** @internal */
  constructor(engine: Engine, debugging: Options, precision: Precision = "exact", direct?: Direct) {
    this.#debugging = debugging;
    this.backend = engine.backend.name;
    const { info } = engine.backend;
    this.info = Object.freeze({
      ...info,
      maxBytes: engine.accounting.maxBytes,
      limits: Object.freeze({ ...info.limits }),
      tuning: Object.freeze(info.tuning),
      get corrected() {
        return engine.backend.corrected();
      },
    });
    this.lost = engine.backend.lost ?? new Promise(() => {});
    this.#runtime = { engine, ownership: new Ownership(engine), device: this, precision, direct };
  }

  stats(): Stats {
    return { ...this.#runtime.engine.accounting.stats };
  }

  /**
   * Copies host data to the device. Without `shape`, the stream has that of the array and its nesting. Without `dtype`,
   * it has that of a typed array, or else float32.
   */
  stream<Data extends HostArray>(data: Data, shape?: readonly number[] | null): Stream<DTypeOf<Data>>;
  stream<D extends DType>(data: HostArray, shape: readonly number[] | null | undefined, dtype: D): Stream<D>;
  stream(data: HostArray, shape?: readonly number[] | null, dtype?: DType): Stream {
    const engine = this.#engine;
    const what = "the data for stream()";
    const host =
      dtype === undefined ? inspect(data, what) : inspectAs(data, what, checkDType(dtype, "the dtype for stream()"));
    const sizes = shape === undefined || shape === null ? host.shape : checkShape(shape, "the shape for stream()");
    const length = sizeOf(host.shape);
    if (sizeOf(sizes) !== length)
      throw new ShapeError(
        `the shape ${formatShape(sizes)} holds ${sizeOf(sizes)} numbers, but the data has ${length}`,
      );
    engine.requireFits(length, host.dtype, what);
    return new Stream(this.#runtime, sizes, Stream.nodeOf(this.#runtime, host));
  }

  zeros<D extends DType = "float32">(shape: readonly number[], dtype: D = "float32" as D): Stream<D> {
    const engine = this.#engine;
    const sizes = checkShape(shape, "the shape for zeros()");
    engine.requireFits(sizeOf(sizes), checkDType(dtype, "the dtype for zeros()"), `the shape ${formatShape(sizes)}`);
    return new Stream(
      this.#runtime,
      sizes,
      new Node(this.#runtime.ownership, dtype, engine.zeros(dtype, sizeOf(sizes))),
    );
  }

  /**
   * A stream that is computed and never stored: element i of n is `lo + i·(hi − lo)/n`. With vectors for `lo` and
   * `hi` the elements are vectors, and if the shape has several axes `.x` runs along the last, `.y` the one before.
   */
  iter(shape: readonly number[], lo: number | readonly number[], hi: number | readonly number[]): Stream<"float32"> {
    this.#runtime.engine.requireOpen();
    const [from, to] = [lo, hi].map((end): unknown[] => (isHostArray(end) ? Array.from<unknown>(end) : [end]));
    const isEnd = (end: unknown[]): end is number[] => end.length > 0 && end.length <= 4 && end.every(Number.isFinite);
    if (!isEnd(from) || !isEnd(to) || from.length !== to.length) {
      throw new ArgumentError(
        `iter() needs two finite numbers, or two vectors of one length up to 4, but is given ${describe(lo)} and ${describe(hi)}`,
      );
    }
    if (!from.every((low, k) => [low, to[k], to[k] - low].map(Math.fround).every(Number.isFinite)))
      throw new ArgumentError(
        `iter() runs from ${from} to ${to}, but those and the span between them must fit a float32`,
      );
    return Stream.from(this.#runtime, "float32", iterator(checkShape(shape, "the shape for iter()"), from, to));
  }

  /** The pixels of an image, video, canvas, `ImageBitmap` or `ImageData`, as `[height, width, channels]`, top row first. */
  image<D extends "uint8" | "float32" = "uint8">(source: object, options: ImageOptions<D> = {}): Stream<D> {
    return image(this.#runtime, source, options) as Stream<D>;
  }

  /** A copy of an RGBA texture of this device's context, one element a texel. It takes what `s.texture()` gives. */
  fromTexture<D extends DType = "float32">(source: TextureSource<D>): Stream<D> {
    return fromTexture(this.#runtime, source) as Stream<D>;
  }

  /** What `stream.texture()` gives. @internal */
  textureOf<D extends DType>(stream: Stream<D>, options: { readonly width?: number }): StreamTexture<D> {
    return toTexture(this.#runtime, stream, options);
  }

  /** The runtime of a second device like this one, for `kernel.prepare()` to try a call on. @internal */
  runtimeOn(engine: Engine): Runtime {
    return new Device(engine, this.#debugging, this.#runtime.precision, this.#runtime.direct).#runtime;
  }

  /** Gives a canvas the size of a `[height, width]` or `[height, width, 1 | 3 | 4]` stream, and draws that on it. */
  show(stream: Stream, canvas: object): void {
    show(this.#runtime, stream, canvas);
  }

  /** The kernels of a Brook source, or of a module from brcc, by name. */
  compile<Typed>(module: KernelModule<Typed>, options?: CompileOptions): Typed;
  compile<Source extends string>(source: Source, options?: CompileOptions): Kernels<Source>;
  compile(source: unknown, options: CompileOptions = {}): unknown {
    this.#runtime.engine.requireOpen();
    const { text, file } = sourceOf(source, options);
    const precision = checkPrecision(options.precision ?? this.#runtime.precision, "the 'precision' for compile()");
    const isStored = typeof source !== "string";
    const { entries, warnings } = compile(text, file, { ...this.#debugging, include: options.include, isStored });
    for (const { text } of warnings) console.warn(text);
    return Object.fromEntries(entries.map((entry) => [entry.ir.name, this.kernelOf(entry, precision)]));
  }

  /** The kernel that a front end has made. @internal */
  kernelOf(entry: Entry, precision: Precision): Kernel {
    return makeKernel(compiledKernel(this.#runtime, entry), { precision });
  }

  /** A kernel from a callback, which runs on symbolic values. `types` declares its parameters, as `[t.float2, t.int]`. */
  trace<Fn extends (...values: Untyped[]) => Returned>(fn: Fn): TracedKernel<Parameters<Fn>, ReturnType<Fn>>;
  trace<const Types extends Declarations, Result extends Returned>(
    types: Types,
    fn: (...values: Declared<Types>) => Result,
  ): TracedKernel<Declared<Types>, Result>;
  trace(...args: unknown[]): unknown {
    return makeKernel(tracedKernel(this.#runtime, this.#debugging, false, args), {
      precision: this.#runtime.precision,
    });
  }

  /** A reduce kernel from a callback that joins an earlier value and a later one. Its other parameters follow them. */
  traceReduce(fn: (earlier: Untyped, later: Untyped, ...values: Untyped[]) => TracedOperand): Kernel;
  traceReduce<const Types extends readonly [Declaration, ...Declarations]>(
    types: Types,
    fn: (earlier: Declared<Types>[0], ...values: Declared<Types>) => NoInfer<Joined<Types[0]>>,
  ): Kernel;
  traceReduce(...args: unknown[]): unknown {
    return makeKernel(tracedKernel(this.#runtime, this.#debugging, true, args), { precision: this.#runtime.precision });
  }

  /**
   * Runs `work`, and frees the streams that it made before it returned, but for those that it returns. If it returns a
   * promise, they are freed when that settles.
   */
  scope<T>(work: () => T): T {
    if (typeof work !== "function") throw new ArgumentError(`scope() needs a function, but is given ${describe(work)}`);
    return this.#runtime.ownership.scope(work, cellsIn);
  }

  /** Resolves when all work so far is done. A lazy stream that nothing has used or written is not work yet. */
  async finish(): Promise<void> {
    const { backend } = this.#engine;
    tryLastWrite(this.#runtime.ownership);
    await backend.finish();
  }

  /** Frees every stream, and the context unless it is the caller's. */
  dispose(): void {
    this.#runtime.engine.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** What a compiled `using` calls in a browser that has no `Symbol.dispose`. @internal */
  [Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }

  get #engine(): Engine {
    this.#runtime.engine.requireOpen();
    return this.#runtime.engine;
  }
}
