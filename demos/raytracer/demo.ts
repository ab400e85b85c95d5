// A path tracer: each frame follows one more ray of light back from each pixel, and shows the mean so far.
import type { Device } from "brooklet";
import type { Controls, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { cameraOf } from "./camera.ts";
import { teapot } from "./mesh.ts";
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

export function start(gpu: Device, settings: Settings<typeof controls>, progress: Progress): Simulation {
  const { mesh } = settings;
  const shape = [...bySpeed(gpu, [80, 128], [200, 320], [600, 960]), 4];
  const bounces = bySpeed(gpu, 2, 2, 6);
  const { nodes, triangles, normals } = upload(gpu, tablesOf(mesh, progress));
  const sum = gpu.zeros(shape);
  const { trace, develop } = kernels(gpu);
  const orbit = { turn: 0.5, tilt: 0.4 };
  const aspect = shape[1] / shape[0];
  let camera = cameraOf(mesh, orbit, aspect, settings.zoom);
  let paths = 0;
  let lastView = "";
  return {
    state: { sum, nodes, triangles, normals },
    drag(_x, _y, dx, dy) {
      orbit.turn -= 5 * dx;
      orbit.tilt = Math.min(Math.max(orbit.tilt + 3 * dy, 0.05), 1.5);
    },
    frame() {
      const { gloss, zoom } = settings;
      const view = [orbit.turn, orbit.tilt, gloss, zoom].join();
      if (view !== lastView) {
        lastView = view;
        camera = cameraOf(mesh, orbit, aspect, zoom);
        paths = 0;
      }
      const sumSoFar = paths === 0 ? gpu.zeros(shape) : sum;
      trace(sumSoFar, nodes, triangles, normals, camera, gloss, bounces, false, paths++, sum);
      return develop(sum);
    },
    figures: () => ({ "Paths a pixel": paths, Triangles: mesh.positions.length / 9 }),
    caption: () => `${mesh.name}. ${hint}`,
  };
}
