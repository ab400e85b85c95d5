import { ArgumentError, ShapeError } from "brooklet";
import { ConvergenceError, poisson, poissonCycle, rk4, rk45 } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { largest, length, uniform } from "./reference.ts";

const it = group("linalg, equations", ["slow-on-gpu"]);

const SOURCE = `
  kernel void spring(float t<>, float2 y<>, float rate<>, out float2 dy<>) { dy = rate * float2(y.y, -y.x); }
  kernel void bell(float t, float y<>, out float dy<>) { dy = -2 * t * y; }
  kernel void burst(float t<>, float y<>, out float dy<>) { dy = y * y; }
  kernel void chain(float t<>, float y[][], out float dy<>) {
    int4 p = instance();
    dy = (p.x > 0 ? y[p.y][p.x - 1] : 0) - y[p.y][p.x];
  }`;

const errorOf = (stream, expected) => length([...stream.readSync()].map((value, i) => value - expected[i]));
const circle = (rates, t) => rates.flatMap((rate) => [Math.cos(rate * t), -Math.sin(rate * t)]);

group("linalg, in brief", ["slow-on-gpu"])("rk4 and a multigrid cycle", ["core"], async (gpu) => {
  close(await rk4(gpu.compile(SOURCE).bell, gpu.ones([1]), { to: 1, steps: 16 }), [Math.exp(-1)], 1e-5);
  close(poissonCycle(gpu.stream([-3, -3], [1, 2])), [1, 1], 1e-3);
});

it("rk4 has order four, forward and backward in time", async (gpu) => {
  const { spring, bell } = gpu.compile(SOURCE);
  const rates = [1, 2, 3];
  const errors = [];
  for (const steps of [10, 20, 40])
    errors.push(
      errorOf(
        await rk4(spring, gpu.stream(circle(rates, 0), [3, 2]), { to: 2, steps, args: [rates] }),
        circle(rates, 2),
      ),
    );
  close([Math.log2(errors[0] / errors[1]), Math.log2(errors[1] / errors[2])], [4, 4], 0, 0.2);
  close(await rk4(bell, gpu.ones([1]), { from: 1, to: 0, steps: 40 }), [Math.E], 1e-6);
  close(await rk4((t, y) => y.mul(0).add(t), gpu.full([2], 1e4), { to: 0.1, steps: 50 }), [10000.005, 10000.005], 1e-7);
});

it("rk45 gives each system its own steps, whose number shows order five", async (gpu) => {
  const { spring } = gpu.compile(SOURCE);
  const rates = [0.5, 2, 8];
  const run = (tolerance) =>
    rk45(spring, gpu.stream(circle(rates, 0), [3, 2]), { to: 3, rtol: tolerance, atol: tolerance, args: [rates] });
  const [rough, fine] = [await run(1e-4), await run(1e-6)];
  close(fine.y, circle(rates, 3), 0, 2e-5);
  const [few, many] = [rough, fine].map(({ steps }) => steps.readSync());
  assert.isAbove(many[2], 4 * many[0]);
  const gain = errorOf(rough.y, circle(rates, 3)) / errorOf(fine.y, circle(rates, 3));
  // The first three steps only find the scale.
  close([Math.log(gain) / Math.log((many[2] - 3) / (few[2] - 3))], [5], 0, 0.6);
});

it("a right-hand side may gather a long state, or be traced", async (gpu) => {
  const start = gpu.stream([1, 0, 0, 0, 0, 2, 0, 0, 0, 0], [2, 5]);
  const terms = [1, 1, 1 / 2, 1 / 6, 1 / 24].map((term) => term / Math.E);
  close((await rk45(gpu.compile(SOURCE).chain, start, { to: 1 })).y, [...terms, ...terms.map((x) => 2 * x)], 1e-4);
  const traced = gpu.trace((t, y) => t.mul(y).mul(-2));
  close((await rk45(traced, gpu.ones([1]), { from: 1, to: -0.5 })).y, [Math.exp(0.75)], 1e-4);
  same((await rk45(traced, gpu.ones([1]), { to: 0 })).y, [1]);
});

