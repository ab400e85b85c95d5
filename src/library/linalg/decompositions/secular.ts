// The eigenproblem of a diagonal matrix plus z zᵀ, on the host. Its eigenvalues are the roots of the secular equation,
// 1 + Σ zⱼ² / (poleⱼ − x) = 0, where the poles are the diagonal. One root follows each pole.

/** Far more than the five or so that a root takes, and enough for bisection alone. */
const MAX_STEPS = 400;

export interface Equation {
  /** The poles are distinct, and rise. */
  readonly poles: readonly number[];
  /** Whether the poles are the squares of those numbers, as they are for singular values. */
  readonly isSquared: boolean;
  /** No number of it may be 0. */
  readonly z: readonly number[];
  /** A root is good enough when the equation's terms cancel to this share of their size. */
  readonly tolerance: number;
}

/** A root, as its offset from the nearer pole: the sum of the two would lose the digits that the vectors need. */
export interface Root {
  readonly pole: number;
  readonly offset: number;
}

/** Pole j less pole i, with no digits lost. */
export const gap = ({ poles, isSquared }: Equation, j: number, i: number): number =>
  (poles[j] - poles[i]) * (isSquared ? poles[j] + poles[i] : 1);

/** The x between 0 and `width` for which constant − near / x + far / (width − x) = 0. */
function rootBetween(constant: number, near: number, far: number, width: number): number {
  const b = constant * width + near + far;
  const root = Math.sqrt(Math.abs(b * b - 4 * constant * near * width));
  return b > 0 ? (2 * near * width) / (b + root) : (b - root) / (2 * constant);
}

function findRoot(equation: Equation, i: number): Root {
  const { z, tolerance } = equation;
  const n = z.length;
  const isLast = i === n - 1;
  const width = isLast ? 2 * z.reduce((sum, x) => sum + x * x, 0) : gap(equation, i + 1, i);
  let pole = i;
  let offset = width / 2;
  let low = 0;
  let high = width;
  for (let step = 0; step < MAX_STEPS; step++) {
    let left = 0;
    let leftSlope = 0;
    for (let j = 0; j <= i; j++) {
      const ratio = z[j] / (gap(equation, j, pole) - offset);
      left += z[j] * ratio;
      leftSlope += ratio * ratio;
    }
    let right = 0;
    let rightSlope = 0;
    for (let j = n - 1; j > i; j--) {
      const ratio = z[j] / (gap(equation, j, pole) - offset);
      right += z[j] * ratio;
      rightSlope += ratio * ratio;
    }
    const value = 1 + left + right;
    if (Math.abs(value) <= tolerance * (1 - left + right)) break;
    if (step === 0 && value < 0 && !isLast) {
      pole = i + 1;
      offset = -offset;
      high = 0;
    }
    if (value < 0) low = offset;
    else high = offset;
    // The terms on each side are replaced by one, at the nearest pole, with the same slope.
    const before = gap(equation, i, pole) - offset;
    const after = isLast ? 0 : gap(equation, i + 1, pole) - offset;
    const constant = value - before * leftSlope - after * rightSlope;
    const first = before * before * leftSlope;
    const second = after * after * rightSlope;
    let next = first / constant;
    if (!isLast)
      next = pole === i ? rootBetween(constant, first, second, width) : -rootBetween(-constant, second, first, width);
    if (Math.abs(next - offset) <= Number.EPSILON * Math.abs(offset)) break;
    if (!(next > low && next < high)) next = (low + high) / 2;
    if (next === offset) break;
    offset = next;
  }
  return { pole, offset };
}

/**
 * The roots, and the z for which they are exact. Number j of a root's vector is that zⱼ over poleⱼ less the root. This
 * is Gu and Eisenstat's step, which makes the vectors orthogonal even in a cluster.
 */
export function solveSecular(equation: Equation): { roots: Root[]; exactZ: number[] } {
  const roots = equation.z.map((_, i) => findRoot(equation, i));
  const exactZ = equation.z.map((x, j) => {
    let square = 1;
    for (let i = 0; i < roots.length; i++)
      square *= (gap(equation, j, roots[i].pole) - roots[i].offset) / (i === j ? -1 : gap(equation, j, i));
    return Math.sign(x) * Math.sqrt(square);
  });
  return { roots, exactZ };
}
