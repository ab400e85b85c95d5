// Douglas and Peucker's simplification, with OpenCV's choice of starting points and of ties.

import { checkArity, demand } from "../../shared/checks.js";
import { checkPoints, type Points } from "../features/points.js";
import { type Contour, checkFlag } from "./polygons.js";

type Vertex = Contour[number];

const squaredDistance = (a: Vertex, b: Vertex): number => (b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2;

/** The distance of `p` from the line through `a` and `b`, times the distance between those. */
const offLine = (a: Vertex, b: Vertex, p: Vertex): number =>
  Math.abs((p[1] - a[1]) * (b[0] - a[0]) - (p[0] - a[0]) * (b[1] - a[1]));

/** The first position between `from` and `to` with the greatest measure, and that measure. Positions wrap. */
function farthest(points: Contour, from: number, to: number, measure: (p: Vertex) => number): [number, number] {
  let [best, most] = [from, 0];
  for (let i = from + 1; i < to; i++) {
    const distance = measure(points[i % points.length]);
    if (distance > most) [best, most] = [i, distance];
  }
  return [best, most];
}

/** The vertices that stay of the stretches between `cuts`, without the last cut. */
function simplify(points: Contour, cuts: readonly number[], epsilon: number): Contour {
  const kept: Contour = [];
  const ahead = cuts.toReversed();
  for (let from = ahead.pop() as number; ahead.length > 0; ) {
    const to = ahead.at(-1) as number;
    const [a, b] = [points[from % points.length], points[to % points.length]];
    const [middle, distance] = farthest(points, from, to, (p) => offLine(a, b, p));
    if (distance ** 2 > epsilon ** 2 * squaredDistance(a, b)) {
      ahead.push(middle);
    } else {
      kept.push(a);
      from = ahead.pop() as number;
    }
  }
  return kept;
}

/** A ring has no ends, so it is cut at two points that are far apart. They are found by `hops` to the farthest point. */
function simplifyRing(points: Contour, hops: number, epsilon: number): Contour {
  const count = points.length;
  let [start, opposite, distance] = [0, 0, 0];
  for (let hop = 0; hop < hops; hop++) {
    start = opposite % count;
    [opposite, distance] = farthest(points, start, start + count, (p) => squaredDistance(points[start], p));
  }
  return distance <= epsilon ** 2 ? [points[start]] : simplify(points, [start, opposite, start + count], epsilon);
}

/** Whether `p` lies between `a` and `b`, near a line that slants. */
function isRedundant(a: Vertex, p: Vertex, b: Vertex, epsilon: number): boolean {
  const isBetween = (p[0] - a[0]) * (b[0] - p[0]) + (p[1] - a[1]) * (b[1] - p[1]) >= 0;
  const isNear = offLine(a, b, p) ** 2 <= 0.5 * epsilon ** 2 * squaredDistance(a, b);
  return isBetween && isNear && a[0] !== b[0] && a[1] !== b[1];
}

/** Drops the vertices that the cuts left on nearly straight lines, but never two in a row. */
function straighten(points: Contour, closed: boolean, epsilon: number): Contour {
  const kept: Contour = [];
  for (let i = 0, droppedAt = -2; i < points.length; i++) {
    const hasNeighbours = closed || (i > 0 && i < points.length - 1);
    const canDrop = hasNeighbours && droppedAt < i - 1 && kept.length + points.length - i > 2;
    const before = (kept.at(-1) ?? points.at(-1)) as Vertex;
    if (canDrop && isRedundant(before, points[i], points[i + 1] ?? kept[0], epsilon)) droppedAt = i;
    else kept.push(points[i]);
  }
  return kept;
}

/** A polygon or a line of fewer points. Each point that is dropped is within about `epsilon` of the line through a side. */
export function approxPolyDP(curve: Points, epsilon: number, closed: boolean): Contour {
  checkArity("approxPolyDP", arguments, 3);
  const name = "approxPolyDP";
  const points = checkPoints(name, "curve", curve) as Contour;
  demand(Number.isFinite(epsilon) && epsilon >= 0, name, "epsilon", "a finite number from 0 up", epsilon);
  checkFlag(name, "closed", closed);
  const last = points.length - 1;
  if (last < 0) return [];
  const isRing = closed || squaredDistance(points[0], points[last]) === 0;
  const kept = isRing
    ? simplifyRing(points, closed ? 3 : 1, epsilon)
    : [...simplify(points, [0, last], epsilon), points[last]];
  return straighten(kept, closed, epsilon);
}
