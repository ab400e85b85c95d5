// A solver divides a vector by the size of each row, and a preconditioner does the rest. With the matrix's diagonal for
// those sizes and nothing more to do, that is Jacobi's preconditioner.

import { ArgumentError, formatShape, ShapeError, Stream, sameShape } from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import type { Data } from "../shared/operands.js";
import { norm } from "./vectors.js";

/** Factors whose product is near a matrix, as `spilu` and `ichol` make them. */
export interface Preconditioner {
  readonly shape: readonly [rows: number, columns: number];
  /** How many numbers the factors hold. */
  readonly nnz: number;
  /** Whether their product is symmetric and positive definite, as `cg` needs. */
  readonly isDefinite: boolean;
  /** Nearly the solution for a vector `b`. It does not wait for the GPU. */
  solve(b: Data): Stream<"float32">;
  dispose(): void;
  /** @internal */
  readonly rowSizes: Stream;
  /** @internal `solve`, for a vector that has been divided by `rowSizes`. */
  solveScaled(v: Stream): Stream;
}

export type PreconditionerChoice = Preconditioner | "diagonal" | "none";

export function checkPreconditioner(
  name: string,
  choice: PreconditionerChoice,
  b: Stream,
  mustBeDefinite: boolean,
): void {
  if (choice === "diagonal" || choice === "none") return;
  const wanted = `"diagonal", "none", or what await ${mustBeDefinite ? "ichol" : "spilu"}(a) gives`;
  demand(choice?.rowSizes instanceof Stream, name, "preconditioner", wanted, choice);
  checkStreams(name, { b, preconditioner: choice.rowSizes });
  if (!sameShape(choice.shape, [b.size, b.size]))
    throw new ShapeError(
      `${name}: 'preconditioner' has the shape ${formatShape(choice.shape)}, but 'b' has [${b.size}]`,
    );
  if (mustBeDefinite && !choice.isDefinite)
    throw new ArgumentError(`${name} needs a symmetric preconditioner; use ichol in place of spilu`);
}

/** The sizes of the `n` rows, unless they are the matrix's diagonal. */
export function rowSizesOf(choice: PreconditionerChoice, n: number, entries: Stream): Stream | undefined {
  if (choice === "diagonal") return undefined;
  if (choice !== "none") return choice.rowSizes;
  // One size for all rows changes no step, but keeps the solver's numbers in range.
  const largest = norm(entries.flatten(), { ord: Infinity });
  return largest.broadcastTo([n]);
}

export const preconditioned = (choice: PreconditionerChoice, rowSizes: Stream, v: Stream): Stream =>
  typeof choice === "string" ? v.div(rowSizes) : choice.solveScaled(v.div(rowSizes));
