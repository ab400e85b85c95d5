// What the special functions are made of. Each formula is written once, with a stream's methods, for float32 and
// float64. The engine keeps drivers from simplifying it, so a step such as (1 + x) - 1 is rounded as it is written.

import type { DType, Stream } from "brooklet";
import { checkStreams } from "../../shared/checks.js";
import { inDType } from "../../shared/dtypes.js";
import { kernelsOf } from "../../shared/kernels.js";
import { type Floated, floatOf, workingDType } from "../statistics/reduction.js";

export const isDouble = (x: Stream): boolean => x.dtype === "float64";

const FORMULA = "kernel void formula(float x<>, out float r<>) { r = FORMULA; }";

/** A lazy formula of `x` in Brook. Unlike a stream's `exp` and `log`, it stays exact on a device with fast precision. */
const formula = (x: Stream, text: string): Stream => kernelsOf(x.device, FORMULA, { FORMULA: text }).formula.lazy()(x);

export const exp = (x: Stream): Stream => (isDouble(x) ? x.exp() : formula(x, "exp(x)"));

export const log = (x: Stream): Stream => (isDouble(x) ? x.log() : formula(x, "log(x)"));

/** A GPU emulates doubles with long code, of which a loop has one copy. */
const HORNER = `kernel void horner(double x<>, double coefficients[], out double r<>) {
  r = coefficients[0];
  for (int i = 1; i < shapeof(coefficients).x; i++) r = r * x + coefficients[i];
}`;

/** The coefficients run from that of the highest power down. */
export function polynomial(x: Stream, coefficients: readonly number[]): Stream {
  if (isDouble(x)) return kernelsOf(x.device, HORNER).horner(x, Float64Array.from(coefficients));
  const literals = coefficients.map((number) => number.toExponential());
  return formula(
    x,
    literals.reduce((sum, literal) => `(${sum}) * x + ${literal}`),
  );
}

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** The coefficients `term(n) / n!` of a Taylor series, for `count` values of n from `first` up, the last one first. */
export const taylor = (first: number, count: number, term: (n: number) => number): number[] =>
  Array.from({ length: count }, (_, i) => term(first + i) / factorial(first + i)).reverse();

/** Applies a formula in float32 or float64. Integers give float32, and float16 is rounded once, at the end. */
export function elementwise<D extends DType>(
  name: string,
  x: Stream<D>,
  apply: (x: Stream) => Stream,
): Stream<Floated<D>> {
  checkStreams(name, { x });
  return x.device.scope(() => inDType(apply(inDType(x, workingDType(x.dtype))), floatOf(x.dtype)));
}
