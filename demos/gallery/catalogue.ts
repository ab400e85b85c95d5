export interface Entry {
  title: string;
  about: string;
}

/** The gallery's demos, each under the name of its folder. */
export const DEMOS: Record<string, Entry> = {
  fluid: {
    title: "Fluid",
    about: "Incompressible flow with dye and an obstacle, and multigrid for the pressure.",
  },
  protein: {
    title: "Protein folding",
    about: "Molecular dynamics of a real protein, many replicas at once.",
  },
  collisions: {
    title: "Collisions",
    about: "Up to 100,000 particles on a sorted grid, and galaxies under gravity.",
  },
  raytracer: {
    title: "Ray tracer",
    about: "Progressive path tracing of a triangle mesh through a tree of boxes.",
  },
  vision: {
    title: "Vision",
    about: "Edges, corners and tracking on a photograph, a video or your camera.",
  },
  panorama: {
    title: "Panorama",
    about: "Two photographs, matched by their corners and joined into one.",
  },
  signals: {
    title: "Signals",
    about: "A live spectrogram, a radar echo under the noise, and an MRI scan.",
  },
  graph: {
    title: "Graph",
    about: "A network, or your own edge list, laid out by forces, ranked and searched.",
  },
  playground: {
    title: "Playground",
    about: "Write a kernel, and see its picture, errors and GLSL as you type.",
  },
  "your-gpu": {
    title: "Your GPU",
    about: "What this device can do, whether it computes rightly, and how fast.",
  },
};
