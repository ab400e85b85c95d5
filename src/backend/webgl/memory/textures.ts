import { times } from "../../../base/times.js";
import type { DeviceBuffer } from "../../launch.js";
import type { GlStateCache } from "../state/cache.js";
import { ranOutOfMemory } from "../state/errors.js";
import type { Extent, Geometry } from "./extent.js";
import type { Format } from "./formats.js";

/** All the work between two looks at whether the driver did it. */
export interface Period {
  failure?: Error;
}

/** One page is a plain texture. Several are the layers of array textures, or on WebGL1 a texture each. */
export interface Texture extends DeviceBuffer, Extent {
  readonly format: Format;
  readonly parts: readonly WebGLTexture[];
  /** Pages in each part but the last, or 0 if the parts are plain textures. */
  readonly layers: number;
  /** In a view of a stack: the layer to draw into. */
  readonly layer?: number;
  /** A framebuffer for each page, made when the page is first drawn into or read. `null` stands for the canvas. */
  readonly framebuffers: (WebGLFramebuffer | null)[];
  /** Whether it has one more row than its `height`, for draw/ledger.ts, and the count that was last drawn there. */
  readonly hasSpareRow?: boolean;
  count?: number;
  /** When its contents were made. */
  period?: Period;
}

/** Up to this many texels are read through one padded copy, which is quicker than a second transfer. */
const MAX_SPARED = 2 ** 14;

/** The format and the extent as one number, since the pool looks it up at every call. */
export const keyOf = (format: Format, { shift, height, pages, depth = 0 }: Extent): number =>
  (((pages > 1 ? -pages : height) * 32 + shift) * 16 + depth) * 8 + format.id;

export const bytesOf = (format: Format, { width, height, pages, depth = 1 }: Extent): number =>
  width * height * pages * depth * format.texelBytes;

export const layersOf = ({ depth, pages }: Extent, version: 1 | 2, geometry?: Geometry): number =>
  depth ?? (pages > 1 && version === 2 ? (geometry?.layers ?? 1) : 0);

export const partOf = ({ layers }: Texture, page: number): number => (layers ? Math.floor(page / layers) : page);

/** Makes textures, and points drawing and reading at them. */
export class Textures {
  readonly gl: WebGL2RenderingContext;
  /** The framebuffer for draws into several targets. */
  readonly #framebuffer: WebGLFramebuffer;

  constructor(readonly state: GlStateCache) {
    this.gl = state.gl;
    this.#framebuffer = this.gl.createFramebuffer();
  }

  /** A buffer that can be drawn into, or nothing if the driver refuses. */
  create(format: Format, extent: Extent, geometry?: Geometry): Texture | undefined {
    const { gl, state } = this;
    const { width, height, pages, depth } = extent;
    const layers = layersOf(extent, state.version, geometry);
    const parts: WebGLTexture[] = [];
    const sizes = { ...extent, key: keyOf(format, extent), bytes: bytesOf(format, extent) };
    // The format plays no part, since the targets of one draw must be of one size.
    const hasSpareRow = width * height <= MAX_SPARED && pages === 1 && height < (geometry?.maxSize ?? 0);
    const texture: Texture = { ...sizes, format, parts, layers, framebuffers: [], hasSpareRow, count: 0, period: {} };
    for (let page = 0; page < pages; page += layers || 1) {
      parts.push(this.allocate(format, width, height + Number(hasSpareRow), depth ?? Math.min(layers, pages - page)));
      const isComplete = this.into([texture], page, () => {
        if (gl.checkFramebufferStatus(gl.FRAMEBUFFER) !== gl.FRAMEBUFFER_COMPLETE) return false;
        // A driver may put off allocating until the first use, where a failure would go unseen.
        this.#clear(format);
        return true;
      });
      if (ranOutOfMemory(gl) || !isComplete) {
        this.destroy(texture);
        return undefined;
      }
    }
    return texture;
  }

  /** One texture, which is an array if it has a depth. */
  allocate(format: Format, width: number, height: number, depth = 0): WebGLTexture {
    const { gl, state } = this;
    const target = depth ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D;
    const texture = gl.createTexture();
    state.texture(0, texture, target);
    const [internal, channels, type] = [gl[format.internal], gl[format.channels], gl[format.type]];
    if (depth) gl.texImage3D(target, 0, internal, width, height, depth, 0, channels, type, null);
    else gl.texImage2D(target, 0, internal, width, height, 0, channels, type, null);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, name, gl.NEAREST);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(target, name, gl.CLAMP_TO_EDGE);
    return texture;
  }

  destroy({ parts, framebuffers }: Texture): void {
    for (const framebuffer of framebuffers) if (framebuffer) this.gl.deleteFramebuffer(framebuffer);
    for (const part of parts) this.gl.deleteTexture(part);
  }

  clear(texture: Texture): void {
    for (let page = 0; page < texture.pages; page++) this.into([texture], page, () => this.#clear(texture.format));
  }

  /** Binds one of a buffer's textures for sampling. */
  bind(unit: number, { parts, layers }: Texture, part: number): void {
    const { gl } = this;
    this.state.texture(unit, parts[Math.min(part, parts.length - 1)], layers ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D);
  }

  /** Runs `work` with one page of the targets as the framebuffer. */
  into<T>(targets: readonly Texture[], page: number, work: () => T): T {
    const { gl, state } = this;
    if (targets.length === 1) {
      const { framebuffers, layer = page } = targets[0];
      const isNew = framebuffers[layer] === undefined;
      if (isNew) framebuffers[layer] = gl.createFramebuffer();
      state.framebuffer(framebuffers[layer]);
      if (isNew) this.#attach(0, targets[0], page);
      return work();
    }
    state.framebuffer(this.#framebuffer);
    const points = times(targets.length, (i) => gl.COLOR_ATTACHMENT0 + i);
    for (const [i, target] of targets.entries()) this.#attach(i, target, page);
    state.drawBuffers(points);
    try {
      return work();
    } finally {
      // An attachment would keep a deleted texture's memory.
      for (const point of points) gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, null, 0);
    }
  }

  dispose(): void {
    this.gl.deleteFramebuffer(this.#framebuffer);
  }

  #attach(index: number, texture: Texture, page: number): void {
    const { gl } = this;
    const [point, part] = [gl.COLOR_ATTACHMENT0 + index, texture.parts[partOf(texture, page)]];
    if (texture.layers)
      gl.framebufferTextureLayer(gl.FRAMEBUFFER, point, part, 0, texture.layer ?? page % texture.layers);
    else gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, part, 0);
  }

  #clear({ codec }: Format): void {
    const { gl } = this;
    if (this.state.version === 1) gl.clear(gl.COLOR_BUFFER_BIT);
    else if (codec.channel === "float") gl.clearBufferfv(gl.COLOR, 0, new Float32Array(4));
    else if (codec.channel === "int") gl.clearBufferiv(gl.COLOR, 0, new Int32Array(4));
    else gl.clearBufferuiv(gl.COLOR, 0, new Uint32Array(4));
  }
}
