import { kernelsAt } from "../common/files.js";

export const kernels = await kernelsAt(new URL("checks.br", import.meta.url));

const { fround } = Math;
const spread = (make) =>
  Array.from({ length: 128 }, (_, i) => make(((i + 1) * 0.6180339887) % 1, ((i + 1) * 0.7548776662) % 1));
const FLOATS = spread((u, v) => [40 * u - 20, 2 ** (8 * v - 4)].map(fround));
const INTEGERS = spread((u, v) => [(u * 2 ** 32) | 0, Math.floor(2 ** (30 * v))]);
const SPECIALS = [
  [0, 0],
  [1, 0],
  [100, fround(1e-8)],
  [NaN, 1],
  [Infinity, 2],
  [-3, 4],
];

/** A kernel, its arguments, and for each result its name, its true value, and the ulps that the contract allows. */
export const GROUPS = [
  [
    "arithmetic",
    FLOATS,
    {
      "+": [(a, b) => a + b, 0.5],
      "×": [(a, b) => a * b, 0.5],
      "÷": [(a, b) => a / b, 0.51],
      sqrt: [(_, b) => Math.sqrt(b), 0.51],
      floor: [Math.floor, 0],
      round: [Math.round, 0],
      fmod: [(a, b) => a % b, 0],
      rsqrt: [(_, b) => b ** -0.5, 2],
    },
  ],
  [
    "powers",
    FLOATS,
    { exp: [Math.exp, 4], log: [(_, b) => Math.log(b), 4], pow: [(a, b) => b ** a, 4], tanh: [Math.tanh, 4] },
  ],
  ["angles", FLOATS, { sin: [Math.sin, 4], cos: [Math.cos, 4], tan: [Math.tan, 6], atan2: [Math.atan2, 4] }],
  [
    "integers",
    INTEGERS,
    {
      "int +": [(a, b) => (a + b) | 0, 0],
      "int ×": [Math.imul, 0],
      "int ÷": [(a, b) => Math.trunc(a / b), 0],
      "int %": [(a, b) => a % b, 0],
    },
  ],
  [
    "specials",
    SPECIALS,
    {
      isnan: [(a, b) => +Number.isNaN(a / b), 0],
      isinf: [(a, b) => +(Math.abs(a / b) === Infinity), 0],
      "(a + b) − a": [(a, b) => fround(a + b) - a, 0],
      "<": [(a, b) => +(a < b), 0],
    },
  ],
];

function ulpsBetween(actual, wanted) {
  if (actual === wanted || (Number.isNaN(actual) && Number.isNaN(wanted))) return 0;
  return Math.abs(actual - wanted) / 2 ** (Math.floor(Math.log2(Math.abs(wanted))) - 23) || Infinity;
}

/** For each function of a group: its error in ulps at each argument, and whether all are within its bound. */
export function check(gpu, [kernel, pairs, functions]) {
  const Numbers = pairs === INTEGERS ? Int32Array : Float32Array;
  const columns = [0, 1].map((k) => Numbers.from(pairs, (pair) => pair[k]));
  const results = gpu.scope(() => [kernels(gpu)[kernel](...columns)].flat().map((stream) => stream.readSync()));
  return Object.entries(functions).map(([name, [exact, bound]], k) => {
    const errors = pairs.map((pair, i) => ulpsBetween(results[k >> 2][4 * i + (k % 4)], exact(...pair)));
    return { name, bound, errors, worst: Math.max(...errors), passes: errors.every((error) => error <= bound) };
  });
}