it("a solution that blows up, or takes too long, is an error", async (gpu) => {
  const { burst, bell, spring } = gpu.compile(SOURCE);
  const y = gpu.stream([0.1, 1]);
  await failure(() => rk45(burst, y, { to: 2 }), ConvergenceError, /system 1 cannot pass t = (1\.000|0\.9999)/);
  await failure(() => rk4(burst, y, { to: 2, steps: 20 }), ConvergenceError, /NaN or an infinity/);
  await failure(() => rk45(burst, y, { to: 0.9, maxSteps: 3 }), ConvergenceError, /after 3 steps/);
  await failure(() => rk45(bell, y, { to: 1 }), ArgumentError, /float t<>/);
  await failure(() => rk4(spring, y, { to: 1, steps: 1 }), ShapeError, /counts the systems/);
  await failure(
    () => rk4(bell, y, { to: 1, steps: 9, signal: AbortSignal.abort(new RangeError("no")) }),
    RangeError,
    /no/,
  );
});

group("linalg, equations")("rk45 refuses an rtol that float32 cannot meet", ["smoke"], async (gpu) => {
  const decay = (_, y) => y.neg();
  await failure(() => rk45(decay, gpu.ones([1]), { to: 1, rtol: 1e-12 }), ArgumentError, /'rtol' must be .* 1e-7/);
});

it("rk45 meets its least rtol, and loses no step that is small beside the state", async (gpu) => {
  close((await rk45((_, y) => y.neg(), gpu.ones([1]), { to: 1, rtol: 1e-7, atol: 1e-12 })).y, [Math.exp(-1)], 2e-7);
  // The spring keeps the steps short, so each adds less to the third number than rounding drops.
  const { drift } = gpu.compile(
    "kernel void drift(float t<>, float3 y<>, out float3 r<>) { r = float3(y.y, -y.x, 1e-3); }",
  );
  const { y } = await rk45(drift, gpu.stream([1, 0, 1e4], [1, 3]), { to: 20 });
  close(y.take(2, 1), [10000.02], 1e-7);
});

it("a span that float32 cannot resolve is an error, unless the slope ignores the time", async (gpu) => {
  const [wave, decay] = [(t, y) => y.mul(t.cos()), (_, y) => y.neg()];
  const integrators = [
    (...args) => rk45(...args).then(({ y }) => y),
    (f, y, span) => rk4(f, y, { ...span, steps: 20 }),
  ];
  for (const integrate of integrators) {
    const from = (time, f) => integrate(f, gpu.ones([1]), { from: time, to: time + 1 });
    for (const time of [1e6, -1.7e9]) await failure(() => from(time, wave), ArgumentError, /depends on the time/);
    close(await from(1.7e9, decay), [Math.exp(-1)], 1e-5);
    close(await from(500, wave), [Math.exp(Math.sin(501) - Math.sin(500))], 2e-5);
    await failure(() => from(1e50, decay), ArgumentError, /'from' must be/);
  }
});

it("a late span is integrated where rounding the time costs little", async (gpu) => {
  for (const [rate, from, span, steps, error] of [
    [6, 300, 1 / 60, 10, 1e-6],
    [1, 5000, 10, 100, 5e-5],
    [1, 135, 0.1, 2, 1e-6],
    [1, 1000 * Math.PI, 0.1, 2, 0.1 * 2 ** -12],
  ]) {
    const [f, to] = [(t, y) => t.mul(rate).sin().sub(y), from + span];
    const steady = (t) => (Math.sin(rate * t) - rate * Math.cos(rate * t)) / (1 + rate ** 2);
    const expected = [steady(to) - steady(from) * Math.exp(-span)];
    close(await rk4(f, gpu.zeros([1]), { from, to, steps }), expected, 0, error);
    close((await rk45(f, gpu.zeros([1]), { from, to })).y, expected, 0, error);
  }
});

/** The five-point Laplacian of `u`, in float64. */
function laplacian(u, [height, width], [dy, dx], isNeumann) {
  return u.map((own, i) => {
    const [x, y] = [i % width, Math.floor(i / width)];
    const rise = (exists, j) => (exists ? u[j] - own : isNeumann ? 0 : -own);
    return (
      (rise(x > 0, i - 1) + rise(x < width - 1, i + 1)) / dx ** 2 +
      (rise(y > 0, i - width) + rise(y < height - 1, i + width)) / dy ** 2
    );
  });
}

