import type { DType, Stream } from "brooklet";
import { checkArity, checkOptions } from "../../shared/checks.js";
import { SingularMatrixError } from "../../shared/errors.js";
import type { Data } from "../../shared/operands.js";
import { diagonalOf } from "../blocks.js";
import { type Locator, type RealOf, requireFiniteMembers } from "./members.js";
import { withRealStreams, withSides } from "./sides.js";
import { triangleSolver } from "./solvers.js";

const NAME = "solveTriangular";

function solveChecked(a: Stream, b: Stream, locate: Locator, lower: boolean): Stream {
  const [n] = a.shape.slice(-2);
  const zero = diagonalOf(a).readSync().indexOf(0);
  if (zero >= 0)
    throw new SingularMatrixError(
      `${NAME}: the matrix${locate(Math.floor(zero / n))} is singular, since its [${zero % n}, ${zero % n}] is 0`,
    );
  const index = a.device.arange(n);
  requireFiniteMembers(NAME, index[lower ? "le" : "ge"](index.expandDims(1)).where(a, 0), locate);
  return triangleSolver(a, lower, false)(b);
}

/** `solve` for the upper triangle of `a`, or with `lower` the lower. The other half is not read. */
export function solveTriangular<A extends DType = "float32", B extends DType = "float32">(
  a: Data<A>,
  b: Data<B>,
  options?: { readonly lower?: boolean },
): Stream<RealOf<A | B>>;
export function solveTriangular(a: Data, b: Data, options: { readonly lower?: boolean } = {}): Stream {
  checkArity("solveTriangular", arguments, 3);
  return withRealStreams(NAME, a, b, (a, b) => {
    const { lower = false } = checkOptions(NAME, options, { lower: "boolean" });
    return withSides(NAME, a, b, (a, b, locate) => solveChecked(a, b, locate, lower));
  });
}
