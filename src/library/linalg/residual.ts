// A solution is kept in two floats a number, as `[n, 2]`: its nearest float32, and what that leaves out.

import type { Kernels, Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import { segmentedReduce } from "../shared/segments.js";
import source from "./residual.br";
import { isSparse, type SparseMatrix } from "./sparse.js";

/** Knuth's two-sum: the second part gathers what rounding drops from the sum of the first parts. */
const PAIR_SUM = {
  T: "float2",
  "DROPPED(a, b)": "((a - ((a + b) - ((a + b) - a))) + (b - ((a + b) - a)))",
  "MERGE(a, b)": "float2(a.x + b.x, a.y + b.y + DROPPED(a.x, b.x))",
  NONE: "0",
};
const RUN = 16;

const kernelsFor = ({ device }: Stream): Kernels => kernelsOf(device, source, { ...PAIR_SUM, RUN });

function pairProduct(a: SparseMatrix | Stream, x: Stream): Stream {
  const { sparseTerms, denseTerms } = kernelsFor(x);
  if (isSparse(a)) return segmentedReduce(sparseTerms(a.values, a.columns, x), a, PAIR_SUM);
  const [n] = a.shape;
  const longest = Math.ceil(n / RUN);
  const starts = x.device.arange(0, (n + 1) * longest, longest) as Stream<"int32">;
  return segmentedReduce(denseTerms.over([n, longest])(a, x).reshape([-1, 2]), { starts, longest }, PAIR_SUM);
}

/** b − a x, for an `x` in pairs. It is rounded to float32 only at the end, when its terms have cancelled. */
export const preciseResidual = (a: SparseMatrix | Stream, b: Stream, x: Stream): Stream =>
  kernelsFor(x).subtract(b, pairProduct(a, x));

/** Adds floats to pairs. */
export const addToPairs = (x: Stream, change: Stream): Stream => kernelsFor(x).add(x, change);
