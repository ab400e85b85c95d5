// Every operation that works element by element. The methods of streams and of traced values, their TypeScript types,
// and most of Brook's built-in functions all come from this table.

import {
  extreme,
  finiteTest,
  floatTest,
  floorDivide,
  flooredMod,
  instruction,
  lerp,
  logical,
  power,
  rounding,
  roundToEven,
  sign,
  smoothstep,
  swapped,
} from "./formulas.js";
import { define } from "./operation.js";

const BUILT_IN = { brook: {} } as const;
/** In Brook, as in C, these make floats of integers. */
const FLOAT_BUILT_IN = { brook: { promotion: "floating" } } as const;
const ON_MASKS = { keepsMasks: true } as const;
const ROUTINE = { isRoutine: true, ...BUILT_IN } as const;
const NARROW_ROUTINE = { isRoutine: true, lacksDoubles: true } as const;

export const OPERATIONS = {
  add: define(2, "arithmetic", instruction("add")),
  sub: define(2, "arithmetic", instruction("sub"), { aliases: ["subtract"], reversed: "rsub" }),
  mul: define(2, "arithmetic", instruction("mul"), { ...ON_MASKS, aliases: ["multiply"] }),
  div: define(2, "floating", instruction("div"), { aliases: ["divide"], reversed: "rdiv" }),
  quotient: define(2, "integer", instruction("div"), { isRoutine: true }),
  floorDivide: define(2, "arithmetic", floorDivide, { ...NARROW_ROUTINE, reversed: "rfloorDivide" }),
  mod: define(2, "arithmetic", flooredMod, { ...NARROW_ROUTINE, ...BUILT_IN, reversed: "rmod" }),
  fmod: define(2, "arithmetic", instruction("rem"), { ...NARROW_ROUTINE, ...FLOAT_BUILT_IN, aliases: ["rem"] }),
  pow: define(2, "arithmetic", power, {
    ...ROUTINE,
    ...FLOAT_BUILT_IN,
    aliases: ["power"],
    reversed: "rpow",
    expand: (apply, x, y) => (y === 2 ? apply("square", x) : undefined),
  }),
  square: define(1, "arithmetic", (b, x) => b.op("mul", x, x)),
  neg: define(1, "arithmetic", instruction("neg"), { aliases: ["negative"] }),
  abs: define(1, "arithmetic", (b, x) => (x.type === "uint" ? x : b.op("abs", x)), BUILT_IN),
  sign: define(1, "arithmetic", sign, BUILT_IN),

  // NaN wins in the first two, and loses in the rest.
  minimum: define(2, "arithmetic", extreme("min"), ON_MASKS),
  maximum: define(2, "arithmetic", extreme("max"), ON_MASKS),
  fmin: define(2, "arithmetic", instruction("min"), { ...ON_MASKS, brook: { name: "min" } }),
  fmax: define(2, "arithmetic", instruction("max"), { ...ON_MASKS, brook: { name: "max" } }),
  clamp: define(3, "arithmetic", (b, x, low, high) => b.clamp(x, low, high), BUILT_IN),
  saturate: define(1, "floating", (b, x) => b.clamp(x, 0, 1), BUILT_IN),
  clip: define(3, "arithmetic", (b, x, low, high) => extreme("min")(b, extreme("max")(b, x, low), high), {
    expand(apply, x, low = null, high = null) {
      if (high === null) return apply("maximum", x, low ?? x);
      return low === null ? apply("minimum", x, high) : undefined;
    },
  }),

  floor: define(1, "arithmetic", rounding(instruction("floor")), FLOAT_BUILT_IN),
  ceil: define(1, "arithmetic", rounding(instruction("ceil")), FLOAT_BUILT_IN),
  trunc: define(1, "arithmetic", rounding(instruction("trunc")), FLOAT_BUILT_IN),
  round: define(1, "arithmetic", rounding(instruction("round")), FLOAT_BUILT_IN),
  rint: define(1, "arithmetic", rounding(roundToEven)),
  frac: define(1, "floating", (b, x) => b.op("sub", x, b.op("floor", x)), BUILT_IN),

  // Brook's `step` gives a float even of doubles, so Brook has its own.
  step: define(2, "floating", (b, edge, x) => b.convert(b.op("le", edge, x), x.type)),
  smoothstep: define(3, "floating", smoothstep, BUILT_IN),
  lerp: define(3, "floating", lerp, BUILT_IN),

  sqrt: define(1, "floating", instruction("sqrt"), BUILT_IN),
  rsqrt: define(1, "floating", instruction("rsqrt"), BUILT_IN),
  degrees: define(1, "floating", (b, x) => b.op("mul", x, 180 / Math.PI), BUILT_IN),
  radians: define(1, "floating", (b, x) => b.op("mul", x, Math.PI / 180), BUILT_IN),
  ldexp: define(2, "floating", (b, x, n) => b.pure("ldexp", "float", [x, b.convert(n, "int")]), {
    ...NARROW_ROUTINE,
    ...BUILT_IN,
  }),
  exp: define(1, "floating", instruction("exp"), ROUTINE),
  exp2: define(1, "floating", instruction("exp2"), ROUTINE),
  log: define(1, "floating", instruction("log"), ROUTINE),
  log2: define(1, "floating", instruction("log2"), ROUTINE),
  log10: define(1, "floating", instruction("log10"), ROUTINE),
  sin: define(1, "floating", instruction("sin"), ROUTINE),
  cos: define(1, "floating", instruction("cos"), ROUTINE),
  tan: define(1, "floating", instruction("tan"), ROUTINE),
  asin: define(1, "floating", instruction("asin"), { ...ROUTINE, aliases: ["arcsin"] }),
  acos: define(1, "floating", instruction("acos"), { ...ROUTINE, aliases: ["arccos"] }),
  atan: define(1, "floating", instruction("atan"), { ...ROUTINE, aliases: ["arctan"] }),
  atan2: define(2, "floating", instruction("atan2"), { ...ROUTINE, aliases: ["arctan2"] }),
  sinh: define(1, "floating", instruction("sinh"), ROUTINE),
  cosh: define(1, "floating", instruction("cosh"), ROUTINE),
  tanh: define(1, "floating", instruction("tanh"), ROUTINE),

  lt: define(2, "comparison", instruction("lt"), { aliases: ["less"] }),
  le: define(2, "comparison", instruction("le"), { aliases: ["lessEqual"] }),
  gt: define(2, "comparison", swapped("lt"), { aliases: ["greater"] }),
  ge: define(2, "comparison", swapped("le"), { aliases: ["greaterEqual"] }),
  eq: define(2, "equality", instruction("eq"), { aliases: ["equal"] }),
  ne: define(2, "equality", instruction("ne"), { aliases: ["notEqual"] }),
  isnan: define(1, "comparison", floatTest("isnan"), BUILT_IN),
  isinf: define(1, "comparison", floatTest("isinf"), BUILT_IN),
  isfinite: define(1, "comparison", finiteTest, BUILT_IN),

  not: define(1, "logical", logical("not"), { aliases: ["logicalNot"] }),
  logicalAnd: define(2, "logical", logical("and")),
  logicalOr: define(2, "logical", logical("or")),
  logicalXor: define(2, "logical", logical("xor")),

  and: define(2, "bitwise", instruction("and"), { aliases: ["bitwiseAnd"] }),
  or: define(2, "bitwise", instruction("or"), { aliases: ["bitwiseOr"] }),
  xor: define(2, "bitwise", instruction("xor"), { aliases: ["bitwiseXor"] }),
  invert: define(1, "bitwise", instruction("not")),
  leftShift: define(2, "shift", instruction("shl")),
  rightShift: define(2, "shift", instruction("shr")),
};

export type OperationName = keyof typeof OPERATIONS;
