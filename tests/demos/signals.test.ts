// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import * as signals from "../../demos/signals/demo.ts";
import { ELLIPSES, mri } from "../../demos/signals/mri.ts";
import { total } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());

test("the echo's delay, and the phantom, are recovered", async () => {
  const radar = signals.start(gpu, { view: "radar" });
  radar.next();
  expect(await radar.figures()).toEqual({ "True delay": 48, "Found delay": 48, "True shift": 3, "Found shift": 3 });
  const n = 128;
  const densityAt = (x, y) =>
    total(
      ELLIPSES.map(([density, a, b, cx, cy, degrees]) => {
        const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
        return Math.hypot(((x - cx) * cos + (y - cy) * sin) / a, ((y - cy) * cos - (x - cx) * sin) / b) < 1
          ? density
          : 0;
      }),
    );
  const errors = mri(gpu, n, signals.kernels(gpu))
    .rebuild(n)
    .readSync()
    .map((value, i) => Math.abs(value - densityAt((2 * (i % n)) / n - 1, 1 - (2 * Math.floor(i / n)) / n)));
  // A finite set of frequencies rings beside each edge.
  expect(total(errors) / errors.length).toBeLessThan(0.025);
  expect(errors.sort()[(n * n) / 2]).toBeLessThan(0.01);
});
