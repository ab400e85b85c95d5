import type { Demo } from "../common/demo.ts";

export interface Entry {
  title: string;
  about: string;
  load(): Promise<Demo>;
}

/** The gallery's demos, each under the name of its folder. */
export const DEMOS: Record<string, Entry> = {
  fluid: {
    title: "Fluid",
    about: "Incompressible flow with dye and an obstacle, and multigrid for the pressure.",
    load: () => import("../fluid/demo.ts"),
  },
  protein: {
    title: "Protein folding",
    about: "Molecular dynamics of a real protein, many replicas at once.",
    load: () => import("../protein/demo.ts"),
  },
  collisions: {
    title: "Collisions",
    about: "Up to 100,000 particles on a sorted grid, and galaxies under gravity.",
    load: () => import("../collisions/demo.ts"),
  },
  raytracer: {
    title: "Ray tracer",
    about: "Progressive path tracing of a triangle mesh through a tree of boxes.",
    load: () => import("../raytracer/demo.ts"),
  },
  vision: {
    title: "Vision",
    about: "Edges, corners and tracking on a photograph, a video or your camera.",
    load: () => import("../vision/demo.ts"),
  },
  panorama: {
    title: "Panorama",
    about: "Two photographs, matched by their corners and joined into one.",
    load: () => import("../panorama/demo.ts"),
  },
  signals: {
    title: "Signals",
    about: "A live spectrogram, a radar echo under the noise, and an MRI scan.",
    load: () => import("../signals/demo.ts"),
  },
  graph: {
    title: "Graph",
    about: "A generated network, laid out by forces, ranked and searched.",
    load: () => import("../graph/demo.ts"),
  },
  playground: {
    title: "Playground",
    about: "Write a kernel, and see its picture, errors and GLSL as you type.",
    load: () => import("../playground/demo.ts"),
  },
  "your-gpu": {
    title: "Your GPU",
    about: "What this device can do, whether it computes rightly, and how fast.",
    load: () => import("../your-gpu/demo.ts"),
  },
};
