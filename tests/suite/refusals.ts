// Kernels that would give a wrong answer are refused, and their sound neighbours are not.
import { CompileError, TraceError, t } from "brooklet";
import { assert } from "chai";
import { failure, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("refusals", ["smoke"]);

const reducer = ([type, body, more = ""]) => `reduce void f(${type} x<>, ${more} reduce ${type} r<>) { ${body} }`;

const UNSOUND = [
  ["float", "r += x * x;"],
  ["int", "r += x * x;"],
  ["double", "r += x * x;"],
  ["float3", "r += abs(x);"],
  ["float", "r = max(r, abs(x));"],
  ["float", "r = (r + x) / 2;"],
  ["float", "r -= x;"],
  ["int", "r += 1;"],
  ["int", "r += x > 0;"],
  ["float", "if (x > 0) r += x;"],
  ["float", "if (x > 100) r += 1;"],
  ["int", "if (x == 0) r++;"],
  ["int", "if (x > 128) r++;"],
  ["float", "if (x > 5000) r++;"],
  ["float", "if (x > least) r += x;", "float least,"],
  ["float", "if (x != -9999) r += x;"],
  ["float", "if (!isnan(x)) r += x;"],
  ["int", "r += min(x, 255);"],
  ["float", "r += log(x);"],
  ["uint", "r = 31 * r + x;"],
  ["float", "r = decay * r + x;", "float decay,"],
  ["float2", "r += float2(x.x, x.x * x.x);"],
  ["float2", "r += float2(x.x, 1);"],
  ["float2", "r = float2(min(r.x, x.x), r.y + x.x);"],
];

const SOUND = [
  ["float", "r = x;"],
  ["float", "if (x > r) r = x;"],
  ["float", "r = isnan(r) ? x : isnan(x) ? r : r + x;"],
  ["float", "if (x > r || isnan(x)) r = x;"],
  ["float", "if (!isnan(x)) r = x;"],
  ["int", "r = r == -1 ? x : x == -1 ? r : min(r, x);"],
  ["float", "r = sqrt(r * r + x * x);"],
  ["float", "r = abs(x) > abs(r) ? x : r;"],
  ["float", "r = max(abs(r), abs(x));"],
  ["float", "r = log(exp(r) + exp(x));"],
  ["float", "float m = max(r, x); r = m + log(exp(r - m) + exp(x - m));"],
  ["float", "r = r * x / (r + x);"],
  ["float", "r = saturate(r + x - r * x);"],
  ["float", "r = pow(pow(r, p) + pow(x, p), 1 / p);", "float p,"],
  ["int", "r = min(r + x, 20);"],
  ["int", "r = (r + x) % m;", "int m,"],
  ["int", "r = r * x % 46337;"],
  ["int", "while (x != 0) { int rest = r % x; r = x; x = rest; }"],
  ["int", "r = x >= 0 ? x : r;"],
  ["int", "r = table[r][x];", "int table[][],"],
  ["bool", "r = r != x;"],
  // The largest with its index; log-sum-exp as a peak and a sum; a complex and a matrix product.
  ["float2", "if (x.x > r.x || (x.x == r.x && x.y < r.y)) r = x;"],
  ["float2", "float m = max(r.x, x.x); r = float2(m, r.y * exp(r.x - m) + x.y * exp(x.x - m));"],
  ["float2", "r = float2(r.x * x.x - r.y * x.y, r.x * x.y + r.y * x.x);"],
  ["float4", "r = r.xxzz * x.xyxy + r.yyww * x.zwzw;"],
  // Sums by keys that are in order, and of pairs with a weight.
  ["float2", "r = float2(x.x, x.x == r.x ? r.y + x.y : x.y);"],
  ["float2", "if (x.y > 0) r += x;"],
  // The two largest, in order; a count, mean and spread; a hash with its power; compositing; a permutation.
  ["float2", "r = x.x > r.x ? float2(x.x, max(r.x, x.y)) : float2(r.x, max(r.y, x.x));"],
  [
    "float3",
    "float n = r.x + x.x, d = x.y - r.y; r = float3(n, r.y + d * x.x / n, r.z + x.z + d * d * r.x * x.x / n);",
  ],
  ["int2", "r = int2(r.x * x.y + x.x, r.y * x.y) % 10007;"],
  ["float4", "if (r.w < 1) r += (1 - r.w) * x;"],
  ["int3", "r = int3(x[r.x], x[r.y], x[r.z]);"],
];

test("a reducer that is not associative does not compile", async (gpu) => {
  const source = "reduce void f(float x<>, reduce float r<>) { r += x * x; }";
  const cure =
    /'f' is not associative: merging \(\(2, 3\), 5\) gives 36, but .* gives 786.*r \+= x, and pass x\.square\(\)/;
  await failure(() => gpu.compile(source), CompileError, cure);
  for (const body of UNSOUND) assert.throws(() => gpu.compile(reducer(body)), /not associative/, undefined, body[1]);
  await failure(() => gpu.traceReduce((a, b) => a.add(b.square()))([1, 2, 3, 4]), TraceError, /not associative/);
  same(gpu.compile(reducer(["float", "r += x;"])).f(gpu.stream([1, 2, 3, 4]).square()), [30]);
});

test("a sound reducer compiles", (gpu) => {
  for (const body of SOUND) assert.isTrue(gpu.compile(reducer(body)).f.isReduce);
});

test("a flawed reducer that is stored, or that serves as a function, fails only when the host calls it", async (gpu) => {
  const flawed = reducer(UNSOUND[0]);
  const stored = gpu.compile({
    file: "old.br",
    source: `${flawed} kernel void k(float x<>, out float r<>) { r = 9; }`,
  });
  const called = gpu.compile(`${flawed} kernel void k(float x<>, out float r<>) { f(x, r); }`);
  for (const { f, k } of [stored, called]) {
    same(k([3]), [9]);
    await failure(() => f([1, 2, 3, 4]), CompileError, /not associative/);
  }
});

test("a callback whose JavaScript tests an argument is refused", async (gpu) => {
  const x = gpu.stream([0, 2]);
  const NEGATE = 1;
  const pick = (a, mode) => (mode === NEGATE ? a.neg() : a);
  for (const [callback, argument] of [
    [(a, mode) => (mode === 1 ? a.neg() : a), 1],
    [(a, mode) => (NEGATE !== mode ? a : a.mul(mode)), 1],
    [(a, n) => (n ? a.div(n) : a), 0],
    [(a, b) => (b === 0 ? 1 : a.div(b)), x],
    [(a, mode = 1) => (mode === 1 ? a.neg() : a.mul(mode)), 1],
    [(a, b) => (Number.isNaN(b) ? a : b), x],
    [(a, b) => t.for(2, (i) => void (i === 1 && a.add(b))), x],
    [new Function("a", "n", "let y = a; if (n) y = a.div(n); return y"), 0],
    [(a, mode) => pick(a, mode), 1],
    [(a, modes) => pick(a, modes), x],
  ])
    await failure(() => gpu.trace(callback)(x, argument), TraceError, /cannot see the value of.*t\.select/);
  const kernel = gpu.trace((a, mode) => pick(a, mode));
  same(kernel(x, 0), [0, 2]);
  await failure(() => kernel(x, 1), TraceError, /argument 2/);
  const assigns = (a) => {
    let gain = 1;
    t.if(a.gt(0), () => {
      gain = 2;
    });
    return a.mul(gain);
  };
  await failure(() => gpu.trace(assigns)(x), TraceError, /set a t\.var/);
});

test("an argument may go unread, and its name may stand for something else", (gpu) => {
  const decay = (_time, y) => y.neg();
  // As text, so that the tests' own bundler leaves them as they are.
  for (const text of [
    "(time, y) => y.neg()",
    "(time, y) => decay(time, y)",
    "(n, y) => [0, 1].reduce((r, n) => (n === 0 ? r : r.neg()), y)",
    "(n, y) => y.neg() /* n === 0 */",
    "function (n, y) { const o = { n: 1 }; return o.n === 1 && n !== undefined ? y.neg() : y; }",
    "(n,y)=>void 0===n?y:y.neg()",
    "(n, y) => (y ? y.neg() : n)",
    "(n, y, gain = null) => (gain === 2 || !(y instanceof Object) ? y : y.neg())",
    "(n, y) => ((n, { k }) => (n ? y.neg() : k))(1, {})",
    "(n, y) => decay(n, y).add(y.lt(-Math.random()))",
  ]) {
    const kernel = gpu.trace(new Function("decay", `return ${text}`)(decay));
    for (const time of [0, 1, 0.5]) same(kernel(time, [3]), [-3], text);
  }
});
