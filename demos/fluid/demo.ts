// Two jets of dye in a box of fluid, with a round obstacle. The visitor stirs the fluid, or drags the obstacle.
import type { Device, Stream } from "brooklet";
import { poissonCycle } from "brooklet/linalg";
import type { Controls, Settings, Simulation } from "../common/demo.ts";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";

export const kernels = await kernelsAt(new URL("fluid.br", import.meta.url));
export const frames = 260;
export const hint = "Drag the obstacle to move it, or drag anywhere else to stir.";
export const controls = {
  viscosity: { label: "Viscosity", value: 0, range: [0, 0.2, 0.01] },
  rock: { label: "Obstacle", value: 0.09, range: [0, 0.25, 0.01] },
  jets: { label: "Jets", value: true },
} satisfies Controls;

/** Places are in heights of the box, and speeds in heights a frame. */
const WIDTH = 1.6;
const TOP_SPEED = 0.04;
const NO_BRUSH = [0, 0, 0, 0];

const clamp = (x: number, low: number, high: number): number => Math.max(low, Math.min(x, high));
const limited = (speed: number): number => clamp(speed, -TOP_SPEED, TOP_SPEED);

interface FlowOptions {
  viscosity: number;
  /** The speed at which the top wall slides. */
  lid?: number;
  force?(velocity: Stream): Stream;
}

/** One step. A multigrid cycle from the last pressure is enough, since that changes little. */
export function flow(
  { velocity, pressure }: { velocity: Stream; pressure: Stream<"float32"> },
  { viscosity, lid = 0, force }: FlowOptions,
): void {
  const { move, diffuse, divergence, project } = kernels(velocity.device);
  move(velocity, lid, velocity);
  if (viscosity > 0) diffuse(velocity, viscosity, lid, velocity);
  const forced = force?.(velocity) ?? velocity;
  pressure.write(poissonCycle(divergence.over(pressure.shape)(forced), { initial: pressure, boundary: "neumann" }));
  project(forced, pressure, velocity);
}

export function start(gpu: Device, settings: Settings<typeof controls>): Simulation {
  const { stir, carry } = kernels(gpu);
  const grid = bySpeed(gpu, [30, 48], [60, 96], [200, 320]);
  const state = {
    velocity: gpu.zeros([...grid, 2]),
    pressure: gpu.zeros(grid),
    dye: gpu.zeros([...pictureShape(gpu), 4]),
  };
  let time = 0;
  let hand = NO_BRUSH;
  let centre = { x: WIDTH / 2, y: 0.5 };
  /** Where the obstacle has been dragged to since the last frame. */
  let target = centre;
  /** From the obstacle's centre to the pointer, while that holds it. */
  let grip: { x: number; y: number } | undefined;

  /** A brush is a place and a speed. A jet's sways up and down. */
  function jet(x: number, direction: number, swayRate: number): number[] {
    const speed = 0.022;
    return settings.jets ? [x, 0.5, direction * speed, 0.6 * speed * Math.sin(swayRate * time)] : NO_BRUSH;
  }

  return {
    state,
    press(x, y) {
      const offset = { x: WIDTH * x - target.x, y: y - target.y };
      // A little beyond the rim counts too, so that a finger can take a small obstacle.
      const isOnRock = settings.rock > 0 && Math.hypot(offset.x, offset.y) < settings.rock + 0.02;
      grip = isOnRock ? offset : undefined;
    },
    drag(x, y, dx, dy) {
      if (grip) target = { x: WIDTH * x - grip.x, y: y - grip.y };
      else hand = [WIDTH * x, y, limited(WIDTH * dx), limited(dy)];
    },
    frame() {
      const radius = settings.rock;
      target = { x: clamp(target.x, radius, WIDTH - radius), y: clamp(target.y, radius, 1 - radius) };
      const rock = [target.x, target.y, radius];
      const rockSpeed = [limited(target.x - centre.x), limited(target.y - centre.y)];
      const brushes = [jet(0.12, 1, 0.05), jet(WIDTH - 0.12, -1, 0.037), hand];
      flow(state, { viscosity: settings.viscosity, force: (velocity) => stir(velocity, ...brushes, rock, rockSpeed) });
      const [, picture] = carry(state.dye, state.velocity, ...brushes, rock, state.dye);
      centre = target;
      hand = NO_BRUSH;
      time++;
      return picture;
    },
  };
}
