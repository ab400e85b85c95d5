// Tests the accuracy of a driver's own operations, by drawing them and comparing the results with float64.

import { times } from "../base/times.js";
import { Builder } from "../ir/core/builder.js";
import { type KernelIR, makeSlot } from "../ir/core/kernel.js";
import type { Op, PureOp, Value } from "../ir/core/nodes.js";
import { functionFor, functions, ROUND } from "../ir/core/semantics.js";
import { addBarriers } from "./barriers.js";

export type Numbers = Float32Array | Int32Array | Uint32Array;

/** Draws a kernel with the driver's own operations. It has one input and one output, both four wide. */
export type Trial = (kernel: KernelIR, input: Numbers) => Numbers;

/** The error allowed, in ulp. It is below the documented bound, since a probe may miss the worst argument. */
function toleranceOf(op: Op): number {
  if (op === "div" || op === "sqrt" || op === "convert") return 0;
  return op === "rsqrt" ? 1.6 : 3;
}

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
): Numbers {
  const b = new Builder();
  const results = build(
    b,
    times(4, (k) => b.source("element", from, 0, k)),
  );
  const slots = [makeSlot("input", from, 4), makeSlot("output", results[0].type, 4)];
  const body = b.finish(times(4, (k) => results[k % results.length]));
  return trial({ name: "probe", slots, body: addBarriers(body, () => false) }, input);
}

/** Whether the driver's own version of an operation is accurate enough to be used uncorrected. */
export function isAccurate(trial: Trial, { op, type, args }: Value): boolean {
  const from = args[0].type;
  const input = new (from === "float" ? Float32Array : from === "int" ? Int32Array : Uint32Array)(4 * POINTS);
  for (let i = 0; i < POINTS; i++) input.set([argument(i, 0), argument(i, 1)], 4 * i);
  // Integer division by zero is never left to the driver.
  if (op === "div" && from === "uint") for (let i = 1; i < input.length; i += 4) input[i] ||= 1;
  const found = draw(trial, input, from, (b, [x, y, zero]) => {
    const result = b.pure(op as PureOp, type, [x, y].slice(0, args.length));
    if (type !== "bool") return [result];
    // A driver may turn `!(a < b)` into `a >= b`.
    const opposite = b.op("and", b.op("not", result), b.op("eq", zero, 0));
    return [result, opposite].map((test) => b.convert(test, "int"));
  });
  const reference = functions[functionFor(op as PureOp, type, from)];
  return times(POINTS, (i) => 4 * i).every((at) => {
    const exact = reference(input[at], input[at + 1]);
    const rounded = ROUND[type](exact);
    if (type === "bool") return found[at] === rounded && found[at + 1] === 1 - rounded;
    const error = Math.abs(found[at] - exact);
    if (found[at] === rounded || (Number.isNaN(rounded) && Number.isNaN(found[at]))) return true;
    if (type !== "float" || !Number.isFinite(rounded)) return false;
    if (Math.abs(exact) < SMALLEST) return error < SMALLEST;
    // A result that a float can hold, such as log2(8), must be exact.
    return rounded !== exact && error <= toleranceOf(op) * 2 ** (Math.floor(Math.log2(Math.abs(exact))) - 23);
  });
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
