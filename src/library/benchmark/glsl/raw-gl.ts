// The least WebGL2 that hand-written shaders need.

/** An RGBA32F texture with its framebuffer. */
export interface Texture {
  readonly handle: WebGLTexture;
  readonly framebuffer: WebGLFramebuffer;
  readonly width: number;
  readonly height: number;
}

/** The values of a shader's `float a` and `int n`. */
export interface Uniforms {
  readonly a?: number;
  readonly n?: number;
}

export type Draw = (target: Texture, ...inputs: Texture[]) => Texture;

export interface RawGl {
  readonly gl: WebGL2RenderingContext;
  /** `data` is padded with zeros. */
  texture(width: number, height: number, data?: Float32Array): Texture;
  /** `body` sets `result` from the pixel `p`, the samplers `t0` and `t1`, and the uniforms. */
  shader(body: string, declarations?: string, uniforms?: Uniforms): Draw;
  read(texture: Texture): Float32Array;
  /** Waits for the draws into a texture, by reading one texel. */
  wait(texture: Texture): void;
  free(textures: readonly Texture[]): void;
  /** Frees the shaders. */
  dispose(): void;
}

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

const fragmentShader = (body: string, declarations: string): string => `#version 300 es
precision highp float; precision highp int;
uniform highp sampler2D t0, t1; uniform float a; uniform int n; out vec4 result; ${declarations}
void main() { ivec2 p = ivec2(gl_FragCoord.xy); ${body} }`;

function link(gl: WebGL2RenderingContext, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
      throw new Error(`the driver did not compile a shader: ${gl.getShaderInfoLog(shader)}`);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}

export function rawGl(gl: WebGL2RenderingContext): RawGl {
  gl.getExtension("EXT_color_buffer_float");
  const programs: WebGLProgram[] = [];
  const self: RawGl = {
    gl,

    texture(width, height, data) {
      const handle = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, handle);
      const padded = data?.length === width * height * 4 ? data : new Float32Array(width * height * 4);
      if (data && padded !== data) padded.set(data);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, padded);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
        gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, handle, 0);
      return { handle, framebuffer, width, height };
    },

    shader(body, declarations = "", { a = 0, n = 0 } = {}) {
      const program = link(gl, fragmentShader(body, declarations));
      programs.push(program);
      gl.useProgram(program);
      gl.uniform1i(gl.getUniformLocation(program, "t1"), 1);
      gl.uniform1f(gl.getUniformLocation(program, "a"), a);
      gl.uniform1i(gl.getUniformLocation(program, "n"), n);
      return (target, ...inputs) => {
        gl.useProgram(program);
        for (let unit = 0; unit < inputs.length; unit++) {
          gl.activeTexture(gl.TEXTURE0 + unit);
          gl.bindTexture(gl.TEXTURE_2D, inputs[unit].handle);
        }
        gl.bindFramebuffer(gl.FRAMEBUFFER, target.framebuffer);
        gl.viewport(0, 0, target.width, target.height);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        return target;
      };
    },

    read({ framebuffer, width, height }) {
      const data = new Float32Array(width * height * 4);
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      // The same two aids that Brooklet uses: pages are mapped while the driver draws, and bands are 4 MB.
      if (data.length > 4) gl.flush();
      for (let i = 0; i < data.length; i += 1024) data[i] = 0;
      const rows = Math.min(height, 2 ** 18 / width);
      for (let y = 0; y < height; y += rows)
        gl.readPixels(0, y, width, rows, gl.RGBA, gl.FLOAT, data.subarray(y * width * 4));
      return data;
    },

    wait: (texture) => void self.read({ ...texture, width: 1, height: 1 }),

    free(textures) {
      for (const { handle, framebuffer } of textures) {
        gl.deleteFramebuffer(framebuffer);
        gl.deleteTexture(handle);
      }
    },

    dispose() {
      for (const program of programs.splice(0)) gl.deleteProgram(program);
    },
  };
  return self;
}
