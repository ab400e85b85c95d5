// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import { flow, start } from "../../demos/fluid/demo.ts";
import { close } from "../support/check.ts";
import { rowsOf } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());

test("the lid-driven cavity at Re 100 is within 3% of Ghia, Ghia and Shin's centre lines", () => {
  // Tables I and II of J. Comput. Phys. 48 (1982), with y and v upward.
  const U = {
    0.0547: -0.03717,
    0.1719: -0.1015,
    0.2813: -0.15662,
    0.4531: -0.2109,
    0.6172: -0.13641,
    0.7344: 0.00332,
    0.8516: 0.23151,
    0.9531: 0.68717,
    0.9766: 0.84123,
  };
  const V = {
    0.0625: 0.09233,
    0.1563: 0.16077,
    0.2344: 0.17527,
    0.5: 0.05454,
    0.8047: -0.24533,
    0.8594: -0.22445,
    0.9063: -0.16914,
    0.9688: -0.05906,
  };
  const [n, lid] = [40, 0.5];
  const state = { velocity: gpu.zeros([n, n, 2]), pressure: gpu.zeros([n, n]) };
  for (let step = 0; step < (9 * n) / lid; step++) gpu.scope(() => flow(state, { viscosity: (lid * n) / 100, lid }));
  const cells = rowsOf(state.velocity, 2);
  const between = (at, place) => at(Math.floor(place)) * (1 - (place % 1)) + at(Math.floor(place) + 1) * (place % 1);
  close(
    Object.keys(U).map((y) => between((row) => cells[row * n + n / 2][0], (1 - y) * n - 0.5) / lid),
    Object.values(U),
    0,
    0.03,
  );
  close(
    Object.keys(V).map((x) => -between((column) => cells[(n / 2) * n + column][1], x * n - 0.5) / lid),
    Object.values(V),
    0,
    0.03,
  );
});

/** Drags to the right in still fluid, in a box of 60 × 96 cells. */
function dragged([x, y], rock = 0.09) {
  const simulation = gpu.scope(() => start(gpu, { viscosity: 0, rock, jets: false }));
  simulation.press(x, y);
  let picture;
  for (let i = 1; i <= 20; i++) {
    simulation.drag(x + 0.01 * i, y, 0.01, 0);
    picture = gpu.scope(() => simulation.frame());
  }
  const at = (stream) => {
    const [height, width, channels] = stream.shape;
    const rows = rowsOf(stream, channels);
    return (x, y) => rows[Math.floor(y * height) * width + Math.floor(x * width)];
  };
  return {
    colourAt: at(picture),
    velocityAt: at(simulation.state.velocity),
    dye: simulation.state.dye.max().readSync()[0],
  };
}

const [NIGHT, STONE] = [
  [9, 12, 22, 255],
  [41, 48, 71, 255],
];

test("a dragged obstacle follows the pointer, and pushes the fluid ahead of it and back along its sides", () => {
  const { colourAt, velocityAt, dye } = dragged([0.53, 0.5]);
  expect([colourAt(0.5, 0.5), colourAt(0.66, 0.5), colourAt(0.77, 0.5), dye]).toEqual([NIGHT, STONE, NIGHT, 0]);
  const speed = 0.01 * 96;
  expect(velocityAt(0.77, 0.5)[0]).toBeGreaterThan(0.3 * speed);
  expect(velocityAt(0.7, 0.36)[0]).toBeLessThan(-0.1 * speed);
});

test("a drag that begins elsewhere stirs, even across the obstacle or where there is none", () => {
  const { colourAt, dye } = dragged([0.4, 0.5]);
  expect(colourAt(0.5, 0.5)).toEqual(STONE);
  expect(Math.min(dye, dragged([0.5, 0.5], 0).dye)).toBeGreaterThan(0.9);
});
