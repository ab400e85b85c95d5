import { nextTurn } from "#platform";
import type { Shader } from "../../emit/glsl.js";
import { type DeviceLostError, LimitError } from "../../errors.js";
import type { DType } from "../../ir/kernel.js";
import { Corrector } from "../../numerics/correct.js";
import { lossError, type Surface } from "../../platform/surface.js";
import {
  ARRAYS,
  type ArrayOf,
  type DeviceInfo,
  type Launch,
  type Limits,
  MAX_LENGTH,
  type Outcome,
  type Room,
} from "../backend.js";
import type { Ledger } from "../ledger.js";
import { Pool } from "../pool.js";
import { Bindings } from "./bindings.js";
import { Loan } from "./borrow.js";
import { withoutDoubles } from "./doubles.js";
import { Drawer } from "./drawer.js";
import { Trader } from "./exchange.js";
import { type Extent, extentOf, geometryOf, MAX_PAGES } from "./extent.js";
import { fence } from "./fence.js";
import { formatsFor } from "./formats.js";
import type { Target } from "./plan.js";
import { probe } from "./probe.js";
import { type Program, Programs } from "./programs.js";
import { unstacked } from "./repack.js";
import { type Resources, Runner } from "./runner.js";
import { bytesOf, keyOf, ranOutOfMemory, type Texture, Textures } from "./textures.js";
import { read, write } from "./transfer.js";
import { trialOn } from "./trial.js";

/** Doubles are stored as uint32. */
const WORD_DTYPES = ["float32", "int32", "uint32", "uint8", "float16"] as const;
const SOFTWARE = /llvmpipe|softpipe|lavapipe|swiftshader|software|basic render/i;
/** How often a wait starts again because more work was queued, which a read would block on. */
const MAX_FENCES = 3;
/** A driver may need memory for transfers. Asking whether it had any costs a round trip, so small ones share it. */
const CHECKED_TRANSFER = 2 ** 20;
/** A float holds the number of a row exactly. */
const MAX_ROWS = 2 ** 24;

/** Runs kernels as fragment shaders. */
export class WebGlBackend implements Resources {
  readonly name: "webgl1" | "webgl2";
  readonly info: DeviceInfo;
  readonly room: Room;
  readonly reach: number;
  readonly lost: Promise<DeviceLostError>;
  readonly exchange: Trader;
  readonly #bindings: Bindings;
  readonly #textures: Textures;
  readonly #programs: Programs;
  readonly #drawer: Drawer;
  readonly #pool: Pool<Texture>;
  readonly #target: Target;
  readonly #runner: Runner;
  #isOpen = true;
  /** Once memory ran out in the middle of the work, no buffer can be trusted. */
  #ranOut = false;
  #uncheckedBytes = 0;

  constructor(
    readonly surface: Surface,
    readonly ledger: Ledger,
    asked: Partial<Limits>,
  ) {
    const { gl, renderer, version } = surface;
    this.name = `webgl${version}`;
    this.#bindings = new Bindings(gl, version);
    this.#textures = new Textures(this.#bindings);
    this.#programs = new Programs(this.#bindings, () => ledger.stats.compiles++);
    this.#drawer = new Drawer(this.#textures);
    this.#pool = new Pool(ledger, (texture) => surface.isLost() || this.#textures.destroy(texture));
    this.lost = surface.lost.then(lossError);
    const samplers: number = gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS);
    this.room = { samplers, uniforms: 4 * gl.getParameter(gl.MAX_FRAGMENT_UNIFORM_VECTORS) - samplers };
    if (!surface.isShared) {
      gl.disable(gl.DITHER);
      this.#drawer.prepare();
    }
    const { halfTextures, hasExactExp2, ...limits } = this.transfer(() => probe(this.#drawer, renderer, asked));
    const geometry = geometryOf(
      limits.maxTextureSize,
      version === 2 ? gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS) : 1,
    );
    const formats = formatsFor(version, limits.floatTextures, halfTextures);
    const corrector = new Corrector(trialOn(this, ledger));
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
    this.#runner = new Runner(this, this.#drawer, this.#target);
    this.reach = geometry.side ** 2 * geometry.layers * formats.uint32.codec.scalars;
    this.exchange = new Trader(this, this.#textures, formats);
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
      write(this.#textures, texture, data);
      this.#uncheckedBytes += data.byteLength;
      return texture;
    });
  }

  run(launch: Launch<Texture>): Outcome<Texture> {
    const made: Texture[] = [];
    let outcome: Outcome<Texture> | undefined;
    try {
      const plain = withoutDoubles(launch, this.surface.version);
      outcome = this.#using(() => this.#runner.run(plain, made));
      return outcome;
    } finally {
      for (const texture of made) {
        const isKept = outcome?.outputs.includes(texture) || outcome?.statuses.some(({ buffer }) => buffer === texture);
        if (!isKept) this.release(texture);
      }
    }
  }

  read(texture: Texture, into: ArrayOf): void {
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
    const { stats } = this.ledger;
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
    // To a restored context, the objects of the lost one are errors.
    if (!this.surface.isLost()) {
      this.#programs.trim(0);
      this.#drawer.dispose();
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

  /** Runs GL calls that make, write or read textures. */
  transfer<T>(work: () => T): T {
    return this.#using(() => {
      if (this.#bindings.loan?.transfers()) this.#ranOut = true;
      return work();
    });
  }

  #readStack(stack: Texture, into: ArrayOf): void {
    const dtype = WORD_DTYPES.find((each) => this.#target.formats[each] === stack.format) as DType;
    const plain = unstacked(this, dtype, stack, into.byteLength / ARRAYS[dtype].BYTES_PER_ELEMENT);
    try {
      this.read(plain, into);
    } finally {
      this.release(plain);
    }
  }

  #takeScalars(dtype: DType, length: number): Texture {
    const words = dtype === "float64" ? 2 * length : length;
    return this.take(dtype, Math.ceil(words / this.#target.formats[dtype].codec.scalars));
  }

  /** Runs GL calls. A lost context answers with nulls, so whatever fails on one fails for that reason. */
  #using<T>(work: () => T): T {
    const { surface } = this;
    const bindings = this.#bindings;
    this.#requireSound();
    const loan = surface.isShared && !bindings.loan ? new Loan(surface) : undefined;
    try {
      if (loan) {
        bindings.forget();
        bindings.loan = loan;
        loan.begin();
        this.#drawer.prepare();
      }
      return work();
    } catch (error) {
      throw surface.isLost(true) ? lossError() : error;
    } finally {
      if (loan) bindings.loan = undefined;
      if (loan && !surface.isLost()) loan.end();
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
