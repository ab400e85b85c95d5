// What each pure operation means. Constant folding and the CPU back end both compute with this table.

import { isReal, type Op, type PureOp, type Scalar } from "./nodes.js";

type Evaluate = (...args: number[]) => number;

const doubleView = new Float64Array(1);
const floatView = new Float32Array(doubleView.buffer);
const bitView = new Uint32Array(doubleView.buffer);

const saturate = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);

/** The nearest float16, with ties to even. */
export function roundToHalf(x: number): number {
  const size = Math.abs(x);
  if (size >= 65520) return x * Infinity;
  // Adding a number whose last place is the float16's makes the hardware round.
  const shifter = 2 ** (Math.max(Math.floor(Math.log2(size)), -14) + 42);
  return Math.sign(x) * (size + shifter - shifter);
}

/** Each function works in float64; `ROUND` then brings its result into the operation's type. */
const FUNCTIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  imul: Math.imul,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  // Division and remainder of an address, which is never negative, by a size.
  quotient: (a, b) => a / b,
  rest: (a, b) => a % b,
  neg: (a) => -a,
  abs: Math.abs,
  min: (a, b) => (a < b || Number.isNaN(b) ? a : b),
  max: (a, b) => (a > b || Number.isNaN(b) ? a : b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
  ushr: (a, b) => a >>> b,
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  isnan: (a) => Number(Number.isNaN(a)),
  isinf: (a) => Number(Math.abs(a) === Infinity),
  select: (condition, a, b) => (condition ? a : b),
  convert: (a) => a,
  // A double from the low and the high word of a 64-bit integer.
  join: (low, high) => high * 2 ** 32 + low,
  toInt: (a) => saturate(a, -(2 ** 31), 2 ** 31 - 1),
  toUint: (a) => saturate(a, 0, 2 ** 32 - 1),
  bitcast: (a) => {
    floatView[0] = a;
    return bitView[0];
  },
  fromBits: (a) => {
    bitView[0] = a;
    return floatView[0];
  },
  // The bits of a double, as two uints.
  lowWord: (a) => {
    doubleView[0] = a;
    return bitView[0];
  },
  highWord: (a) => {
    doubleView[0] = a;
    return bitView[1];
  },
  fromWords: (low, high) => {
    bitView.set([low, high]);
    return doubleView[0];
  },
  index: (a) => saturate(Math.floor(Math.fround(a + 0.25)), -(2 ** 31), 2 ** 31 - 1),
  half: roundToHalf,
  // The same float, by a route that a driver's optimiser cannot see through.
  opaque: (a) => a,
  // The same bool, as the condition of a branch that is seldom taken.
  rare: (a) => a,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: (a) => Math.sign(a) * Math.round(Math.abs(a)),
  sqrt: Math.sqrt,
  rsqrt: (a) => 1 / Math.sqrt(a),
  // JavaScript gives NaN for these two cases, and C gives 1.
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  ldexp: (a, b) => a * 2 ** saturate(b, -400, 400),
  exp: Math.exp,
  exp2: (a) => 2 ** a,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  atan2: Math.atan2,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
} satisfies Record<PureOp, Evaluate> & Record<string, Evaluate>;

export type FunctionName = keyof typeof FUNCTIONS;

export const functions: Readonly<Record<FunctionName, Evaluate>> = FUNCTIONS;

/** Truncation also turns the NaN and infinity of an integer division by zero into 0. */
export const ROUND: Readonly<Record<Scalar, (x: number) => number>> = {
  float: Math.fround,
  double: (x) => x,
  int: (x) => x | 0,
  uint: (x) => x >>> 0,
  bool: (x) => x & 1,
};

export const isPure = (op: Op): op is PureOp => op in FUNCTIONS;

/** The function that computes `op` with a result of `type` from a first argument of type `from`. */
export function functionFor(op: PureOp, type: Scalar, from: Scalar): FunctionName {
  if (op === "mul" && !isReal(type)) return "imul";
  if (op === "shr" && type === "uint") return "ushr";
  if (op === "bitcast" && type === "float") return "fromBits";
  if (op === "convert" && isReal(from) && !isReal(type)) return type === "int" ? "toInt" : "toUint";
  return op;
}

export function evaluate(op: PureOp, type: Scalar, from: Scalar, args: readonly number[]): number {
  return ROUND[type](functions[functionFor(op, type, from)](...args));
}
