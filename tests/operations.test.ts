// Holds the front ends to each other, and to plain float64 formulas, for every operation of the table and every dtype.
import { ArgumentError, createDevice, TraceError, TYPED_ARRAYS, t } from "brooklet";
import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../src/ops/table.ts";
import { clamp, close, range, same } from "./support/check.ts";

const bigPower = (x, y) => [...y.toString(2)].reduce((r, bit) => BigInt.asIntN(32, r * r * (bit === "1" ? x : 1n)), 1n);
const roundAway = (x) => Math.sign(x) * Math.round(Math.abs(x));
const fmin = (x, y) => (Number.isNaN(x) || y < x ? y : x);
const fmax = (x, y) => (Number.isNaN(x) || y > x ? y : x);
const flooredMod = (x, y) => (x % y !== 0 && x % y < 0 !== y < 0 ? (x % y) + y : x % y);
const MATH = "abs sign floor ceil trunc sqrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh";

const REFERENCE = {
  ...Object.fromEntries(MATH.split(" ").map((name) => [name, Math[name]])),
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  quotient: (x, y) => Math.trunc(x / y),
  floorDivide: (x, y) => (y === 0 ? x / y : Math.round((x - flooredMod(x, y)) / y)),
  mod: flooredMod,
  fmod: (x, y) => x % y,
  pow: (x, y) => (x === 1 ? 1 : x ** y),
  square: (x) => x * x,
  neg: (x) => -x,
  minimum: Math.min,
  maximum: Math.max,
  fmin,
  fmax,
  clamp: (x, low, high) => fmin(fmax(x, low), high),
  saturate: (x) => fmin(fmax(x, 0), 1),
  clip: clamp,
  round: roundAway,
  rint: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  frac: (x) => x - Math.floor(x),
  step: (edge, x) => x >= edge,
  smoothstep(low, high, x) {
    const share = fmin(fmax((x - low) / (high - low), 0), 1);
    return share * share * (3 - 2 * share);
  },
  lerp: (x, y, share) => x + share * (y - x),
  rsqrt: (x) => 1 / Math.sqrt(x),
  degrees: (x) => (x * 180) / Math.PI,
  radians: (x) => (x * Math.PI) / 180,
  ldexp: (x, n) => x && x * 2 ** Math.trunc(n || 0),
  exp2: (x) => 2 ** x,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
  gt: (x, y) => x > y,
  ge: (x, y) => x >= y,
  eq: (x, y) => x === y,
  ne: (x, y) => x !== y,
  isnan: Number.isNaN,
  isinf: (x) => Math.abs(x) === Infinity,
  isfinite: Number.isFinite,
  not: (x) => x === 0,
  logicalAnd: (x, y) => x !== 0 && y !== 0,
  logicalOr: (x, y) => x !== 0 || y !== 0,
  logicalXor: (x, y) => (x !== 0) !== (y !== 0),
  and: (x, y) => x & y,
  or: (x, y) => x | y,
  xor: (x, y) => x ^ y,
  invert: (x) => ~x,
  leftShift: (x, y) => x << y,
  rightShift: (x, y) => Math.floor(x / 2 ** (y & 31)),
};

/** Where float64 would lose the low bits of an integer result. */
const ON_INTEGERS = {
  mul: Math.imul,
  square: (x) => Math.imul(x, x),
  pow: (x, y) => (y >= 0 ? Number(bigPower(BigInt(x), y)) : Math.abs(x) === 1 ? x ** (y & 1) : 0),
};

