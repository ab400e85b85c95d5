/**
 * The most cycles that Brooklet's shader for a job of `brooklet check` may take, as a multiple of the hand-written
 * one's. `trips` shortens the job's loop, since the call is really run; the compiler does not see that length.
 */
export const TARGETS = {
  "a * x + y": { default: 1.05, fast: 1.05 },
  "a polynomial of degree 5": { default: 1.2, fast: 1.1 },
  "x / y": { default: 5, fast: 1.15 },
  "1 / (1 + exp(-x))": { default: 5, fast: 1.15 },
  "sin(x + t) * cos(x - t)": { default: 5, fast: 1.15 },
  "pow(x, e)": { default: 8, fast: 2 },
  "normalize and length of a float3": { default: 5, fast: 1.15 },
  // A stream of float3 has no gaps, so each element is cut out of two texels. That is 17 more instructions.
  "the same from a packed stream": { default: 5, fast: 2.5 },
  "N-body's inner loop": { default: 3, fast: 1.2, trips: 300 },
  Mandelbrot: { default: 1.3, fast: 1.2, trips: 100, maxDraws: 1 },
  "a stack in a local float s[32]": { default: 1.5, fast: 1.5, trips: 40 },
};

/** The waves that a library's shader must leave room for on one unit, so that some compute while others wait for reads. */
export const MIN_WAVES = 8;
