import { assert } from "chai";
import { clamp, close, evaluate, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("expressions");

const pairs = (values) => [values.flatMap((a) => values.map(() => a)), values.flatMap(() => values)];

const INTEGER_OPERATORS = {
  "a + b": (a, b) => a + b,
  "a - b": (a, b) => a - b,
  "a * b": (a, b) => a * b,
  "a / b": (a, b) => (b ? a / b : 0n),
  "a % b": (a, b) => (b ? a % b : 0n),
  "mod(a, b)": (a, b) => (b ? ((a % b) + b) % b : 0n),
  "a & b": (a, b) => a & b,
  "a | b": (a, b) => a | b,
  "a ^ ~b": (a, b) => a ^ ~b,
  "a << b": (a, b) => a << (b & 31n),
  "a >> b": (a, b) => a >> (b & 31n),
  "-a": (a) => -a,
  "abs(a)": (a) => (a < 0n ? -a : a),
  "sign(a)": (a) => (a < 0n ? -1n : a > 0n ? 1n : 0n),
  "min(a, b)": (a, b) => Math.min(Number(a), Number(b)),
  "max(a, b)": (a, b) => Math.max(Number(a), Number(b)),
  "(a < b) + 2 * (a >= b) + 4 * (a == b)": (a, b) => (a < b ? 1n : 2n) + (a === b ? 4n : 0n),
};

for (const [type, wrap] of [
  ["int", BigInt.asIntN],
  ["uint", BigInt.asUintN],
]) {
  test(`${type} is exactly 32 bits, as in C`, ["core"], (gpu) => {
    const values = [0, 1, -1, 2, -7, 4, 31, 32, 33, 91, 768, 16777217, -821892087, 2 ** 31 - 1, -(2 ** 31)];
    const [a, b] = pairs(values.map((value) => Number(wrap(32, BigInt(value)))));
    for (const [expression, reference] of Object.entries(INTEGER_OPERATORS)) {
      const expected = a.map((x, i) => wrap(32, BigInt(reference(BigInt(x), BigInt(b[i])))));
      same(evaluate(gpu, type, expression, `${type} ${type}`, a, b), expected, expression);
    }
  });
}

test("float to int truncates and saturates, and NaN gives 0", ["core"], (gpu) => {
  const a = [0.9, -0.9, -2.5, 2147483520, 2 ** 31, 3e9, 2 ** 32, -3e9, Infinity, -Infinity, NaN].map(Math.fround);
  same(
    evaluate(gpu, "int", "a", "float", a),
    a.map((x) => clamp(Math.trunc(x), -(2 ** 31), 2 ** 31 - 1) || 0),
  );
  same(
    evaluate(gpu, "uint", "(unsigned int)a", "float", a),
    a.map((x) => clamp(Math.trunc(x), 0, 2 ** 32 - 1) || 0),
  );
});

test("int to float rounds to the nearest", ["core"], (gpu) => {
  const a = [16777217, 16777219, 2 ** 31 - 1, 2 ** 31 + 129, 2 ** 32 - 1];
  same(evaluate(gpu, "float", "a", "uint", a), a.map(Math.fround));
});

const EXACT = {
  "floor(a)": Math.floor,
  "ceil(a)": Math.ceil,
  "trunc(a)": Math.trunc,
  "round(a)": (a) => (a < 0 ? -Math.round(-a) : Math.round(a)),
  "frac(a)": (a) => a - Math.floor(a),
  "abs(a)": Math.abs,
  "sign(a)": Math.sign,
  "saturate(a)": (a) => clamp(a, 0, 1) || 0,
  "step(a, b)": (a, b) => b >= a,
  "min(a, b)": (a, b) => Math.min(...[a, b].filter((x, i) => !Number.isNaN(x) || (i && Number.isNaN(a)))),
  "max(a, b)": (a, b) => Math.max(...[a, b].filter((x, i) => !Number.isNaN(x) || (i && Number.isNaN(a)))),
  "fmod(a, b)": (a, b) => a % b,
  "isnan(a) + 2 * isinf(a) + 4 * isfinite(a)": (a) => (Number.isNaN(a) ? 1 : Number.isFinite(a) ? 4 : 2),
  "(a < b) + 2 * (a <= b) + 4 * (a != b) + 8 * !(a > b)": (a, b) =>
    (a < b) + 2 * (a <= b) + 4 * (a !== b) + 8 * !(a > b),
};

test("the exact built-ins, at their special values too", (gpu) => {
  const values = [0, 0.49999997, 0.5, -0.5, 1.5, -2.5, 7, 91, -0.1, 8388609, 1e30, 3e-20, Infinity, -Infinity, NaN];
  const [a, b] = pairs(values.map(Math.fround));
  for (const [expression, reference] of Object.entries(EXACT)) {
    same(
      evaluate(gpu, "float", expression, "float float", a, b),
      a.map((x, i) => Math.fround(reference(x, b[i]))),
      expression,
    );
  }
});

test("fmod is exact over the whole range", (gpu) => {
  const random = seeded(3);
  const [a, b] = range(2, () => range(20_000, () => Math.fround((random() - 0.5) * 2 ** random.int(-60, 126))));
  same(
    evaluate(gpu, "float", "fmod(a, b)", "float float", a, b),
    a.map((x, i) => x % b[i]),
  );
});

test("functions of vectors", (gpu) => {
  const check = (type, expression, expected) =>
    close(evaluate(gpu, type, expression, "float3 float3", [[1, 2, 2]], [[0, -1, 0]]), expected, 1e-6, 0, expression);
  check("float3", "float3(dot(a, b), length(a), distance(a, b))", [-2, 3, Math.sqrt(14)]);
  check("float3", "cross(a, b)", [2, 0, -1]);
  check("float3", "normalize(a)", [1 / 3, 2 / 3, 2 / 3]);
  check("float3", "reflect(a, b)", [1, -2, 2]);
  check("float3", "lerp(a, b, 0.25)", [0.75, 1.25, 1.5]);
  check("float3", "smoothstep(0, 4, a)", [0.15625, 0.5, 0.5]);
  check("float3", "clamp(a, b, 1.5)", [1, 1.5, 1.5]);
  check("float3", "mod(-a, 1.5)", [0.5, 1, 1]);
  check("float3", "ldexp(a, b * 3)", [1, 0.25, 2]);
  check("float2", "float2(degrees(a.x), radians(a.y))", [180 / Math.PI, Math.PI / 90]);
  check("float4", "float4(any(b), all(b), all(a), any(a > 2))", [1, 0, 1, 0]);
});

test("frexp and modf write their second result", (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(float x<>, out float4 r<>) { int e; r.x = frexp(x, e); r.y = e; r.z = modf(x, r.w); }",
  );
  same(k([-12.25, 0, Infinity]), [-0.765625, 4, -0.25, -12, 0, 0, 0, 0, Infinity, 0, 0, Infinity]);
});

