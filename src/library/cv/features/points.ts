import { ArgumentError, formatShape, ShapeError, Stream } from "brooklet";
import { demand } from "../../shared/checks.js";
import { type Point, pairOf } from "../image.js";

/** A list of points, their x and y in turn, or a `[count, 2]` or `[count, 1, 2]` stream, which is read back. */
export type Points = readonly Point[] | readonly ArrayLike<number>[] | ArrayLike<number> | Stream;

export type Pair = readonly [x: number, y: number];

/** Throws unless the argument `what` holds points whose coordinates are finite. */
export function checkPoints(name: string, what: string, points: Points): Pair[] {
  const isStream = points instanceof Stream;
  demand(isStream || Array.isArray(points) || ArrayBuffer.isView(points), name, what, "a list of points", points);
  if (isStream && points.size > 0 && points.shape.at(-1) !== 2)
    throw new ShapeError(`${name}: '${what}' must be [count, 2], but its shape is ${formatShape(points.shape)}`);
  const items = Array.from((isStream ? points.readSync() : points) as ArrayLike<unknown>);
  const isFlat = typeof items[0] === "number";
  if (isFlat && items.length % 2 !== 0)
    throw new ArgumentError(
      `${name}: '${what}' must have an x and a y for each point, but has ${items.length} numbers`,
    );
  return Array.from({ length: items.length / (isFlat ? 2 : 1) }, (_, i) => {
    const item = isFlat ? items.slice(2 * i, 2 * i + 2) : items[i];
    const pair = pairOf(ArrayBuffer.isView(item) ? Array.from(item as Float32Array) : item, ["x", "y"]).flat();
    demand(pair.length === 2 && pair.every(Number.isFinite), name, `${what}[${i}]`, "a finite x and y", item);
    return [pair[0], pair[1]];
  });
}
