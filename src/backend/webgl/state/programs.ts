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

/** A program whose link has been started, and its fragment shader. */
type Linking = readonly [handle: WebGLProgram, fragment: WebGLShader];

function compile(gl: WebGL2RenderingContext, type: GLenum, source: string): WebGLShader {
  const shader = gl.createShader(type) as WebGLShader;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  return shader;
}

/** Links shaders, once for each source. */
export class Programs {
  /** By source. The one that was used longest ago comes first. */
  readonly #programs = new Map<string, Program>();
  /** By source. */
  readonly #linking = new Map<string, Linking>();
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

  /**
   * Starts to link a shader and asks the driver nothing, so that it can work on several at once, or beside the page.
   * Gives nothing if `get` has linked it already.
   */
  start({ vertex, source, skipsCache }: Shader): Linking | undefined {
    if (this.#programs.has(source) || this.#linking.has(source)) return this.#linking.get(source);
    const { gl, vertexShaders } = this.state;
    if (!vertexShaders.has(vertex)) vertexShaders.set(vertex, compile(gl, gl.VERTEX_SHADER, vertex));
    // The cache is keyed by the text, from which a browser may strip comments.
    const unique = skipsCache ? `const int link${Math.random().toString(36).slice(2)} = 0;\n` : "";
    const [handle, fragment] = [gl.createProgram(), compile(gl, gl.FRAGMENT_SHADER, source + unique)];
    gl.attachShader(handle, vertexShaders.get(vertex) as WebGLShader);
    gl.attachShader(handle, fragment);
    gl.bindAttribLocation(handle, 0, "corner");
    gl.linkProgram(handle);
    this.#linking.set(source, [handle, fragment]);
    return [handle, fragment];
  }

  clear(): void {
    const { gl } = this.state;
    for (const [handle, fragment] of this.#linking.values()) {
      gl.deleteShader(fragment);
      gl.deleteProgram(handle);
    }
    this.#linking.clear();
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
    const { source, uniforms, samplers } = shader;
    const { gl } = this.state;
    const bytes = bytesOf(source, this.isSoftware);
    if (this.#linked.has(shader)) this.#capacity = Math.min(this.#capacity + bytes, MAX_CAPACITY);
    const before = this.#bytes;
    this.#trim(this.#capacity - bytes);
    const deleted = before - this.#bytes;
    const [handle, fragment] = this.start(shader) as Linking;
    this.#linking.delete(source);
    const isLinked = gl.getProgramParameter(handle, gl.LINK_STATUS);
    const log = isLinked ? "" : `${gl.getShaderInfoLog(fragment)}\n${gl.getProgramInfoLog(handle)}`;
    // An attached shader lives on, and goes with the program.
    gl.deleteShader(fragment);
    if (!isLinked) {
      gl.deleteProgram(handle);
      return log;
    }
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
