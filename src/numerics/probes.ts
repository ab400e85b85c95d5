// Tests a driver's own operations, and the routines that replace them, by drawing them and comparing with float64.

import { times } from "../base/times.js";
import { Builder } from "../ir/core/builder.js";
import { type KernelIR, makeSlot } from "../ir/core/kernel.js";
import type { Op, PureOp, Value } from "../ir/core/nodes.js";
import { functionFor, functions, ROUND } from "../ir/core/semantics.js";
import { prune } from "../ir/passes/prune.js";
import { addBarriers } from "./barriers.js";

export type Numbers = Float32Array | Int32Array | Uint32Array;

/** Draws a kernel with the driver's own operations. It has one input and one output, both four wide. */
export type Trial = (kernel: KernelIR, input: Numbers) => Numbers;

/** The bounds of docs/numerics.md, in ulp. Zero asks for the nearest float. */
function boundOf(op: Op): number {
  if (op === "div" || op === "sqrt") return 0.51;
  if (op === "rsqrt") return 2;
  return op === "tan" ? 6 : /^(exp|log|pow|a?sin|a?cos|a?tan)/.test(op) ? 4 : 0;
}

/** What a driver's own operation is allowed. It is below the bound, since a probe may miss the worst argument. */
const toleranceOf = (op: Op): number => (op === "rsqrt" ? 1.6 : boundOf(op) < 1 ? 0 : 3);

const POINTS = 4096;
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

/** Draws a function of the components of one `float4` or `int4`, so that the shader holds a single copy of it. */
function draw(
  trial: Trial,
  input: Numbers,
  from: Value["type"],
  build: (b: Builder, args: Value[]) => Value[],
  regroups = (): boolean => false,
): Numbers {
  const b = new Builder();
  const results = build(
    b,
    times(4, (k) => b.source("element", from, 0, k)),
  );
  const slots = [makeSlot("input", from, 4), makeSlot("output", results[0].type, 4)];
  const body = b.finish(times(4, (k) => results[k % results.length]));
  return trial({ name: "probe", slots, body: addBarriers(prune(body), regroups) }, input);
}

/** A routine that stands in for an operation, as kernels get it. */
export interface Correction {
  build(b: Builder, args: readonly Value[]): Value;
  /** Whether the driver reassociates, for `addBarriers`. */
  regroups(): boolean;
}

let points: Float64Array | undefined;

/** The arguments of each test point, in the first two of four components. */
function testPoints({ op, args }: Value, isCorrected: boolean): Numbers {
  // Adding 0 clears the sign of a zero, which is left open.
  points ??= new Float64Array(4 * POINTS).map((_, at) => (at & 2 ? 0 : argument(at >> 2, at & 1) + 0));
  const from = args[0].type;
  const input = new (from === "float" ? Float32Array : from === "int" ? Int32Array : Uint32Array)(points);
  // Neither integer division by zero nor a conversion out of range is left to the driver.
  if (op === "div" && from === "uint" && !isCorrected) for (let i = 1; i < input.length; i += 4) input[i] ||= 1;
  if (op === "ldexp") for (let i = 1; i < input.length; i += 4) input[i] = (input[i] % 512) | 0;
  return input;
}

/** The error of a float result, in ulp of `scale`. An infinity stands for 2^128. */
function errorOf(found: number, exact: number, scale: number): number {
  if (Math.abs(exact) < SMALLEST) return Math.abs(found - exact) < SMALLEST ? 0 : Infinity;
  const capped = Math.min(Math.max(found, -(2 ** 128)), 2 ** 128);
  return Math.abs(capped - exact) / 2 ** (Math.floor(Math.log2(Math.abs(scale))) - 23);
}

/** Describes the first wrong result of an operation, if any. Its results are every fourth number of `found`. */
function firstError(
  { op, type, args }: Value,
  input: Numbers,
  found: Numbers,
  isCorrected: boolean,
): string | undefined {
  const reference = functions[functionFor(op as PureOp, type, args[0].type)];
  const tolerance = isCorrected ? boundOf(op) : toleranceOf(op);
  // A result that a float can hold, such as log2(8), must be exact. A routine promises that only for these.
  const keepsExact = !isCorrected || /^(div|sqrt|exp2|log2)/.test(op);
  const isPeriodic = isCorrected && (op === "sin" || op === "cos");
  for (let at = 0; at < input.length; at += 4) {
    const exact = reference(input[at], input[at + 1]);
    const rounded = ROUND[type](exact);
    if (found[at] === rounded || (Number.isNaN(rounded) && Number.isNaN(found[at]))) continue;
    const scale = isPeriodic && Math.abs(input[at]) > 4096 ? Math.max(Math.abs(exact), 2 ** -5) : exact;
    const overflows = !Number.isFinite(rounded + found[at]);
    const allowed = (keepsExact && rounded === exact) || (overflows && !isCorrected) ? 0 : tolerance;
    if (type === "float" && errorOf(found[at], exact, scale) <= allowed) continue;
    return `${op}(${input.subarray(at, at + args.length).join(", ")}) as ${found[at]}, not ${rounded}`;
  }
  return undefined;
}

/**
 * Tries up to four operations with the same types in one draw: the driver's own, or else a correction. Describes the
 * first wrong result of each, if it has one.
 */
export function findErrors(trial: Trial, values: readonly Value[], correction?: Correction): (string | undefined)[] {
  const isCorrected = correction !== undefined;
  const input = testPoints(values[0], isCorrected);
  const build = (b: Builder, components: Value[]): Value[] =>
    values.map(({ op, type, args }) => {
      const operands = args.map((arg, k) => b.convert(components[k], arg.type));
      const result = correction?.build(b, operands) ?? b.pure(op as PureOp, type, operands);
      if (type !== "bool") return result;
      // A driver may turn `!(a < b)` into `a >= b`. A test that agrees with its opposite gives -1.
      const opposite = b.op("and", b.op("not", result), b.op("eq", components[2], 0));
      return b.select(b.op("xor", result, opposite), b.convert(result, "int"), b.int(-1));
    });
  const found = draw(trial, input, values[0].args[0].type, build, correction?.regroups);
  return values.map((value, k) => firstError(value, input, found.subarray(k), isCorrected));
}

/** Whether the driver reorders a chain of sums or of products, to balance it or to gather its uniform terms. */
export function reassociates(trial: Trial): boolean {
  const input = new Float32Array(1024).map((_, i) => (1 + spread(i, 0)) * 2 ** (8 * spread(i, 1)));
  const chain = <T>([w, x, y, z]: ArrayLike<T> & Iterable<T>, first: T, second: T): T[] => [w, first, x, y, z, second];
  const ops = ["add", "mul", "sub"] as const;
  const found = draw(trial, input, "float", (b, args) =>
    ops.map((op) => chain(args, b.const("float", 0.1), b.const("float", 0.7)).reduce((x, y) => b.op(op, x, y))),
  );
  return found.some((value, at) => {
    const terms = chain(input.subarray(at & ~3), Math.fround(0.1), Math.fround(0.7));
    return value !== terms.reduce((x, y) => Math.fround(functions[ops[(at % 4) % 3]](x, y)));
  });
}
