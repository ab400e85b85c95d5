export { ConvergenceError, FormatError, NotPositiveDefiniteError, SingularMatrixError } from "../faults.js";
export type { Progress, ProgressOptions } from "../progress.js";
export { cholesky } from "./cholesky.js";
export { det, slogdet } from "./det.js";
export type { Factors } from "./factor.js";
export { type MatmulOptions, matmul } from "./matmul.js";
export { inv, type LU, lu, solve, solveTriangular } from "./solve.js";
export { dot, type NormOptions, norm, outer } from "./vectors.js";
