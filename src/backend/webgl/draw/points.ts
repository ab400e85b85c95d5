// A fragment cannot choose where it writes, but a vertex can. So each term of a sum is a point, which blending adds.

import source from "../../../../glsl/points.frag.glsl";
import vertex from "../../../../glsl/points.vert.glsl";
import type { Shader } from "../../../emit/glsl/printer.js";
import { constantOperand, type Launch, type LaunchResult, requireBuffer } from "../../launch.js";
import type { Texture } from "../memory/textures.js";
import type { Resources } from "../resources.js";
import { pageBands } from "./bands.js";
import type { QuadRenderer } from "./quad.js";

/** The points in one submission. They take a phone some tens of milliseconds, and tens of megabytes for its tiler. */
const MAX_POINTS = 2 ** 19;

const SHADER: Shader = {
  vertex,
  source,
  uniforms: /* @__PURE__ */ ["first", "hasValues", "cellShift", "valueShift", "shift", "rows"].map((name, data) => ({
    name,
    kind: "constant",
    slot: 2,
    data,
    isFloat: false,
  })),
  samplers: /* @__PURE__ */ ["cells", "values"].map((name, slot) => ({ name, slot, part: 0 })),
};

/** Runs a launch of `pointsKernel`, whose buffers are plain textures. It adds the one that it allocates to `made`. */
export function drawPoints(
  backend: Resources,
  renderer: QuadRenderer,
  launch: Launch<Texture>,
  made: Texture[],
): LaunchResult<Texture> {
  const { gl, state } = renderer.textures;
  const [cells, values] = launch.operands;
  const [points] = cells.shape;
  const program = backend.link(SHADER, "points");
  const target = backend.take("float32", launch.count);
  made.push(target);
  backend.clear(target);
  const [band] = pageBands(target, launch.count);
  const shifts = [requireBuffer(cells), requireBuffer(values), target].map(({ shift, layers }) => {
    if (layers) throw new TypeError("points need plain textures");
    return shift;
  });
  const blend = (isOn: boolean): void => {
    if (state.guard) state.guard.blend(isOn);
    else {
      gl.blendFunc(gl.ONE, gl.ONE);
      gl[isOn ? "enable" : "disable"](gl.BLEND);
    }
  };
  for (let first = 0; first < points; first += MAX_POINTS) {
    if (first > 0) backend.flush();
    const numbers = constantOperand("int32", [first, values.shape.length, ...shifts, band.rows]);
    const parameters = {
      launch: { ...launch, operands: [cells, values, numbers] },
      fragments: 0,
      firstLoop: 0,
      bound: 0,
    };
    renderer.draw(SHADER, program, parameters, [target], band, () => {
      blend(true);
      gl.drawArrays(gl.POINTS, 0, Math.min(points - first, MAX_POINTS));
      blend(false);
    });
    backend.accounting.stats.draws++;
    backend.wrote([target]);
  }
  return { outputs: [target], statuses: [] };
}
