// Where headless-gl 9 departs from WebGL2. The context itself is not changed, since it may be the caller's.

import type { Angle } from "./context.js";

declare global {
  interface WebGLRenderingContextBase {
    getExtension(name: "STACKGL_destroy_context"): { destroy(): void } | null;
  }
}

const EXTENSIONS = 0x1f03;

interface Inner {
  readonly _activeVertexArrayObject: WebGLVertexArrayObject;
  readonly _activeTextureUnit: number;
  readonly _textureUnits: readonly { readonly _bind2DArray?: WebGLTexture | null }[];
  _getActiveTexture(target: GLenum): WebGLTexture | null | undefined;
}

/** Only the context inside the wrapper knows some bindings, and each of its objects points to that context. */
function innerOf(raw: WebGL2RenderingContext): Inner {
  const probe = raw.createBuffer() as { _ctx: Inner };
  raw.deleteBuffer(probe);
  return probe._ctx;
}

export function repair(raw: WebGL2RenderingContext, angle: Angle | undefined): WebGL2RenderingContext {
  /** Any call through the wrapper makes its context the current one. */
  const direct = (): Angle | undefined => {
    raw.isEnabled(raw.BLEND);
    return angle;
  };

  const inner = innerOf(raw);

  const repairs = {
    // The wrapper drops Int32Array and Uint32Array data in silence, but takes the same bytes.
    texSubImage2D(...args: [number, number, number, number, number, number, number, number, ArrayBufferView]): void {
      const { buffer, byteOffset, byteLength } = args[8];
      args[8] = new Uint8Array(buffer, byteOffset, byteLength);
      raw.texSubImage2D(...args);
    },

    // The wrapper takes only `undefined` for no data.
    texImage3D(...args: [number, number, number, number, number, number, number, number, number, null]): void {
      Reflect.apply(raw.texImage3D, raw, args.with(9, undefined as never));
    },

    // The wrapper reads from the start of the view's buffer.
    texSubImage3D(
      ...args: [number, number, number, number, number, number, number, number, number, number, Uint8Array]
    ): void {
      if (args[10].byteOffset > 0) args[10] = args[10].slice();
      raw.texSubImage3D(...args);
    },

    // For an array texture that is bound, the wrapper raises INVALID_ENUM, unbinds another unit's and frees nothing.
    deleteTexture(texture: WebGLTexture): void {
      const active = inner._activeTextureUnit;
      for (const [unit, { _bind2DArray }] of inner._textureUnits.entries()) {
        if (_bind2DArray !== texture) continue;
        raw.activeTexture(raw.TEXTURE0 + unit);
        raw.bindTexture(raw.TEXTURE_2D_ARRAY, null);
        raw.activeTexture(raw.TEXTURE0 + active);
      }
      raw.deleteTexture(texture);
    },

    // The wrapper's raises INVALID_OPERATION, and leaves one output.
    drawBuffers(buffers: GLenum[]): void {
      direct()?.drawBuffers(buffers.length, Uint32Array.from(buffers));
    },

    getParameter(name: GLenum): unknown {
      // The wrapper says "ANGLE", whatever is underneath.
      if (name === raw.RENDERER) return direct()?.getString(name) ?? raw.getParameter(name);
      if (name === raw.MAX_DRAW_BUFFERS && !angle) return 1;
      // The wrapper gives numbers, which it then refuses to bind.
      if (name === raw.VERTEX_ARRAY_BINDING && raw.constructor.name === "WebGL2RenderingContext")
        return inner._activeVertexArrayObject ?? null;
      if (name === raw.TEXTURE_BINDING_2D_ARRAY) return inner._getActiveTexture(raw.TEXTURE_2D_ARRAY) ?? null;
      return raw.getParameter(name);
    },

    // The wrapper's is always false. Asking for the reset status makes ANGLE look, and a lost context then has no state.
    isContextLost(): boolean {
      direct()?.getResetStatus();
      return !raw.getParameter(raw.LINE_WIDTH);
    },

    getExtension(name: string): unknown {
      if (name !== "EXT_float_blend") return raw.getExtension(name);
      direct()?.requestExtension(`GL_${name}`);
      return angle?.getString(EXTENSIONS)?.includes(`GL_${name}`) ? {} : null;
    },
  };
  return Object.assign(Object.create(raw), repairs);
}
