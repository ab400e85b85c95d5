import { nextTurn } from "#platform";
import { type ArrayOf, computedAs, type DType, isDouble, TYPED_ARRAYS } from "../../base/dtype.js";
import type { Shader } from "../../emit/glsl/printer.js";
import { type DeviceLostError, LimitError } from "../../errors.js";
import { Corrector } from "../../numerics/correct.js";
import { lossError, type Surface } from "../../platform/surface.js";
import { Accounting } from "../accounting.js";
import { type Budget, type DeviceInfo, type Limits, MAX_LENGTH, type ShaderLimits } from "../backend.js";
import { BufferPool } from "../buffer-pool.js";
import type { Launch, LaunchResult } from "../launch.js";
import { LoopTable } from "../loop-table.js";
import type { Dialect } from "./compile/dialect.js";
import { withoutDoubles } from "./compile/doubles.js";
import type { Target } from "./compile/plan.js";
import { Launcher } from "./draw/launcher.js";
import { QuadRenderer } from "./draw/quad.js";
import { unstacked } from "./draw/repack.js";
import { WebGlInterop } from "./interop.js";
import { type Extent, extentOf, geometryOf, MAX_PAGES } from "./memory/extent.js";
import { formatsFor } from "./memory/formats.js";
import { bytesOf, keyOf, ranOutOfMemory, type Texture, Textures } from "./memory/textures.js";
import { read, write } from "./memory/transfer.js";
import { probe } from "./probe/capabilities.js";
import { trialOn } from "./probe/trial.js";
import type { Resources } from "./resources.js";
import { GlStateCache } from "./state/cache.js";
import { fence } from "./state/fence.js";
import type { GlStateGuard } from "./state/guard.js";
import { type Program, Programs } from "./state/programs.js";

/** Doubles are stored as uint32. */
const WORD_DTYPES = ["float32", "int32", "uint32", "uint8", "float16"] as const;
const SOFTWARE = /llvmpipe|softpipe|lavapipe|swiftshader|software|basic render/i;
/** How often a wait starts again because more work was queued, which a read would block on. */
const MAX_FENCES = 3;
/** A transfer can run the driver out of memory. Asking costs a round trip, so it is done once in this many bytes. */
const CHECKED_TRANSFER = 2 ** 20;
/** WebGL1 counts rows in a float, which is exact up to here. */
const MAX_ROWS = 2 ** 24;

/** Integers of 16 bits take 32 in a texture, since WebGL does not promise to read back narrower ones. */
const isShort = (array: ArrayOf): boolean => array.BYTES_PER_ELEMENT === 2;

export interface WebGlOptions {
  readonly dialect: Dialect;
  /** Needed on a shared context. It is passed in, so that other pages do not load it. */
  readonly Guard?: typeof GlStateGuard;
  readonly budget: Budget;
  /** The weaker GPU to behave as. */
  readonly limits: Partial<Limits>;
}

/** Runs kernels as fragment shaders. */
export class WebGlBackend implements Resources {
  readonly name: "webgl1" | "webgl2";
  readonly info: DeviceInfo;
  readonly accounting: Accounting;
  readonly loops: LoopTable;
  readonly shaderLimits: ShaderLimits;
  readonly scalarsPerTexture: number;
  readonly lost: Promise<DeviceLostError>;
  readonly interop: WebGlInterop;
  readonly #state: GlStateCache;
  readonly #textures: Textures;
  readonly #programs: Programs;
  readonly #renderer: QuadRenderer;
  readonly #pool: BufferPool<Texture>;
  readonly #target: Target;
  readonly #launcher: Launcher;
  readonly #Guard?: typeof GlStateGuard;
  #isOpen = true;
  /** Once memory ran out in the middle of the work, no buffer can be trusted. */
  #ranOut = false;
  #uncheckedBytes = 0;

