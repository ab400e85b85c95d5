// The bounds of docs/numerics.md, and what each operation means in float64.
import { assert } from "chai";
import page from "../../docs/numerics.md?raw";
import { range } from "../support/check.ts";

const { abs, floor, fround, hypot, log2, max, min, sign, trunc } = Math;

const SMALLEST = 2 ** -126;

/** By operation, in ulp. Zero asks for the nearest float. */
export const BOUNDS = new Map(
  [...page.matchAll(/^\| (`[^|]*`) +\| (?:exact|rounded|([\d.]+) ulp) /gm)].flatMap(([, names, ulps]) =>
    names.split(" ").map((name) => [name.slice(1, -1), Number(ulps ?? 0)]),
  ),
);

const lesser = (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : min(a, b));
const greater = (a, b) => -lesser(-a, -b);
const exponentOf = (a) => (a && Number.isFinite(a) ? floor(log2(abs(a))) + 1 : 0);
const sum = (terms) => terms.reduce((total, term) => total + term);
const isTiny = (x) => x !== 0 && abs(x) < 2 * SMALLEST;
const length = (...v) => (v.some(Number.isNaN) ? NaN : hypot(...v));

/** Code in the floats a to f, its true value, and any other size whose ulp is the unit of its error. An infinite size leaves the result open. */
const operation = (name, code, exact, scale?) => ({ name, code, exact, scale });
const call = (name, exact, scale?) => operation(name, `${name}(${[..."abc"].slice(0, exact.length)})`, exact, scale);

/** An operation whose terms may cancel. It promises nothing once a term is a denormal or an argument is not finite. */
const cancelling = (name, code, terms, inner = terms) =>
  operation(
    name,
    code,
    (...args) => sum(terms(...args)),
    (...args) => {
      const parts = inner(...args).map(abs);
      const isOpen = [...parts, sum(parts) * 2 ** -24].some(isTiny) || !Number.isFinite(fround(sum(parts)));
      return isOpen ? Infinity : sum(terms(...args).map(abs));
    },
  );

const [U, V] = ["float3(a, b, c)", "float3(d, e, f)"];
const farAngle = (exact) => (a) => (abs(a) > 4096 && abs(exact(a)) < 2 ** -5 ? 2 ** -5 : undefined);

export const OPERATIONS = [
  operation("+", "a + b", (a, b) => a + b),
  operation("-", "a - b", (a, b) => a - b),
  operation("*", "a * b", (a, b) => a * b),
  operation("/", "a / b", (a, b) => a / b),
  ..."abs sign floor ceil trunc sqrt exp log log2 log10 tan asin acos atan atan2 sinh cosh tanh"
    .split(" ")
    .map((name) => call(name, Math[name])),
  call("sin", Math.sin, farAngle(Math.sin)),
  call("cos", Math.cos, farAngle(Math.cos)),
  call("step", (a, b) => b >= a),
  call("round", (a) => sign(a) * floor(abs(a) + 0.5)),
  call("min", lesser),
  call("max", greater),
  call("clamp", (a, b, c) => lesser(greater(a, b), c)),
  call("saturate", (a) => lesser(greater(a, 0), 1)),
  call("isnan", Number.isNaN),
  call("isinf", (a) => abs(a) === Infinity),
  call("isfinite", Number.isFinite),
  operation("any", `any(${U})`, (a, b, c) => a !== 0 || b !== 0 || c !== 0),
  operation("all", `all(${U})`, (a, b, c) => a !== 0 && b !== 0 && c !== 0),
  call("fmod", (a, b) => a % b),
  operation("ldexp", "ldexp(a, (int)b)", (a, b) => a * 2 ** max(min(trunc(b) || 0, 500), -500)),
  operation("frexp", "frexp(a, exponent)", (a) => a / 2 ** exponentOf(a)),
  operation("frexp", "(frexp(a, exponent), exponent)", exponentOf),
  operation("modf", "modf(a, whole)", (a) => (abs(a) === Infinity ? 0 : a % 1)),
  operation("modf", "(modf(a, whole), whole)", trunc),
  call("frac", (a) => a - floor(a)),
  call(
    "mod",
    (a, b) => (a % b) + (sign(a % b) === -sign(b) ? b : 0),
    (a, b) => (isTiny(a % b) ? Infinity : undefined),
  ),
  call("rsqrt", (a) => a ** -0.5 + (a < 0 ? NaN : 0)),
  call("degrees", (a) => (a * 180) / Math.PI),
  call("radians", (a) => (a * Math.PI) / 180),
  call("exp2", (a) => 2 ** a),
  call("pow", (a, b) => (a === 1 || (a === -1 && abs(b) === Infinity) ? 1 : a ** b)),
  operation("length", `length(${U})`, (a, b, c) => length(a, b, c)),
  operation("length", "length(float4(a, b, c, d))", (a, b, c, d) => length(a, b, c, d)),
  operation(
    "distance",
    `distance(${U}, ${V})`,
    (a, b, c, d, e, f) => length(a - d, b - e, c - f),
    (a, b, c, d, e, f) => ([a - d, b - e, c - f].some(isTiny) ? Infinity : undefined),
  ),
  operation(
    "normalize",
    `normalize(${U}).x`,
    (a, b, c) => a / length(a, b, c),
    (a, b, c) => (a && abs(a / length(a, b, c)) < 2 ** -122 ? Infinity : undefined),
  ),
  cancelling("dot", `dot(${U}, ${V})`, (a, b, c, d, e, f) => [a * d, b * e, c * f]),
  cancelling("cross", `cross(${U}, ${V}).z`, (a, b, _, d, e) => [a * e, -b * d]),
  cancelling(
    "reflect",
    `reflect(${U}, ${V}).x`,
    (a, b, c, d, e, f) => [a, -2 * a * d * d, -2 * b * e * d, -2 * c * f * d],
    (a, b, c, d, e, f) => [a, 2 * a * d, 2 * b * e, 2 * c * f],
  ),
  cancelling(
    "lerp",
    "lerp(a, b, c)",
    (a, b, c) => [a, c * (b - a)],
    (a, b, c) => [a, isTiny(b) || isTiny(b - a) ? SMALLEST : c * (b - a)],
  ),
  call(
    "smoothstep",
    (a, b, c) => {
      const t = lesser(greater((c - a) / (b - a), 0), 1);
      return t * t * (3 - 2 * t);
    },
    (a, b, c) => ([a, b, c, b - a, c - a].every((x) => Number.isFinite(x) && !isTiny(x)) ? 1 : Infinity),
  ),
];

