// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, test } from "vitest";
import { flow } from "../../demos/fluid/demo.ts";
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