const FLOATS = [-7.5, -2, -0.75, 0, 0.5, 1, 2.5, 3, Number.NaN];
const SAMPLES = {
  uint8: [0, 1, 2, 3, 17, 200, 255],
  bool: [0, 1],
  int16: [-32_768, -1, 0, 3, 32_767],
  uint16: [0, 1, 17, 65_535],
  int32: [-(2 ** 31), -7, -1, 0, 1, 3, 17, 16_777_217],
  uint32: [0, 1, 3, 17, 16_777_217, 2 ** 32 - 1],
  float16: FLOATS,
  float32: FLOATS,
  float64: [...FLOATS, 1 + 2 ** -40],
};
const BROOK_TYPES = { int32: "int", uint32: "uint", float32: "float", float64: "double" };
/** The relative error that is allowed, which is 8 ulp, or for float16 its rounding. */
const ERRORS = { float16: 2 ** -11, float32: 2 ** -20, float64: 2 ** -49 };

/** Every combination of the samples, as one column for each operand. */
function columnsOf(dtype, arity) {
  const { length } = SAMPLES[dtype];
  return range(arity, (k) => range(length ** arity, (i) => SAMPLES[dtype][Math.floor(i / length ** k) % length]));
}

function checkAgainstReference(name, columns, result) {
  const isInteger = !(result.dtype in ERRORS);
  if (name === "invert" && result.dtype === "bool") return same(result, columns[0].map(REFERENCE.not), name);
  const formula = (isInteger && ON_INTEGERS[name]) || REFERENCE[name];
  // A float operation rounds an integer operand first.
  const operand = result.dtype === "float32" ? Math.fround : Number;
  const exact = columns[0].map((_, i) => Number(formula(...columns.map((column) => operand(column[i])))));
  if (isInteger) return same(result, TYPED_ARRAYS[result.dtype].from(exact), name);
  const error = ERRORS[result.dtype];
  const expected = result.dtype === "float64" ? exact : exact.map(Math.fround);
  if (name !== "lerp") return close(result, expected, error, /sin|cos|smoothstep/.test(name) ? error : 2 ** -126, name);
  // Its terms cancel, so its error is relative to their size.
  for (const [i, value] of result.readSync().entries()) {
    const [x, y, share] = columns.map((column) => Math.abs(column[i]));
    close([value], [expected[i]], 0, error * (x + y) * (1 + share), name);
  }
}

test("every operation has a reference", () => {
  expect(Object.keys(REFERENCE).sort()).toEqual(Object.keys(OPERATIONS).sort());
});

for (const [backend, tags] of [
  ["cpu", []],
  ["webgl2", ["slow"]],
]) {
  describe(`on ${backend}`, { tags }, async () => {
    const gpu = await createDevice({ backend });

    describe.each(Object.keys(SAMPLES))("%s", (dtype) => {
      test.each(Object.entries(OPERATIONS))("%s", (name, { arity, promotion, lacksDoubles, brook }) => {
        expect(gpu.backend).toBe(backend);
        const columns = columnsOf(dtype, arity);
        const streams = columns.map((column) => gpu.stream(Float64Array.from(column)).astype(dtype).compute());
        const onStreams = () => streams[0][name](...streams.slice(1));
        const traced = () => gpu.trace((...values) => t[name](...values))(...streams);
        const needsIntegers = ["integer", "shift", "bitwise"].includes(promotion);
        if ((needsIntegers && dtype in ERRORS) || (lacksDoubles && dtype === "float64")) {
          expect(onStreams).toThrow(ArgumentError);
          expect(traced).toThrow(TraceError);
          return;
        }
        const [result, twin] = [onStreams(), traced()];
        checkAgainstReference(name, columns, result);
        // A trace widens bytes and halves, and other dtypes it keeps.
        if (dtype in BROOK_TYPES) expect(twin.dtype).toBe(result.dtype);
        same(twin.astype(result.dtype), result.readSync(), `${name} in a trace`);

        if (!brook || !(dtype in BROOK_TYPES) || (brook.promotion && !(dtype in ERRORS))) return;
        const names = [..."abc"].slice(0, arity);
        const parameters = names.map((each) => `${BROOK_TYPES[dtype]} ${each}<>`);
        const body = `r = ${brook.name ?? name}(${names});`;
        const { k } = gpu.compile(
          `kernel void k(${parameters}, out ${BROOK_TYPES[result.dtype] ?? "bool"} r<>) { ${body} }`,
        );
        same(k(...streams), result.readSync(), `${name} in Brook`);
      });
    });
  });
}

