// The draws of one call, each as `{ source, fragments }`.
import { createRequire } from "node:module";
import { createDevice } from "brooklet";
import { rawGl } from "brooklet/benchmark";
import { drawsOf } from "../../tests/support/draws.js";

export async function drawsOnDevice({ inputs, onDevice }, options) {
  const gpu = await createDevice({ backend: "webgl2", ...options });
  try {
    const [kernel, streams] = [onDevice(gpu, {}), inputs.map(([data, shape]) => gpu.stream(data, shape))];
    const call = () => kernel(...streams).readSync();
    // The first call also probes the driver.
    call();
    // A draw of one fragment is the check on the driver that comes with a read, and is no part of the call.
    return drawsOf(call).filter(({ fragments }) => fragments > 1);
  } finally {
    gpu.dispose();
  }
}

export function drawsByHand({ byHand: [make] }) {
  const gl = createRequire(import.meta.url)("gl")(1, 1, { createWebGL2Context: true });
  try {
    return drawsOf(make(rawGl(gl)).start);
  } finally {
    gl.getExtension("STACKGL_destroy_context").destroy();
  }
}
