import { assert } from "chai";
import { close, evaluate, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("double");
const arithmetic = (name, ...rest) =>
  test(name, ...rest.slice(0, -1), (gpu) => withDoubles(gpu, () => rest.at(-1)(gpu)));

const EDGES = [
  ...[0, 1, 0.5, 1.5, 2.5, 3, 0.1, 1 - 2 ** -53, 1 + 2 ** -52, 0.5 - 2 ** -54, 2 ** 52 - 0.5, 2 ** 53 + 2],
  ...[2 ** 31 - 0.5, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 3.4028235677973366e38, 1e300, 1e-300, 2 ** -1022, 2 ** -1023],
  ...[Number.MAX_VALUE, Number.MIN_VALUE, 3 * Number.MIN_VALUE, Infinity, NaN],
].flatMap((x) => [x, -x]);

/** Every pair of edge values, then random pairs: of any bits, of near sizes, and nearly equal. */
function pairs(seed) {
  const random = seeded(seed);
  const any = () => new Float64Array(Uint32Array.of(random() * 2 ** 32, random() * 2 ** 32).buffer)[0];
  const modest = () => (random() + random() * 2 ** -32 - 0.5) * 2 ** random.int(-30, 60);
  const all = [
    ...EDGES.flatMap((a) => EDGES.map((b) => [a, b])),
    ...range(6000, () => [any(), any()]),
    ...range(6000, () => [modest(), modest()]),
    ...range(2000, modest).map((a) => [a, a * (random.pick([1, -1]) + (random() - 0.5) * 2 ** -random.int(1, 52))]),
    ...range(500, () => [random.int(1, 2 ** 26) ** 2, random.int(1, 999)]),
  ];
  return [0, 1].map((side) => Float64Array.from(all, (pair) => pair[side]));
}

const toInt = (x, low, high) => (Number.isNaN(x) ? 0 : Math.trunc(Math.min(Math.max(x, low), high)));

const OPERATIONS = {
  "sums and differences": ["double2", "double2(a + b, a - b)", (a, b) => [a + b, a - b]],
  products: ["double", "a * b", (a, b) => a * b],
  quotients: ["double", "a / b", (a, b) => a / b],
  roots: ["double", "sqrt(a)", Math.sqrt],
  comparisons: ["int4", "int4(a < b, a <= b, a == b, a != b)", (a, b) => [a < b, a <= b, a === b, a !== b]],
  "NaN and infinity": ["int2", "int2(isnan(a), isinf(a))", (a) => [Number.isNaN(a), Math.abs(a) === Infinity]],
  "min, max, abs and minus": [
    "double4",
    "double4(min(a, b), max(a, b), abs(a), -a)",
    (a, b) => {
      const numbers = Number.isNaN(a) ? [b] : Number.isNaN(b) ? [a] : [a, b];
      return [Math.min(...numbers), Math.max(...numbers), Math.abs(a), -a];
    },
  ],
  roundings: [
    "double4",
    "double4(floor(a), ceil(a), trunc(a), round(a))",
    (a) => [Math.floor(a), Math.ceil(a), Math.trunc(a), Math.sign(a) * Math.round(Math.abs(a))],
  ],
  "conversions to int": ["int", "a", (a) => toInt(a, -(2 ** 31), 2 ** 31 - 1)],
  "conversions to uint": ["uint", "a", (a) => toInt(a, 0, 2 ** 32 - 1)],
};

const TAGS = { comparisons: ["core"], quotients: ["core-webgl2"], roots: ["core-webgl2"] };

for (const [name, [type, expression, reference]] of Object.entries(OPERATIONS)) {
  (/[-+*/] b|sqrt/.test(expression) ? arithmetic : test)(
    `${name} equal float64's, over its whole range`,
    TAGS[name] ?? [],
    (gpu) => {
      const [a, b] = pairs(name.length);
      const expected = range(a.length).flatMap((i) => reference(a[i], b[i]));
      same(evaluate(gpu, type, expression, "double double", a, b), expected);
    },
  );
}

test("conversions to float round to the nearest, and those to double are exact", (gpu) => {
  const [a] = pairs(1);
  close(evaluate(gpu, "float", "a", "double", a), a.map(Math.fround), 0, 2 ** -126);
  const floats = Float32Array.from(a).filter((x) => !(Math.abs(x) < 2 ** -126) || x === 0);
  same(evaluate(gpu, "double", "a", "float", floats), floats);
  const ints = Int32Array.from([0, 1, -1, 2 ** 31 - 1, -(2 ** 31), ...new Int32Array(a.buffer, 40_000, 500)]);
  same(evaluate(gpu, "double", "a", "int", ints), ints);
  same(evaluate(gpu, "double", "a", "uint", new Uint32Array(ints)), new Uint32Array(ints));
});

test("an upload, a copy and a read give the same bits", ["core"], (gpu) => {
  const [a] = pairs(2);
  const bits = (data) => new Uint32Array(data.buffer);
  same(bits(gpu.stream(a).readSync()), bits(a));
  const numbers = a.filter((x) => !Number.isNaN(x)).slice(0, 999);
  for (const [type, shape] of [
    ["double", [999]],
    ["double3", [333, 3]],
  ]) {
    same(bits(evaluate(gpu, type, "a", type, gpu.stream(numbers, shape)).readSync()), bits(numbers));
  }
  same(bits(gpu.stream(numbers).domain(3, 10).readSync()), bits(numbers.slice(3, 10)));
});

arithmetic("the error term of a sum survives", ["core"], (gpu) => {
  same(evaluate(gpu, "double", "b - ((a + b) - a)", "double double", [100], [1e-20]), [1e-20]);
});

arithmetic("literals and constants keep all their digits", (gpu) => {
  const { k } = gpu.compile(`
    const double THIRD = 1.0 / 3.0;
    kernel void k(double c, double a<>, out double2 r<>) { r = double2(a * 0.1 + THIRD, c); }`);
  same(k(Math.PI, [7]), [7 * 0.1 + 1 / 3, Math.PI]);
  const scaled = evaluate(gpu, "double2", "a * double2(log(2), sqrt(2))", "double", [1]);
  same(scaled, [Math.LN2, Math.SQRT2]);
});

arithmetic("doubles pass through loops, branches and gathers", (gpu) => {
  const { horner } = gpu.compile(`
    kernel void horner(double x<>, double c[], out double r<>) {
      for (int i = 0; i < shapeof(c).x; i++) if (c[i] > 0) r = r * x + c[i];
    }`);
  const [xs, c] = [range(7, (i) => i / 7), range(9, (i) => Math.sin(i * i))];
  same(
    horner(xs, c),
    xs.map((x) => c.reduce((r, k) => (k > 0 ? r * x + k : r), 0)),
  );
});

arithmetic("a reduction keeps 44 bits", async (gpu) => {
  const { total } = gpu.compile("reduce void total(double x<>, reduce double r<>) { r += x; }");
  const count = 10_007;
  const terms = Float64Array.from(range(count, (i) => 1 / ((i + 1) * (i + 2))));
  assert.closeTo(await total(terms).item(), 1 - 1 / (count + 1), 2 ** -46);
});