/** In ulp of `scale`. An infinity stands for 2¹²⁸, or for anything past it. */
function errorOf(found, exact, scale) {
  if (found === fround(exact) || (Number.isNaN(found) && Number.isNaN(exact))) return 0;
  if (abs(exact) < SMALLEST && (found === 0 || abs(found - exact) < SMALLEST)) return 0;
  const capped = max(min(found, 2 ** 128), -(2 ** 128));
  return abs(capped - exact) / 2 ** (floor(log2(abs(scale))) - 23);
}

/** Asserts the page's bound at each point. Code with no name must give the nearest float. */
export function keepsBound({ name, code, exact, scale }, points, found) {
  const bound = name ? BOUNDS.get(name) : 0;
  let checked = 0;
  for (const [i, point] of points.entries()) {
    const wanted = Number(exact(...point));
    const size = scale?.(...point);
    if (fround(size) === Infinity) continue;
    const error = errorOf(found(i), wanted, size ?? wanted);
    if (!(error <= bound)) assert.fail(`${code} at ${point} is ${found(i)}, not ${wanted}: ${error} ulp`);
    checked++;
  }
  assert.isAtLeast(checked, points.length / 3, code);
}

/** Evaluates each piece of code at each point, and returns for each a function from a point's number to its result. */
export function evaluateAll(gpu, codes, points, { library = "", outputs = 1, precision } = {}) {
  const batch = 4 * outputs;
  const kernels = range(Math.ceil(codes.length / batch), (k) => {
    const results = codes.slice(k * batch, (k + 1) * batch).map((code, i) => `r${i >> 2}[${i & 3}] = ${code};`);
    return `kernel void k${k}(float4 u<>, float4 v<>, ${range(outputs, (i) => `out float4 r${i}<>`)}) {
      float a = u.x, b = u.y, c = u.z, d = u.w, e = v.x, f = v.y, whole; int exponent;
      ${results.join("\n")}
    }`;
  });
  const compiled = gpu.compile(library + kernels.join("\n"), { precision });
  return gpu.scope(() => {
    const halves = [0, 4].map((first) =>
      new Float32Array(4 * points.length).map((_, i) => points[i >> 2][first + (i & 3)] ?? 0),
    );
    const inputs = halves.map((half) => gpu.stream(half, [points.length, 4]));
    const results = kernels.flatMap((_, k) => [compiled[`k${k}`](...inputs)].flat().map((r) => r.readSync()));
    return codes.map((_, i) => (point) => results[i >> 2][4 * point + (i & 3)]);
  });
}

export function keepBounds(gpu, operations, points, options?) {
  const found = evaluateAll(
    gpu,
    operations.map(({ code }) => code),
    points,
    options,
  );
  for (const [i, operation] of operations.entries()) keepsBound(operation, points, found[i]);
}
