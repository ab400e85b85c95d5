// The measures of a list of points. They run on the host, in float64.

import { Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkPoints, type Points } from "../features/points.js";
import { checkImage, type Image, numericOf } from "../image.js";
import { pixelsOf } from "../kernels.js";

export type Contour = [x: number, y: number][];

export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export function checkFlag(name: string, what: string, flag: boolean): void {
  demand([true, false, 0, 1].includes(flag), name, what, "true or false", flag);
}

/** The area inside a polygon. With `oriented`, it is negative if the points run anticlockwise on the screen. */
export function contourArea(contour: Points, oriented = false): number {
  checkArity("contourArea", arguments, 2);
  const points = checkPoints("contourArea", "contour", contour);
  checkFlag("contourArea", "oriented", oriented);
  // Measured from the first point, a small polygon far from the origin keeps its digits.
  const moved = points.map(([x, y]) => [x - points[0][0], y - points[0][1]]);
  const area = moved.slice(1).reduce((sum, [x, y], i) => sum + moved[i][0] * y - moved[i][1] * x, 0) / 2;
  return oriented ? area : Math.abs(area);
}

/** The length of the line through the points, and if it is `closed` back to the first. */
export function arcLength(curve: Points, closed: boolean): number {
  checkArity("arcLength", arguments, 2);
  const points = checkPoints("arcLength", "curve", curve);
  checkFlag("arcLength", "closed", closed);
  return points.reduce((sum, [x, y], i) => {
    const [fromX, fromY] = points[(i || points.length) - 1];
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
export function boundingRect(array: Points | Image): Rect {
  checkArity("boundingRect", arguments, 1);
  const isMask = array instanceof Stream && numericOf(array) === "uint8";
  const points = isMask ? [] : checkPoints("boundingRect", "array", array);
  const places = isMask ? occupied(array) : [0, 1].map((axis) => points.map((point) => Math.floor(point[axis])));
  if (places[0].length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const [[x, y], [right, bottom]] = [Math.min, Math.max].map((end) =>
    places.map((along) => along.reduce((a, b) => end(a, b))),
  );
  return { x, y, width: right - x + 1, height: bottom - y + 1 };
}