  constructor(
    readonly surface: Surface,
    { dialect, Guard, budget, limits: asked }: WebGlOptions,
  ) {
    const { gl, renderer, version } = surface;
    const accounting = new Accounting(budget.maxBytes);
    this.accounting = accounting;
    this.loops = new LoopTable(budget.maxIterations);
    this.#Guard = Guard;
    this.name = `webgl${version}`;
    this.#state = new GlStateCache(gl, version);
    this.#textures = new Textures(this.#state);
    this.#programs = new Programs(this.#state, () => accounting.stats.compiles++);
    this.#renderer = new QuadRenderer(this.#textures);
    this.#pool = new BufferPool(accounting, (texture) => surface.isLost() || this.#textures.destroy(texture));
    this.lost = surface.lost.then(lossError);
    const samplers: number = gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS);
    this.shaderLimits = { samplers, uniforms: 4 * gl.getParameter(gl.MAX_FRAGMENT_UNIFORM_VECTORS) - samplers };
    if (!surface.isShared) {
      gl.disable(gl.DITHER);
      this.#renderer.prepare();
    }
    const { halfTextures, hasExactExp2, ...limits } = this.transfer(() =>
      probe(this.#renderer, dialect, renderer, asked),
    );
    const geometry = geometryOf(
      limits.maxTextureSize,
      version === 2 ? gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS) : 1,
    );
    const formats = formatsFor(version, limits.floatTextures, halfTextures);
    const corrector = new Corrector(trialOn(this));
    const isSoftware = SOFTWARE.test(renderer);
    this.#target = {
      version,
      formats,
      geometry,
      maxDrawBuffers: limits.maxDrawBuffers,
      corrector,
      hasExactExp2,
      isSoftware,
    };
    this.#launcher = new Launcher(this, this.#renderer, this.#target, dialect);
    this.scalarsPerTexture = geometry.side ** 2 * geometry.layers * formats.uint32.codec.scalars;
    this.interop = new WebGlInterop(this, this.#textures, formats);
    const texels = geometry.side * Math.min(MAX_PAGES * geometry.side, MAX_ROWS);
    const maxLength = Math.min(MAX_LENGTH, texels * formats.uint32.codec.scalars);
    this.info = { renderer, software: isSoftware, limits, maxLength };
  }

  zeros(dtype: DType, length: number): Texture {
    return this.transfer(() => {
      const texture = this.#takeScalars(dtype, length);
      this.#textures.clear(texture);
      return texture;
    });
  }

  upload(dtype: DType, data: ArrayOf): Texture {
    return this.transfer(() => {
      const texture = this.#takeScalars(dtype, data.length);
      write(this.#textures, texture, isShort(data) ? new TYPED_ARRAYS[computedAs(dtype)](data) : data);
      this.#uncheckedBytes += data.byteLength;
      return texture;
    });
  }

  run(launch: Launch<Texture>): LaunchResult<Texture> {
    const made: Texture[] = [];
    let result: LaunchResult<Texture> | undefined;
    try {
      const plain = withoutDoubles(launch, this.surface.version);
      result = this.#using(() => this.#launcher.run(plain, made));
      return result;
    } finally {
      for (const texture of made) {
        const isKept = result?.outputs.includes(texture) || result?.statuses.some(({ buffer }) => buffer === texture);
        if (!isKept) this.release(texture);
      }
    }
  }

  read(texture: Texture, into: ArrayOf): void {
    if (isShort(into)) {
      const words = new Int32Array(into.length);
      this.read(texture, words);
      into.set(words);
      return;
    }
    if (texture.depth) {
      this.#readStack(texture, into);
      return;
    }
    const before = into.at(-1);
    this.transfer(() => {
      read(this.#textures, texture, into);
      this.#uncheckedBytes += into.byteLength;
      if (this.#uncheckedBytes >= CHECKED_TRANSFER) this.#checkMemory();
    });
    // When the GPU's process dies a read does nothing, and the context admits it only in a later turn.
    this.#requireSound(!into.at(-1) || into.at(-1) === before);
  }

  release(texture: Texture): void {
    this.#pool.give(texture);
  }

  flush(): void {
    this.surface.gl.flush();
  }

  async finish(): Promise<void> {
    const { gl, hasFences } = this.surface;
    const { stats } = this.accounting;
    if (hasFences) {
      for (let tries = 0, draws = -1; tries < MAX_FENCES && draws !== stats.draws && this.#isOpen; tries++) {
        draws = stats.draws;
        await fence(gl, () => this.#isOpen && !this.surface.isLost());
      }
    } else {
      gl.flush();
      await nextTurn();
      if (this.#isOpen) gl.finish();
    }
    this.#requireSound();
  }

  dispose(): void {
    this.#isOpen = false;
    this.#pool.drain();
    // Deleting the objects of a lost context would raise errors on the restored one.
    if (!this.surface.isLost()) {
      this.#programs.trim(0);
      this.#renderer.dispose();
      this.#textures.dispose();
    }
    this.surface.close();
  }

  link(shader: Shader, kernel: string): Program {
    const program = this.#programs.get(shader);
    if (typeof program !== "string") return program;
    throw new LimitError(`the kernel '${kernel}' is more than this GPU can compile; split it in two`, {
      cause: program,
    });
  }

  take(dtype: DType, texels: number, extent: Extent = extentOf(texels, this.#target.geometry)): Texture {
    const { formats, geometry } = this.#target;
    const format = formats[dtype];
    const { maxLength } = this.info;
    if (texels * format.codec.scalars > maxLength) {
      throw new LimitError(
        `this call needs room for ${texels * format.codec.scalars} numbers, and this device allows ${maxLength} in a stream`,
      );
    }
    return this.#pool.take(keyOf(format, extent), bytesOf(format, extent), () =>
      this.transfer(() => {
        this.#checkMemory();
        const texture = this.#textures.create(format, extent, geometry.layers);
        if (!texture) this.#requireSound();
        return texture;
      }),
    );
  }

  transfer<T>(work: () => T): T {
    return this.#using(() => {
      if (this.#state.guard?.transfers()) this.#ranOut = true;
      return work();
    });
  }

  #readStack(stack: Texture, into: ArrayOf): void {
    const dtype = WORD_DTYPES.find((each) => this.#target.formats[each] === stack.format) as DType;
    const plain = unstacked(this, dtype, stack, into.byteLength / TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT);
    try {
      this.read(plain, into);
    } finally {
      this.release(plain);
    }
  }

  #takeScalars(dtype: DType, length: number): Texture {
    const words = isDouble(dtype) ? 2 * length : length;
    return this.take(dtype, Math.ceil(words / this.#target.formats[dtype].codec.scalars));
  }

  /** Runs GL calls. A lost context answers with nulls, so whatever fails on one fails for that reason. */
  #using<T>(work: () => T): T {
    const { surface } = this;
    const state = this.#state;
    this.#requireSound();
    const guard = this.#Guard && !state.guard ? new this.#Guard(surface) : undefined;
    try {
      if (guard) {
        state.forget();
        state.guard = guard;
        guard.begin();
        this.#renderer.prepare();
      }
      return work();
    } catch (error) {
      throw surface.isLost(true) ? lossError() : error;
    } finally {
      if (guard) state.guard = undefined;
      if (guard && !surface.isLost()) guard.end();
    }
  }

  #checkMemory(): void {
    this.#ranOut ||= ranOutOfMemory(this.surface.gl);
    this.#uncheckedBytes = 0;
  }

  #requireSound(asks = false): void {
    if (this.surface.isLost(asks)) throw lossError();
    if (this.#ranOut)
      throw new LimitError(
        "the GPU ran out of memory during earlier work, so its results cannot be trusted; create a new device, and hold fewer streams",
      );
  }
}
