// The measures of a list of points. They run on the host, in float64.

import { formatShape, ShapeError, Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkImage, type Image, numericOf, type Point, pairOf } from "../image.js";
import { pixelsOf } from "../kernels.js";

export type Contour = [x: number, y: number][];
/** Points, flat numbers that alternate x and y, or a `[count, 2]` or `[count, 1, 2]` stream, which is read back. */
export type Curve = readonly (Point | readonly number[] | readonly [Point])[] | ArrayLike<number> | Stream;

export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

const inPairs = (flat: ArrayLike<number>): number[][] =>
  Array.from({ length: Math.ceil(flat.length / 2) }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);

/** Checks a list of points, and returns a copy of it. */
export function checkCurve(name: string, what: string, curve: Curve): Contour {
  if (curve instanceof Stream && curve.size > 0 && curve.shape.at(-1) !== 2)
    throw new ShapeError(`${name}: '${what}' must be [count, 2], but its shape is ${formatShape(curve.shape)}`);
  const list = (curve instanceof Stream ? curve.readSync() : curve) as ArrayLike<unknown>;
  demand(Array.isArray(list) || ArrayBuffer.isView(list), name, what, "a list of points", curve);
  const points: ArrayLike<unknown> = typeof list[0] === "number" ? inPairs(list as ArrayLike<number>) : list;
  return Array.from(points, (point, i) => {
    const pair = pairOf(Array.isArray(point) && point.length === 1 ? point[0] : point, ["x", "y"]);
    if (pair.length !== 2 || !pair.every(Number.isFinite))
      demand(false, name, `${what}[${i}]`, "[x, y], in finite numbers", point);
    return [pair[0], pair[1]];
  });
}

export function checkFlag(name: string, what: string, flag: boolean): void {
  demand([true, false, 0, 1].includes(flag), name, what, "true or false", flag);
}

/** The area inside a polygon. With `oriented`, it is negative if the points run anticlockwise on the screen. */
export function contourArea(contour: Curve, oriented = false): number {
  checkArity("contourArea", arguments, 2);
  const points = checkCurve("contourArea", "contour", contour);
  checkFlag("contourArea", "oriented", oriented);
  // Measured from the first point, a small polygon far from the origin keeps its digits.
  const moved = points.map(([x, y]) => [x - points[0][0], y - points[0][1]]);
  const area = moved.slice(1).reduce((sum, [x, y], i) => sum + moved[i][0] * y - moved[i][1] * x, 0) / 2;
  return oriented ? area : Math.abs(area);
}

/** The length of the line through the points, and if it is `closed` back to the first. */
export function arcLength(curve: Curve, closed: boolean): number {
  checkArity("arcLength", arguments, 2);
  const points = checkCurve("arcLength", "curve", curve);
  checkFlag("arcLength", "closed", closed);
  return points.reduce((sum, [x, y], i) => {
    const [fromX, fromY] = points.at(i - 1) as number[];
    return i > 0 || closed ? sum + Math.hypot(x - fromX, y - fromY) : sum;
  }, 0);
}

/** The columns, and the rows, of a mask that hold a pixel other than 0. */
function occupied(mask: Image): number[][] {
  checkImage("boundingRect", "array", mask, { channels: [1] });
  return mask.device.scope(() =>
    [0, 1].map((axis) => [...pixelsOf(mask).any(axis).readSync()].flatMap((isSet, i) => (isSet ? i : []))),
  );
}

/**
 * The least upright rectangle of whole pixels around some points, or around the pixels of a byte image that are not 0.
 * With none, it is all zeros.
 */
export function boundingRect(array: Curve | Image): Rect {
  checkArity("boundingRect", arguments, 1);
  const isMask = array instanceof Stream && numericOf(array) === "uint8";
  const points = isMask ? [] : checkCurve("boundingRect", "array", array);
  const places = isMask ? occupied(array) : [0, 1].map((axis) => points.map((point) => Math.floor(point[axis])));
  if (places[0].length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const [[x, y], [right, bottom]] = [Math.min, Math.max].map((end) =>
    places.map((along) => along.reduce((a, b) => end(a, b))),
  );
  return { x, y, width: right - x + 1, height: bottom - y + 1 };
}
