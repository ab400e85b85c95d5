// Soft particles that collide. They are sorted by the cell of a grid, so that each meets only its neighbours.
import type { Device, Stream } from "brooklet";
import { argsort, searchsorted } from "brooklet/algorithms";
import type { Simulation } from "../common/demo.ts";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { totalsOf, twoDiscs } from "./bodies.ts";

export const kernels = await kernelsAt(new URL("particles.br", import.meta.url));

/** An order from a sort needs no check of its indices. */
const IN_RANGE = { mode: "clip" } as const;
const NO_HAND = [0, 0, 0];

/** The bodies in the order of their cells, and where each cell's bodies start. `grid` is `[width, height]`. */
export function sortByCell(bodies: Stream, grid: number[]): { order: Stream; sorted: Stream; starts: Stream } {
  const gpu = bodies.device;
  const cells = kernels(gpu).cellOf(bodies, grid);
  const order = argsort(cells);
  const sorted = bodies.take(order, 0, IN_RANGE).compute();
  const starts = searchsorted(cells.take(order, IN_RANGE), gpu.arange(grid[0] * grid[1] + 1));
  return { order, sorted, starts };
}

/** Two balls of particles, about to meet off centre. */
export function particles(gpu: Device, count: number): Simulation {
  const { collide, measure, paint } = kernels(gpu);
  const radius = 0.64 * Math.sqrt(count / 2);
  const grid = [8, 5].map((share) => share * Math.ceil(radius * 0.72));
  const [width, height] = grid;
  const seeds = twoDiscs(count);
  const bodies = gpu.stream(
    seeds.map(({ side, r, cos, sin }) => [
      width / 2 + radius * (r * cos + 1.1 * side),
      height / 2 + radius * (r * sin + 0.3 * side),
      -0.13 * side,
      0,
    ]),
  );
  const tints = gpu.stream(seeds.map(({ side, r }) => 0.5 + side * (0.5 - 0.35 * r * r)));
  let hand = NO_HAND;

  function step(): { sorted: Stream; starts: Stream } {
    const { order, sorted, starts } = sortByCell(bodies, grid);
    collide(sorted, sorted, starts, grid, hand, bodies);
    tints.write(tints.take(order, IN_RANGE).compute());
    return { sorted, starts };
  }

  return {
    state: { bodies, tints },
    drag(x, y) {
      hand = [x * width, y * height, height / 8];
    },
    frame() {
      for (let i = 1; i < bySpeed(gpu, 1, 1, 6); i++) gpu.scope(() => void step());
      const { sorted, starts } = step();
      hand = NO_HAND;
      return paint.over(pictureShape(gpu))(sorted, tints, starts, grid);
    },
    figures: () =>
      gpu.scope(async () => {
        const { sorted, starts } = sortByCell(bodies, grid);
        return { Particles: bodies.shape[0], ...(await totalsOf(measure(sorted, sorted, starts, grid))) };
      }),
    caption: () => "Drag to push the particles. Each collision loses a little energy, and the walls take up momentum.",
  };
}
