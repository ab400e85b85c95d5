// What a device's profile changes, and the guards and passes that a launch can do without.
import { ArgumentError, LimitError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, withDoubles } from "../support/check.ts";
import { DEVICES } from "../support/device-table.ts";
import { group } from "../support/harness.ts";

const test = group("profiles");

function drawsFor(gpu, call) {
  const { draws } = gpu.stats();
  const result = call().compute();
  return [gpu.stats().draws - draws, result];
}

test("info names the profile and the corrected operations", ["smoke"], async (_, open, device) => {
  const gpu = await open();
  const { profile, corrected } = gpu.info;
  assert.equal(profile, DEVICES[device].options.profile ?? "software");
  if (gpu.backend === "cpu") assert.isEmpty(corrected);
  else assert.includeMembers(corrected, profile === "software" ? ["sin"] : ["div", "sqrt", "exp", "sin"]);
  assert.notInclude(corrected, "add");
  gpu.dispose();
  assert.deepEqual(JSON.parse(JSON.stringify(gpu.info)).corrected, corrected);
  await failure(() => open({ profile: "laptop" }), ArgumentError, /"software", "desktop" or "mobile"/);
});

const COUNTED = {
  int: "kernel void k(int n, float x<>, out float r<>) { for (int i = 0; i < n && r < x; i++) r += 1; }",
  float: "kernel void k(float n, float x<>, out float r<>) { for (float i = 0; i < n && r < x; i++) r += 1; }",
};

test("a loop whose bound is a constant of the call takes one draw", ["core"], (gpu) => {
  const x = range(1001, (i) => i);
  for (const source of Object.values(COUNTED)) {
    const { k } = gpu.compile(source);
    const [draws, r] = drawsFor(gpu, () => k(700, x));
    same(
      r,
      x.map((most) => Math.min(most, 700)),
    );
    assert.equal(draws, 1, source);
  }
});

test("past the cap the same loop is guarded, so it finishes or fails", ["core"], async (_, open) => {
  using gpu = await open({ maxIterations: 2 ** 21 });
  using strict = await open({ maxIterations: 20_000 });
  for (const source of Object.values(COUNTED)) {
    const { k } = gpu.compile(source);
    for (const n of [14_999, 15_001, 59_000, 66_000, 200_000]) {
      const r = await k(n, Array(5).fill(1e9))
        .read()
        .catch((error) => error);
      if (n > 65_535 && r instanceof LimitError) assert.match(r.message, /cut the loop/);
      else same(r, Array(5).fill(n), `${n}`);
    }
    await failure(() => strict.compile(source).k(30_000, [1e9]).read(), LimitError, /after 20000 iterations/);
  }
});

test("a float counter that stalls is not taken to end", ["core"], async (_, open) => {
  using gpu = await open({ maxIterations: 20_000 });
  const { k } = gpu.compile(
    "kernel void k(float from, float to, out float r<>) { for (float i = from; i < to; i++) r++; }",
  );
  await failure(
    () =>
      k
        .over([1])(2 ** 24, 2 ** 24 + 4)
        .read(),
    LimitError,
    /still running/,
  );
});

test("a long routine takes no second draw", ["core"], (gpu) => {
  const { k } = gpu.compile("kernel void k(float x<>, out float r<>) { r = sin(x); }");
  const x = [...range(1000, (i) => i / 8), 1e30].map(Math.fround);
  const [draws, r] = drawsFor(gpu, () => k(x));
  close(r, x.map(Math.sin), 2 ** -21);
  assert.equal(draws, 1);
});

const series = (type, count, term) =>
  `kernel void k(${type} x<>, out ${type} r<>) { ${range(count, (i) => `r += ${term(i + 1)};`).join("\n")} }`;

test("a routine that is used many times is one function, with the same results", async (gpu) => {
  const x = [0.25, -3, 1e6, 0.5, 7];
  const sum = (term) => x.map((at) => range(12, (i) => term(at, i + 1)).reduce((a, b) => a + b));
  const { k: floats } = gpu.compile(series("float", 12, (n) => `sin(x * ${n}) / ${n}`));
  close(
    floats(x),
    sum((at, n) => Math.sin(at * n) / n),
    0,
    2e-6,
  );
  const { k: doubles } = gpu.compile(series("double", 12, (n) => `x / (x + ${n}.1)`));
  assert.isBelow(doubles.glsl.split("\n").length, 1500);
  await withDoubles(gpu, () =>
    same(
      doubles(Float64Array.from(x)),
      sum((at, n) => at / (at + (n + 0.1))),
    ),
  );
});

test("a kernel that would take a driver minutes is refused, and the message says what to do", async (gpu) => {
  const { k } = gpu.compile(series("float", 1000, (n) => `sin(x * ${n}) / ${n}`));
  if (gpu.backend === "cpu") close(k([1]), [(Math.PI - 1) / 2], 0, 2e-3);
  else await failure(() => k([1]).read(), LimitError, /'k' is .* operations long.*as a loop/);
});
