import { formatShape, ShapeError, type Stream, sizeOf } from "brooklet";
import { checkAxis } from "../shared/checks.js";

export interface Rows {
  /** `[signals, samples]`. */
  readonly rows: Stream;
  /** Counted from the first. */
  readonly axis: number;
  /** Puts rows of any length back among the other axes. */
  restore(rows: Stream): Stream;
}

/** The signals that run along one axis of `x`, as the rows of a matrix. */
export function rowsAlong(name: string, x: Stream, given: number): Rows {
  const axis = checkAxis(name, given, x.shape);
  const [n, others, last] = [x.shape[axis], x.shape.toSpliced(axis, 1), x.shape.length - 1];
  if (n === 0)
    throw new ShapeError(`${name}: 'x' has the shape ${formatShape(x.shape)}, so no samples on axis ${axis}`);
  const axes = [...x.shape.keys()];
  const moved = axis === last ? x : x.transpose([...axes.toSpliced(axis, 1), axis]);
  return {
    rows: moved.reshape([sizeOf(others), n]),
    axis,
    restore(rows) {
      const shaped = rows.reshape([...others, rows.shape[1]]);
      return (axis === last ? shaped : shaped.transpose(axes.slice(0, last).toSpliced(axis, 0, last))).compute();
    },
  };
}
