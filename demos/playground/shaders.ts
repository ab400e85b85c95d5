/**
 * The fragment shaders that WebGL draws with while `run` runs. `kernel.glsl` is a kernel's general form, whereas these
 * are in the context's own version of GLSL, and tuned for the call.
 */
export function shadersDrawnBy(run: () => void): string[] {
  const sources = new Set<string>();
  const prototypes = [WebGLRenderingContext.prototype, WebGL2RenderingContext.prototype];
  const originals = prototypes.map(({ drawArrays }) => drawArrays);
  for (const [i, prototype] of prototypes.entries())
    prototype.drawArrays = function (...args) {
      for (const shader of this.getAttachedShaders(this.getParameter(this.CURRENT_PROGRAM)) ?? [])
        if (this.getShaderParameter(shader, this.SHADER_TYPE) === this.FRAGMENT_SHADER)
          sources.add(this.getShaderSource(shader) ?? "");
      originals[i].apply(this, args);
    };
  try {
    run();
  } finally {
    for (const [i, prototype] of prototypes.entries()) prototype.drawArrays = originals[i];
  }
  return [...sources];
}
