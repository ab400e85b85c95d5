// The eigenproblem of a diagonal matrix plus z zᵀ, on the host. Its eigenvalues are the roots of the secular equation,
// 1 + Σ zⱼ² / (poleⱼ − x) = 0, where the poles are the diagonal. One root follows each pole.

/** Far more than the five or so that a root takes, and enough for bisection alone. */
const MAX_STEPS = 400;

/** Pole j less pole i, with no digits lost. The poles are distinct, and rise. */
export type Gap = (j: number, i: number) => number;

/** A root, as its offset from the nearer pole: the sum of the two would lose the digits that the vectors need. */
export interface Root {
  readonly pole: number;
  readonly offset: number;
}

/** The x between 0 and `gap` for which constant − near / x + far / (gap − x) = 0. */
function rootBetween(constant: number, near: number, far: number, gap: number): number {
  const b = constant * gap + near + far;
  const root = Math.sqrt(Math.abs(b * b - 4 * constant * near * gap));
  return b > 0 ? (2 * near * gap) / (b + root) : (b - root) / (2 * constant);
}

/** Finds root i. It leaves each pole's distance from that root in `distances`. */
function findRoot(i: number, weights: Float64Array, gap: Gap, distances: Float64Array): Root {
  const n = weights.length;
  const isLast = i === n - 1;
  const width = isLast ? 2 * weights.reduce((sum, weight) => sum + weight) : gap(i + 1, i);
  let [pole, offset, low, high] = [i, width / 2, 0, width];
  for (let j = 0; j < n; j++) distances[j] = gap(j, i);
  for (let step = 0; step < MAX_STEPS; step++) {
    let [left, leftSlope, right, rightSlope] = [0, 0, 0, 0];
    for (let j = 0; j <= i; j++) {
      const inverse = 1 / (distances[j] - offset);
      left += weights[j] * inverse;
      leftSlope += weights[j] * inverse * inverse;
    }
    for (let j = n - 1; j > i; j--) {
      const inverse = 1 / (distances[j] - offset);
      right += weights[j] * inverse;
      rightSlope += weights[j] * inverse * inverse;
    }
    const value = 1 + left + right;
    if (Math.abs(value) <= Number.EPSILON * (1 - left + right)) break;
    if (step === 0 && value < 0 && !isLast) {
      [pole, offset, high] = [i + 1, -offset, 0];
      for (let j = 0; j < n; j++) distances[j] = gap(j, pole);
    }
    if (value < 0) low = offset;
    else high = offset;
    // The terms on each side are replaced by one, at the nearest pole, with the same slope.
    const [before, after] = [distances[i] - offset, isLast ? 0 : distances[i + 1] - offset];
    const constant = value - before * leftSlope - after * rightSlope;
    const [first, second] = [before * before * leftSlope, after * after * rightSlope];
    let next = first / constant;
    if (!isLast)
      next = pole === i ? rootBetween(constant, first, second, width) : -rootBetween(-constant, second, first, width);
    if (Math.abs(next - offset) <= Number.EPSILON * Math.abs(offset)) break;
    if (!(next > low && next < high)) next = (low + high) / 2;
    if (next === offset) break;
    offset = next;
  }
  for (let j = 0; j < n; j++) distances[j] -= offset;
  return { pole, offset };
}

/** The roots, and for each a vector that is not yet of unit length. No number of `z` may be 0. */
export function solveSecular(z: Float64Array, gap: Gap): { roots: Root[]; vectors: Float64Array[] } {
  const n = z.length;
  const weights = z.map((x) => x * x);
  const all = new Float64Array(n * n);
  const vectors = Array.from(z, (_, i) => all.subarray(i * n, (i + 1) * n));
  const roots = vectors.map((distances, i) => findRoot(i, weights, gap, distances));
  // Gu and Eisenstat's step: with the z for which these roots are exact, the vectors are orthogonal even in a cluster.
  const exact = new Float64Array(n).fill(1);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) exact[j] *= all[i * n + j] / (i === j ? -1 : gap(j, i));
  for (let j = 0; j < n; j++) exact[j] = Math.sign(z[j]) * Math.sqrt(exact[j]);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) all[i * n + j] = exact[j] / all[i * n + j];
  return { roots, vectors };
}
