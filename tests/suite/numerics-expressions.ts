// What an optimiser can see must not change a result: neither the compiler's constant folder nor the driver's.
import { assert } from "chai";
import { evaluate, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { evaluateAll, keepBounds, keepsBound, OPERATIONS } from "./numerics-contract.ts";
import { randomPoints, SPECIALS, specialPoints } from "./numerics-points.ts";

const test = group("numerics");

const { abs, fround: f } = Math;

const literal = (x) =>
  Number.isNaN(x) ? "(0.0 / 0.0)" : `(${Number.isFinite(x) ? x.toExponential() : `${Math.sign(x)}e39`})`;
/** The code with a literal for each of a to f that `point` has a number for. */
const withLiterals = (code, point) =>
  code.replace(/\b[a-f]\b/g, (name) => {
    const x = point["abcdef".indexOf(name)];
    return x === undefined ? name : literal(x);
  });

test("every built-in keeps its bound when its arguments are literals", (gpu) => {
  const specials = specialPoints();
  const points = [...range(8, (i) => specials[(1 + 751 * i) % specials.length]), ...randomPoints(4)];
  const cases = OPERATIONS.flatMap(({ code }) => points.map((point) => withLiterals(code, point)));
  const { k } = gpu.compile(`kernel void k(int n<>, out float4 r<>) {
    float whole; int exponent;
    ${range(cases.length / 4, (i) => `if (n == ${i}) r = float4(${cases.slice(4 * i, 4 * i + 4)});`).join("\n")}
  }`);
  const found = k(range(cases.length / 4)).readSync();
  for (const [i, operation] of OPERATIONS.entries())
    keepsBound(operation, points, (at) => found[i * points.length + at]);
});

const CHEAP = [0, 1, -1, 2, 7, 0.1, Infinity, NaN];
/** By operation, the literals to try on the left and on the right. */
const LITERALS = {
  ...Object.fromEntries(["+", "-", "*", "/", "min", "max", "step"].map((name) => [name, [CHEAP, CHEAP]])),
  pow: [
    [0, 2, -2, 10],
    [0, 2, 3, 4, 5, 0.5, -1],
  ],
  fmod: [[91], [1, 7]],
  atan2: [[0], [0]],
};

test("an operation keeps its bound with a literal on one side", (gpu) => {
  const operations = Object.entries(LITERALS).flatMap(([name, [left, right]]) => {
    const { code, exact } = OPERATIONS.find((operation) => operation.name === name);
    return [...left.map((x) => [f(x)]), ...right.map((x) => [undefined, f(x)])].map(([x, y]) => ({
      name,
      code: withLiterals(code, [x, y]),
      exact: (a, b) => exact(x ?? a, y ?? b),
    }));
  });
  const points = [...SPECIALS.map((x) => [x, x]), ...range(500, (i) => [7 * i, 7 * i]), ...randomPoints(1200)];
  keepBounds(gpu, operations, points, { outputs: 4 });
});

const pick = (test, yes, no) => (test ? yes : no);

/** Each is something that holds for real numbers and not for floats. */
const TEMPTATIONS = {
  "a - a": (a) => a - a,
  "a + -a": (a) => a + -a,
  "a / a": (a) => a / a,
  "a == a": (a) => !Number.isNaN(a),
  "a != a": (a) => Number.isNaN(a),
  "a <= a": (a) => !Number.isNaN(a),
  "a * a >= 0": (a) => a * a >= 0,
  "abs(a) >= 0": (a) => abs(a) >= 0,
  "a + 1 > a": (a) => f(a + 1) > a,
  "a + b < a": (a, b) => f(a + b) < a,
  "a - b == 0": (a, b) => a - b === 0,
  "isnan(a * 0)": (a) => Number.isNaN(a * 0),
  "(a + b) - a": (a, b) => f(a + b) - a,
  "(a - b) + b": (a, b) => f(a - b) + b,
  "b - ((a + b) - a)": (a, b) => b - f(f(a + b) - a),
  "(a + 12582912) - 12582912": (a) => f(a + 12582912) - 12582912,
  "a + 0.1 + 0.7": (a) => f(a + f(0.1)) + f(0.7),
  "a + b + c + d": (a, b, c, d) => f(f(a + b) + c) + d,
  "a + b + c + d < d ? 1.5 : 2.5": (a, b, c, d) => pick(f(f(f(a + b) + c) + d) < d, 1.5, 2.5),
  "d + c + b + a == 0": (a, b, c, d) => f(f(f(d + c) + b) + a) === 0,
  "a - b - c": (a, b, c) => f(a - b) - c,
  "a * 1e30 * 1e-30": (a) => f(a * f(1e30)) * f(1e-30),
  "a * 1e30 * b": (a, b) => f(a * f(1e30)) * b,
  "a * 4 / 4": (a) => f(a * 4) / 4,
  "a < b ? a : b": (a, b) => pick(a < b, a, b),
  "a > 0 ? a : 0": (a) => pick(a > 0, a, 0),
  "a < 0 ? 0 : a": (a) => pick(a < 0, 0, a),
  "a > 1 ? 1 : a < 0 ? 0 : a": (a) => pick(a > 1, 1, pick(a < 0, 0, a)),
  "max(min(a, 1), 0)": (a) => (a < 1 ? Math.max(a, 0) : 1),
  "(a > b) * c": (a, b, c) => (a > b) * c,
  "isnan(sqrt(a) * sqrt(a))": (a) => !(a >= 0),
  "isinf(sqrt(a * a))": (a) => f(a * a) === Infinity,
  "isnan(exp2(log2(a)))": (a) => !(a >= 0),
  "(float)(int)a": (a) => Math.min(Math.max(Math.trunc(a) || 0, -(2 ** 31)), 2 ** 31),
};

test("floats are not simplified as if they were real numbers", ["core-webgl2"], (gpu) => {
  const isClear = (x) => x === 0 || !(abs(x) < 2 ** -60);
  const points = [...specialPoints(), ...randomPoints(2400)].filter((point) => point.every(isClear));
  const operations = Object.entries(TEMPTATIONS).map(([code, exact]) => ({ code, exact }));
  keepBounds(gpu, operations, points, { outputs: 2 });
});

/** Random code over a, b and c, and a function to the results that it may have, before their last rounding. */
function randomExpression(random, depth) {
  if (depth === 0 || random() < 0.1) {
    const [name, number] = [random.int(0, 3), f(random.pick([0, 1, -1, 2, 0.1, 7, 1e8]))];
    return { code: "abc"[name] ?? literal(number), results: (point) => [name < 3 ? point[name] : number] };
  }
  const operator = random.pick("+-*");
  const { exact } = OPERATIONS.find(({ name }) => name === operator);
  const [left, right] = range(2, () => randomExpression(random, depth - 1));
  // A product may reach a sum unrounded.
  const inputs = (side, point) =>
    side.results(point).flatMap((x) => (side.operator === "*" && operator !== "*" ? [f(x), x] : [f(x)]));
  return {
    operator,
    code: `(${left.code} ${operator} ${right.code})`,
    results: (point) => [...new Set(inputs(left, point).flatMap((x) => inputs(right, point).map((y) => exact(x, y))))],
  };
}

test("random sums and products round as they are written", (gpu) => {
  const random = seeded(2008);
  const expressions = range(64, () => randomExpression(random, 3));
  const operand = () => f(random() < 0.05 ? Infinity : (random() - 0.5) * 2 ** random.int(-6, 12));
  const points = range(64, () => range(3, operand));
  const found = evaluateAll(
    gpu,
    expressions.map(({ code }) => code),
    points,
    { outputs: 4 },
  );
  for (const [k, { code, results }] of expressions.entries()) {
    for (const [i, point] of points.entries())
      assert.isTrue(results(point).map(f).includes(found[k](i)), `${code} at ${point} is ${found[k](i)}`);
  }
});

test("a term that follows a sum of products is added last", ["core"], (gpu) => {
  const points = [[2 ** 24, 1, -(2 ** 24), 1, 0.5, 1]];
  const codes = [
    "a * b + c * d + e",
    "a * b + c * d + e * f + min(e * f, 0)",
    "e + (c * d + a * b)",
    "a * b - c * -d - -e",
  ];
  same(
    evaluateAll(gpu, codes, points).map((found) => found(0)),
    [0.5, 0.5, 0.5, 0.5],
  );
});

test("a sum that is only tested is added in order too", ["core"], (gpu) => {
  same(evaluate(gpu, "float", "a.x + a.y + a.z + a.w > 0 ? 1.5 : 2.5", "float4", [[2 ** 25, 0, 1, -(2 ** 25)]]), [2.5]);
});

test("constants of a call are added in the order written", (gpu) => {
  const { k } = gpu.compile("kernel void k(float big, float back, float x<>, out float r<>) { r = x + big + back; }");
  same(k(2 ** 24, -(2 ** 24), [0.75, 3]), [0, 4]);
});

test("a compensated sum keeps its error term through a loop", ["core"], (gpu) => {
  const { k } = gpu.compile(`kernel void k(float start<>, float x, int n, out float sum<>) {
    float lost = 0;
    sum = start;
    for (int i = 0; i < n; i++) { float y = x - lost, next = sum + y; lost = (next - sum) - y; sum = next; }
  }`);
  same(k([2 ** 24], 0.25, 1000), [2 ** 24 + 250]);
});
