import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { readObj, tablesOf, teapot } from "./mesh.ts";

export const kernels = await kernelsAt(new URL("raytracer.br", import.meta.url));
export const frames = 200;
export const hint = "Drag to orbit. The picture clears as paths add up.";
export const controls = {
  gloss: { label: "Gloss", value: 0.1, range: [0, 1, 0.05] },
  mesh: {
    label: "OBJ file",
    value: teapot(),
    accept: ".obj",
    read: async (file) => readObj(legacyHookDecode(await file.arrayBuffer())),
    restarts: true,
  },
};

export const eyeAt = (turn, tilt) =>
  [Math.sin(turn) * Math.cos(tilt), Math.sin(tilt) + 0.1, Math.cos(turn) * Math.cos(tilt)].map((x) => 3.2 * x);

export function start(gpu, settings) {
  const shape = [...bySpeed(gpu, [80, 128], [200, 320], [600, 960]), 4];
  const tables = Object.entries(tablesOf(settings.mesh)).map(([name, rows]) => [name, gpu.stream(rows)]);
  const state = { sum: gpu.zeros(shape), ...Object.fromEntries(tables) };
  const { trace, develop } = kernels(gpu);
  let [turn, tilt, paths, view] = [0.5, 0.35, 0, ""];
  return {
    state,
    drag(_x, _y, dx, dy) {
      [turn, tilt] = [turn - 5 * dx, Math.min(Math.max(tilt + 3 * dy, 0), 1.4)];
    },
    frame() {
      const { sum, nodes, triangles, normals } = state;
      if (view !== `${[turn, tilt, settings.gloss]}`) [view, paths] = [`${[turn, tilt, settings.gloss]}`, 0];
      const sofar = paths === 0 ? gpu.zeros(shape) : sum;
      return develop(
        trace(
          sofar,
          nodes,
          triangles,
          normals,
          eyeAt(turn, tilt),
          settings.gloss,
          bySpeed(gpu, 2, 2, 6),
          false,
          paths++,
          sum,
        ),
      );
    },
    figures: () => ({ "Paths a pixel": paths, Triangles: settings.mesh.length }),
  };
}
