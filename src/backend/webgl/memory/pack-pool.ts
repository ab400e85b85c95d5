// Pixel-pack buffers are kept for reuse, since a new one costs more than the read that it is for.

/** The most that a device's pack buffers take, whether in use or idle. A read that needs more waits for its turn. */
export const MAX_PACK_BYTES = 64 * 2 ** 20;
/** A driver spends about this much on even the smallest buffer. */
const MIN_BYTES = 16 * 1024;

/** Sizes are powers of two, so that reads of many lengths share a few buffers. */
export const packSize = (bytes: number): number => 2 ** Math.ceil(Math.log2(Math.max(bytes, MIN_BYTES)));

export interface PackBuffer {
  readonly handle: WebGLBuffer;
  readonly size: number;
}

export class PackPool {
  /** Oldest first. */
  #idle: PackBuffer[] = [];
  readonly #all = new Set<PackBuffer>();
  #allBytes = 0;
  #reservedBytes = 0;
  readonly #waiting: { bytes: number; start: () => void }[] = [];

  constructor(readonly gl: WebGL2RenderingContext) {}

  /** Sets room aside for buffers of this many bytes, until `release`. Gives a promise only if there is none yet. */
  reserve(bytes: number): Promise<void> | undefined {
    if (this.#waiting.length > 0 || this.#reservedBytes + bytes > MAX_PACK_BYTES)
      return new Promise((start) => this.#waiting.push({ bytes, start }));
    this.#reservedBytes += bytes;
    return undefined;
  }

  /** A buffer with stale contents, out of reserved room. It is left bound. */
  take(size: number): PackBuffer {
    const { gl } = this;
    const at = this.#idle.findLastIndex((buffer) => buffer.size === size);
    if (at >= 0) {
      const [buffer] = this.#idle.splice(at, 1);
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer.handle);
      return buffer;
    }
    while (this.#allBytes + size > MAX_PACK_BYTES) this.#destroy(this.#idle.shift() as PackBuffer);
    const buffer = { handle: gl.createBuffer(), size };
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer.handle);
    // Chromium copies a STREAM_READ buffer once more at each fence, and warns whenever one is used again.
    gl.bufferData(gl.PIXEL_PACK_BUFFER, size, gl.STREAM_COPY);
    this.#all.add(buffer);
    this.#allBytes += size;
    return buffer;
  }

  /** Gives back reserved room, and the buffers that were taken out of it. */
  release(bytes: number, buffers: readonly PackBuffer[]): void {
    this.#idle.push(...buffers.filter((buffer) => this.#all.has(buffer)));
    this.#reservedBytes -= bytes;
    const waiting = this.#waiting;
    while (waiting.length > 0 && this.#reservedBytes + waiting[0].bytes <= MAX_PACK_BYTES) {
      this.#reservedBytes += waiting[0].bytes;
      waiting.shift()?.start();
    }
  }

  dispose(): void {
    for (const buffer of this.#all) this.#destroy(buffer);
    this.#idle = [];
  }

  #destroy(buffer: PackBuffer): void {
    this.gl.deleteBuffer(buffer.handle);
    this.#all.delete(buffer);
    this.#allBytes -= buffer.size;
  }
}
