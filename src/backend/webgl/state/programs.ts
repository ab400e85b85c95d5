import type { Shader, Uniform } from "../../../emit/glsl/printer.js";
import type { GlStateCache } from "./cache.js";

export interface Program {
  readonly handle: WebGLProgram;
  /** The uniforms that the driver did not optimise away, each with its current value. */
  readonly uniforms: readonly (Uniform & { readonly location: WebGLUniformLocation; value: number })[];
}

const MB = 2 ** 20;
/** A page that compiles as the user types would otherwise fill the driver with programs. */
const CAPACITY = 256 * MB;
/** The cache grows, up to this much, when it turns out to have dropped a program that is still in use. */
const MAX_CAPACITY = 2048 * MB;

/** What llvmpipe keeps for a program, as measured. A GPU's driver needs far less, and is given an eighth. */
const bytesOf = (source: string, isSoftware: boolean): number =>
  (3.5 * MB + 128 * source.length) / (isSoftware ? 1 : 8);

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
  /** By source. The one that was used longest ago comes first. */
  readonly #programs = new Map<string, Program>();
  readonly #linked = new WeakSet<Shader>();
  #bytes = 0;
  #capacity = CAPACITY;
  #latest?: Program;

  /** `onLink` is given the bytes of the programs that were deleted to make room. */
  constructor(
    readonly state: GlStateCache,
    readonly onLink: (deletedBytes: number) => void = () => {},
    readonly isSoftware = false,
  ) {}

  /** The program, or the driver's log if it refuses the shader. */
  get(shader: Shader): Program | string {
    const { source } = shader;
    const program = this.#programs.get(source) ?? this.#link(shader);
    if (typeof program === "string" || program === this.#latest) return program;
    this.#programs.delete(source);
    this.#programs.set(source, program);
    this.#latest = program;
    return program;
  }

  clear(): void {
    this.#trim(0);
  }

  #trim(bytes: number): void {
    for (const [source, { handle }] of this.#programs) {
      if (this.#bytes <= bytes) break;
      this.state.gl.deleteProgram(handle);
      this.#programs.delete(source);
      this.#bytes -= bytesOf(source, this.isSoftware);
    }
  }

  #link(shader: Shader): Program | string {
    const { vertex, source, uniforms, samplers, skipsCache } = shader;
    const { gl } = this.state;
    const bytes = bytesOf(source, this.isSoftware);
    if (this.#linked.has(shader)) this.#capacity = Math.min(this.#capacity + bytes, MAX_CAPACITY);
    const before = this.#bytes;
    this.#trim(this.#capacity - bytes);
    const deleted = before - this.#bytes;
    // The cache is keyed by the text, from which a browser may strip comments.
    const unique = skipsCache ? `const int link${Math.random().toString(36).slice(2)} = 0;\n` : "";
    const handle = link(gl, vertex, source + unique);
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
    this.#bytes += bytes;
    this.#linked.add(shader);
    this.onLink(deleted);
    return program;
  }
}
