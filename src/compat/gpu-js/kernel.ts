import { ArgumentError, DisposedError, ShapeError, type Stream } from "brooklet";
import type { ProgramArray } from "#compat-engine";
import { Compiled } from "./compiled.js";
import { bodyOf, interpret } from "./dev.js";
import type { GPU } from "./gpu.js";
import { toJSON } from "./json.js";
import { UnsupportedError } from "./messages.js";
import { flipRows, readRows, readRowsLater } from "./nested.js";
import type { Session } from "./session.js";
import { KernelSettings } from "./settings.js";
import { checkSizes } from "./sizes.js";
import { featuresOf, hasGpu } from "./support.js";
import { Texture } from "./texture.js";
import { Trace } from "./trace.js";
import type {
  GPUInternalMode,
  GPUMode,
  IDirectKernelSettings,
  IKernelFeatures,
  IKernelJSON,
  KernelFunction,
  KernelOutput,
  KernelVariable,
} from "./types.js";
import type { KernelInternals } from "./unsupported.js";

/** How a GPU tells a kernel where it belongs. @internal */
export class Origin {
  constructor(
    readonly gpu: GPU,
    readonly session: Session,
  ) {}
}

export interface Kernel extends KernelInternals {}

/** What `createKernel` returns: a function that runs on the GPU, with its settings. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: unsupported.ts adds the members
export class Kernel extends KernelSettings {
  /** Where kernels of this class run. */
  static mode: GPUMode | GPUInternalMode = "gpu";

  static get isSupported(): boolean {
    return hasGpu();
  }

  static get features(): IKernelFeatures {
    return featuresOf(["webgl2", "webgl1"]);
  }

  static getFeatures(): IKernelFeatures {
    // biome-ignore lint/complexity/noThisInStatic: each subclass has its own
    return this.features;
  }

  static disableValidation(): void {}
  static enableValidation(): void {}

  readonly gpu: GPU;
  /** Whether it has run. */
  built = false;
  /** Always null: no kernel is handed to another back end. */
  fallbackReason: string | null = null;
  /** The function or text as it was given, for mode "dev". */
  readonly #given: unknown;
  #session: Session;
  #canvas?: object;
  #isDestroyed = false;
  #compiled?: Compiled;
  /** What `#compiled` was made from. The last two can also be assigned, with no setter to count that. */
  #made = { revision: -1, constants: null as unknown, graphical: false };
  /** The output of the last call, and whether it has ever changed. */
  #output?: number[];
  #isResized = false;
  /** The textures that a kernel which is not immutable gives from every call. */
  #textures: Texture[] = [];
  /** Those of the last call, if the kernel is immutable. They are the user's to delete. */
  #latest: Texture[] = [];
  #picture?: Texture;

  /** Only a `GPU` makes kernels. */
  constructor(kernel: KernelFunction | IKernelJSON | string, settings?: IDirectKernelSettings) {
    if (!(settings instanceof Origin))
      throw new UnsupportedError("making a kernel from its class", "use new GPU({ mode }).createKernel()");
    super(kernel);
    this.gpu = settings.gpu;
    this.#session = settings.session;
    this.#given = kernel;
  }

  /** In gpu.js, the function and its kernel are two objects. Here they are one. */
  get kernel(): Kernel {
    return this;
  }

  /** Where a graphical kernel draws. There is none in Node. */
  // biome-ignore lint/suspicious/noExplicitAny: as in gpu.js's declarations
  get canvas(): any {
    return this.#canvas ?? this.#session.canvas;
  }

  set canvas(canvas: object) {
    this.#canvas = canvas;
  }

  /** Once it has been asked for, each call saves and restores the context's state, which takes time. */
  // biome-ignore lint/suspicious/noExplicitAny: as in gpu.js's declarations
  get context(): any {
    return this.#session.context;
  }

  set context(context: object) {
    if (!context || this.#session.uses(context)) return;
    this.#session = this.gpu.sessionFor(context);
    this.revision++;
  }

  /** The texture that its last call gave, if it is in a pipeline. */
  get texture(): Texture {
    return (this.immutable ? this.#latest : this.#textures)[0] ?? null;
  }

  /** The same for the other results of a kernel map. */
  get mappedTextures(): Texture[] | undefined {
    return this.subKernels ? (this.immutable ? this.#latest : this.#textures).slice(1) : undefined;
  }

  setCanvas(canvas: unknown): this {
    return Object.assign(this, { canvas });
  }

  setContext(context: unknown): this {
    return Object.assign(this, { context });
  }

  /** @deprecated Use `canvas`. */
  getCanvas(): Kernel["canvas"] {
    return this.canvas;
  }

  /** @deprecated Use `context`. */
  getWebGl(): Kernel["context"] {
    return this.context;
  }

  /** Compiles the kernel for arguments like these, by running it and dropping the result. */
  build(...args: KernelVariable[]): void {
    for (const { stream } of this.#compute(args, 0)) stream.dispose();
  }

  run(...args: KernelVariable[]): KernelVariable {
    return this.invoke(args) as KernelVariable;
  }

  /** Calls it, and gives a promise of the result. */
  exec(...args: KernelVariable[]): Promise<KernelOutput> {
    return this.#callLater(args) as Promise<KernelOutput>;
  }

  /** The last picture as RGBA bytes, top row first, or with `flip` bottom row first. With `asyncMode`, a promise. */
  getPixels(flip?: boolean): ImageData["data"] {
    if (!this.#picture) throw new ArgumentError("getPixels() needs a kernel with graphical: true that has been called");
    const { stream } = this.#picture.elements("the picture");
    const arrange = (bytes: Uint8Array<ArrayBuffer>): ImageData["data"] => {
      if (this.#session.isOpaque) for (let i = 3; i < bytes.length; i += 4) bytes[i] = 255;
      return flip
        ? new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length)
        : flipRows(bytes, stream.shape[0]);
    };
    if (!this.asyncMode) return arrange(stream.readSync() as Uint8Array<ArrayBuffer>);
    return this.#session.during((stream.read() as Promise<Uint8Array<ArrayBuffer>>).then(arrange)) as never;
  }

  /** What `createKernel` takes to make this kernel again. */
  toJSON(): IKernelJSON {
    return toJSON(this);
  }

  /** Frees its constants and the textures that it reuses. Clones and the results of an immutable kernel stay. */
  destroy(_removeCanvasReferences?: boolean): void {
    this.#isDestroyed = true;
    this.#compiled?.dispose();
    for (const texture of [...this.#textures.splice(0), this.#picture]) texture?.delete();
    this.#compiled = this.#picture = undefined;
    this.#latest = [];
    this.gpu.forget(this);
  }

  /** @internal */
  protected invoke(args: unknown[]): unknown {
    if (Trace.active) return Trace.active.record(this, args);
    if (this.asyncMode) return this.#callLater(args);
    const results = this.#compute(args, this.nextSeed());
    try {
      if (this.graphical || this.#givesTextures) return this.#keep(results);
      return this.#shaped(results.map(({ stream }) => readRows(stream)));
    } finally {
      for (const { stream } of results) stream.dispose();
    }
  }

  /** It runs at once, so the arguments may change before the promise settles. */
  async #callLater(args: unknown[]): Promise<unknown> {
    const results = this.#compute(args, this.nextSeed());
    let reads: Promise<unknown>[];
    try {
      if (this.graphical || this.#givesTextures) return this.#keep(results);
      reads = results.map(({ stream }) => readRowsLater(stream));
    } finally {
      for (const { stream } of results) stream.dispose();
    }
    return this.#shaped(await this.#session.during(Promise.all(reads)));
  }

  /** In the modes for the CPU, gpu.js's pipelines pass arrays. */
  get #givesTextures(): boolean {
    return this.pipeline && !this.gpu.passesArrays;
  }

  /** Its program and constants as the settings are now. The caller disposes them. @internal */
  compile(): Compiled {
    return new Compiled(this.#session.device, this, !this.dynamicOutput && !this.#isResized, this.#compiled);
  }

  /** @internal */
  checkedOutput(): number[] {
    if (this.#isDestroyed) throw new DisposedError("the kernel has been destroyed");
    const last = this.#output;
    const { output } = this;
    if (last && last.length === output?.length && last.every((size, axis) => size === output[axis])) return last;
    if (!output) throw new ArgumentError("a kernel needs an output before it is called; use setOutput([x, y])");
    this.#output = checkSizes(output, "the output of a kernel");
    if (last && !this.dynamicOutput && !this.#isResized) {
      // One shader for all sizes is better than one for each.
      this.#isResized = true;
      this.revision++;
    }
    return this.#output;
  }

  /** The result and those of a kernel map, which the caller frees. */
  #compute(args: unknown[], seed: number): ProgramArray[] {
    const output = this.checkedOutput();
    const { argumentNames: names, constants, revision, graphical } = this;
    if (this.graphical && output.length !== 2)
      throw new ShapeError(`a graphical kernel needs the output [width, height], but has [${output.join(", ")}]`);
    if (this.gpu.isDev) {
      const body = bodyOf(this.#given, this.functions);
      return [interpret(this.#session.device, body, output, args, constants ?? {}, this.graphical)];
    }
    if (!this.built && args.length > names.length)
      throw new ArgumentError(`the kernel takes (${names.join(", ")}), but is given ${args.length} arguments`);
    const last = this.#made;
    if (!this.#compiled || revision !== last.revision || constants !== last.constants || graphical !== last.graphical) {
      const compiled = this.compile();
      this.#compiled?.dispose();
      this.#compiled = compiled;
      this.#made = { revision, constants, graphical };
    }
    const compiled = this.#compiled;
    const made: Stream[] = [];
    try {
      const values = names.map((_, i) => compiled.convert(args[i], i, made));
      const results = compiled.run(output, values, seed, made);
      this.built = true;
      return results;
    } finally {
      for (const stream of made) stream.dispose();
    }
  }

  /** Shows a picture or gives textures, as the settings ask. */
  #keep(results: readonly ProgramArray[]): unknown {
    if (!this.graphical) return this.#shaped(results.map((result, i) => this.#texture(result, i)));
    const pixels = { ...results[0], isNormalised: true };
    this.#picture?.delete();
    this.#picture = Texture.of(this, pixels);
    if (this.#givesTextures) return this.#texture(pixels, 0);
    this.#session.show(pixels.stream, this.canvas);
    return undefined;
  }

  #texture(elements: ProgramArray, index: number): Texture {
    if (this.immutable) {
      this.#latest[index] = Texture.of(this, elements);
      return this.#latest[index];
    }
    const last = this.#textures[index];
    if (last?.fits(elements)) last.replace(elements);
    else {
      last?.delete();
      this.#textures[index] = Texture.of(this, elements);
    }
    return this.#textures[index];
  }

  /** The one result, or a kernel map's by name. */
  #shaped(results: readonly unknown[]): unknown {
    if (!this.subKernels?.length) return results[0];
    const [result, ...others] = results;
    return { result, ...Object.fromEntries(this.subKernels.map(({ property }, i) => [property, others[i]])) };
  }
}
