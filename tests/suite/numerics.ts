// Each operation against float64, across its range and at its special values.
import { assert } from "chai";
import exact from "../../src/numerics/corrections.br";
import elementary from "../../src/numerics/elementary.br";
import { clamp, evaluate, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { BOUNDS, evaluateAll, keepBounds, OPERATIONS } from "./numerics-contract.ts";
import { randomPoints, SPECIALS, specialPoints } from "./numerics-points.ts";

const test = group("numerics");

const everywhere = () => [...specialPoints(), ...randomPoints(18_000)];

test("every built-in keeps the bound on the page", ["core-webgl2"], (gpu) => {
  assert.sameMembers([...new Set(OPERATIONS.map(({ name }) => name))], [...BOUNDS.keys()]);
  keepBounds(gpu, OPERATIONS, everywhere());
});

const COMPARISONS = "lt(a, b) + 2 * le(a, b) + 4 * eq(a, b) + 8 * ne(a, b) + 16 * !lt(b, a) + 32 * !le(b, a)";
const compared = (a, b) => (a < b) + 2 * (a <= b) + 4 * (a === b) + 8 * (a !== b) + 16 * !(b < a) + 32 * !(b <= a);

test("the corrections that a software driver has no need of keep the bounds too", (gpu) => {
  const forced = "/ sqrt rsqrt min max isnan isinf asin atan".split(" ").map((name) => {
    const operation = OPERATIONS.find((operation) => operation.name === name);
    return { ...operation, code: name === "/" ? "div_float(a, b)" : operation.code.replace("(", "_float(") };
  });
  const comparisons = { code: COMPARISONS.replaceAll("(", "_float("), exact: compared };
  keepBounds(gpu, [...forced, comparisons], everywhere(), {
    library: `kernel bool rare(bool c) { return c; }${exact}${elementary}`,
  });
});

test("sine and cosine reach 1, and never pass it", ["core-webgl2"], (gpu) => {
  const near = range(4096, (i) => [i * 2 ** -22, Math.fround(Math.PI / 2 + (i - 2048) * 2 ** -22)]);
  for (const found of evaluateAll(gpu, ["cos(a)", "sin(b)", "-sin(-b)"], near))
    assert.equal(Math.max(...range(near.length, found)), 1);
  same(evaluate(gpu, "float3", "float3(cos(a), sin(a), exp(a))", "float", [0]), [1, 0, 1]);
});

test("an element's result does not depend on whether its neighbours are extreme", ["core-webgl2"], (gpu) => {
  const random = seeded(3);
  const usual = range(2000, () => Math.fround(0.1 + 8 * random()));
  const code = "sin(a) + exp(a) / sqrt(a) + pow(a, 1.7) + length(float2(a, a))";
  const [alone, among] = [usual, usual.map((x, i) => (i % 2 ? [3e38, NaN, 1e-35][i % 3] : x))].map((x) =>
    evaluate(gpu, "float", code, "float", x)
      .readSync()
      .filter((_, i) => i % 2 === 0),
  );
  same(among, alone);
});

test("comparisons with NaN are false, negated or not", ["core"], (gpu) => {
  const code = "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * !(a > b) + 32 * !(a >= b)";
  keepBounds(gpu, [{ code, exact: compared }], specialPoints());
});

test("results that a float can hold are exact", (gpu) => {
  const random = seeded(91);
  const points = range(4064, (i) => {
    const [n, m, exponent] = [random.int(1, 4096), random.int(-4096, 4096) || 1, (i % 254) - 126];
    return [n * m, m, n * n, exponent, 2 ** exponent, Math.fround(random())];
  });
  const expected = {
    "a / b": (a, b) => a / b,
    "sqrt(c)": (_a, _b, c) => Math.sqrt(c),
    "exp2(d)": (...point) => point[4],
    "log2(e)": (...point) => point[3],
    "pow(2, d)": (...point) => point[4],
    "pow(b, 2 + 0 * f)": (_, b) => b * b,
    "lerp(f, a, 0 * f)": (...point) => point[5],
    "lerp(a, f, 1 + 0 * f)": (...point) => point[5],
  };
  const found = evaluateAll(gpu, Object.keys(expected), points);
  for (const [k, [code, reference]] of Object.entries(expected).entries())
    same(
      range(points.length, found[k]),
      points.map((point) => reference(...point)),
      code,
    );
});

test("integers divide and convert exactly, by the driver's route and by the corrections'", ["core"], (gpu) => {
  const random = seeded(13);
  const anySize = () => random.int(1, 2 ** random.int(1, 32) - 1);
  const b = Uint32Array.from(range(20_000, anySize));
  // Quotients go wrong at a multiple of the divisor, and just below one.
  const a = b.map(
    (y, i) => [anySize(), 2 ** 32 - 1, y * Math.floor(anySize() / y), y * Math.floor(anySize() / y) - 1][i % 4],
  );
  const { k } = gpu.compile(`${exact}
    kernel void k(uint a<>, uint b<>, out uint4 u<>, out int2 i<>, out float4 f<>) {
      u = uint4(a / b, a % b, quotient(a, b), a / 7u);
      i = int2((int)a / (int)b, (int)a % (int)b);
      f = float4(a, (int)a, float_from_uint(a), float_from_int((int)a));
    }`);
  const [u, i, f] = k(a, b);
  const each = (reference) => [...a].flatMap((x, at) => reference(x, b[at]));
  same(
    u,
    each((x, y) => [x / y, x % y, x / y, x / 7].map(Math.floor)),
  );
  same(
    i,
    each((x, y) => [((x | 0) / (y | 0)) | 0, (x | 0) % (y | 0)]),
  );
  same(
    f,
    each((x) => [x, x | 0, x, x | 0].map(Math.fround)),
  );
});

test("some bits of an integer keep their value as a float", ["core"], (gpu) => {
  const random = seeded(23);
  const [a, b] = range(2, () => Int32Array.from(range(500, () => random.int(0, 2 ** 32 - 1))));
  const codes = [
    "(a + b) & 0x7FFFFF",
    "((a - b) & 0x7FFFFF) ^ 0x555555",
    "((a + b) & 0x3FFFFF) | ((a - b) & 0x7F00FF)",
    "(((a >> 9) + (b >> 9)) & 0x5D) * 65536 + (b & 0xFFFF)",
  ];
  const reference = new Function("a", "b", `return [${codes}];`);
  same(
    evaluate(gpu, "float4", `float4(${codes})`, "int int", a, b),
    [...a].flatMap((x, i) => reference(x, b[i])),
  );
});

test("floats of every size truncate to integers", (gpu) => {
  const a = [...SPECIALS, ...randomPoints(2400).map(([x]) => x)];
  same(
    evaluate(gpu, "uint2", "uint2((int)a, (uint)a)", "float", a),
    a.flatMap((x) => [clamp(x, -(2 ** 31), 2 ** 31 - 1) >>> 0, clamp(x, 0, 2 ** 32 - 1) >>> 0]),
  );
});

test("a float is stored as the nearest float16, with ties to even", (gpu) => {
  const halves = range(
    0x7c01,
    (bits) => (bits < 1024 ? bits : 1024 + (bits & 1023)) * 2 ** (Math.max(bits >> 10, 1) - 25),
  );
  const cases = halves.slice(1).flatMap((high, i) => {
    const [low, middle] = [halves[i], (halves[i] + high) / 2];
    const stored = high < 65536 ? high : Infinity;
    return [
      [-low, -low],
      [middle * (1 - 2 ** -23), low],
      [middle, i % 2 ? stored : low],
      [-middle * (1 + 2 ** -23), -stored],
    ];
  });
  cases.push([NaN, NaN], [-Infinity, -Infinity], [3e38, Infinity], [1e-30, 0]);
  const stored = evaluate(
    gpu,
    "half",
    "a",
    "float",
    cases.map(([x]) => x),
  );
  same(
    evaluate(gpu, "float", "a", "half", stored),
    cases.map(([, nearest]) => nearest),
  );
});

test("trying the driver is not counted as the user's work", async (_, open) => {
  using gpu = await open();
  const r = evaluate(gpu, "float", "sqrt(a) / exp2(a)", "float", [4]);
  same(r, [0.125]);
  assert.include(gpu.stats(), { draws: 1, compiles: 1, uploadedBytes: 4, downloadedBytes: 4 });
});

test("the driver can be tried on a device with tiny limits", async (_, open) => {
  using gpu = await open({ limits: { maxTextureSize: 16, floatTextures: false }, maxBytes: 32_768 });
  same(evaluate(gpu, "float", "sqrt(a) / exp2(a)", "float", [4]), [0.125]);
});
