import { nextTurn } from "#platform";
import { type ArrayOf, computedAs, type DType, isDouble, TYPED_ARRAYS } from "../../base/dtype.js";
import type { Shader } from "../../emit/glsl/printer.js";
import { type DeviceLostError, LimitError } from "../../errors.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import { shiftKernel } from "../../ir/kernels/copy.js";
import { Corrector } from "../../numerics/correct.js";
import type { Trial } from "../../numerics/experiments.js";
import { lossError, type Surface } from "../../platform/surface.js";
import { Accounting } from "../accounting.js";
import {
  type Backend,
  type BackendInfo,
  type Budget,
  type Limits,
  MAX_LENGTH,
  type ReadRequest,
  type ShaderLimits,
} from "../backend.js";
import { BufferPool } from "../buffer-pool.js";
import { bufferOf, bufferOperand, constantOperand, type Launch, type LaunchResult, shapeOperand } from "../launch.js";
import { LoopTable } from "../loop-table.js";
import { kindOf, PROFILES, type Profile, type ProfileName, tuningOf } from "../profile.js";
import type { Dialect } from "./compile/dialect.js";
import { withoutDoubles } from "./compile/doubles.js";
import type { Target } from "./compile/plan.js";
import { Launcher } from "./draw/launcher.js";
import { Ledger } from "./draw/ledger.js";
import { Pacer } from "./draw/pacer.js";
import { QuadRenderer } from "./draw/quad.js";
import { unstacked } from "./draw/repack.js";
import { WebGlInterop } from "./interop.js";
import { type Extent, extentOf, geometryOf, MAX_PAGES } from "./memory/extent.js";
import type { Format } from "./memory/formats.js";
import { bytesOf, keyOf, type Texture, Textures } from "./memory/textures.js";
import { write } from "./memory/transfer.js";
import { Monitor } from "./monitor.js";
import type { PackReader } from "./pack-reader.js";
import { probe } from "./probe/capabilities.js";
import { loopCapTest } from "./probe/loop-cap.js";
import { trialOn } from "./probe/trial.js";
import { OWN_DRAWS, type Resources } from "./resources.js";
import { GlStateCache } from "./state/cache.js";
import { fence } from "./state/fence.js";
import type { GlStateGuard } from "./state/guard.js";
import { type Program, Programs } from "./state/programs.js";

/** One dtype for each format, whose numbers keep all their bits in a shader. Doubles are stored as uint32. */
const WORD_DTYPES = ["uint32", "float32", "int32", "uint8", "float16"] as const;
/** How often a wait starts again because more work was queued, which a read would block on. */
const MAX_FENCES = 3;
/** WebGL1 counts rows in a float, which is exact up to here. */
const MAX_ROWS = 2 ** 24;

/** Integers of 16 bits take 32 in a texture, since WebGL does not promise to read back narrower ones. */
const isShort = (array: ArrayOf): boolean => array.BYTES_PER_ELEMENT === 2;

/** It is asked for once, so that a network that is down does not delay every read. */
let packCode: Promise<{ PackReader: typeof PackReader } | undefined> | undefined;

export interface WebGlOptions {
  readonly dialect: Dialect;
  /** Needed on a shared context. It is passed in, so that other pages do not load it. */
  readonly Guard?: typeof GlStateGuard;
  readonly budget: Budget;
  /** The weaker GPU to behave as. */
  readonly limits: Partial<Limits>;
  readonly profile?: ProfileName;
}

/** Runs kernels as fragment shaders. */
export class WebGlBackend implements Resources {
  readonly name: "webgl1" | "webgl2";
  readonly info: BackendInfo;
  readonly profile: Profile;
  readonly accounting: Accounting;
  readonly loops: LoopTable;
  readonly shaderLimits: ShaderLimits;
  readonly scalarsPerTexture: number;
  readonly lost: Promise<DeviceLostError>;
  readonly interop: WebGlInterop;
  isOpen = true;
  /** Runs the corrector's probes. `prepare` swaps it for one that does not block. */
  trial = trialOn(this);
  readonly #state: GlStateCache;
  readonly #textures: Textures;
  readonly programs: Programs;
  readonly #renderer: QuadRenderer;
  readonly #pool: BufferPool<Texture>;
  readonly target: Target;
  readonly launcher: Launcher;
  readonly monitor: Monitor;
  #packReader?: PackReader;

