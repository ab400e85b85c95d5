import { assert } from "chai";
import { close, evaluate, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("functions of doubles", ["slow-on-gpu"]);

const EDGES = [
  ...[0, 1, 2, 0.5, 3, 1000, 1 + 2 ** -52, 1 - 2 ** -53, 709.7, 710.4, 711, 745, 746, 1e22, Math.PI, Math.PI / 2],
  ...[Number.MIN_VALUE, 1e-310, Number.MAX_VALUE, Infinity, NaN],
].flatMap((x) => [x, -x]);

/** Every pair of edge values, and then random pairs of four sizes. */
function pairs(seed) {
  const random = seeded(seed);
  const unit = () => 2 * (random() + random() * 2 ** -32) - 1;
  const any = () => unit() * random.pick([1, 30, 750, 2 ** random.int(-1074, 1023)]);
  const all = [...EDGES.flatMap((a) => EDGES.map((b) => [a, b])), ...range(8000, () => [any(), any()])];
  return [0, 1].map((side) => Float64Array.from(all, (pair) => pair[side]));
}

/** The bounds of docs/numerics.md, in ulp. JavaScript's own functions, which are the reference, add up to 1. */
const BOUNDS = { exp: 1, log: 1, log2: 1, log10: 1, sin: 4, cos: 4, tan: 7, atan2: 4, asin: 4, sinh: 4, tanh: 4 };

const ulpOf = (x) => 2 ** Math.max(Math.floor(Math.log2(Math.abs(x))) - 52, -1074);

function checkUlp(name, result, expected, boundOf) {
  for (const [i, got] of result.readSync().entries()) {
    const wanted = expected[i];
    if (Number.isFinite(wanted))
      assert.isAtMost(Math.abs(got - wanted) / ulpOf(wanted), boundOf(wanted) + 1, `${name}[${i}]`);
    else same([got], [wanted], `${name}[${i}]`);
  }
}

// Each takes seconds to compile, and operations.test.ts already tries them all on WebGL2.
for (const [name, bound] of Object.entries(BOUNDS)) {
  test(
    `${name} is within ${bound} ulp, over its whole range`,
    ["exp", "cos"].includes(name) ? [] : ["thorough"],
    (gpu) =>
      withDoubles(gpu, () => {
        const [a, b] = pairs(name.length);
        const result = gpu.stream(a)[name](...(name === "atan2" ? [b] : []));
        const expected = a.map((x, i) => Math[name](x, b[i]));
        checkUlp(name, result, expected, () => bound);
      }),
  );
}

test("pow is within its bound, and exact where a double holds a small power", ["thorough"], (gpu) =>
  withDoubles(gpu, () => {
    const [a, b] = pairs(1);
    const expected = a.map((x, i) => (x === 1 || (x === -1 && Math.abs(b[i]) === Infinity) ? 1 : x ** b[i]));
    checkUlp("pow", gpu.stream(a).pow(b), expected, (power) => 1 + Math.abs(Math.log(Math.abs(power) || 1)) / 20);
    const wholes = range(60, (i) => BigInt(i - 30))
      .flatMap((x) => range(50, (y) => [x, y, x ** BigInt(y)].map(Number)))
      .filter(([, , power]) => Math.abs(power) < 2 ** 53);
    const [x, y, powers] = range(3, (k) => Float64Array.from(wholes, (row) => row[k]));
    same(gpu.stream(x).pow(y), powers);
    // Two of them are too long for one shader, so one must not be fused into another, or into a sum.
    const part = gpu.stream(Float64Array.of(2, 3));
    same(part.pow(Float64Array.of(3, 2)).pow(Float64Array.of(2, 0.5)).sum(), [67]);
  }),
);

test("the double that is nearest to a multiple of π / 2 keeps its digits", ["thorough"], (gpu) =>
  withDoubles(gpu, () => {
    // Chromium's Math.cos is 8 ulp off here, so these are from exact fractions and 1,400 bits of π.
    const x = gpu.stream(Float64Array.of(6381956970095103 * 2 ** 797));
    checkUlp("cos", x.cos(), [-4.687165924254628e-19], () => BOUNDS.cos);
    checkUlp("tan", x.tan(), [-2.133485385753704e18], () => BOUNDS.tan);
  }),
);

test("logarithms of whole powers are exact", ["thorough"], (gpu) =>
  withDoubles(gpu, () => {
    same(gpu.stream(Float64Array.from(range(23, (n) => Number(`1e${n}`)))).log10(), range(23));
    const exponents = range(2098, (n) => n - 1074);
    same(gpu.stream(Float64Array.from(exponents, (n) => 2 ** n)).log2(), exponents);
  }),
);

test(
  "a float's function stays in float32 beside a literal, even where its result becomes a double",
  ["core"],
  (gpu) => {
    const result = evaluate(gpu, "double", "exp(a * 0.1)", "float", [1, 2]).readSync();
    close(result, [Math.exp(0.1), Math.exp(0.2)], 1e-6);
    same(result, result.map(Math.fround));
  },
);
