// Local arrays that are long enough to be real arrays in a shader, against the same code in JavaScript.
import { CheckError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("local arrays");

/** Statements that mean the same in Brook and in JavaScript, but for `int` and the declaration of an array. */
function randomStatements(random, depth, arrays, numbers) {
  const element = () => `${random.pick(arrays)}[${random() < 0.3 ? random.int(0, 15) : `(${number(1)}) & 15`}]`;
  const number = (size) =>
    size === 0
      ? random.pick([...numbers, random.int(0, 40)])
      : random.pick([
          element,
          () => `(${number(size - 1)} ${random.pick("+-^")} ${number(size - 1)})`,
          () => number(0),
        ])();
  const inner = (...more) => randomStatements(random, depth - 1, ...(more.length ? more : [arrays, numbers]));
  const simple = [
    () => `${element()} = ${number(2)} & 255;`,
    () => `${element()} ^= ${number(1)};`,
    () => `t = (t + ${number(2)}) & 1023;`,
  ];
  const [i, c] = [`i${depth}`, `c${depth}`];
  const nested = [
    () => `if (${number(1)} & 1) { ${inner()} } else { ${inner()} }`,
    () =>
      `for (int ${i} = 0; ${i} < ${random.pick([3, "(x & 3)"])}; ${i}++) { ${inner(arrays, [...numbers, i])}
        if ((${number(1)} & 3) == 0) ${random.pick(["break", "continue"])}; ${inner()} }`,
    () => `{ ARRAY(${c}, ${number(1)}) ${inner([...arrays, c, c], numbers)} t ^= ${c}[t & 15] & 255; }`,
  ];
  return range(random.int(1, 3), () => random.pick(depth > 0 ? [...simple, ...nested] : simple)()).join("\n");
}

test("random reads and stores, in branches and loops, keep their order", (gpu) => {
  const x = range(37, (i) => 7 * i);
  for (const seed of range(gpu.info.nativeIntegers ? 12 : 2)) {
    const body = `int t = 0; ARRAY(a, x) ARRAY(b, 3) ${randomStatements(seeded(seed), 2, ["a", "b"], ["x", "t"])}
      for (int k = 0; k < 16; k++) t = (3 * t + a[k] - b[k]) & 65535;`;
    const declared = (form) => body.replace(/ARRAY\((\w+), (.*?)\) (?=\w|\{)/g, form);
    const reference = new Function(
      "x",
      `${declared("const $1 = new Int32Array(16); $1[1] = $2;").replaceAll("int ", "let ")} return t;`,
    );
    const { k } = gpu.compile(`kernel void k(int x<>, out int r<>) { ${declared("int $1[16] = { 0, $2 };")} r = t; }`);
    same(k(x), x.map(reference), body);
  }
});

test("a stack of vectors, an array of two axes and a table of constants", ["core"], (gpu) => {
  const table = range(40, (i) => Math.fround(Math.sin(i) * 10 ** (i - 32)));
  const { k } = gpu.compile(`const float TABLE[40] = { ${table.map((x) => x.toExponential(9))} };
    kernel float at(float g[][], int y, int x) { return g[y][x]; }
    kernel void k(int n<>, out float3 r<>) {
      float2 stack[12]; float grid[4][5];
      int top = 0;
      for (int i = 0; i < n && i < 12; i++) stack[top++].yx = float2(i, n);
      grid[n & 3][n % 5] = n;
      grid[2][2] += 100;
      r = float3(stack[max(top - 1, 0)][n & 1], at(grid, n & 3, n % 5) + at(grid, 2, 9), TABLE[n]);
    }`);
  const isMiddle = (n) => n % 4 === 2 && n % 5 === 2;
  const last = (n) => (n & 1 ? Math.min(n, 12) - 1 : n);
  same(
    k(range(40)),
    range(40).flatMap((n) => [last(n), n + 100 * isMiddle(n) + (n % 4 === 2 && n % 5 === 4 ? n : 0), table[n]]),
  );
});

test("an index past the end is an error", async (gpu) => {
  const { k } = gpu.compile("kernel void k(int n<>, out float r<>) { float s[32]; s[n] = 1; r = s[3]; }");
  same(k([3, 31]), [1, 0]);
  await failure(() => k([3, 32]).read(), CheckError, /out of range of float\[32\]/);
});

test("a long array does not make a long shader, and one with constant indices is no array", (gpu) => {
  const glsl = (body) => gpu.compile(`kernel void k(int n<>, out float r<>) { float s[256]; ${body} }`).k.glsl;
  assert.isBelow(glsl("s[n & 255] = 1; r = s[(n >> 8) & 255];").split("\n").length, 100);
  assert.notInclude(glsl("for (int i = 0; i < 20; i++) s[i] = n * i; r = s[19];"), "[256]");
});

test("an element may return before an array is declared", (gpu) => {
  const { k } = gpu.compile(`kernel void k(int n<>, out float r<>) {
    if (n == 0) return;
    float s[16]; s[n & 15] = n;
    if (n == 1) return;
    r = s[3];
  }`);
  same(k([0, 1, 2, 3]), [0, 0, 0, 3]);
});

test("an array starts as zeros in a case that jumps past its declaration", (gpu) => {
  for (const subject of ["n & 1", "0"]) {
    const { k } = gpu.compile(`kernel void k(int n<>, out float r<>) {
      switch (${subject}) { case 1: float s[16]; case 0: s[n & 15] += n; r = s[n & 15] + s[(n - 1) & 15]; }
    }`);
    same(k(range(8)), range(8), subject);
  }
});

test("an array of hundreds compiles, beside a short one", (gpu) => {
  const { k } = gpu.compile(`kernel void k(int n<>, out float r<>) {
    float many[300], few[16];
    many[n] = n; few[n & 15] = 1000;
    r = many[299 - n] + many[299] + few[(3 * n) & 15];
  }`);
  same(k([0, 8, 150, 299]), [1000, 1000, 0, 299]);
});

test("a long table compiles on a software rasteriser", async (_, open) => {
  using gpu = await open({ profile: "software" });
  const table = range(512, (i) => (i * i) % 1013);
  const { k } = gpu.compile(`const int TABLE[512] = { ${table} };
    kernel void k(int n<>, out int r<>) { r = TABLE[n & 511]; }`);
  same(k(range(512)), table);
});
