// npx tsx demos/heat/main.ts: a hot spot spreads through a square plate whose edges are kept at 0.

import { createDevice } from "brooklet";
import { rk4 } from "brooklet/linalg";

const N = 127; // points along a side
const DIFFUSIVITY = 0.001;
const WIDTH = 0.04; // of the hot spot
const spacing = 1 / (N + 1);

const gpu = await createDevice();
const { conduct } = gpu.compile(`
  kernel void conduct(float t, float u[][][], float rate, out float change<>) {
    int4 p = instance(), size = shapeof(u);
    float4 around = float4(u[0][p.y][p.x - 1], u[0][p.y][p.x + 1], u[0][p.y - 1][p.x], u[0][p.y + 1][p.x]);
    around = bool4(p.x > 0, p.x < size.x - 1, p.y > 0, p.y < size.y - 1) ? around : 0;
    change = rate * dot(around - u[0][p.y][p.x], float4(1));
  }`);

const bell = gpu
  .linspace(spacing - 0.5, 0.5 - spacing, N)
  .div(WIDTH)
  .square()
  .mul(-0.5)
  .exp();
// The whole plate is one system.
const plate = bell.expandDims(1).mul(bell).mul(100).reshape([1, N, N]);

console.log("time  centre  exact");
for (let t = 1; t <= 4; t++) {
  // An explicit step is stable while it is under a third of spacing² / diffusivity.
  const steps = Math.ceil((3 * DIFFUSIVITY) / spacing ** 2);
  const next = await rk4(conduct, plate, { from: t - 1, to: t, steps, args: [DIFFUSIVITY / spacing ** 2] });
  plate.write(next);
  const exact = (100 * WIDTH ** 2) / (WIDTH ** 2 + 2 * DIFFUSIVITY * t);
  console.log(`${t} s   ${(await plate.max().item()).toFixed(1)}    ${exact.toFixed(1)}`);
}
gpu.dispose();
