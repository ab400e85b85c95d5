// A demo is a module with
//   kernels               from kernelsAt, for its source
//   controls              by setting: a `label` and a `value`; `range`, `options` or a file's `read`; whether it `restarts`.
//                         With `multiple`, `read` gets a list: of files in a page, and of paths in Node.
//   start(gpu, settings)  gives a simulation: its `state` of streams, `frame()` for the next picture, and maybe
//                         `drag(x, y, dx, dy)` and `figures()`
//   hint, frames          a line for the visitor, and how many frames make a good picture
//   plots, panel          optional: the figures to plot, and a module that adds to the page
export const DEMOS = {
  fluid: {
    title: "Fluid",
    about: "Incompressible flow with dye and an obstacle, and multigrid for the pressure.",
    load: () => import("../fluid/demo.js"),
  },
  protein: {
    title: "Protein folding",
    about: "Molecular dynamics of a real protein, many replicas at once.",
    load: () => import("../protein/demo.js"),
  },
  collisions: {
    title: "Collisions",
    about: "Up to 100,000 particles on a sorted grid, and galaxies under gravity.",
    load: () => import("../collisions/demo.js"),
  },
  raytracer: {
    title: "Ray tracer",
    about: "Progressive path tracing of a triangle mesh through a tree of boxes.",
    load: () => import("../raytracer/demo.js"),
  },
  vision: {
    title: "Vision",
    about: "Edges, corners and tracking on a photograph, a video or your camera.",
    load: () => import("../vision/demo.js"),
  },
  panorama: {
    title: "Panorama",
    about: "Two photographs, matched by their corners and joined into one.",
    load: () => import("../panorama/demo.js"),
  },
  signals: {
    title: "Signals",
    about: "A live spectrogram, a radar echo under the noise, and an MRI scan.",
    load: () => import("../signals/demo.js"),
  },
  graph: {
    title: "Graph",
    about: "A generated network, laid out by forces, ranked and searched.",
    load: () => import("../graph/demo.js"),
  },
  playground: {
    title: "Playground",
    about: "Write a kernel, and see its picture, errors and GLSL as you type.",
    load: () => import("../playground/demo.js"),
  },
  "your-gpu": {
    title: "Your GPU",
    about: "What this device can do, whether it computes rightly, and how fast.",
    load: () => import("../your-gpu/demo.js"),
  },
};

export const BACKENDS = {
  webgl2: { label: "WebGL2", options: { backend: "webgl2" } },
  webgl1: { label: "WebGL1", options: { backend: "webgl1" } },
  rgba8: { label: "RGBA8", options: { backend: "webgl1", limits: { floatTextures: false, maxDrawBuffers: 1 } } },
  cpu: { label: "CPU", options: { backend: "cpu" } },
};

export const settingsOf = ({ controls }) =>
  Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value]));

/** Starts a demo in a scope, so that only its state stays on the device. One that awaits sees to that itself. */
export const begin = (gpu, demo, settings) =>
  demo.start.constructor === Function ? gpu.scope(() => demo.start(gpu, settings)) : demo.start(gpu, settings);
