// Makes the contexts of this process or page as weak as their standard allows, so that a device cannot use what it
// claims to do without.

const GL = { samplers: 0x8872, uniformVectors: 0x8dfd, layers: 0x88ff };

export const WEAKNESSES = {
  // GLSL ES 1.00 is checked on every WebGL1 device.
  webgl1: {},
  rgba8: { hidden: /float|draw_buffers/i, parameters: { [GL.samplers]: 8, [GL.uniformVectors]: 16 } },
  paged: { parameters: { [GL.samplers]: 16, [GL.layers]: 256 } },
};

const FORBIDDEN = {
  "a loop other than `for`": /\b(while|do)\b/,
  "a `for` loop whose start, bound or step is no constant": /\bfor\b(?! \(float i = 0\.0; i < \d+\.0; i\+\+\))/,
  "an assignment to a loop's index": /(?<!float |\w)i\s*[-+*/]?=[^=]|(?<!; |\w)i(\+\+|--)/,
  "an index that is no constant": /\[(?!\d+\])/,
  "an int, which may have only 16 bits": /\b(int|ivec\d)\b/,
  "gl_FragCoord, which may have only 10 bits": /gl_FragCoord/,
  "a sampler of low precision": /uniform sampler/,
};

/** Throws if a shader relies on more than Appendix A of GLSL ES 1.00 promises. */
export function requireAppendixA(source) {
  const code = source.replace(/\/\/.*/g, "");
  for (const [fault, pattern] of Object.entries(FORBIDDEN)) {
    if (pattern.test(code)) throw new Error(`a GLSL ES 1.00 shader has ${fault}:\n${source}`);
  }
}

/** The class whose methods every context calls. headless-gl loads only once a device has been made. */
export async function contextPrototypes(warmUp) {
  if (globalThis.WebGLRenderingContext) return [WebGLRenderingContext.prototype, WebGL2RenderingContext.prototype];
  (await warmUp()).dispose();
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const classes = require("gl/src/javascript/webgl-rendering-context.js");
  return [Object.getPrototypeOf(classes.WebGLRenderingContext.prototype)];
}

/** Has `replacement(original, ...args)` answer for a method of every context that is made from now on. */
export function intercept(prototypes, name, replacement) {
  for (const prototype of prototypes) {
    const original = prototype[name];
    prototype[name] = function (...args) {
      return replacement.call(this, () => original.apply(this, args), ...args);
    };
  }
}

let current = {};
let installed;
const weaknesses = new WeakMap();

/** A context keeps the weakness that was current when it was first asked anything. */
const weaknessOf = (gl) => weaknesses.get(gl) ?? weaknesses.set(gl, current).get(gl);

async function install(warmUp) {
  const prototypes = await contextPrototypes(warmUp);
  intercept(prototypes, "getExtension", function (original, name) {
    return weaknessOf(this).hidden?.test(name) ? null : original();
  });
  intercept(prototypes, "getParameter", function (original, name) {
    return weaknessOf(this).parameters?.[name] ?? original();
  });
  intercept(prototypes, "shaderSource", (original, _, source) => {
    if (!source.startsWith("#version 300") && source.includes("place")) requireAppendixA(source);
    return original();
  });
}

/** Gives `create()`, whose context has the weakness. */
export async function weakened(weakness, create) {
  installed ??= install(create);
  await installed;
  current = weakness;
  try {
    return await create();
  } finally {
    current = {};
  }
}
