// A path tracer: each frame follows one more ray of light back from each pixel, and shows the mean so far.
import type { Device } from "brooklet";
import type { Controls, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { type Mesh, teapot } from "./mesh.ts";
import { readObj } from "./obj.ts";
import { tablesOf, upload } from "./tree.ts";

export const kernels = await kernelsAt(new URL("raytracer.br", import.meta.url));
export const frames = 200;
export const hint = "Drag to orbit. The picture clears as paths add up.";
export const controls = {
  gloss: { label: "Gloss", value: 0.1, range: [0, 1, 0.05] },
  zoom: { label: "Zoom", value: 1, range: [0.5, 4, 0.1] },
  mesh: {
    label: "OBJ file, up to 500,000 triangles",
    value: teapot(),
    accept: ".obj",
    read: ([file], progress) => readObj(file, progress),
    restarts: true,
  },
} satisfies Controls;

/** In heights of the picture. */
const FOCAL_LENGTH = 1.9;

/** At a zoom of 1, the sphere around the mesh takes 96% of the picture's height, so the mesh is whole from any angle. */
export function cameraOf({ centre, radius }: Mesh, turn: number, tilt: number, zoom: number) {
  const distance = radius / Math.sin(Math.atan(0.48 / FOCAL_LENGTH));
  const direction = [Math.sin(turn) * Math.cos(tilt), Math.sin(tilt), Math.cos(turn) * Math.cos(tilt)];
  const eye = centre.map((x, axis) => x + distance * direction[axis]);
  return { eye, target: centre, focalLength: zoom * FOCAL_LENGTH };
}

export function start(gpu: Device, settings: Settings<typeof controls>, progress: Progress): Simulation {
  const { mesh } = settings;
  const shape = [...bySpeed(gpu, [80, 128], [200, 320], [600, 960]), 4];
  const bounces = bySpeed(gpu, 2, 2, 6);
  const { nodes, triangles, normals } = upload(gpu, tablesOf(mesh, progress));
  const sum = gpu.zeros(shape);
  const { trace, develop } = kernels(gpu);
  let turn = 0.5;
  let tilt = 0.4;
  let paths = 0;
  let lastView = "";
  return {
    state: { sum, nodes, triangles, normals },
    drag(_x, _y, dx, dy) {
      turn -= 5 * dx;
      tilt = Math.min(Math.max(tilt + 3 * dy, 0.05), 1.5);
    },
    frame() {
      const { gloss, zoom } = settings;
      const view = [turn, tilt, gloss, zoom].join();
      if (view !== lastView) paths = 0;
      lastView = view;
      const sumSoFar = paths === 0 ? gpu.zeros(shape) : sum;
      const camera = cameraOf(mesh, turn, tilt, zoom);
      trace(sumSoFar, nodes, triangles, normals, camera, gloss, bounces, false, paths++, sum);
      return develop(sum);
    },
    figures: () => ({ "Paths a pixel": paths, Triangles: mesh.positions.length / 9 }),
    caption: () => `${mesh.name}. ${hint}`,
  };
}
