import { brooklet, gpuJs } from "../contenders.js";
import { race } from "../measure.js";

const MOST = 256;

const BROOK = `kernel void k(float step, int most, out float steps<>) {
  float2 c = step * instance().xy - float2(2, 1.5), z;
  int i = 0;
  for (; i < most && dot(z, z) < 4; i++) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  steps = i;
}`;

const GPU_JS = `function (step, most) {
  const cx = step * this.thread.x - 2, cy = step * this.thread.y - 1.5;
  let x = 0, y = 0, steps = 0;
  for (let i = 0; i < most; i++) {
    if (x * x + y * y >= 4) break;
    const next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  return steps;
}`;

function escapeTime(cx, cy) {
  let steps = 0;
  for (let x = 0, y = 0; steps < MOST && x * x + y * y < 4; steps++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
  return steps;
}

export const mandelbrot =
  (side) =>
  ({ gpu, peers }) => {
    const step = Math.fround(3 / side);
    const steps = Array.from({ length: side ** 2 }, (_, i) =>
      escapeTime(step * (i % side) - 2, step * Math.floor(i / side) - 1.5),
    );
    const kernel = gpu.compile(BROOK).k.over([side, side]);
    const make = (settings) => {
      const theirs = peers.gpu.createKernel(GPU_JS, { ...settings, output: [side, side], loopMaxIterations: MOST });
      return () => theirs(step, MOST);
    };
    // At the edge of the set float32 and float64 part ways, so what is checked is the share of points that differ.
    const checked = ({ flatten = (values) => values, ...contender }) => ({
      ...contender,
      flatten: (result) => [flatten(result).filter((value, i) => value !== steps[i]).length / steps.length],
    });
    const others = peers ? gpuJs(peers, make, [{ precision: "single" }]) : [];
    const contenders = [brooklet(() => kernel(step, MOST)), ...others].map(checked);
    return race(contenders, { expected: [0], tolerance: 0.005, rounds: 9 });
  };
