// Records the draws that devices make in Node, by spying on headless-gl.
import { createRequire } from "node:module";
import { createDevice } from "brooklet";

// headless-gl loads only once a device has been made.
(await createDevice({ backend: "webgl2" })).dispose();
const { WebGLRenderingContext } = createRequire(import.meta.url)("gl/src/javascript/webgl-rendering-context.js");
const prototype = Object.getPrototypeOf(WebGLRenderingContext.prototype);

/** A probe draws no more fragments than this, and needs its results. */
const MAX_PROBE = 4096;

/** By shader or program: its source. By texture: its texels. By context: its state. */
const known = new WeakMap();
let recording;

function spy(name, watch) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    if (!known.has(this)) known.set(this, { textures: [], unit: 0 });
    return watch(known.get(this), ...args) === "skip" ? undefined : original.apply(this, args);
  };
}

spy("shaderSource", (_, shader, source) => known.set(shader, source));
spy(
  "attachShader",
  (_, program, shader) => /gl_Position/.test(known.get(shader)) || known.set(program, known.get(shader)),
);
spy("useProgram", (state, program) => Object.assign(state, { program }));
spy("viewport", (state, _left, _bottom, columns, rows) => Object.assign(state, { fragments: columns * rows }));
spy("activeTexture", (state, unit) => Object.assign(state, { unit: unit - 0x84c0 }));
spy("bindTexture", ({ textures, unit }, _, texture) => Object.assign(textures, { [unit]: texture }));
spy("texImage2D", ({ textures, unit }, ...args) => known.set(textures[unit], args[3] * args[4]));
spy("texImage3D", ({ textures, unit }, ...args) => known.set(textures[unit], args[3] * args[4] * args[5]));
spy("drawArrays", ({ program, fragments, textures }) => {
  if (!recording) return undefined;
  const source = known.get(program);
  const samplers = source.match(/^uniform .*sampler/gm) ?? [];
  const largestInput = 4 * Math.max(0, ...samplers.map((_, unit) => known.get(textures[unit]) ?? 0));
  recording.draws.push({ source, fragments, largestInput });
  return recording.isDry && fragments > MAX_PROBE ? "skip" : undefined;
});

/**
 * The draws that `work` makes, each as its shader's `source`, its `fragments`, and the numbers that its `largestInput`
 * has room for. With `isDry` the large ones are not carried out, so the results are wrong.
 */
export function drawsOf(work, { isDry = false } = {}) {
  const draws = [];
  recording = { draws, isDry };
  try {
    work();
  } finally {
    recording = undefined;
  }
  return draws;
}
