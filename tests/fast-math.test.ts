import { LimitError } from "brooklet";
import { expect, test } from "vitest";
import { keepBounds, OPERATIONS } from "./suite/numerics-contract.ts";
import { specialPoints } from "./suite/numerics-points.ts";
import { evaluate, failure, same } from "./support/check.ts";
import { DRIVERS, openWith } from "./support/fast-math.ts";

const X = [Infinity, -Infinity, NaN, 0, -3, 0.5];
const RULES = "float4(a * 0, a - a, a != a, !(a < 1))";
const RULED = X.flatMap((x) => [x * 0, x - x, Number.isNaN(x), !(x < 1)]);
const WEBGL1 = { backend: "webgl1" };

const named = (names) => OPERATIONS.filter(({ name }) => names.split(" ").includes(name));
const rules = (gpu) => evaluate(gpu, "float4", RULES, "float", X);

test.each(["direct3d", "metal"])("%s keeps NaN and infinity, on a first visit and on a second", async (driver) => {
  for (const visit of ["first", "second"]) {
    using gpu = await openWith(DRIVERS[driver]);
    same(rules(gpu), RULED, visit);
    // No probe changes this shader, so on a second visit its text is in the cache.
    same(
      evaluate(gpu, "float", "a * 0", "float", X),
      X.map((x) => x * 0),
      visit,
    );
    keepBounds(gpu, named("min isnan isinf log"), specialPoints());
  }
});

/** The last shader of each of two devices that run the same kernel, but for the one that checks the draws. */
async function twice(driver, run) {
  const sources = [];
  while (sources.length < 2) {
    using gpu = await openWith(driver);
    run(gpu).readSync();
    sources.push(gpu.sources.findLast((source) => !source.includes("constant1_3")));
  }
  return sources;
}

test("only Metal does without its program cache, and only for floats", async () => {
  const [strict, again] = await twice(DRIVERS.direct3d, rules);
  expect(strict).toContain("isnan(one)");
  expect(again).toBe(strict);
  expect(new Set(await twice(DRIVERS.metal, rules)).size).toBe(2);
  const [whole, cached] = await twice(DRIVERS.metal, (gpu) => evaluate(gpu, "int", "a + 1", "int", [1]));
  expect(whole).not.toContain("isnan");
  expect(cached).toBe(whole);
});

test("a driver that `isnan` does not change gets plain shaders", async () => {
  const [plain, again] = await twice((source) => source, rules);
  expect(plain).not.toContain("isnan");
  expect(again).toBe(plain);
});

test.each([true, false])(
  "WebGL1 cannot turn fast math off, and is right with floatTextures: %s",
  async (floatTextures) => {
    using gpu = await openWith(DRIVERS.direct3d, { ...WEBGL1, limits: { floatTextures } });
    same(rules(gpu), RULED);
    keepBounds(gpu, named("min isnan isinf"), specialPoints());
  },
);

/** Rounds every product to about 20 bits, in any shader that has this text. */
const coarseProducts = (text) => (source) =>
  source.includes(text) ? source.replace(/(float v\d+ = v\d+ \* v\d+);/g, "$1 * 1.000002;") : source;

test.each(["webgl2", "webgl1"])("on %s, a correction that the driver gets wrong is an error", async (backend) => {
  // The digits are those of a coefficient of the sine's polynomial.
  const breakSine = (source) => coarseProducts("0.008332")(source.replace(/= sin\(/g, "= 1.001 * sin("));
  using gpu = await openWith(breakSine, { backend });
  const sine = () => evaluate(gpu, "float", "sin(a)", "float", [0.5]).readSync();
  await failure(sine, LimitError, /^this GPU's driver computes sin\(\S+\) as \S+, not \S+, even with .*"cpu"$/);
  const { length } = gpu.sources;
  await failure(sine, LimitError, /sin/);
  expect(gpu.sources).toHaveLength(length);
  same(evaluate(gpu, "float", "sqrt(a)", "float", [9]), [3]);
});

test.each([
  ["pow", "float", "pow(a, a)", coarseProducts("2.88574")],
  ["round", "float", "round(a)", (source) => source.replace(/= trunc\(/g, "= floor(")],
  ["rem", "int", "a % (a - 9)", (source) => source.replace(/(uint v\d+ = v\d+ \* v\d+);/g, "$1 & 0xFFFFFFu;")],
])("%s, which every driver has corrected, is tried too", async (name, type, code, driver) => {
  using gpu = await openWith(driver);
  await failure(() => evaluate(gpu, type, code, type, [2]).readSync(), LimitError, new RegExp(`computes ${name}\\(`));
});

test("a small whole power is a product, and needs no trial of pow", async () => {
  using gpu = await openWith(coarseProducts("2.88574"));
  same(evaluate(gpu, "float", "pow(a, 2)", "float", [-3]), [9]);
});
