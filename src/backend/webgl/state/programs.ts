import type { Shader, Uniform } from "../../../emit/glsl/printer.js";
import type { GlStateCache } from "./cache.js";

export interface Program {
  readonly handle: WebGLProgram;
  /** The uniforms that the driver did not optimise away, each with its current value. */
  readonly uniforms: readonly (Uniform & { readonly location: WebGLUniformLocation; value: number })[];
}

/** A page that compiles as the user types would otherwise fill the driver with programs. */
const MAX_PROGRAMS = 512;

/** A linked program, or the driver's log if it refuses the shaders. */
function link(gl: WebGL2RenderingContext, vertex: string, fragment: string): WebGLProgram | string {
  const program = gl.createProgram();
  const shaders = [vertex, fragment].map((source, i) => {
    const shader = gl.createShader(i === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.bindAttribLocation(program, 0, "corner");
  gl.linkProgram(program);
  const log = gl.getProgramParameter(program, gl.LINK_STATUS)
    ? undefined
    : [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)].join("\n");
  // Attached shaders live on, and go with the program.
  for (const shader of shaders) gl.deleteShader(shader);
  if (log !== undefined) gl.deleteProgram(program);
  return log ?? program;
}

/** Links shaders, once for each source. */
export class Programs {
  /** Oldest first. */
  readonly #bySource = new Map<string, Program>();
  #byShader = new WeakMap<Shader, Program>();

  constructor(
    readonly state: GlStateCache,
    readonly onLink: () => void,
  ) {}

  /** The program, or the driver's log if it refuses the shader. */
  get(shader: Shader): Program | string {
    const known = this.#byShader.get(shader);
    if (known) return known;
    const program = this.#bySource.get(shader.source) ?? this.#link(shader);
    if (typeof program !== "string") this.#byShader.set(shader, program);
    return program;
  }

  /** Deletes the oldest programs, until `kept` are left. */
  trim(kept: number): void {
    for (const [source, { handle }] of this.#bySource) {
      if (this.#bySource.size <= kept) break;
      this.state.gl.deleteProgram(handle);
      this.#bySource.delete(source);
    }
    this.#byShader = new WeakMap();
  }

  #link({ vertex, source, uniforms, samplers }: Shader): Program | string {
    const { gl } = this.state;
    if (this.#bySource.size === MAX_PROGRAMS) this.trim(MAX_PROGRAMS / 2);
    const handle = link(gl, vertex, source);
    if (typeof handle === "string") return handle;
    this.state.program(handle);
    for (const [unit, { name }] of samplers.entries()) gl.uniform1i(gl.getUniformLocation(handle, name), unit);
    const program: Program = {
      handle,
      uniforms: uniforms.flatMap((uniform) => {
        const location = gl.getUniformLocation(handle, uniform.name);
        return location ? [{ ...uniform, location, value: 0 }] : [];
      }),
    };
    this.#bySource.set(source, program);
    this.onLink();
    return program;
  }
}
