// The step of divide and conquer that joins two solved halves of a band. In their vectors, a tridiagonal matrix is
// diag(d) + z zᵀ, and a bidiagonal one is diag(d) with z in place of one row, whose d is 0.

import { gap, solveSecular } from "./secular.js";

export interface Merged {
  /** Eigenvalues rise, and singular values fall. */
  readonly values: number[];
  /** Writes new vector `i` in terms of the old ones. Eigenvectors count as right vectors. */
  writeVector(i: number, isLeft: boolean, vector: Float64Array): void;
}

/** Mixes two vectors so that z is 0 at `from`. */
interface Rotation {
  readonly from: number;
  readonly to: number;
  readonly cos: number;
  readonly sin: number;
}

const TOLERANCE = 2 * Number.EPSILON;
/** The secular equation needs a z that is not 0 in the special row. A singular value that comes of this one is 0. */
const LEAST = 1e-50;

/** Sets aside the vectors that are already right, as where z is 0 or a d is repeated. It returns the rest, by rising d. */
function deflate(d: readonly number[], z: number[], row: number | undefined): [number[], Rotation[]] {
  const active = row === undefined ? [] : [row];
  const rotations: Rotation[] = [];
  for (const from of d.map((_, i) => i).sort((i, j) => d[i] - d[j])) {
    if (from === row || Math.abs(z[from]) <= TOLERANCE) continue;
    const to = active[active.length - 1];
    if (active.length > 0 && d[from] - d[to] <= TOLERANCE) {
      const length = Math.hypot(z[from], z[to]);
      rotations.push({ from, to, cos: z[to] / length, sin: z[from] / length });
      z[to] = length;
    } else active.push(from);
  }
  if (row !== undefined && Math.abs(z[row]) < LEAST) z[row] = LEAST;
  return [active, rotations];
}

function rotate(vector: Float64Array, { from, to, cos, sin }: Rotation): void {
  const x = vector[from];
  vector[from] = cos * x + sin * vector[to];
  vector[to] = cos * vector[to] - sin * x;
}

/** Solves the symmetric problem, or the singular one if the special `row` is given. `tolerance` is that of the roots. */
export function merge(diagonal: number[], coupling: number[], tolerance: number, row?: number): Merged {
  const isSingular = row !== undefined;
  const squares = coupling.reduce((sum, x) => sum + x * x, 0);
  const largest = diagonal.reduce((most, x) => Math.max(most, Math.abs(x)), isSingular ? Math.sqrt(squares) : squares);
  // A power of four, so that dividing by it or by its root is exact.
  const scale = largest > 0 ? 4 ** Math.max(Math.round(Math.log2(largest) / 2), -500) : 1;
  const d = diagonal.map((x) => x / scale);
  const z = coupling.map((x) => x / (isSingular ? scale : Math.sqrt(scale)));
  const [active, rotations] = deflate(d, z, row);
  const poles = active.map((j) => d[j]);
  // Singular values are the roots of the eigenvalues of diag(d²) + z zᵀ.
  const equation = { poles, isSquared: isSingular, z: active.map((j) => z[j]), tolerance };
  const { roots, exactZ } = solveSecular(equation);
  const values = diagonal.slice();
  const rootAt = diagonal.map(() => -1);
  roots.forEach(({ pole, offset }, i) => {
    const value = isSingular ? Math.sqrt(poles[pole] ** 2 + offset) : poles[pole] + offset;
    values[active[i]] = isSingular && value < 2 * LEAST ? 0 : value * scale;
    rootAt[active[i]] = i;
  });
  const order = values.map((_, i) => i).sort((i, j) => (isSingular ? values[j] - values[i] : values[i] - values[j]));
  const writeVector = (i: number, isLeft: boolean, vector: Float64Array): void => {
    vector.fill(0);
    if (rootAt[order[i]] < 0) vector[order[i]] = 1;
    else {
      const { pole, offset } = roots[rootAt[order[i]]];
      let sum = 0;
      for (let j = 0; j < active.length; j++) {
        const right = exactZ[j] / (gap(equation, j, pole) - offset);
        const x = !isLeft ? right : j === 0 ? -1 : poles[j] * right;
        vector[active[j]] = x;
        sum += x * x;
      }
      const toUnit = 1 / Math.sqrt(sum);
      for (let j = 0; j < vector.length; j++) vector[j] *= toUnit;
    }
    // The special row is mixed with others on the right side alone.
    for (let k = rotations.length - 1; k >= 0; k--)
      if (!isLeft || rotations[k].to !== row) rotate(vector, rotations[k]);
  };
  return { values: order.map((j) => values[j]), writeVector };
}
