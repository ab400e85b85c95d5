// The least WebGL2 that hand-written shaders need.

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

export const fragmentShader = (body, declarations = "") => `#version 300 es
precision highp float; precision highp int;
uniform highp sampler2D t0, t1; out vec4 result; ${declarations}
void main() { ivec2 p = ivec2(gl_FragCoord.xy); ${body} }`;

export function rawGl(gl) {
  gl.getExtension("EXT_color_buffer_float");
  const self = {
    gl,

    /** An RGBA32F texture with its framebuffer. `data` is padded with zeros. */
    texture(width, height, data) {
      const handle = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, handle);
      const padded = new Float32Array(width * height * 4);
      if (data) padded.set(data);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, padded);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
        gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, handle, 0);
      return { handle, framebuffer, width, height };
    },

    /** `body` sets `result` from the pixel `p` and the samplers `t0` and `t1`. Gives `(target, ...inputs) => target`. */
    shader(body, declarations = "") {
      const fragment = fragmentShader(body, declarations);
      const program = gl.createProgram();
      for (const [type, source] of [
        [gl.VERTEX_SHADER, VERTEX],
        [gl.FRAGMENT_SHADER, fragment],
      ]) {
        const shader = gl.createShader(type);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
        gl.attachShader(program, shader);
      }
      gl.linkProgram(program);
      gl.useProgram(program);
      gl.uniform1i(gl.getUniformLocation(program, "t1"), 1);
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

    /** A contender that reads the target which `start` returns. */
    contender(start, textures, finish = (data) => data) {
      const ends = {
        sync: (target) => finish(self.read(target)),
        resident: (target) => void self.read({ ...target, width: 1, height: 1 }),
      };
      const dispose = () => {
        for (const { handle, framebuffer } of textures) {
          gl.deleteFramebuffer(framebuffer);
          gl.deleteTexture(handle);
        }
      };
      return { name: "GLSL", start, ends, dispose };
    },
  };
  return self;
}