const GRIDS = [
  [1, 1],
  [1, 37],
  [2, 2],
  [3, 90],
  [31, 31],
  [32, 32],
  [33, 50],
  [100, 7],
  [129, 190],
  [40, 41, 0.01, 1],
  [21, 64, 1.4, 1],
];

for (const boundary of ["dirichlet", "neumann"]) {
  it(`multigrid gains a digit a cycle on any grid, with ${boundary} boundaries`, async (gpu) => {
    for (const [height, width, dy = 0.5, dx = 0.5] of GRIDS) {
      const [shape, spacing, isNeumann] = [[height, width], [dy, dx], boundary === "neumann"];
      // From a guess that is wrong at every scale, the solution of f = 0 is 0, so no rounding of it hides the error.
      const rough = uniform(shape, 4);
      const wrong = range(height * width, (i) => rough[i] + 3 * Math.sin((2 * i) / rough.length) + (i % width) / width);
      let u = gpu.stream(wrong, shape);
      for (let cycle = 0, before = largest(wrong); cycle < 4 && before > 1e-20; cycle++) {
        u = poissonCycle(gpu.zeros(shape), { initial: u, spacing, boundary });
        const after = largest([...u.readSync()]);
        assert.isAtMost(after, before / 10, `cycle ${cycle} on ${shape}`);
        before = after;
      }
      if (dy !== dx) continue;
      const smooth = range(height * width, (i) => Math.cos((3 * (i % width)) / width) + Math.floor(i / width) / height);
      const mean = isNeumann ? smooth.reduce((a, b) => a + b) / smooth.length : 0;
      const solved = await poisson(gpu.stream(laplacian(smooth, shape, spacing, isNeumann), shape), {
        spacing,
        boundary,
      });
      close(
        solved.u,
        smooth.map((value) => value - mean),
        0,
        1e-5,
        `${shape}`,
      );
      assert.isAtMost(solved.cycles, 7);
    }
  });
}

it("poisson meets its tolerance from any first guess, and refuses what it cannot meet", async (gpu) => {
  const shape = [20, 20];
  const arch = (i) => Math.sin((Math.PI * (i + 1)) / 21);
  const hill = range(400, (i) => arch(i % 20) * arch(Math.floor(i / 20)));
  const f = gpu.stream(laplacian(hill, shape, [1, 1], false), shape);
  const rough = gpu.stream(uniform(shape, 5), shape);
  for (const size of [1e2, 1e6, 1e15]) close((await poisson(f, { initial: rough.mul(size) })).u, hill, 0, 1e-6);
  same((await poisson(gpu.zeros(shape), { initial: rough })).u.abs().max(), [0]);
  await failure(() => poisson(f, { tolerance: 1e-12 }), ArgumentError, /'tolerance' must be .* 1e-7/);
});

it("poisson refuses sources that walls cannot balance, unless it may drop their mean", async (gpu) => {
  const [f, boundary] = [gpu.stream([3, 1], [1, 2]), "neumann"];
  await failure(() => poisson(f, { boundary }), ArgumentError, /mean of 'f' is 0, but it is 2.0; .* dropMean/);
  close((await poisson(f, { boundary, dropMean: true })).u, [-0.5, 0.5], 1e-6);
});

it("poisson takes fixed values on the border, and names bad input", async (gpu) => {
  const saddle = (x, y) => x * x - y * y;
  const border = gpu.stream(range(7, (y) => range(11, (x) => (x % 10 && y % 6 ? NaN : saddle(x, y)))));
  const expected = range(45, (i) => saddle((i % 9) + 1, Math.floor(i / 9) + 1));
  for (const initial of [undefined, gpu.full([5, 9], 1e9)])
    close((await poisson(gpu.zeros([5, 9]), { border, initial })).u, expected, 0, 1e-4);
  assert.isNaN(border.readSync()[12]);
  same(
    (await poisson(gpu.zeros([3, 3]))).u,
    range(9, () => 0),
  );
  await failure(() => poisson(gpu.ones([9, 9]), { maxCycles: 2 }), ConvergenceError, /cycle 2/);
  await failure(() => poisson(gpu.full([3, 3], NaN)), ArgumentError, /NaN/);
  await failure(() => poisson(gpu.ones([3, 3]), { border }), ShapeError, /\[5, 5\]/);
  await failure(() => poisson(gpu.ones([3, 3]), { boundary: "periodic" }), ArgumentError, /'boundary' must be one of/);
});
