// `precision: "fast"`, against float64 and the bounds of docs/numerics.md.
import { ArgumentError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { evaluateAll } from "./numerics-contract.ts";
import { randomPoints, specialPoints } from "./numerics-points.ts";

const test = group("fast precision");

const { abs, log2, max, min } = Math;
const E = 2 ** -20;
const relative = (r) => E * abs(r);
const growing = (r, a) => E * (1 + abs(a)) * abs(r);
const mixed = (r) => E * max(abs(r), 1);
const periodic = (_, a) => min(2 ** -10 + 2 ** -22 * abs(a), 2.001);

/** By code: its true value, and the error allowed in that result. */
const BOUNDS = {
  "a / b": [(a, b) => a / b, relative],
  "sqrt(a)": [Math.sqrt, relative],
  "rsqrt(a)": [(a) => 1 / Math.sqrt(a), relative],
  "exp(a)": [Math.exp, growing],
  "exp2(a)": [(a) => 2 ** a, growing],
  "log(a)": [Math.log, mixed],
  "log2(a)": [log2, mixed],
  "log10(a)": [Math.log10, mixed],
  "tanh(a)": [Math.tanh, mixed],
  "sin(a)": [Math.sin, periodic],
  "cos(a)": [Math.cos, periodic],
  "pow(a, b)": [
    (a, b) => (a === 1 || (a === -1 && abs(b) === Infinity) ? 1 : a ** b),
    (r, a, b) => Math.expm1(E * (1 + abs(b) * max(abs(log2(abs(a))), 1))) * abs(r),
  ],
  "length(float3(a, b, c))": [
    (a, b, c) => (Number.isNaN(a * 0 + b * 0 + c * 0) ? NaN : Math.hypot(a, b, c)),
    (r) => 2 * relative(r),
  ],
  "normalize(float3(a, b, c)).x": [
    (a, b, c) => a / Math.hypot(a, b, c) + 0 * b + 0 * c,
    (r) => 3 * relative(r) + 2 ** -122,
  ],
};

const fastKernel = (gpu, parameters, body) =>
  gpu.compile(`kernel void k(${parameters}) { ${body} }`, { precision: "fast" }).k;

test("every function keeps its bound, and a result that is defined is never NaN", ["core-webgl2"], (gpu) => {
  const points = [...specialPoints(), ...randomPoints(12_000)];
  const found = evaluateAll(gpu, Object.keys(BOUNDS), points, { precision: "fast" });
  const capped = (x) => max(min(x, 2 ** 128), -(2 ** 128));
  for (const [k, [code, [reference, bound]]] of Object.entries(BOUNDS).entries()) {
    let checked = 0;
    for (const [i, point] of points.entries()) {
      const [exact, got] = [capped(reference(...point)), capped(found[k](i))];
      if (Number.isNaN(exact)) continue;
      checked++;
      if (got !== exact && !(abs(got - exact) <= bound(exact, ...point) + 2 ** -125))
        assert.fail(`${code} at ${point.slice(0, 3)} is ${got}, not ${exact}`);
    }
    assert.isAtLeast(checked, points.length / 3, code);
  }
});

test("the usual traps give their true values", ["core"], (gpu) => {
  const k = fastKernel(
    gpu,
    "float4 v<>, out float4 r<>",
    "r = float4(tanh(v.x), pow(v.y, v.z), pow(v.w, v.w), v.x / 1e38);",
  );
  close(
    k([
      [100, -2, 3, 0],
      [-Infinity, -3, 2, 1],
    ]),
    [1, -8, 1, 1e-36, -1, 9, 1, -Infinity],
    1e-5,
  );
});

test("a quotient or a root of whole numbers is exact where it is rounded or indexes", ["core"], (gpu) => {
  const random = seeded(91);
  const [n, m] = [range(4000, () => random.int(1, 2000)), range(4000, () => random.int(1, 2000))];
  const k = fastKernel(
    gpu,
    "float a<>, float b<>, float n<>, float table[], out float4 r<>, out float4 s<>",
    `float q = a / b, kept[16], sum = 0;
    r = float4(floor(q), ceil(a / b + 1) - 1, (int)(-q) * -1, table[a / b]);
    for (int i = 0; i < 16; i++) kept[(i + (int)n) & 15] = (a + b) / b;
    for (int i = 0; i < n && i < 2; i++) sum += (a + a) / b;
    s = float4(floor(kept[(int)b & 15]) - 1, trunc(sum) * (n < 2 ? 0.5 : 0.25), floor(sqrt(n * n)), (int)a / (int)b);`,
  );
  const results = k(
    n.map((x, i) => x * m[i]),
    m,
    n,
    range(2001),
  );
  const four = n.flatMap((x) => [x, x, x, x]);
  same(results[0], four);
  same(results[1], four);
});

test("sums and products keep their order and their special values", (gpu) => {
  const k = fastKernel(gpu, "float a<>, float b<>, out float3 r<>", "r = float3((a + b) - a, a * 0, b != b);");
  same(k([2 ** 24, Infinity], [0.5, NaN]), [0, 0, 0, NaN, NaN, 1]);
});

test("a device, a compile and a kernel can each ask for it, and the nearest wins", async (gpu, open) => {
  using fast = await open({ precision: "fast" });
  const source = "kernel void k(float x<>, float y<>, out float r<>) { r = pow(x, y); }";
  const isFast = (kernel) => kernel.glsl.includes("exp2(");
  assert.deepEqual(
    [
      gpu.compile(source).k,
      gpu.compile(source).k.precision("fast").over([4]),
      gpu.compile(source, { precision: "fast" }).k,
      gpu.compile(source, { precision: "fast" }).k.precision("exact"),
      fast.compile(source).k,
      fast.compile(source, { precision: "exact" }).k,
      fast.trace((x, y) => x.pow(y)),
      fast.trace((x, y) => x.pow(y)).precision("exact"),
    ].map(isFast),
    [false, true, true, false, true, false, true, false],
  );
  const x = range(100, (i) => 0.05 * i);
  close(
    fast.stream(x).sin().exp(),
    x.map((angle) => Math.exp(Math.sin(angle))),
    2 ** -9,
  );
  same(fast.stream([91]).div(7).floor(), [13]);
});

test("a lazy fast kernel leaves the exact work that it is fused with exact", (gpu) => {
  const copied = fastKernel(gpu, "float x<>, out float r<>", "r = x + 0 * sin(x);").lazy();
  const x = range(500, (i) => 7 * i);
  same(copied(x).div(7), range(500));
});

test("another precision is refused", async (gpu, open) => {
  const source = "kernel void k(out float r<>) { r = 1; }";
  await failure(() => open({ precision: "high" }), ArgumentError, /'precision'.*"exact" or "fast"/);
  await failure(() => gpu.compile(source, { precision: true }), ArgumentError, /'precision'.*"exact" or "fast"/);
  await failure(() => gpu.compile(source).k.precision(), ArgumentError, /k\.precision\(\).*"exact" or "fast"/);
});
