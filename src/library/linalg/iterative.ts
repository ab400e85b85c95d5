// An iteration's scalars stay on the GPU, so the host cannot stop at once.
// After a solver ends, a mask makes its steps 0.

import type { Stream } from "brooklet";
import { ConvergenceError, NotPositiveDefiniteError } from "../shared/errors.js";
import { store } from "../shared/state.js";
import { type IterativeOptions, type IterativeResult, iterate, type Method, type State } from "./krylov.js";
import type { SparseMatrix } from "./sparse.js";

/** The Jacobi preconditioner. A row whose diagonal entry is 0 is left unscaled. */
const precondition = ({ diagonal }: State, v: Stream): Stream => diagonal.eq(0).where(v, v.div(diagonal));

/** The operands are computed first, so that every inner product uses the same compiled program. */
const innerProduct = (a: Stream, b: Stream): Stream => a.compute().mul(b.compute()).sum();

/** Clears `isRunning` unless `isSound` holds and `value` is finite. Returns `value` while still running, and else 0. */
function whileRunning({ isRunning }: State, value: Stream, isSound: Stream): Stream {
  store(isRunning, isRunning.and(isSound).and(value.isfinite()));
  return isRunning.where(value, 0).compute();
}

const CG: Method = {
  name: "cg",
  mayRestart: false,
  start(state) {
    const { r, p, rho } = state;
    store(p, precondition(state, r));
    store(rho, innerProduct(r, p));
  },
  step(state, times, goal) {
    const { x, r, p, rho, steps, isRunning } = state;
    const q = times(p);
    const curvature = innerProduct(p, q);
    const alpha = whileRunning(state, rho.div(curvature), curvature.gt(0).and(rho.gt(0)));
    store(steps, steps.add(isRunning));
    store(x, x.add(p.mul(alpha)));
    store(r, r.sub(q.mul(alpha)));
    const z = precondition(state, r);
    const next = innerProduct(r, z);
    store(p, z.add(p.mul(whileRunning(state, next.div(rho), innerProduct(r, r).gt(goal)))));
    store(rho, next);
  },
  breakdown: (iterations) =>
    new NotPositiveDefiniteError(`cg: the matrix is not positive definite, as iteration ${iterations + 1} shows`),
};

/**
 * BiCGSTAB's shadow residual. It is pseudo-random, since the usual choice, the first residual, can be orthogonal to
 * later ones in a structured problem.
 */
const shadowResidual = ({ device, size }: Stream): Stream =>
  device.arange(size).mod(8191).square().mod(8191).mul(0.618034).mod(1).sub(0.3);

const BICGSTAB: Method = {
  name: "bicgstab",
  mayRestart: true,
  start({ r, p, rho }) {
    store(p, r);
    store(rho, innerProduct(shadowResidual(r), r));
  },
  step(state, times, goal) {
    const { x, r, p, rho, steps, isRunning } = state;
    const shadow = shadowResidual(r);
    const y = precondition(state, p).compute();
    const v = times(y);
    const alpha = whileRunning(state, rho.div(innerProduct(shadow, v)), rho.ne(0));
    store(steps, steps.add(isRunning));
    const s = r.sub(v.mul(alpha)).compute();
    const z = precondition(state, s).compute();
    const t = times(z);
    const omega = whileRunning(state, innerProduct(t, s).div(innerProduct(t, t)), innerProduct(s, s).gt(goal));
    store(x, x.add(y.mul(alpha)).add(isRunning.where(z.mul(omega), 0)));
    store(r, isRunning.where(s.sub(t.mul(omega)), s));
    const next = innerProduct(shadow, r);
    const beta = whileRunning(state, next.div(rho).mul(alpha.div(omega)), innerProduct(r, r).gt(goal));
    store(p, r.add(p.sub(v.mul(omega)).mul(beta)));
    store(rho, next);
  },
  breakdown: (iterations) =>
    new ConvergenceError(
      `bicgstab did not converge: it broke down after ${iterations} iterations, as on a singular or ill-conditioned matrix`,
    ),
};

type Solver = (a: SparseMatrix | Stream, b: Stream, options?: IterativeOptions) => Promise<IterativeResult>;

/** Conjugate gradients, for a symmetric and positive definite matrix. */
export const cg: Solver = (a, b, options = {}) => iterate(CG, a, b, options);

/** Stabilised biconjugate gradients, for any square matrix. */
export const bicgstab: Solver = (a, b, options = {}) => iterate(BICGSTAB, a, b, options);
