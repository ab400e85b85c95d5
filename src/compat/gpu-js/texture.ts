import { DisposedError, type ResultArray, type Stream, sameShape } from "brooklet";
import { type ProgramArray, unscopedCopy } from "#compat-engine";
import type { Kernel } from "./kernel.js";
import { UnsupportedError } from "./messages.js";
import { readRows } from "./nested.js";
import type { IGPUTextureSettings, TextureArrayOutput } from "./types.js";

const held = ({ stream, width, isNormalised }: ProgramArray): ProgramArray => ({
  stream: unscopedCopy(stream),
  width,
  isNormalised,
});

const BY_KERNEL = {} as IGPUTextureSettings;

/** The result of a kernel with `pipeline: true`, which stays on the GPU. */
export class Texture {
  /** The kernel that made it. */
  kernel!: Kernel;
  #elements!: ProgramArray;
  #isDeleted = false;
  /** Whether the user may hold the stream. */
  #isLent = false;

  /** Only kernels make textures. */
  constructor(settings: IGPUTextureSettings) {
    if (settings !== BY_KERNEL)
      throw new UnsupportedError("new Texture()", "pass a kernel the stream that gpu.device.fromTexture() makes");
  }

  /** A texture with its own handle to the numbers. @internal */
  static of(kernel: Kernel, elements: ProgramArray): Texture {
    const texture = new Texture(BY_KERNEL);
    texture.kernel = kernel;
    texture.#elements = held(elements);
    return texture;
  }

  /** Its numbers, of the shape `[z, y, x]` and then the length of a vector. The stream lasts as long as the texture. */
  get stream(): Stream {
    this.#isLent = true;
    return this.elements("the texture").stream;
  }

  /** The sizes of the output that it holds. */
  get output(): number[] {
    const { stream, width } = this.#elements;
    return stream.shape.slice(0, width > 1 ? -1 : undefined).reverse();
  }

  /** The same as `[x, y, z]`, with 1 for an axis that it lacks. */
  get dimensions(): Int32Array {
    const [x, y = 1, z = 1] = this.output;
    return Int32Array.of(x, y, z);
  }

  get type(): string {
    return `ArrayTexture(${this.#elements.width})`;
  }

  get context(): WebGLRenderingContext {
    return this.kernel.context;
  }

  /** Not available: a stream is not laid out as gpu.js's textures are. */
  get texture(): never {
    throw new UnsupportedError("a texture's WebGLTexture", "texture.stream.texture() copies it into one");
  }

  toArray(): TextureArrayOutput<ResultArray<"float32">> {
    const { stream, isNormalised } = this.elements("the texture");
    return (isNormalised ? stream.readSync() : readRows(stream)) as TextureArrayOutput<ResultArray<"float32">>;
  }

  /** A texture that keeps these numbers when the kernel runs again. No data moves. */
  clone(): Texture {
    return Texture.of(this.kernel, this.elements("the texture"));
  }

  /** Frees the memory, unless a clone shares it. */
  delete(): void {
    this.#isDeleted = true;
    this.#elements.stream.dispose();
  }

  /** Sets every number to 0. */
  clear(): void {
    const { stream } = this.#elements;
    const zeros = stream.device.zeros(stream.shape, stream.dtype);
    this.replace({ ...this.#elements, stream: zeros });
    zeros.dispose();
  }

  /** Keeps it out of proxies, as a GPU's does. @internal */
  get [Symbol.toStringTag](): string {
    return "Texture";
  }

  /** @internal */
  elements(what: string): ProgramArray {
    if (this.#isDeleted) throw new DisposedError(`${what} has been deleted, by delete() or by its kernel's destroy()`);
    return this.#elements;
  }

  /** Whether `replace` can take these. @internal */
  fits({ stream, width }: ProgramArray): boolean {
    const own = this.#elements;
    return own.width === width && own.stream.dtype === stream.dtype && sameShape(own.stream.shape, stream.shape);
  }

  /** Takes other numbers of the same shape, as does the stream that the user was given. @internal */
  replace(elements: ProgramArray): void {
    const { stream } = this.#elements;
    if (this.#isLent && !this.#isDeleted) {
      stream.write(elements.stream);
      return;
    }
    stream.dispose();
    this.#elements = held(elements);
    this.#isDeleted = this.#isLent = false;
  }
}
