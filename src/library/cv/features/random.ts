/** Numbers from 0 up to 1 that depend only on the seed: the top bits of a linear congruential sequence. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}
