import { BrookletError } from "brooklet";

/** A matrix with no inverse, as far as float32 can tell. */
export class SingularMatrixError extends BrookletError {
  override name = "SingularMatrixError";
}

/** A matrix that a routine needs to be symmetric and positive definite, and is not. */
export class NotPositiveDefiniteError extends BrookletError {
  override name = "NotPositiveDefiniteError";
}

/** An iteration that broke down, or used up its steps short of its tolerance. */
export class ConvergenceError extends BrookletError {
  override name = "ConvergenceError";
}

/** Points that fix no transform: there are too few, or too many lie on one line. */
export class DegeneratePointsError extends BrookletError {
  override name = "DegeneratePointsError";
}

/** A graph in which some paths have no least length. */
export class NegativeCycleError extends BrookletError {
  override name = "NegativeCycleError";
}

/** An edge or a source that names a vertex which the graph lacks. */
export class VertexRangeError extends BrookletError {
  override name = "VertexRangeError";
}

/** A file that is not in the format that it should be. */
export class FormatError extends BrookletError {
  override name = "FormatError";
}

/** Workers that keep dying, or that cannot be found. */
export class WorkerError extends BrookletError {
  override name = "WorkerError";
}

/** A cluster's server that cannot be reached. */
export class ClusterError extends BrookletError {
  override name = "ClusterError";
}
