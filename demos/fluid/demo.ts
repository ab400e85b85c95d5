import { poissonCycle } from "brooklet/linalg";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";

export const kernels = await kernelsAt(new URL("fluid.br", import.meta.url));
export const frames = 260;
export const hint = "Drag to stir.";
export const controls = {
  viscosity: { label: "Viscosity", value: 0, range: [0, 0.2, 0.01] },
  rock: { label: "Obstacle", value: 0.09, range: [0, 0.25, 0.01] },
  jets: { label: "Jets", value: true },
};

/** One step. A cycle from the last pressure is enough, since that changes little. */
export function flow({ velocity, pressure }, { viscosity, lid = 0, force = (v) => v }) {
  const { move, diffuse, divergence, project } = kernels(velocity.device);
  move(velocity, lid, velocity);
  if (viscosity > 0) diffuse(velocity, viscosity, lid, velocity);
  const moved = force(velocity);
  pressure.write(poissonCycle(divergence.over(pressure.shape)(moved), { initial: pressure, boundary: "neumann" }));
  project(moved, pressure, velocity);
}

export function start(gpu, settings) {
  const { stir, carry } = kernels(gpu);
  const [grid, shape] = [bySpeed(gpu, [30, 48], [60, 96], [200, 320]), pictureShape(gpu)];
  const state = { velocity: gpu.zeros([...grid, 2]), pressure: gpu.zeros(grid), dye: gpu.zeros([...shape, 4]) };
  let [time, hand] = [0, [0, 0, 0, 0]];
  return {
    state,
    drag(x, y, dx, dy) {
      hand = [1.6 * x, y, ...[1.6 * dx, dy].map((speed) => Math.max(-0.04, Math.min(speed, 0.04)))];
    },
    frame() {
      const speed = settings.jets ? 0.022 : 0;
      const jet = (x, sign, rate) => [x, 0.5, sign * speed, 0.6 * speed * Math.sin(rate * time)];
      const brushes = [jet(0.12, 1, 0.05), jet(1.48, -1, 0.037), hand, [0.8, 0.5, settings.rock]];
      flow(state, { viscosity: settings.viscosity, force: (v) => stir(v, ...brushes) });
      [time, hand] = [time + 1, [0, 0, 0, 0]];
      return carry(state.dye, state.velocity, ...brushes, state.dye)[1];
    },
  };
}
