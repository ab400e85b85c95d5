// The core of the numerics contract, checked against float64 at many arguments.

import { type Device, LimitError, type Precision, type Stream } from "brooklet";
import { checkArity, checkDevice, demandOneOf } from "../shared/checks.js";

/** How one function fared. Errors are in ulps. */
export interface Conformance {
  readonly name: string;
  /** The most error that is allowed. */
  readonly bound: number;
  /** The error at each argument. */
  readonly errors: readonly number[];
  readonly worst: number;
  readonly passes: boolean;
  /** Why the device would not run the function's kernel, if it would not. */
  readonly refusal?: string;
}

/** Functions that one kernel checks together. */
export interface ConformanceGroup {
  readonly name: string;
  readonly source: string;
  readonly functions: readonly string[];
}

type Pair = readonly [a: number, b: number];

interface Group {
  /** A kernel with the group's name. Its outputs hold the functions' results, four to each. */
  readonly source: string;
  readonly precision?: Precision;
  readonly pairs: readonly Pair[];
  readonly functions: Record<string, [exact: (a: number, b: number) => number, bound: number]>;
}

const { fround } = Math;

/** Arguments from points that cover the unit square evenly. */
const spread = (make: (u: number, v: number) => Pair): Pair[] =>
  Array.from({ length: 128 }, (_, i) => make(((i + 1) * 0.6180339887) % 1, ((i + 1) * 0.7548776662) % 1));

const FLOATS = spread((u, v) => [fround(40 * u - 20), fround(2 ** (8 * v - 4))]);
const INTEGERS = spread((u, v) => [(u * 2 ** 32) | 0, Math.floor(2 ** (30 * v))]);
const MULTIPLES = spread((u, v) => [Math.ceil(1000 * u) * Math.ceil(100 * v), Math.ceil(100 * v)]);
const SPECIALS: Pair[] = [
  [0, 0],
  [1, 0],
  [100, fround(1e-8)],
  [Number.NaN, 1],
  [Infinity, 2],
  [-3, 4],
];

const GROUPS: Record<string, Group> = {
  arithmetic: {
    source: `kernel void arithmetic(float a<>, float b<>, out float4 r<>, out float4 s<>) {
  r = float4(a + b, a * b, a / b, sqrt(b));
  s = float4(floor(a), round(a), fmod(a, b), rsqrt(b));
}`,
    pairs: FLOATS,
    functions: {
      "+": [(a, b) => a + b, 0.5],
      "×": [(a, b) => a * b, 0.5],
      "÷": [(a, b) => a / b, 0.51],
      sqrt: [(_, b) => Math.sqrt(b), 0.51],
      floor: [Math.floor, 0],
      round: [Math.round, 0],
      fmod: [(a, b) => a % b, 0],
      rsqrt: [(_, b) => b ** -0.5, 2],
    },
  },
  powers: {
    source: `kernel void powers(float a<>, float b<>, out float4 r<>) {
  r = float4(exp(a), log(b), pow(b, a), tanh(a));
}`,
    pairs: FLOATS,
    functions: {
      exp: [Math.exp, 4],
      log: [(_, b) => Math.log(b), 4],
      pow: [(a, b) => b ** a, 4],
      tanh: [Math.tanh, 4],
    },
  },
  angles: {
    source: `kernel void angles(float a<>, float b<>, out float4 r<>) {
  r = float4(sin(a), cos(a), tan(a), atan2(a, b));
}`,
    pairs: FLOATS,
    functions: { sin: [Math.sin, 4], cos: [Math.cos, 4], tan: [Math.tan, 6], atan2: [Math.atan2, 4] },
  },
  integers: {
    source: `kernel void integers(int a<>, int b<>, out int4 r<>) {
  r = int4(a + b, a * b, a / b, a % b);
}`,
    pairs: INTEGERS,
    functions: {
      "int +": [(a, b) => (a + b) | 0, 0],
      "int ×": [Math.imul, 0],
      "int ÷": [(a, b) => Math.trunc(a / b), 0],
      "int %": [(a, b) => a % b, 0],
    },
  },
  specials: {
    source: `// Special values, and a sum that an optimiser must leave alone.
kernel void specials(float a<>, float b<>, out float4 r<>) {
  r = float4(isnan(a / b), isinf(a / b), (a + b) - a, a < b);
}`,
    pairs: SPECIALS,
    functions: {
      isnan: [(a, b) => +Number.isNaN(a / b), 0],
      isinf: [(a, b) => +(Math.abs(a / b) === Infinity), 0],
      "(a + b) − a": [(a, b) => fround(a + b) - a, 0],
      "<": [(a, b) => +(a < b), 0],
    },
  },
  fast: {
    source: `// What precision: "fast" still promises. Here b divides a, and both are whole.
kernel void fast(float a<>, float b<>, out float4 r<>) {
  r = float4(floor(a / b), int(a / b), tanh(a + 100) > 0.99, pow(-2, 2 * min(b, 9) + 1) < 0);
}`,
    precision: "fast",
    pairs: MULTIPLES,
    functions: {
      "fast floor(a ÷ b)": [(a, b) => a / b, 0],
      "fast int(a ÷ b)": [(a, b) => a / b, 0],
      "fast tanh(100)": [() => 1, 0],
      "fast pow(−2, 3)": [() => 1, 0],
    },
  },
};

export const CONFORMANCE_GROUPS: readonly ConformanceGroup[] = Object.entries(GROUPS).map(
  ([name, { source, functions }]) => ({ name, source, functions: Object.keys(functions) }),
);

function ulpsBetween(actual: number, wanted: number): number {
  if (actual === wanted || (Number.isNaN(actual) && Number.isNaN(wanted))) return 0;
  return Math.abs(actual - wanted) / 2 ** (Math.floor(Math.log2(Math.abs(wanted))) - 23) || Infinity;
}

function resultsOf(gpu: Device, name: string): ArrayLike<number>[] {
  const { source, precision = "exact", pairs } = GROUPS[name];
  const columns = [0, 1].map((k) => pairs.map((pair) => pair[k]));
  const inputs = columns.map((column) => (pairs === INTEGERS ? Int32Array.from(column) : Float32Array.from(column)));
  return gpu.scope(() => {
    const outputs = [gpu.compile(source, { precision })[name](...inputs)].flat() as Stream<"float32" | "int32">[];
    return outputs.map((output) => output.readSync());
  });
}

function checkGroup(gpu: Device, group: string): Conformance[] {
  const { pairs, functions } = GROUPS[group];
  const entries = Object.entries(functions);
  try {
    const results = resultsOf(gpu, group);
    return entries.map(([name, [exact, bound]], k) => {
      const errors = pairs.map((pair, i) => ulpsBetween(results[k >> 2][4 * i + (k % 4)], exact(...pair)));
      const worst = Math.max(...errors);
      return { name, bound, errors, worst, passes: worst <= bound };
    });
  } catch (error) {
    // A device refuses a kernel when its probe finds that the driver gets an operation wrong beyond correction.
    if (!(error instanceof LimitError)) throw error;
    const refusal = error.message;
    return entries.map(([name, [, bound]]) => ({ name, bound, errors: [], worst: Infinity, passes: false, refusal }));
  }
}

/** Checks each function of the numerics contract's core on a device, or only those of the group with this name. */
export function conformance(gpu: Device, group?: string): Conformance[] {
  checkArity("conformance", arguments, 2);
  checkDevice("conformance", gpu);
  const names = Object.keys(GROUPS);
  if (group !== undefined) demandOneOf("conformance", "group", group, names);
  return (group === undefined ? names : [group]).flatMap((name) => checkGroup(gpu, name));
}
