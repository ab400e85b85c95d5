// The experiments that compare a driver's own operations, and the routines that replace them, with float64.

import { times } from "../base/times.js";
import { Builder } from "../ir/core/builder.js";
import type { Op, PureOp, Scalar, Value } from "../ir/core/nodes.js";
import { functionFor, functions, ROUND } from "../ir/core/semantics.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers, type Optimiser } from "./barriers.js";
import { type Experiment, type Numbers, POINTS } from "./experiments.js";

/** An operation, and the types of its arguments. */
export interface Signature {
  readonly op: Op;
  readonly type: Scalar;
  readonly args: readonly { readonly type: Scalar }[];
}

/** What is being tried: the driver's own operation, a routine with the default bounds, or one with the fast bounds. */
export type Subject = "native" | "exact" | "fast";

/** The bounds of docs/numerics.md, in ulp. Zero asks for the nearest float. */
function boundOf(op: Op): number {
  if (op === "div" || op === "sqrt") return 0.51;
  if (op === "rsqrt") return 2;
  return op === "tan" ? 6 : /^(exp|log|pow|a?sin|a?cos|a?tan)/.test(op) ? 4 : 0;
}

/** What a driver's own operation is allowed. It is below the bound, since a probe may miss the worst argument. */
const toleranceOf = (op: Op): number => (op === "rsqrt" ? 1.6 : boundOf(op) < 1 ? 0 : 3);

const SMALLEST = 2 ** -126;
const LARGEST = 2 ** 128 - 2 ** 104;
const EDGES = [0, SMALLEST, 0.5, 1, 7, 91, 127.99999, 88.72283, 2 ** 31, 2 ** 32, 2 ** 127, LARGEST, Infinity];
const SPECIALS = [NaN, ...EDGES, ...EDGES.slice(1).map((x) => -x)];

/** Evenly spread over [0, 1), in a different order for each `stream`. */
const spread = (i: number, stream: number): number => (i * Math.sqrt([2, 3, 5, 7][stream])) % 1;

/**
 * Argument `which` of test point `i`: first every pair of special values, and then the regions where drivers go wrong.
 */
function argument(i: number, which: number): number {
  const { length } = SPECIALS;
  if (i < length ** 2) return SPECIALS[which ? Math.floor(i / length) : i % length];
  const u = 2 * spread(i, which) - 1;
  const v = spread(i, which + 2);
  const anySize = (u + Math.sign(u)) * 2 ** Math.floor(253 * v - 126);
  return [anySize, anySize, u, 8 * u, 128 * u, Math.round(128 * u), 1 + u * 2 ** (-24 * v), u * 2 ** (32 * v)][i % 8];
}

/** The error allowed in the fast result `exact` of `x` and `y`: half of that in docs/numerics.md, for the same reason. */
function fastBoundOf(op: Op, exact: number, x: number, y: number): number {
  const { abs, log2, max } = Math;
  if (op === "sin" || op === "cos") return Math.min(2 ** -11 + 2 ** -23 * abs(x), 2.001);
  if (op === "tanh" || op.startsWith("log")) return 2 ** -21 * max(abs(exact), 1);
  const growth = op === "pow" ? abs(y) * max(abs(log2(abs(x))), 1) : op.startsWith("exp") ? abs(x) : 0;
  return Math.expm1(2 ** -21 * (1 + growth)) * abs(exact);
}

const tables = new Map<string, Numbers>();

/** Each point is two arguments to try, and then two numbers from 1 to 512 whose sums and products are seldom exact. */
function pointsOf(type: Scalar, variant = ""): Numbers {
  let points = tables.get(type + variant);
  if (!points) {
    points = new (type === "float" ? Float32Array : type === "int" ? Int32Array : Uint32Array)(4 * POINTS);
    for (let i = 0; i < POINTS; i++) {
      // Adding 0 clears the sign of a zero, which is left open.
      const [x, y] = [argument(i, 0) + 0, argument(i, 1) + 0];
      points[4 * i] = x;
      points[4 * i + 1] = variant === "exponent" ? (y % 512) | 0 : variant === "divisor" ? y >>> 0 || 1 : y;
      for (let k = 2; k < 4; k++) points[4 * i + k] = (1 + spread(i, k)) * 2 ** (8 * spread(i, k - 2));
    }
    tables.set(type + variant, points);
  }
  return points;
}

/** An infinity stands for 2^128. */
const capped = (x: number): number => Math.min(Math.max(x, -(2 ** 128)), 2 ** 128);

/** The error of a float result, in ulp of `scale`. */
function errorOf(found: number, exact: number, scale: number): number {
  if (Math.abs(exact) < SMALLEST) return Math.abs(found - exact) < SMALLEST ? 0 : Infinity;
  return Math.abs(capped(found) - exact) / 2 ** (Math.floor(Math.log2(Math.abs(scale))) - 23);
}