test("swizzles read and write in any order, and scalars have them", (gpu) => {
  const { k } = gpu.compile(`kernel void k(float4 v<>, float s<>, out float4 a<>, out float4 b<>) {
    a.zyxw = v; a.xy = a.yx; b = s.xxxx; b.ga += v.wzyx.xy; b[2]++;
  }`);
  const [a, b] = k([[1, 2, 3, 4]], [10]);
  same(a, [2, 3, 1, 4]);
  same(b, [10, 14, 11, 13]);
});

test("comparisons, logic and ?: work per component", (gpu) => {
  same(evaluate(gpu, "float4", "(a > 1 && !(a == 3)) || a < 0 ? a : -9", "float4", [[-1, 1, 2, 3]]), [-1, -9, 2, -9]);
});

test("precedence, literals and the comma", (gpu) => {
  same(evaluate(gpu, "int", "a + 2 * 3 << 1 | 1 ^ 010 & 0xFu - 1 == 14", "int", [1]), [
    ((1 + 2 * 3) << 1) | (1 ^ (8 & 1)),
  ]);
  same(evaluate(gpu, "float4", "(a++, float4(1.f, .5, 1e-3f, -2147483648) * a)", "float", [0]), [
    1,
    0.5,
    Math.fround(1e-3),
    -(2 ** 31),
  ]);
  same(evaluate(gpu, "float", "a - 1 - 2 + 7 / 2.0", "int", [10]), [10.5]);
});

test("a scalar &&, || or ?: does not run the side that it skips", (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(int x<>, out int4 r<>) { x > 0 && r.x++; x > 0 || r.y++; x ? r.z++ : r.w--; }",
  );
  same(k([1, 0]), [1, 0, 1, 0, 0, 1, 0, -1]);
});

test("a wider vector is truncated, with a warning", (gpu) => {
  const { warn } = console;
  const warnings = [];
  console.warn = (text) => warnings.push(text);
  try {
    same(evaluate(gpu, "float2", "a", "float4", [[1, 2, 3, 4]]), [1, 2]);
    same(evaluate(gpu, "float2", "(float2)a", "float4", [[1, 2, 3, 4]]), [1, 2]);
  } finally {
    console.warn = warn;
  }
  assert.lengthOf(warnings, 1);
  assert.match(warnings[0], /1:\d+: warning: float4 is truncated to float2/);
});

test("any C identifier is a name, and a user's kernel hides a built-in", (gpu) => {
  const { constructor: k } = gpu.compile(`
    kernel float sin(float x) { return x + 1; }
    kernel void constructor(float input<>, float texture, out float output<>) {
      float gl_x = input, a__b = texture, min = 2, sign = 3, __proto__ = 4, out = 5, v0 = 6, half = 7;
      output = min(gl_x, 9) + a__b + min + sign + __proto__ + out + v0 + half + sin(0);
    }`);
  same(k([100], 1), [38]);
});

test("float literals keep every bit", ["core"], (gpu) => {
  for (const literal of ["1000.00006", "-10.0000105", "1.17549435e-30", "1.17549435e-38", "3.40282347e38"])
    same(evaluate(gpu, "float", `a * ${literal}`, "float", [1]), [Math.fround(literal)], literal);
});
