import { createRequire } from "node:module";
import { createDevice } from "brooklet";

/** A context that behaves as `gl` does, and tells `onDraw` the fragment shader and the area of each draw. */
function watched(gl, onDraw) {
  const sources = new Map();
  let [program, fragments] = [undefined, 0];
  const watchers = {
    shaderSource: (shader, source) => sources.set(shader, source),
    attachShader: (to, shader) => sources.get(shader).includes("gl_Position") || sources.set(to, sources.get(shader)),
    useProgram: (used) => (program = used),
    viewport: (_left, _bottom, width, height) => (fragments = width * height),
    drawArrays: () => onDraw({ source: sources.get(program), fragments }),
  };
  const context = Object.create(gl);
  for (const [name, watch] of Object.entries(watchers))
    context[name] = (...args) => {
      watch(...args);
      return gl[name](...args);
    };
  return context;
}

/**
 * The draws, each `{ source, fragments }`, that a device with these options makes for one call. `prepare(gpu)` returns
 * the function that makes the call. It is called twice, since the first call also probes the driver.
 */
export async function drawsOf(options, prepare) {
  // With no display, a context of one's own can be had only after Brooklet has opened one.
  (await createDevice({ backend: "webgl2" })).dispose();
  const gl = createRequire(import.meta.url)("gl")(1, 1, { createWebGL2Context: true });
  let draws = [];
  let gpu;
  try {
    gpu = await createDevice({ ...options, context: watched(gl, (draw) => draws.push(draw)) });
    const call = prepare(gpu);
    await call().read();
    draws = [];
    await call().read();
    // A draw of one fragment is the check on the driver that comes with a read, and is no part of the call.
    return draws.filter(({ fragments }) => fragments > 1);
  } finally {
    gpu?.dispose();
    gl.getExtension("STACKGL_destroy_context").destroy();
  }
}
