import {
  cumsum,
  histogram,
  largeCumsum,
  largeScatterAdd,
  largeSort,
  scatterAdd,
  sort,
  sortDoubles,
} from "./algorithms.js";
import { ARRAYS } from "./arrays.js";
import { calls } from "./calls.js";
import { CPU } from "./cpu/index.js";
import { CPU_WRITES } from "./cpu-writes.js";
import { CV } from "./cv.js";
import { DECOMPOSITIONS } from "./decompositions.js";
import { onDevices, onUnsignedGpuJs, onWebGl1TensorFlow } from "./devices.js";
import { FEATURES } from "./features.js";
import { GPU_JS, GPU_JS_SMALL } from "./gpu-js.js";
import { LINALG } from "./linalg.js";
import { mandelbrot } from "./mandelbrot.js";
import { nBody } from "./n-body.js";
import { saxpy } from "./saxpy.js";
import { largeSaxpy, largeSum } from "./scale.js";
import { SIGNAL } from "./signal.js";
import { SPARSE } from "./sparse.js";
import { stencil } from "./stencil.js";
import { sum } from "./sum.js";
import { THROUGHPUT } from "./throughput.js";

const OLD = { Brooklet: { backend: "webgl1" }, "on WebGL2": { backend: "webgl2" } };
const RGBA8 = {
  Brooklet: { backend: "webgl1", limits: { floatTextures: false, maxDrawBuffers: 1 } },
  "on WebGL2": { backend: "webgl2" },
};

const paged = (name, backend) => ({
  run: onDevices(name, { Brooklet: { backend, limits: { maxTextureSize: 256 } }, "in one texture": { backend } }),
  targets: { "in one texture": 1.3 },
});
const old = (name, gain) => ({
  run: onDevices(name, OLD, onWebGl1TensorFlow),
  peersOn: 1,
  targets: { "on WebGL2": 1.3, "TensorFlow.js": 1 / gain },
});

/**
 * `targets` holds the most that Brooklet's time may be, as a multiple of a peer's. `peersOn` is their WebGL version.
 * One that `isCpuOnly` needs no WebGL.
 */
export const WORKLOADS = {
  "saxpy, 4M": { run: saxpy, targets: { GLSL: 1.15, "TensorFlow.js": 1 / 1.8 } },
  "sum, 4M": { run: sum(2 ** 22), targets: { GLSL: 1.2, "TensorFlow.js": 1 / 4 } },
  "sum, 4,194,301 (prime)": { run: sum(4_194_301), targets: { GLSL: 1.2, "TensorFlow.js": 1 / 4 } },
  "3×3 stencil, 2048²": { run: stencil, targets: { GLSL: 1.2, "gpu.js": 1 / 1.4 } },
  "1,000 calls on 4 elements": { run: calls, targets: { GLSL: 4 } },
  "saxpy, 40M": { run: largeSaxpy, targets: { "ten calls on 4M": 1.5 } },
  "sum, 40M": { run: largeSum, targets: { "ten calls on 4M": 1.5 } },
  "saxpy, 4M in 16 textures": paged("saxpy", "webgl2"),
  "sum, 4M in 16 textures": paged("sum", "webgl2"),
  "saxpy, 4M in 16 textures, WebGL1": paged("saxpy", "webgl1"),
  "sum, 4M in 16 textures, WebGL1": paged("sum", "webgl1"),
  "saxpy, 4M, WebGL1": old("saxpy", 1.7),
  "sum, 4M, WebGL1": old("sum", 4),
  "saxpy, 4M, RGBA8": { run: onDevices("saxpy", RGBA8, onUnsignedGpuJs), peersOn: 1, targets: { "gpu.js": 1 } },
  "sum, 4M, RGBA8": { run: onDevices("sum", RGBA8), peersOn: 1, targets: {} },
  "cumsum, 1M": { run: cumsum, targets: { "TensorFlow.js": 1 / 9 } },
  "scatterAdd, 64K into 4K": { run: scatterAdd, targets: { "TensorFlow.js": 1 / 15 } },
  "histogram, 4M into 256": { run: histogram, targets: {} },
  "sort, 1M": { run: sort, targets: { "`Float32Array.sort`": 1 } },
  "sort of float64, 1M": { run: sortDoubles, targets: {} },
  "cumsum, 10M": { run: largeCumsum, targets: { "ten calls on a tenth": 1.5 } },
  // These take n log n, which alone makes ten times the data cost 1.2 times as much an element.
  "scatterAdd, 640K into 40K": { run: largeScatterAdd, targets: { "ten calls on a tenth": 1.8 } },
  "sort, 10M": { run: largeSort, targets: { "ten calls on a tenth": 1.8 } },
  ...ARRAYS,
  ...LINALG,
  ...DECOMPOSITIONS,
  ...SPARSE,
  ...SIGNAL,
  "N-body, 8,192": { run: nBody, targets: { "gpu.js": 1 / 1.5 } },
  "Mandelbrot, 1024²": { run: mandelbrot(1024), targets: { "gpu.js": 1 } },
  "Mandelbrot, 700²": { run: mandelbrot(700), targets: { "gpu.js": 1 } },
  "Mandelbrot, 512²": { run: mandelbrot(512), targets: { "gpu.js": 1 } },
  ...GPU_JS,
  ...GPU_JS_SMALL,
  ...THROUGHPUT,
  ...CV,
  ...FEATURES,
  ...CPU,
  ...CPU_WRITES,
};
