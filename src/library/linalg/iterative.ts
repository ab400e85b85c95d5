// An iteration's scalars stay on the GPU, so the host cannot stop at once.
// After a solver ends, a mask makes its steps 0.

import type { Stream } from "brooklet";
import { checkArity, checkOptions } from "../shared/checks.js";
import { ConvergenceError, NotPositiveDefiniteError } from "../shared/errors.js";
import type { Data } from "../shared/operands.js";
import { store } from "../shared/state.js";
import { type Method, type Operators, runMethod, type Solver, type State, squaredSize } from "./krylov.js";
import { probeFor, withSystem } from "./linear-system.js";
import { ITERATIVE_KINDS, type IterativeOptions, type IterativeResult, refine } from "./refine.js";
import type { SparseMatrix } from "./sparse.js";
import { norm } from "./vectors.js";

/** The operands are computed first, so that every inner product uses the same compiled program. */
const innerProduct = (a: Stream, b: Stream): Stream => a.compute().mul(b.compute()).sum();

/** Clears `isRunning` unless `isSound` holds and `value` is finite. Returns `value` while still running, and else 0. */
function whileRunning({ isRunning }: State, value: Stream, isSound: Stream): Stream {
  store(isRunning, isRunning.and(isSound).and(value.isfinite()));
  return isRunning.where(value, 0).compute();
}

/** The preconditioned residual, which the next step needs too. */
function renewZ({ r, z }: State, { precondition, hasFactors }: Operators): Stream {
  if (!hasFactors) return precondition(r);
  store(z, precondition(r));
  return z;
}

/** Here `p` is only the part of the next direction that comes from earlier ones, so a run can go on from the last. */
const CG: Method = {
  name: "cg",
  mayRestart: false,
  needsSymmetry: true,
  // ρ starts at 2⁴⁰, since it has much further to fall than to rise.
  unitOf: ({ r, diagonal }) => norm(r.mul(diagonal.abs().rsqrt())).mul(2 ** -20),
  start(state, operators) {
    store(state.rho, innerProduct(state.r, renewZ(state, operators)));
  },
  step(state, operators, goal) {
    const { x, r, z, p, rho, steps, isRunning } = state;
    const { times, precondition, hasFactors } = operators;
    const direction = (hasFactors ? z : precondition(r)).add(p).compute();
    const q = times(direction);
    const curvature = innerProduct(direction, q);
    const alpha = whileRunning(state, rho.div(curvature), curvature.gt(0).and(rho.gt(0)));
    store(steps, steps.add(isRunning));
    store(x, x.add(direction.mul(alpha)));
    store(r, r.sub(q.mul(alpha)));
    const next = r.mul(renewZ(state, operators)).sum();
    store(p, isRunning.where(direction.mul(next.div(rho)), p));
    store(isRunning, isRunning.and(squaredSize(state, r).gt(goal)));
    store(rho, next);
  },
  breakdown: (iterations) =>
    new NotPositiveDefiniteError(
      `cg: the matrix is not positive definite, as far as float32 can tell at iteration ${iterations + 1}`,
    ),
};

/** If ρ is less than this share of its terms' length, it is mostly rounding error, and BiCGSTAB must start afresh. */
const MIN_RHO = 1e-6;
/**
 * On an indefinite matrix ω can be near 0, which drowns ρ in rounding errors. So a negative ω is taken as if the cosine
 * of its angle were at least this. To treat a positive one so would slow definite matrices down.
 */
const MIN_COSINE = 0.7;

/** Its inner products are all in the weights, so that the scale of a row does not matter. */
const BICGSTAB: Method = {
  name: "bicgstab",
  mayRestart: true,
  needsSymmetry: false,
  unitOf: ({ r }) => norm(r),
  start(state) {
    const { r, p, rho, shadow, weights } = state;
    const z = r.mul(weights).compute();
    // Alone, the residual can be orthogonal to later ones in a structured problem. So some noise is added.
    const noise = probeFor(r).mul(0.1 / Math.sqrt(r.size));
    store(shadow, z.div(norm(z)).add(noise).mul(weights));
    store(p, r);
    store(rho, innerProduct(shadow, r));
  },
  step(state, { times, precondition }, goal) {
    const { x, r, p, rho, shadow, weights, steps, isRunning } = state;
    const y = precondition(p).compute();
    const v = times(y);
    const alpha = whileRunning(state, rho.div(innerProduct(shadow, v)), rho.ne(0));
    store(steps, steps.add(isRunning));
    const s = r.sub(v.mul(alpha)).compute();
    const z = precondition(s).compute();
    const t = times(z);
    const overlap = t.mul(weights).mul(s.mul(weights)).sum();
    const [tSize, sSize] = [t, s].map((vector) => squaredSize(state, vector).compute());
    const widened = overlap.lt(0).where(overlap.minimum(tSize.sqrt().mul(sSize.sqrt()).mul(-MIN_COSINE)), overlap);
    const omega = whileRunning(state, widened.div(tSize), sSize.gt(goal));
    store(x, x.add(y.mul(alpha)).add(isRunning.where(z.mul(omega), 0)));
    store(r, isRunning.where(s.sub(t.mul(omega)), s));
    const next = innerProduct(shadow, r);
    const noise = r.mul(shadow).square().sum().sqrt().mul(MIN_RHO);
    const goesOn = squaredSize(state, r).gt(goal).and(next.abs().ge(noise));
    const beta = whileRunning(state, next.div(rho).mul(alpha.div(omega)), goesOn);
    store(p, r.add(p.sub(v.mul(omega)).mul(beta)));
    store(rho, next);
  },
  breakdown: (iterations) =>
    new ConvergenceError(
      `bicgstab did not converge: it broke down after ${iterations} iterations, as on a singular or ill-conditioned matrix; gmres suits more matrices`,
    ),
};

function solveBy(method: Method, a: SparseMatrix | Data, b: Data, given: IterativeOptions): Promise<IterativeResult> {
  const options = checkOptions(method.name, given, ITERATIVE_KINDS);
  const solver: Solver = { ...method, run: (operators, state, run) => runMethod(method, operators, state, run) };
  return withSystem(method.name, a, b, options.initial, (matrix, side, initial) =>
    refine(solver, matrix, side, { ...options, initial }),
  );
}

/** Conjugate gradients, for a symmetric and positive definite matrix. */
export async function cg(a: SparseMatrix | Data, b: Data, options: IterativeOptions = {}): Promise<IterativeResult> {
  checkArity("cg", arguments, 3);
  return solveBy(CG, a, b, options);
}

/** Stabilised biconjugate gradients, for any square matrix. */
export async function bicgstab(
  a: SparseMatrix | Data,
  b: Data,
  options: IterativeOptions = {},
): Promise<IterativeResult> {
  checkArity("bicgstab", arguments, 3);
  return solveBy(BICGSTAB, a, b, options);
}
