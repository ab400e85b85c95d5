// The CPU back end beside the loops that one would write by hand. Both write into an array that they have used before.
import { createDevice } from "brooklet";
import { noise, race, verify } from "../measure.js";

const SIDE = 2048;

const MANDELBROT = `kernel void k(int most, out int steps<>) {
  float2 c = 3.0 * instance().xy / shapeof(steps).xy - float2(2, 1.5), z;
  for (; steps < most && z.x * z.x + z.y * z.y < 4; steps++) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
}`;

function saxpy(r, a, x, y) {
  for (let i = 0; i < r.length; i++) r[i] = a * x[i] + y[i];
}

function stencil(r, g) {
  for (let y = 0; y < SIDE; y++) {
    const [up, row, down] = [Math.max(y - 1, 0) * SIDE, y * SIDE, Math.min(y + 1, SIDE - 1) * SIDE];
    for (let x = 0; x < SIDE; x++)
      r[row + x] = 0.25 * (g[up + x] + g[down + x] + g[row + Math.max(x - 1, 0)] + g[row + Math.min(x + 1, SIDE - 1)]);
  }
}

function mandelbrot(r, most) {
  for (let i = 0; i < r.length; i++) {
    const [cx, cy] = [(3 * (i % 512)) / 512 - 2, (3 * (i >> 9)) / 512 - 1.5];
    let steps = 0;
    for (let x = 0, y = 0; steps < most && x * x + y * y < 4; steps++) {
      const next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    r[i] = steps;
  }
}

/** The loop that gives float32's answer, as a kernel must. */
function roundedMandelbrot(r, most) {
  const { fround } = Math;
  for (let i = 0; i < r.length; i++) {
    const [cx, cy] = [(3 * (i % 512)) / 512 - 2, (3 * (i >> 9)) / 512 - 1.5];
    let steps = 0;
    for (let x = 0, y = 0; steps < most && fround(fround(x * x) + fround(y * y)) < 4; steps++) {
      const next = fround(fround(fround(x * x) - fround(y * y)) + cx);
      y = fround(fround(2 * x * y) + cy);
      x = next;
    }
    r[i] = steps;
  }
}

const JOBS = {
  saxpy: [
    "kernel void k(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }",
    [SIDE, SIDE],
    saxpy,
    [2.5, 1, 2],
  ],
  stencil: [
    `kernel void k(float g[][], out float r<>) {
      int x = instance().x, y = instance().y;
      r = 0.25 * (g[y - 1][x] + g[y + 1][x] + g[y][x - 1] + g[y][x + 1]);
    }`,
    [SIDE, SIDE],
    stencil,
    [1],
  ],
  Mandelbrot: [MANDELBROT, [512, 512], mandelbrot, [200]],
  "Mandelbrot, rounded to float32": [MANDELBROT, [512, 512], roundedMandelbrot, [200]],
};

/** Of the arguments, 1 and 2 stand for noise from that seed. */
async function run([source, shape, loop, seeds]) {
  const gpu = await createDevice({ backend: "cpu" });
  const args = seeds.map((seed) => (seed === 1 || seed === 2 ? noise(SIDE * SIDE, seed) : seed));
  const [kernel, streams] = [
    gpu.compile(source).k.over(shape),
    args.map((arg) => (arg.length ? gpu.stream(arg, shape) : arg)),
  ];
  const result = new Float32Array(shape[0] * shape[1]);
  const contender = (name, work) => ({ name, start: work, ends: { resident() {} } });
  const table = await race(
    [contender("Brooklet", () => kernel(...streams).dispose()), contender("JavaScript", () => loop(result, ...args))],
    { rounds: 15 },
  );
  // At the edge of Mandelbrot's set, float32 and float64 part ways.
  const wrong = [...kernel(...streams).readSync()].filter((value, i) => Math.abs(value - result[i]) > 1e-6).length;
  verify("the share of results that differ", [wrong / result.length], [0], loop === mandelbrot ? 0.002 : 0);
  gpu.dispose();
  return table;
}

export const CPU = Object.fromEntries(
  Object.entries(JOBS).map(([name, job]) => [
    `CPU back end: ${name}`,
    { run: () => run(job), targets: { JavaScript: 1.3 } },
  ]),
);
