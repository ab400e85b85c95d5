// Solvers for a matrix or a batch, in float32 or float64. None of them looks for a singular matrix.

import type { Stream } from "brooklet";
import { CLIP } from "../../shared/dtypes.js";
import { packSquare, solveLower } from "../blocks.js";
import { type Factors, factor } from "../factor.js";
import { packMatrix, runsOf, unpack } from "../pack.js";
import { factorDoubles, lowerDoubles } from "./doubles.js";
import type { Real } from "./members.js";
import { unitsOf } from "./scale.js";
import { isSmallBatch, solveSmall } from "./small.js";

/** Solves for the columns of a matrix, which is not empty. For a batch, it takes a matrix for each member. */
export type Solver = (b: Stream) => Stream;

function lowerFloats(l: Stream, isUnit: boolean): Solver {
  const packed = packSquare(l);
  return (b) => {
    const [n, sides] = b.shape.slice(-2);
    return unpack(solveLower(packed, packMatrix(b, 4 * runsOf(n), runsOf(sides)), isUnit), n, sides);
  };
}

/** An upper triangle with both axes reversed is a lower one. */
export function triangleSolver(a: Stream, isLower: boolean, isUnit: boolean): Solver {
  const solver = (a.dtype === "float64" ? lowerDoubles : lowerFloats)(isLower ? a : a.flip([-2, -1]), isUnit);
  return (b) => a.device.scope(() => (isLower ? solver(b) : solver(b.flip(-2)).flip(-2)).compute());
}

export const factorReal = (a: Stream): Factors<Real> =>
  a.dtype === "float64" ? factorDoubles(a) : factor(a as Stream<"float32">);

function permuteRows(b: Stream, permutation: Stream): Stream {
  if (b.shape.length === 2) return b.take(permutation, 0, CLIP);
  const [count, n, sides] = b.shape;
  const firstRows = b.device.arange(0, count * n, n).expandDims(1);
  return b.reshape([count * n, sides]).take(permutation.add(firstRows), 0, CLIP);
}

export function factorSolver({ lu, permutation }: Factors<Real>): Solver {
  const [forward, backward] = [triangleSolver(lu, true, true), triangleSolver(lu, false, false)];
  return (b) => lu.device.scope(() => backward(forward(permuteRows(b, permutation))));
}

/** Factors `a` in its own dtype. */
export function solverOf(a: Stream): Solver {
  if (isSmallBatch(a)) return (b) => a.device.scope(() => solveSmall(a, b).compute());
  if (a.shape.length === 2 && a.dtype === "float32") return factorSolver(factorReal(a));
  // Where the sizes of the rows decide the pivots, a rare matrix loses all its digits, and a large batch holds one.
  const rows = unitsOf(a, -1);
  const solver = factorSolver(factorReal(a.div(rows)));
  return (b) => a.device.scope(() => solver(b.div(rows)));
}
