import { ArgumentError, LimitError } from "brooklet";
import { assert } from "chai";
import { toHalf } from "../fuzz/values.ts";
import { close, evaluate, failure, overhear, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("types");

test("half and shortfixed outputs round to the nearest float16", ["core"], (gpu) => {
  const random = seeded(8);
  const ties = [
    2049,
    2051,
    2 ** -25,
    3 * 2 ** -25,
    2 ** -14 - 2 ** -25,
    65504,
    65519.996,
    65520,
    1e30,
    Infinity,
    NaN,
    0,
  ];
  const values = [...ties, ...ties.map((x) => -x), ...range(2400, () => (random() - 0.5) * 2 ** random.int(-28, 18))];
  const floats = Float32Array.from(values);
  for (const type of ["half", "half3", "shortfixed2", "shortfixed4"]) {
    const r = evaluate(gpu, type, "a", type.replace(/\D+/, "float"), floats);
    assert.equal(r.dtype, "float16");
    same(r, floats.map(toHalf), type);
  }
});

test("half is only storage: inputs are rounded, and arithmetic and reductions are in float", async (gpu) => {
  const { k, total } = gpu.compile(`
    kernel void k(half x<>, half g[], half c, out float r<>) { half big = x * 4096; r = big + g[0] + c; }
    reduce void total(half x<>, reduce half r<>) { r += x; }`);
  const x = gpu.zeros([2], "float16");
  x.write([100, 2049]);
  same(x, [100, 2048]);
  same(k(x, [0.1, 0], 2049), [411_649.09375, 8_390_657]);
  same(total(new Array(5000).fill(1)), [5000]);
  await failure(() => k(gpu.zeros([2]), x, 0), ArgumentError, /needs a float16.*astype/);
});

test("fixed and bool vectors are bytes", (gpu) => {
  const bytes = Uint8Array.from(range(24, (i) => (i % 3 ? 11 * i : 0)));
  for (const width of [2, 3, 4]) {
    close(evaluate(gpu, `float${width}`, "a * 255", `fixed${width}`, bytes), bytes, 1e-6);
    same(
      evaluate(gpu, `fixed${width}`, "1 - a", `fixed${width}`, bytes),
      bytes.map((x) => 255 - x),
    );
    same(
      evaluate(gpu, `bool${width}`, "!a", `bool${width}`, bytes),
      bytes.map((x) => !x),
    );
  }
});

test("ints become floats, scalars broadcast, booleans mix with numbers, and uint wins over int", (gpu) => {
  same(evaluate(gpu, "float3", "a / 2.0 + b * (a > 2) + true", "int float3", [3], [[1, 2, 3]]), [3.5, 4.5, 5.5]);
  same(evaluate(gpu, "int3", "int3(a < b, (int)(bool)a, -(a < 0))", "int uint", [-1], [1]), [0, 1, -1]);
  const { k } = gpu.compile("kernel void k(unsigned int a<>, unsigned b, out unsigned int r<>) { r = (a - b) / 2; }");
  same(k([0], 2), [2 ** 31 - 1]);
});

test("the written sizes of a gather are only notation", (gpu) => {
  const { k } = gpu.compile(
    "const int N = 2; kernel void k(float g[N * 5], out float2 r<>) { r = float2(g[99], shapeof(g).x); }",
  );
  same(k.over([1])(range(3)), [2, 3]);
  same(k.over([1])(range(50)), [49, 50]);
});

test("an integer quotient that becomes a float gets a warning, and others get none", (gpu) => {
  const warningsOf = (expression, expected) =>
    overhear("warn", () => same(evaluate(gpu, "float", expression, "int int", [7], [2]), [expected], expression));
  const lossy = {
    "a / b": 3,
    "(a / b) * 0.5": 1.5,
    "(float)(a / b)": 3,
    "sqrt(a / 7)": 1,
    "1 / 2": 0,
    "-(a / b)": -3,
    "a / b + 1": 4,
    "a ? a / b : 0": 3,
  };
  for (const [expression, expected] of Object.entries(lossy))
    assert.match(warningsOf(expression, expected).join(), /^source:1:\d+: warning: this divides integers/, expression);
  const clean = {
    "(float)a / b": 3.5,
    "a / 2.0": 3.5,
    "6 / 2": 3,
    "(int)(a / b)": 3,
    "a % b": 1,
    "a / b > 2": 1,
    "a / b % 2": 1,
  };
  for (const [expression, expected] of Object.entries(clean))
    assert.isEmpty(warningsOf(expression, expected), expression);
});

test("outputs are split over draws, with a loop that is counted too", async (_, open) => {
  const gpu = await open({ limits: { maxDrawBuffers: 2 } });
  const names = range(5, (i) => `r${i}`);
  const { k } = gpu.compile(`kernel void k(int n<>, ${names.map((name) => `out int3 ${name}<>`)}) {
    int sum;
    while (n > 0) sum += n--;
    ${names.map((name, i) => `${name} = sum + int3(${i}, 10, 20);`).join("")}
  }`);
  for (const [i, r] of k(range(7)).entries())
    same(
      r,
      range(7).flatMap((n) => [i, 10, 20].map((more) => (n * (n + 1)) / 2 + more)),
    );
  gpu.dispose();
});

test("more inputs than a GPU has samplers is a LimitError that names the cure", async (gpu) => {
  const sumOf = (count) => {
    const names = range(count, (i) => `x${i}`);
    const { k } = gpu.compile(
      `kernel void k(${names.map((name) => `int ${name}<>`)}, out int r<>) { r = ${names.join(" + ")}; }`,
    );
    return k(...range(count, (i) => [i]));
  };
  same(sumOf(8), [28]);
  if (gpu.backend === "cpu") same(sumOf(200), [19_900]);
  else await failure(() => sumOf(200), LimitError, /reads 200 streams, and this GPU allows \d+; pack some/);
});
