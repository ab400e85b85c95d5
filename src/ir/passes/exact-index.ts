// Brook positions are floats, which are inexact past 2²⁴ and hide that `p + 1` is the neighbour of `p`.
// Where a float index is a plain sum of integers, it is computed in integers, on every back end alike.

import type { Builder } from "../core/builder.js";
import type { Value } from "../core/nodes.js";

/** `Σ factor × value + offset`, over int values. */
interface Sum {
  readonly terms: readonly (readonly [value: Value, factor: number])[];
  readonly offset: number;
}

const MAX_FACTOR = 16;
const MAX_TERMS = 4;
/** Further out than any axis is long, and near enough that adding a position does not wrap. */
const FAR = 2 ** 30;

const scale = ({ terms, offset }: Sum, by: number): Sum => ({
  terms: terms.map(([value, factor]) => [value, factor * by]),
  offset: offset * by,
});

function asSum(value: Value, depth = 6): Sum | undefined {
  const { op, args, data } = value;
  if (op === "const")
    return Number.isInteger(data * 4) && Math.abs(data) <= 2 ** 24 ? { terms: [], offset: data } : undefined;
  if (op === "convert") return args[0].type === "int" ? { terms: [[args[0], 1]], offset: 0 } : undefined;
  if (depth === 0 || !(op === "add" || op === "sub" || op === "mul" || op === "neg")) return undefined;
  const [x, y] = args.map((arg) => asSum(arg, depth - 1));
  if (op === "neg") return x && scale(x, -1);
  if (!x || !y) return undefined;
  if (op === "mul") return y.terms.length === 0 && Number.isInteger(y.offset) ? scale(x, y.offset) : undefined;
  const right = op === "sub" ? scale(y, -1) : y;
  return { terms: [...x.terms, ...right.terms], offset: x.offset + right.offset };
}

const isBounded = (value: Value): boolean => value.op === "position" || value.op === "size";

/** The int that the float `value` indexes, if it can be had with no float arithmetic. */
export function exactIndex(b: Builder, value: Value): Value | undefined {
  const sum = asSum(value);
  if (!sum || sum.terms.length > MAX_TERMS || Math.abs(sum.offset) > 2 ** 24) return undefined;
  if (value.op === "convert") return value.args[0];
  // One term may be any int: clamping it cannot move the index to another element.
  const free = sum.terms.filter(([term]) => !isBounded(term));
  const fits = sum.terms.every(([term, factor]) => Math.abs(factor) <= (isBounded(term) ? MAX_FACTOR : 1));
  if (!fits || free.length > 1) return undefined;
  return sum.terms.reduce(
    (total, [term, factor]) =>
      b.op("add", total, b.op("mul", isBounded(term) ? term : b.clamp(term, -FAR, FAR), factor)),
    b.int(Math.floor(sum.offset + 0.25)),
  );
}

/** The position that `(int)value` is, if `value` is a position as a float. */
export function exactPosition(value: Value): Value | undefined {
  return value.op === "convert" && value.type === "float" && isBounded(value.args[0]) ? value.args[0] : undefined;
}
