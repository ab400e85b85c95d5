/** What headless-gl gives in place of CONTEXT_LOST_WEBGL. */
const CONTEXT_LOST = 0x507;

/** Clears the context's errors, and gives them. In a browser it waits for the GPU's process. */
export function takeErrors(gl: WebGL2RenderingContext): GLenum[] {
  const errors: GLenum[] = [];
  for (let error = gl.getError(); error; error = gl.getError()) {
    if (error === gl.CONTEXT_LOST_WEBGL || error === CONTEXT_LOST || errors.includes(error)) break;
    errors.push(error);
  }
  return errors;
}

export const ranOutOfMemory = (gl: WebGL2RenderingContext): boolean => takeErrors(gl).includes(gl.OUT_OF_MEMORY);
