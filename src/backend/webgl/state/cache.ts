import type { GlStateGuard } from "./guard.js";

export interface Viewport {
  readonly left: number;
  readonly bottom: number;
  readonly columns: number;
  readonly rows: number;
}

/** Binds GL objects, skipping the calls that would change nothing. */
export class GlStateCache {
  /** Set while an operation uses a context that the page also draws with. */
  guard?: GlStateGuard;
  /** By source. All programs share them. */
  readonly vertexShaders = new Map<string, WebGLShader>();
  #textures: WebGLTexture[] = [];
  #unit = -1;
  #framebuffer?: WebGLFramebuffer | null;
  #program?: WebGLProgram;
  #viewport?: Viewport;

  constructor(
    readonly gl: WebGL2RenderingContext,
    readonly version: 1 | 2,
  ) {}

  /** Empties the cache, after other code has used the context. */
  forget(): void {
    this.#textures = [];
    this.#unit = -1;
    this.#framebuffer = this.#program = this.#viewport = undefined;
  }

  /** Makes a unit the one that texture calls act on. */
  activate(unit: number): void {
    if (this.#unit !== unit) this.gl.activeTexture(this.gl.TEXTURE0 + unit);
    this.#unit = unit;
    this.guard?.unit(unit);
  }

  texture(unit: number, texture: WebGLTexture, target: GLenum): void {
    if (this.#textures[unit] === texture) return;
    this.activate(unit);
    this.gl.bindTexture(target, texture);
    this.#textures[unit] = texture;
  }

  framebuffer(framebuffer: WebGLFramebuffer | null): void {
    if (this.#framebuffer !== framebuffer) this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, framebuffer);
    this.#framebuffer = framebuffer;
  }

  drawBuffers(points: GLenum[]): void {
    this.guard?.outputs(points.length);
    if (this.version === 2) this.gl.drawBuffers(points);
    else this.gl.getExtension("WEBGL_draw_buffers")?.drawBuffersWEBGL(points);
  }

  program(program: WebGLProgram): void {
    if (this.#program !== program) this.gl.useProgram(program);
    this.#program = program;
  }

  viewport(box: Viewport): void {
    const { left, bottom, columns, rows } = box;
    const last = this.#viewport;
    const isSame = last?.left === left && last.bottom === bottom && last.columns === columns && last.rows === rows;
    if (!isSame) this.gl.viewport(left, bottom, columns, rows);
    this.#viewport = box;
  }
}