  constructor(
    readonly surface: Surface,
    { dialect, Guard, budget, limits: asked, profile }: WebGlOptions,
  ) {
    const { gl, renderer, version } = surface;
    const accounting = new Accounting(budget.maxBytes);
    this.accounting = accounting;
    this.loops = new LoopTable(budget.maxIterations);
    this.name = `webgl${version}`;
    this.#state = new GlStateCache(gl, version);
    this.#textures = new Textures(this.#state);
    const isSoftware = kindOf(renderer) === "software";
    this.profile = PROFILES[profile ?? kindOf(renderer)];
    const onLink = (deletedBytes: number): void => {
      accounting.stats.compiles++;
      // A link takes far longer than a wait, so a few deleted programs are worth one.
      this.monitor.inFlight(8 * deletedBytes);
    };
    this.programs = new Programs(this.#state, onLink, isSoftware);
    this.#renderer = new QuadRenderer(this.#textures, dialect);
    this.#pool = new BufferPool(accounting, (texture) => this.monitor.destroy(texture));
    this.lost = surface.lost.then(lossError);
    const samplers: number = gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS);
    this.shaderLimits = { samplers, uniforms: 4 * gl.getParameter(gl.MAX_FRAGMENT_UNIFORM_VECTORS) - samplers };
    if (!surface.isShared) {
      gl.disable(gl.DITHER);
      this.#renderer.prepare();
    }
    this.monitor = new Monitor(surface, this.#renderer, Guard);
    const { halfTextures, hasExactExp2, hasLayers, strictDialect, ...limits } = this.transfer(() =>
      probe(this.#renderer, dialect, renderer, asked),
    );
    const layers: number = hasLayers ? gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS) : 1;
    const geometry = geometryOf(limits.maxTextureSize, layers, this.profile.textureWidth);
    const formats = dialect.formats(limits.floatTextures, halfTextures);
    this.monitor.ledger = this.transfer(() => new Ledger(this.#renderer, dialect, formats.uint8, isSoftware));
    const trial: Trial = (...args) => this.trial(...args);
    // WebGL1's integers are floats, whose every step must be rounded as written.
    const fuses = this.profile.fuses && version === 2;
    const isStandIn = isSoftware && this.profile.isApproximate;
    const corrector = new Corrector(trial, { ...this.profile, fuses, isStandIn, hasIntegers: version === 2 });
    this.target = {
      version,
      formats,
      geometry,
      maxDrawBuffers: limits.maxDrawBuffers,
      corrector,
      isUnderCap: loopCapTest(trial, this.profile),
      hasExactExp2,
      stepCost: dialect.stepCost,
      profile: this.profile,
    };
    // A GPU that has only WebGL1 is older, and slower. A rasteriser is not timed, so that its draws repeat.
    const pacer = new Pacer(this.profile.bandCost / (version === 1 ? 4 : 1), isSoftware ? undefined : this);
    this.launcher = new Launcher(this, this.#renderer, this.target, strictDialect, pacer);
    this.scalarsPerTexture = geometry.side ** 2 * geometry.layers * formats.uint32.codec.scalars;
    this.interop = new WebGlInterop(this, this.#textures, formats, dialect.formats(true, false).float32);
    const texels = geometry.side * Math.min(MAX_PAGES * geometry.side, MAX_ROWS);
    const maxLength = Math.min(MAX_LENGTH, texels * formats.uint32.codec.scalars);
    this.info = {
      renderer,
      software: isSoftware,
      profile: this.profile.name,
      tuning: tuningOf(this.profile),
      limits,
      doubles: version === 2,
      nativeIntegers: version === 2,
      maxLength,
    };
  }

  corrected(): string[] {
    return this.target.corrector.correctedOperations(this.isOpen && !this.surface.isLost(true));
  }

  zeros(dtype: DType, length: number): Texture {
    return this.transfer(() => {
      const texture = this.takeScalars(dtype, length);
      this.clear(texture);
      return texture;
    });
  }

  upload(dtype: DType, data: ArrayOf): Texture {
    return this.transfer(() => {
      const texture = this.takeScalars(dtype, data.length);
      write(this.#textures, texture, isShort(data) ? new TYPED_ARRAYS[computedAs(dtype)](data) : data);
      this.wrote();
      this.monitor.inFlight(texture.bytes);
      return texture;
    });
  }

  run(launch: Launch<Texture>): LaunchResult<Texture> {
    const made: Texture[] = [];
    let result: LaunchResult<Texture> | undefined;
    try {
      const plain = withoutDoubles(launch, this.surface.version);
      const { period } = this.monitor;
      result = this.monitor.using(
        () => OWN_DRAWS.get(launch.kernel)?.(this, this.#renderer, launch, made) ?? this.launcher.run(plain, made),
      );
      // A failure is inherited, like a status.
      const { into, texels } = launch;
      let latest = period.failure ? period : this.monitor.period;
      if (texels && into?.period?.failure) latest = into.period;
      for (const operand of launch.operands) {
        const own = bufferOf(operand)?.period;
        if (own?.failure) latest = own;
      }
      for (const output of result.outputs) output.period = latest;
      // A picture is never read, so this is the last chance to report.
      if (into && !texels && latest.failure) throw latest.failure;
      return result;
    } finally {
      for (const texture of made) {
        const isKept = result?.outputs.includes(texture) || result?.statuses.some(({ buffer }) => buffer === texture);
        if (!isKept) this.release(texture);
      }
    }
  }

  async prepare(work: (standIn: Backend<Texture>) => void): Promise<void> {
    return (await import("./prepare.js")).prepare(this, work);
  }

  canOverwrite({ depth, period }: Texture): boolean {
    return !depth && !period?.failure;
  }

  overwrite(into: Texture, source: Texture, given: DType, start: number, length: number): void {
    const dtype = this.wordDType(into);
    const { scalars } = into.format.codec;
    const [first, end] = [start, start + length].map((at) => Math.ceil(((isDouble(given) ? 2 : 1) * at) / scalars));
    const shape = [end];
    const operands = [
      constantOperand("int32", [first]),
      bufferOperand(dtype, [end - first], source),
      shapeOperand(dtype, shape),
    ];
    const kernel = shiftKernel(STORED_AS[dtype], scalars);
    this.run({ kernel, shape, count: end, operands, into, texels: [first, end] });
  }

  read(texture: Texture, into: ArrayOf): void {
    if (isShort(into)) {
      const words = new Int32Array(into.length);
      this.read(texture, words);
      into.set(words);
      return;
    }
    const plain = this.readable(texture, into.byteLength);
    try {
      this.launcher.pacer.timeRead(() => this.transfer(() => this.monitor.read(plain, into)));
    } finally {
      if (plain !== texture) this.release(plain);
    }
  }

  async readLater(request: ReadRequest<Texture>): Promise<number | undefined> {
    if (this.surface.hasFences && !this.#packReader) {
      // The GPU works while the code is fetched. A page that has gone offline still has the plain read.
      this.flush();
      packCode ??= import("./pack-reader.js").catch(() => undefined);
      const loaded = await packCode;
      this.#packReader ??= loaded && new loaded.PackReader(this, this.monitor);
    }
    return this.#packReader?.read(request);
  }

  readable(texture: Texture, bytes: number): Texture {
    if (!texture.depth) return texture;
    const dtype = this.wordDType(texture);
    return unstacked(this, dtype, texture, bytes / TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT);
  }

  release(texture: Texture): void {
    // A read may outlast its device, and a shared context would then keep its textures.
    if (this.isOpen) this.#pool.give(texture);
    else if (this.surface.isShared) this.monitor.destroy(texture);
  }

  flush(): void {
    // A shared context has had its tick, so between operations a flush changes no state.
    if (this.surface.isShared) this.monitor.flush();
    else this.monitor.using(() => this.monitor.flush());
  }

  async finish(): Promise<void> {
    const { gl, hasFences } = this.surface;
    this.flush();
    await this.beforeRead();
    if (!hasFences && this.isOpen) gl.finish();
    this.monitor.requireSound(!hasFences);
  }

  async beforeRead(): Promise<void> {
    const { gl, hasFences } = this.surface;
    const { stats } = this.accounting;
    const isOpen = (): boolean => this.isOpen && !this.surface.isLost();
    if (!hasFences) await nextTurn();
    for (let tries = 0, draws = -1; hasFences && tries < MAX_FENCES && draws !== stats.draws && this.isOpen; tries++) {
      draws = stats.draws;
      if (isOpen()) this.monitor.ledger?.tick();
      await fence(gl, isOpen);
    }
    this.monitor.requireSound();
  }

  dispose(): void {
    this.isOpen = false;
    const { ledger } = this.monitor;
    this.monitor.ledger = undefined;
    this.#pool.drain();
    // Deleting the objects of a lost context would raise errors on the restored one.
    if (!this.surface.isLost()) {
      ledger?.dispose();
      this.#packReader?.pool.dispose();
      this.programs.clear();
      for (const shader of this.#state.vertexShaders.values()) this.surface.gl.deleteShader(shader);
      this.#renderer.dispose();
      this.#textures.dispose();
    }
    this.surface.close();
  }

  link(shader: Shader, kernel: string): Program {
    const program = this.programs.get(shader);
    if (typeof program !== "string") return program;
    throw new LimitError(`the kernel '${kernel}' is more than this GPU can compile; split it in two`, {
      cause: program,
    });
  }

  /** Throws if a buffer cannot have so many texels. */
  formatFor(dtype: DType, texels: number): Format {
    const format = this.target.formats[dtype];
    const { maxLength } = this.info;
    if (texels * format.codec.scalars > maxLength) {
      throw new LimitError(
        `this call needs room for ${texels * format.codec.scalars} numbers, and this device allows ${maxLength} in a stream`,
      );
    }
    return format;
  }

  take(dtype: DType, texels: number, extent: Extent = extentOf(texels, this.target.geometry)): Texture {
    const { geometry } = this.target;
    const format = this.formatFor(dtype, texels);
    const taken = this.#pool.take(keyOf(format, extent), bytesOf(format, extent), () =>
      this.transfer(() => {
        this.checkErrors();
        const texture = this.#textures.create(format, extent, geometry);
        if (!texture) this.monitor.requireSound(true);
        return texture;
      }),
    );
    taken.period = this.monitor.period;
    return taken;
  }

  clear(texture: Texture): void {
    this.monitor.ledger?.leave(texture);
    this.#textures.clear(texture);
    this.wrote();
  }

  wrote(targets?: readonly Texture[]): void {
    this.monitor.wrote(targets);
  }

  checkErrors(): void {
    this.monitor.checkErrors();
  }

  transfer<T>(work: () => T): T {
    return this.monitor.using(() => {
      this.#state.guard?.transfers();
      return work();
    });
  }

  wordDType({ format }: Texture): DType {
    return WORD_DTYPES.find((dtype) => this.target.formats[dtype] === format) as DType;
  }

  takeScalars(dtype: DType, length: number): Texture {
    const words = isDouble(dtype) ? 2 * length : length;
    return this.take(dtype, Math.ceil(words / this.target.formats[dtype].codec.scalars));
  }
}
