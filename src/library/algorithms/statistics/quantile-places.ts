// Where a quantile lies among sorted numbers. The host works it out, since float32 would round a position in a long row.

/** Hyndman and Fan's family of estimates, which puts element k of n at the fraction (k + 1 - a) / (n + 1 - a - b). */
const plotted = (n: number, q: number, a: number, b = a): number => n * q + (a + q * (1 - a - b)) - 1;

const roundToEven = (x: number): number => (x % 1 === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

/** For each of NumPy's methods, the position of the quantile `q` among `n` elements, which may be between two. */
export const POSITIONS = {
  linear: (n, q) => (n - 1) * q,
  lower: (n, q) => Math.floor((n - 1) * q),
  higher: (n, q) => Math.ceil((n - 1) * q),
  nearest: (n, q) => roundToEven((n - 1) * q),
  midpoint: (n, q) => (Math.floor((n - 1) * q) + Math.ceil((n - 1) * q)) / 2,
  inverted_cdf: (n, q) => Math.ceil(n * q - 1),
  averaged_inverted_cdf: (n, q) => (Math.ceil(n * q - 1) + Math.floor(n * q)) / 2,
  interpolated_inverted_cdf: (n, q) => plotted(n, q, 0, 1),
  hazen: (n, q) => plotted(n, q, 1 / 2),
  weibull: (n, q) => plotted(n, q, 0),
  median_unbiased: (n, q) => plotted(n, q, 1 / 3),
  normal_unbiased: (n, q) => plotted(n, q, 3 / 8),
} satisfies Record<string, (n: number, q: number) => number>;

export type QuantileMethod = keyof typeof POSITIONS;

/** Whether a method always gives one of the elements. */
export const picksElement = (method: QuantileMethod): boolean =>
  ["lower", "higher", "nearest", "inverted_cdf"].includes(method);

/** Each quantile is the element `near`, moved by `weight` of the way to the element `far`. A weight is at most a half. */
export interface Places {
  readonly near: Int32Array;
  readonly far: Int32Array;
  readonly weight: Float64Array;
}

/** The places as `[fractions, counts]` matrices, for rows that have each of these counts of elements. */
export function placesOf(method: QuantileMethod, fractions: readonly number[], counts: ArrayLike<number>): Places {
  const size = fractions.length * counts.length;
  const [near, far, weight] = [new Int32Array(size), new Int32Array(size), new Float64Array(size)];
  for (let i = 0; i < size; i++) {
    const [count, q] = [counts[i % counts.length], fractions[Math.floor(i / counts.length)]];
    const position = Math.max(Math.min(POSITIONS[method](count, q), count - 1), 0);
    near[i] = Math.round(position);
    far[i] = near[i] + Math.sign(position - near[i]);
    weight[i] = Math.abs(position - near[i]);
  }
  return { near, far, weight };
}
