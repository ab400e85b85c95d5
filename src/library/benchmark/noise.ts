/** Numbers in [−1, 1) that are the same on every run. */
export function noise(length: number, seed: number): Float32Array {
  const numbers = new Float32Array(length);
  for (let i = 0, state = seed; i < length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    numbers[i] = (state >> 8) / 2 ** 23;
  }
  return numbers;
}

/** Numbers from 0.1 to 0.9, which are safe to divide by and do not cancel in a sum. */
export const positiveNoise = (length: number, seed: number): Float32Array =>
  noise(length, seed).map((u) => 0.5 + 0.4 * u);
