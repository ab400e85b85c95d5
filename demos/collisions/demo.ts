import { argsort, searchsorted } from "brooklet/algorithms";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";

export const kernels = await kernelsAt(new URL("collisions.br", import.meta.url));
export const frames = 260;
export const hint = "Drag to push the particles, or to pull the stars.";
export const controls = {
  scene: { label: "Scene", value: "particles", options: ["particles", "gravity"], restarts: true },
  count: { label: "Particles", value: "to suit", options: ["to suit", "1000", "10000", "100000"], restarts: true },
};

/** The i-th of `count` points that fill the unit disc evenly, as a sunflower's seeds do. */
function seed(i, count) {
  const [r, angle] = [Math.sqrt((i + 0.5) / count), i * 2.399963];
  return [r * Math.cos(angle), r * Math.sin(angle), r];
}

/** An order from a sort needs no check of its indices. */
const IN_RANGE = { mode: "clip" };

/** Sorts the bodies by cell, and moves them one step. */
export function collide(bodies, grid, hand = [0, 0, 0], damping = 0.01) {
  const gpu = bodies.device;
  const { cellOf, collide } = kernels(gpu);
  const cells = cellOf(bodies, grid);
  const order = argsort(cells);
  const sorted = bodies.take(order, 0, IN_RANGE).compute();
  const starts = searchsorted(cells.take(order, IN_RANGE), gpu.arange(grid[0] * grid[1] + 1));
  const [next, contacts] = collide(sorted, sorted, starts, grid, hand, damping);
  return { order, sorted, starts, next, contacts };
}

/** Two balls of particles, about to meet off centre. */
function particles(gpu, count) {
  const radius = 0.64 * Math.sqrt(count / 2);
  const grid = [8, 5].map((share) => share * Math.ceil(radius * 0.72));
  const seeds = Array.from({ length: count }, (_, i) => [i % 2 ? 1 : -1, ...seed(i >> 1, count / 2)]);
  const place = ([side, x, y]) => [
    grid[0] / 2 + radius * (x + 1.1 * side),
    grid[1] / 2 + radius * (y + 0.3 * side),
    -0.13 * side,
    0,
  ];
  const state = {
    bodies: gpu.stream(seeds.map(place)),
    tints: gpu.stream(seeds.map(([side, , , r]) => 0.5 + side * (0.5 - 0.35 * r * r))),
  };
  let hand;
  return {
    state,
    drag(x, y) {
      hand = [x * grid[0], y * grid[1], grid[1] / 8];
    },
    frame() {
      let step;
      for (let i = bySpeed(gpu, 1, 1, 6); i > 0; i--) {
        step = collide(state.bodies, grid, hand);
        state.bodies.write(step.next);
        state.tints.write(state.tints.take(step.order, IN_RANGE).compute());
      }
      hand = undefined;
      return kernels(gpu).paint.over(pictureShape(gpu))(step.sorted, state.tints, step.starts, grid);
    },
  };
}

/** Two spinning galaxies. Half of each one's mass is its first star. */
function galaxies(gpu, count) {
  const stars = Array.from({ length: count }, (_, i) => {
    const [side, [x, y, r]] = [i % 2 ? 1 : -1, i < 2 ? [0, 0, 1] : seed(i >> 1, count / 2)];
    const spin = Math.sqrt((0.5 + 0.3 * r * r) / (r * r + 0.01) ** 1.5);
    const place = [x + 1.8 * side, y + 0.8 * side, 0.05 * Math.sin(i), i < 2 ? 0.5 : 1 / count];
    return [place, [-spin * y - 0.3 * side, spin * x + 0.08 * side, 0, 0], 0.5 + side * (0.5 - 0.3 * r)];
  });
  const [bodies, speeds, tints] = [0, 1, 2].map((part) => gpu.stream(stars.map((star) => star[part])));
  const [{ gravity, stars: shapes }, shape] = [kernels(gpu), pictureShape(gpu)];
  let hand;
  return {
    state: { bodies, speeds, tints },
    drag(x, y) {
      hand = [[(x - 0.5) * 7.1, (y - 0.5) * 4.4, 0.3, 1]];
    },
    frame() {
      const pull = gravity(bodies, bodies);
      speeds.write(speeds.add((hand ? pull.add(gravity(bodies, hand)) : pull).mul(0.02)).compute());
      bodies.write(bodies.add(speeds.mul(0.02)).compute());
      hand = undefined;
      return drawShapes(shape, ...shapes(bodies, tints, [shape[1] / 2, shape[0] / 2], 0.9));
    },
  };
}

export function start(gpu, { scene, count }) {
  // Every star pulls every other, so there are fewer of them.
  if (scene === "gravity") return galaxies(gpu, Math.min(Number(count) || Infinity, bySpeed(gpu, 300, 800, 16_000)));
  return particles(gpu, Number(count) || bySpeed(gpu, 1000, 3000, 100_000));
}