/** Describes the first wrong result of an operation, if any. */
function firstError({ op, type, args }: Signature, subject: Subject, input: Numbers, found: Numbers): string {
  const reference = functions[functionFor(op as PureOp, type, args[0].type)];
  const isNative = subject === "native";
  const tolerance = isNative ? toleranceOf(op) : boundOf(op);
  // A result that a float can hold, such as log2(8), must be exact. A routine promises that only for these.
  const keepsExact = isNative || /^(div|sqrt|exp2|log2)/.test(op);
  const isPeriodic = !isNative && (op === "sin" || op === "cos");
  for (let at = 0; at < input.length; at += 4) {
    const exact = reference(input[at], input[at + 1]);
    const rounded = ROUND[type](exact);
    if (found[at] === rounded || (Number.isNaN(rounded) && Number.isNaN(found[at]))) continue;
    if (subject === "fast") {
      const error = Math.abs(capped(found[at]) - capped(exact));
      if (Number.isNaN(exact) || error <= fastBoundOf(op, capped(exact), input[at], input[at + 1]) + 2 * SMALLEST)
        continue;
    } else {
      const scale = isPeriodic && Math.abs(input[at]) > 4096 ? Math.max(Math.abs(exact), 2 ** -5) : exact;
      const overflows = !Number.isFinite(rounded + found[at]);
      const allowed = (keepsExact && rounded === exact) || (overflows && isNative) ? 0 : tolerance;
      if (type === "float" && errorOf(found[at], exact, scale) <= allowed) continue;
    }
    return `${op}(${input.subarray(at, at + args.length).join(", ")}) as ${found[at]}, not ${rounded}`;
  }
  return "";
}

/** A routine that stands in for an operation, as kernels get it. */
export interface Routine {
  readonly subject: Subject;
  readonly optimiser: Optimiser;
  build(b: Builder, args: readonly Value[]): Value;
}

/** Tries the driver's own operation, or else a routine for it. */
export function operationExperiment(signature: Signature, routine?: Routine): Experiment {
  const { op, type, args } = signature;
  const from = args[0].type;
  // Neither integer division by zero nor a huge exponent is left to the driver.
  const points = pointsOf(
    from,
    op === "ldexp" ? "exponent" : op === "div" && from === "uint" && !routine ? "divisor" : "",
  );
  const b = new Builder();
  const given = times(3, (k) => b.source("argument", from, 0, k));
  const operands = args.map((arg, k) => b.convert(given[k], arg.type));
  let result = routine?.build(b, operands) ?? b.pure(op as PureOp, type, operands);
  if (type === "bool") {
    // A driver may turn `!(a < b)` into `a >= b`. A test that agrees with its opposite gives -1.
    const opposite = b.op("and", b.op("not", result), b.op("ne", given[2], 0));
    result = b.select(b.op("xor", result, opposite), b.convert(result, "float"), b.const("float", -1));
  }
  const body = addBarriers(prune(b.finish([result])), routine?.optimiser ?? { regroups: () => false });
  return {
    type: from,
    points,
    body,
    judge: (found) => firstError(signature, routine?.subject ?? "native", points, found),
  };
}

/**
 * Whether the driver reorders a chain of sums or of products: to balance it, to gather its uniform terms, or to take out
 * a factor. It compares each with the same with a barrier after each step. Mesa keeps the order of what reaches an
 * invariant output, but not of a chain that `isInTest` alone.
 */
export function regroupingExperiment(isInTest: boolean): Experiment {
  const b = new Builder();
  const hidden = (value: Value | number): Value =>
    b.op("opaque", typeof value === "number" ? b.const("float", value) : value);
  const [u, v] = [2, 3].map((k) => b.source("argument", "float", 0, k));
  // Each experiment needs chains of its own, which the other does not lead to the output.
  const terms = [u, hidden(isInTest ? 0.3 : 0.1), v, hidden(b.op("mul", u, v)), hidden(b.op("add", u, v)), hidden(0.7)];
  // These products are exact, so it makes no difference if they are fused.
  const products = [3 / 2 ** 20, 5 / 2 ** 22].map((factor) => b.op("mul", hidden(b.op("floor", v)), hidden(factor)));
  const chains = [
    ...(["add", "mul", "sub"] as const).map((op) => [op, terms] as const),
    ["add", [isInTest ? v : u, ...products]] as const,
  ];
  const count = chains
    .map(([op, chain]) => {
      const [free, fenced] = [(x: Value): Value => x, hidden].map((wrap) =>
        chain.reduce((x, y) => b.op(op, wrap(x), wrap(y))),
      );
      const gap = b.op("abs", b.op("sub", hidden(free), hidden(fenced)));
      return isInTest ? b.convert(b.op("ne", gap, 0), "float") : gap;
    })
    .reduce((x, y) => b.op("add", x, y));
  const judge = (found: Numbers): string => (times(POINTS, (i) => found[4 * i]).some(Boolean) ? "regroups" : "");
  return { type: "float", points: pointsOf("float"), body: b.finish([count]), judge };
}
