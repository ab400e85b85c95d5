import { ArgumentError, formatShape, ShapeError } from "brooklet";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { NotPositiveDefiniteError } from "../../shared/errors.js";
import { seemsSymmetric } from "../linear-system.js";
import type { Preconditioner } from "../preconditioner.js";
import { checkSparse, type SparseMatrix } from "../sparse.js";
import { eliminate, type HostFactors } from "./elimination.js";
import { uploadFactors } from "./factors.js";
import { type HostMatrix, identity, indices } from "./host-matrix.js";
import { type Dropping, droppedProduct } from "./product.js";
import { balance, balanceDefinite } from "./scaling.js";

export interface IluOptions {
  /** An entry under this share of its row's largest is dropped. It is 1e-4 by default. */
  readonly dropTol?: number;
  /** A row may grow to this many times the mean length of the matrix's rows, by default 10. */
  readonly fillFactor?: number;
}

/** Reads a matrix back, with its entries at one place summed. */
async function prepare(name: string, a: SparseMatrix, options: IluOptions): Promise<[HostMatrix, Dropping]> {
  checkSparse(name, a);
  const { dropTol = 1e-4, fillFactor = 10 } = checkOptions(name, options, { dropTol: "number", fillFactor: "number" });
  demand(dropTol >= 0 && dropTol <= 1, name, "dropTol", "from 0 to 1", dropTol);
  demand(fillFactor >= 1, name, "fillFactor", "at least 1", fillFactor);
  const [n, width] = a.shape;
  if (n !== width) throw new ShapeError(`${name} needs a square matrix, not ${formatShape(a.shape)}`);
  const [starts, columns, values] = await Promise.all([a.starts.read(), a.columns.read(), a.values.read()]);
  if (!values.every(Number.isFinite)) throw new ArgumentError(`${name}: 'a' holds NaN or an infinity`);
  const given = { height: n, width, starts, columns, values: new Float64Array(values) };
  const summed = droppedProduct(given, indices(n), identity(n), { tolerance: 0, longest: n });
  return [summed, { tolerance: dropTol, longest: Math.ceil((fillFactor * summed.values.length) / n) }];
}

/** Incomplete LU factors of a square sparse matrix: a `preconditioner` for `gmres` and `bicgstab`. */
export async function spilu(a: SparseMatrix, options: IluOptions = {}): Promise<Preconditioner> {
  checkArity("spilu", arguments, 2);
  const [matrix, dropping] = await prepare("spilu", a, options);
  const scaling = balance(matrix);
  return uploadFactors(a.values.device, scaling, eliminate(scaling.scaled, dropping, false) as HostFactors);
}

/** Dropping can leave a definite matrix indefinite. The cure is to start again, with the diagonal larger by these shares. */
const SHIFTS = [0, 1e-4, 1e-3, 1e-2, 0.1, 1, 10];

function withRaisedDiagonal(a: HostMatrix, shift: number): HostMatrix {
  const values = a.values.slice();
  for (let row = 0; row < a.height; row++)
    for (let at = a.starts[row]; at < a.starts[row + 1]; at++) if (a.columns[at] === row) values[at] *= 1 + shift;
  return { ...a, values };
}

/** Incomplete Cholesky factors of a symmetric, positive definite sparse matrix: a `preconditioner` for `cg`. */
export async function ichol(a: SparseMatrix, options: IluOptions = {}): Promise<Preconditioner> {
  checkArity("ichol", arguments, 2);
  const [matrix, dropping] = await prepare("ichol", a, options);
  const scaling = balanceDefinite("ichol", matrix);
  using diagonal = a.values.device.stream(new Float32Array(scaling.rowSizes));
  if (!(await seemsSymmetric(a, diagonal)))
    throw new NotPositiveDefiniteError("ichol: the matrix is not symmetric; use spilu, with gmres");
  for (const shift of SHIFTS) {
    const factors = eliminate(withRaisedDiagonal(scaling.scaled, shift), dropping, true);
    if (factors) return uploadFactors(a.values.device, scaling, factors);
  }
  throw new NotPositiveDefiniteError("ichol: the matrix is not positive definite; use spilu, with gmres");
}
