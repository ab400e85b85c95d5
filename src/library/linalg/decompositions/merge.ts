// The step of divide and conquer that joins two solved halves of a band. In their vectors, a tridiagonal matrix is
// diag(d) + z zᵀ, and a bidiagonal one is diag(d) with z in place of one row, whose d is 0.

import { solveSecular } from "./secular.js";

export interface Merged {
  /** Eigenvalues rise, and singular values fall. */
  readonly values: number[];
  /** Each row gives a new vector in terms of the old. Singular vectors have two sides, of which the right is last. */
  readonly sides: Float64Array[];
}

/** Mixes two vectors, on the sides from `firstSide` on, so that z is 0 at `from`. */
type Rotation = readonly [from: number, to: number, cos: number, sin: number, firstSide: number];

const TOLERANCE = 2 * Number.EPSILON;
/** The secular equation needs a z that is not 0 in the special row. A singular value that comes of this one is 0. */
const LEAST = 1e-50;

/** Sets aside the vectors that are already right, as where z is 0 or a d is repeated. It returns the rest, by rising d. */
function deflate(d: readonly number[], z: number[], row: number | undefined): [number[], Rotation[]] {
  const active = row === undefined ? [] : [row];
  const rotations: Rotation[] = [];
  for (const from of [...d.keys()].sort((i, j) => d[i] - d[j])) {
    if (from === row || Math.abs(z[from]) <= TOLERANCE) continue;
    const to = active[active.length - 1];
    if (active.length > 0 && d[from] - d[to] <= TOLERANCE) {
      const length = Math.hypot(z[from], z[to]);
      rotations.push([from, to, z[to] / length, z[from] / length, to === row ? 1 : 0]);
      z[to] = length;
    } else active.push(from);
  }
  if (row !== undefined && Math.abs(z[row]) < LEAST) z[row] = LEAST;
  return [active, rotations];
}

/** Puts a vector, scaled to unit length, at some places of the row that starts at `start`. */
function place(vector: Float64Array, places: readonly number[], matrix: Float64Array, start: number): void {
  let sum = 0;
  for (let j = 0; j < vector.length; j++) sum += vector[j] * vector[j];
  const length = Math.sqrt(sum);
  for (let j = 0; j < vector.length; j++) matrix[start + places[j]] = vector[j] / length;
}

function rotate(matrix: Float64Array, n: number, [from, to, cos, sin]: Rotation): void {
  for (let start = 0; start < matrix.length; start += n) {
    const x = matrix[start + from];
    const y = matrix[start + to];
    matrix[start + from] = cos * x + sin * y;
    matrix[start + to] = cos * y - sin * x;
  }
}

/** Solves the symmetric problem, or the singular one if the special `row` is given. */
export function merge(diagonal: readonly number[], coupling: readonly number[], row?: number): Merged {
  const n = diagonal.length;
  const isSingular = row !== undefined;
  const squares = coupling.reduce((sum, x) => sum + x * x, 0);
  const largest = diagonal.reduce((most, x) => Math.max(most, Math.abs(x)), isSingular ? Math.sqrt(squares) : squares);
  // A power of four, so that dividing by it or by its root is exact.
  const scale = largest > 0 ? 4 ** Math.max(Math.round(Math.log2(largest) / 2), -500) : 1;
  const d = diagonal.map((x) => x / scale);
  const z = coupling.map((x) => x / (isSingular ? scale : Math.sqrt(scale)));
  const [active, rotations] = deflate(d, z, row);
  const poles = Float64Array.from(active, (j) => d[j]);
  // Singular values are the roots of the eigenvalues of diag(d²) + z zᵀ.
  const { roots, vectors } = solveSecular(
    Float64Array.from(active, (j) => z[j]),
    (j, i) => (poles[j] - poles[i]) * (isSingular ? poles[j] + poles[i] : 1),
  );
  const values = [...diagonal];
  for (const [i, { pole, offset }] of roots.entries()) {
    const value = isSingular ? Math.sqrt(poles[pole] ** 2 + offset) : poles[pole] + offset;
    values[active[i]] = isSingular && value < 2 * LEAST ? 0 : value * scale;
  }
  const order = [...values.keys()].sort((i, j) => (isSingular ? values[j] - values[i] : values[i] - values[j]));
  const vectorAt = new Map(active.map((j, i) => [j, vectors[i]]));
  const left = new Float64Array(active.length).fill(-1);
  const sides = (isSingular ? [0, 1] : [0]).map((side) => {
    const matrix = new Float64Array(n * n);
    for (const [i, j] of order.entries()) {
      const vector = vectorAt.get(j);
      const isLeft = isSingular && side === 0;
      if (vector && isLeft) for (let k = 1; k < left.length; k++) left[k] = poles[k] * vector[k];
      if (vector) place(isLeft ? left : vector, active, matrix, i * n);
      else matrix[i * n + j] = 1;
    }
    for (const rotation of rotations.toReversed()) if (side >= rotation[4]) rotate(matrix, n, rotation);
    return matrix;
  });
  return { values: order.map((j) => values[j]), sides };
}