describe("on both front ends", async () => {
  const gpu = await createDevice({ backend: "cpu" });
  const [x, y] = [Int32Array.of(-7, 3, 16_777_217), Int32Array.of(2, 17, 5)].map((data) => gpu.stream(data));
  const both = (expression) => [expression(x, y), gpu.trace((a, b) => expression(a, b))(x, y)];

  test.each(Object.entries(OPERATIONS))("%s has its other names", (name, { arity, aliases = [], reversed }) => {
    const apply = (method) => (a, b) => a[method](...Array(arity - 1).fill(b));
    for (const alias of aliases)
      for (const result of both(apply(alias))) same(result, apply(name)(x, y).readSync(), alias);
    for (const result of reversed ? both(apply(reversed)) : []) same(result, y[name](x).readSync(), reversed);
  });

  test.each(Object.entries(OPERATIONS))("%s refuses a surplus operand", (name, { arity }) => {
    const surplus = (a) => a[name](...Array(arity).fill(2));
    expect(() => surplus(x)).toThrow(/takes/);
    expect(() => gpu.trace(surplus)(x)).toThrow(/takes/);
  });

  test.each([
    [(a) => a.add(1), Int32Array.of(-6, 4, 16_777_218)],
    [(a) => a.mul(0.5), Float32Array.of(-3.5, 1.5, 8_388_608)],
    [(a) => a.pow(2), Int32Array.of(49, 9, 33_554_433)],
    [(_, b) => b.pow(-1), Int32Array.of(0, 0, 0)],
    [(_, b) => b.rpow(2), Int32Array.of(4, 131_072, 32)],
    [(_, b) => b.mul(2).pow(0.5).floor(), Float32Array.of(2, 5, 3)],
    [(a) => a.clip(null, 0), Int32Array.of(-7, 0, 0)],
    [(a) => a.clip(0), Int32Array.of(0, 3, 16_777_217)],
    [(a) => a.clip(null, null), Int32Array.of(-7, 3, 16_777_217)],
    [(a, b) => a.lt(b).where(a, 0), Int32Array.of(-7, 3, 0)],
  ])("numbers and open bounds: %s", (expression, expected) => {
    for (const result of both(expression)) expect(result.readSync()).toEqual(expected);
  });

  test.each(["lt", "le", "gt", "ge", "eq", "ne"])("%s of an integer and a fraction is exact", (name) => {
    const withArgument = gpu.trace((a, n) => a[name](n));
    for (const n of [2.5, 16_777_216.5, 16_777_217.25, 3 + 1e-9, 3 - 1e-9, -7 - 1e-9, 3, Infinity, Number.NaN]) {
      const expected = Array.from(x.readSync(), (a) => +REFERENCE[name](a, n));
      for (const result of [...both((a) => a[name](n)), withArgument(x, n)]) same(result, expected, `${name}(${n})`);
    }
  });

  test.each(["logicalAnd", "logicalOr", "logicalXor"])("%s takes a number that the dtype cannot hold", (name) => {
    const unsigned = gpu.stream(Uint32Array.of(0, 5));
    for (const n of [-1, 2 ** 32, 0.5, 0]) {
      const expected = [0, 5].map((a) => +REFERENCE[name](a, n));
      same(unsigned[name](n), expected);
      same(gpu.trace((a) => a[name](n))(unsigned), expected);
      same(gpu.trace((a, b) => a[name](b))(unsigned, n), expected);
    }
  });

  test("in a trace, a power of numbers alone is a float, which does not wrap", () => {
    same(gpu.trace((a, n) => a.mul(0).add(n.pow(2)))(x, 65_536), Array(3).fill(2 ** 32));
  });
});
