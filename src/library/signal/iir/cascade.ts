// Arranges a filter's sections for float32. What one section rounds off, those after it may amplify: in SciPy's order, a
// wide band-stop filter first sinks its low band by many powers of ten, and then raises it again.

import { type Section, sectionOf } from "./sections.js";

export interface Cascade {
  /** An even number of them. */
  readonly sections: readonly Section[];
  /** How many times larger each section's state is than in the filter as it was given. */
  readonly scales: readonly number[];
  /** Whether float32 would lose too many digits. */
  readonly needsFloat64: boolean;
}

/** The most that later sections may amplify a rounding error, against the filter's peak gain. That leaves about 1e-5. */
const MAX_AMPLIFICATION = 1024;
const EVEN_STEPS = 16;

/** The logarithm of each section's gain, at the frequencies where a product of some may peak. */
function responsesOf(sections: readonly Section[], length: number): number[][] {
  const angles = sections.flatMap(({ p, coupling, radius }) =>
    [-1, 0, 1].map((side) => Math.atan2(Math.sqrt(-coupling), p) + side * (1 - radius)),
  );
  for (let i = 0; i <= EVEN_STEPS; i++) angles.push((Math.PI * i) / EVEN_STEPS);
  // Just outside the unit circle, since a signal of this length cannot tell a pole on it from one so near.
  const points = angles.map((angle) => [Math.cos(angle), Math.sin(angle)].map((part) => part * (1 + 0.01 / length)));
  const sizeAt = ([x, y]: number[], a: number, b: number, c: number): number =>
    Math.log(Math.hypot((a * x + b) * x - a * y * y + c, (2 * a * x + b) * y) || Number.MIN_VALUE);
  return sections.map(({ row: [b0, b1, b2, , a1, a2] }) =>
    points.map((z) => sizeAt(z, b0, b1, b2) - sizeAt(z, 1, a1, a2)),
  );
}

const plus = (a: number[], b: number[]): number[] => a.map((value, i) => value + b[i]);

/** `length` is the signal's. The sections keep their order if `keepsOrder`, as they must for their states to be SciPy's. */
export function cascadeOf(given: readonly Section[], length: number, keepsOrder: boolean): Cascade {
  const responses = responsesOf(given, length);
  const whole = responses.reduce(plus);
  const amplificationAfter = (head: number[]): number =>
    Math.max(...head) + Math.max(...whole.map((value, i) => value - head[i])) - Math.max(...whole);
  const left = [...given.keys()];
  const [sections, scales]: [Section[], number[]] = [[], []];
  let [head, worst, exponent] = [whole.map(() => 0), 0, 0];
  while (left.length > 0) {
    const costs = (keepsOrder ? [left[0]] : left).map((i) => amplificationAfter(plus(head, responses[i])));
    const [next] = left.splice(costs.indexOf(Math.min(...costs)), 1);
    [head, worst] = [plus(head, responses[next]), Math.max(worst, Math.min(...costs))];
    // SciPy puts all the gain, which may be 1e-50, in the first section. Here each passes on a peak gain of about 1.
    const before = exponent;
    exponent = left.length > 0 ? Math.min(-Math.round(Math.max(...head) / Math.LN2), 1000) : 0;
    sections.push(sectionOf(given[next].row.map((number, i) => (i < 3 ? number * 2 ** (exponent - before) : number))));
    scales.push(2 ** exponent);
  }
  if (sections.length % 2) sections.push(sectionOf([1, 0, 0, 1, 0, 0]));
  return { sections, scales, needsFloat64: worst > Math.log(MAX_AMPLIFICATION) };
}
