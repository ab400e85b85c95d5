export { ConvergenceError, FormatError, NotPositiveDefiniteError, SingularMatrixError } from "../faults.js";
export type { Progress, ProgressOptions } from "../progress.js";
