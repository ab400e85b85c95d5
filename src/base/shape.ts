/** The sizes of an array's axes, in row-major order. */
export type Shape = readonly number[];

/** How many numbers an array of this shape holds. */
export const sizeOf = (shape: Shape): number => shape.reduce((count, size) => count * size, 1);

export const sameShape = (a: Shape, b: Shape): boolean =>
  a === b || (a.length === b.length && a.every((size, axis) => size === b[axis]));

/** A shape as messages show it, such as `[2, 3]`. */
export const formatShape = (shape: Shape): string => `[${shape.join(", ")}]`;

/** The cure for `over(image.shape)`. `shape` is the right one. */
export const overHint = (shape: Shape): string =>
  `; over() takes the shape without the vector's last axis, as in over(${formatShape(shape)})`;

/** For a message about a shape such as [h, w, 4, 4], which is what `over(image.shape)` makes. */
export const doubledAxisHint = (shape: Shape): string =>
  shape.length === 4 && shape[2] === shape[3] && shape[3] <= 4 ? overHint(shape.slice(0, 2)) : "";

/** The size of an axis that is counted from the last. An axis that the shape lacks has size 1. */
export const sizeAt = (shape: Shape, axis: number): number =>
  axis < shape.length ? shape[shape.length - 1 - axis] : 1;

/** The shape that all of these broadcast to, by NumPy's rule, or `undefined` if there is none. */
export function broadcastShapes(...shapes: readonly Shape[]): Shape | undefined {
  const common: number[] = [];
  for (const shape of shapes) {
    while (common.length < shape.length) common.unshift(1);
    for (let axis = 0, at = common.length - shape.length; axis < shape.length; axis++, at++) {
      if (common[at] === 1) common[at] = shape[axis];
      else if (shape[axis] !== 1 && shape[axis] !== common[at]) return undefined;
    }
  }
  return common;
}
