// Times one contender's first result, in a browser that has compiled nothing yet.
import { createDevice } from "brooklet";
import gpuJs from "gpu.js";
import { verify } from "../measure.js";
import { KERNELS, N, X, Y } from "./kernels.js";

/** Each opens a device, and gives the function that compiles a kernel, runs it and reads its result. */
const CONTENDERS = {
  async Brooklet() {
    const gpu = await createDevice({ backend: "webgl2" });
    return ({ brook }) =>
      gpu.compile(`kernel void k(float x<>, float y<>, float all[], out float r<>) { ${brook} }`).k(X, Y, X).readSync();
  },
  "gpu.js"() {
    const gpu = new gpuJs.GPU({ mode: "webgl2" });
    return (kernel) =>
      gpu.createKernel(`function (x, y) { const i = this.thread.x; ${kernel.gpuJs} }`, { output: [N] })(X, Y);
  },
};

const counts = { linkProgram: 0, readPixels: 0 };
for (const name of Object.keys(counts)) {
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const method = prototype[name];
    prototype[name] = function (...args) {
      counts[name]++;
      return method.apply(this, args);
    };
  }
}

/** Gives the milliseconds from opening a device to the kernel's result, with the links and reads that it took. */
globalThis.firstResult = async (contender, name) => {
  // The browser's first context starts the driver, which is neither contender's work.
  new OffscreenCanvas(1, 1).getContext("webgl2").getError();
  const kernel = KERNELS[name];
  const start = performance.now();
  const run = await CONTENDERS[contender]();
  const opened = performance.now();
  const result = run(kernel);
  const end = performance.now();
  const expected = Array.from(X, (_, i) => kernel.exact(i));
  verify(contender, result, expected, 1e-3);
  return { ms: end - start, opening: opened - start, links: counts.linkProgram, reads: counts.readPixels };
};
