/**
 * The small least-squares problem of a GMRES cycle: the weights y of the directions for which H y is nearest to the first
 * unit vector. H gains a column with each step, and Givens rotations keep it triangular.
 */
export class Hessenberg {
  readonly #triangle: Float64Array[] = [];
  readonly #rotations: [cos: number, sin: number][] = [];
  /** The first unit vector, rotated. Its last number is what the directions cannot reach. */
  readonly #side = [1];

  get steps(): number {
    return this.#triangle.length;
  }

  /** The share of the cycle's first residual that is left. */
  get left(): number {
    return Math.abs(this.#side[this.steps]);
  }

  /** Adds a column of `steps + 2` numbers. It returns false, and adds nothing, if the column is of no use. */
  add(numbers: Float32Array): boolean {
    const [column, k] = [Float64Array.from(numbers), this.steps];
    for (const [i, [cos, sin]] of this.#rotations.entries())
      column.set([cos * column[i] + sin * column[i + 1], cos * column[i + 1] - sin * column[i]], i);
    const length = Math.hypot(column[k], column[k + 1]);
    // What is new in the column is lost in its rounding errors, or is NaN.
    if (!(length > 2 ** -23 * Math.hypot(...column))) return false;
    const [cos, sin] = [column[k] / length, column[k + 1] / length];
    column[k] = length;
    this.#triangle.push(column);
    this.#rotations.push([cos, sin]);
    this.#side.splice(k, 1, cos * this.#side[k], -sin * this.#side[k]);
    return true;
  }

  /** y, by back substitution. */
  weights(): number[] {
    const y = this.#side.slice(0, -1);
    for (let k = y.length - 1; k >= 0; k--) {
      y[k] /= this.#triangle[k][k];
      for (let i = 0; i < k; i++) y[i] -= this.#triangle[k][i] * y[k];
    }
    return y;
  }

  /** The direction of the residual, as weights of the basis whose squares add up to 1. */
  residual(): number[] {
    const weights = this.#side.map((value, i) => (i < this.steps ? 0 : Math.sign(value)));
    for (let k = this.steps - 1; k >= 0; k--) {
      const [cos, sin] = this.#rotations[k];
      weights.splice(k, 2, -sin * weights[k + 1], cos * weights[k + 1]);
    }
    return weights;
  }
}
