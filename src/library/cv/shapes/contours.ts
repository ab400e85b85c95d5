// Border following, after Suzuki and Abe (1985). Each step depends on the one before, so it runs on the host.

import { checkArity, demand } from "../../shared/checks.js";
import { CHAIN_METHODS, checkChoice, RETRIEVAL_MODES } from "../choices.js";
import {
  CHAIN_APPROX_NONE,
  CHAIN_APPROX_SIMPLE,
  RETR_CCOMP,
  RETR_EXTERNAL,
  RETR_LIST,
  RETR_TREE,
} from "../constants.js";
import { checkImage, checkPoint, type Image, type Point } from "../image.js";
import type { Contour } from "./polygons.js";

export interface Contours {
  readonly contours: Contour[];
  /** For each contour, the indices of its relatives, or -1. `next` and `previous` have the same parent as it has. */
  readonly hierarchy: [next: number, previous: number, firstChild: number, parent: number][];
}

interface Border {
  readonly isHole: boolean;
  readonly parent?: Border;
  /** In the order in which they were found. */
  readonly children: Border[];
  readonly points: Contour;
}

/**
 * The image inside a frame of zeros, with 1 for each pixel that is set. Following a border marks its pixels with its
 * number, from 2 up, and negates that where the border has the background to its right.
 */
interface Grid {
  readonly marks: Int32Array;
  readonly stride: number;
  /** The step to each neighbour, anticlockwise from the east. */
  readonly steps: readonly number[];
}

const [EAST, WEST] = [0, 4];

/** Walks once round a border, from a pixel that has the background on the side `outside`. */
function follow(
  { marks, steps }: Grid,
  start: number,
  outside: number,
  mark: number,
  visit: (at: number, isTurn: boolean) => void,
): void {
  // Directions index `steps`: adding 1 turns anticlockwise, adding 7 clockwise, and `^ 4` is the opposite. `back` points
  // to the pixel that the walk came from. For the start that is the border's last pixel, or none if the start is alone.
  let back = (outside + 7) & 7;
  while (back !== outside && marks[start + steps[back]] === 0) back = (back + 7) & 7;
  if (back === outside) {
    marks[start] = -mark;
    visit(start, true);
    return;
  }
  const last = start + steps[back];
  for (let at = start; ; ) {
    let ahead = (back + 1) & 7;
    for (; marks[at + steps[ahead]] === 0; ahead = (ahead + 1) & 7) if (ahead === EAST) marks[at] = -mark;
    if (marks[at] === 1) marks[at] = mark;
    visit(at, ahead !== (back ^ 4));
    if (at === last && at + steps[ahead] === start) return;
    at += steps[ahead];
    back = ahead ^ 4;
  }
}

/** Scans the rows for borders that have not been followed. Returns the frame, whose descendants they are. */
function scan(grid: Grid, mode: number, keepsAll: boolean, [left, top]: readonly number[]): Border {
  const { marks, stride } = grid;
  const frame: Border = { isHole: true, children: [], points: [] };
  const byMark = [frame, frame];
  const add = (at: number, isHole: boolean, passed: Border): void => {
    // Outlines and holes nest in turn, so the border just passed is the parent of the other kind, and a sibling of its own.
    const around = passed.isHole === isHole ? (passed.parent ?? frame) : passed;
    const parent = mode === RETR_TREE || (mode === RETR_CCOMP && isHole) ? around : frame;
    const border: Border = { isHole, parent, children: [], points: [] };
    parent.children.push(border);
    follow(grid, at, isHole ? EAST : WEST, byMark.push(border) - 1, (place, isTurn) => {
      if (keepsAll || isTurn) border.points.push([(place % stride) - 1 + left, Math.floor(place / stride) - 1 + top]);
    });
  };
  for (let row = stride; row < marks.length - stride; row += stride) {
    // The mark of the last border that this row has passed. While it is positive, the scan is inside that border.
    let passed = 0;
    for (let at = row + 1; at < row + stride - 1; at++) {
      if (marks[at] === 0) continue;
      if (marks[at] === 1 && marks[at - 1] === 0 && (mode !== RETR_EXTERNAL || passed <= 0))
        add(at, false, byMark[Math.abs(passed)]);
      if (marks[at] > 1) passed = marks[at];
      if (marks[at] > 0 && marks[at + 1] === 0 && mode !== RETR_EXTERNAL) add(at, true, byMark[Math.abs(passed)]);
      if (marks[at] !== 1) passed = marks[at];
    }
  }
  return frame;
}

/** Lists the borders as OpenCV does: each before its children, and of those the last found first. */
function listed(frame: Border): Contours {
  const { contours, hierarchy }: Contours = { contours: [], hierarchy: [] };
  const lastChildren = new Map<number, number>();
  const waiting = frame.children.map((border) => ({ border, parent: -1 }));
  for (let item = waiting.pop(); item; item = waiting.pop()) {
    const { border, parent } = item;
    const [index, previous] = [contours.push(border.points) - 1, lastChildren.get(parent) ?? -1];
    hierarchy.push([-1, previous, border.children.length > 0 ? index + 1 : -1, parent]);
    if (previous >= 0) hierarchy[previous][0] = index;
    lastChildren.set(parent, index);
    for (const child of border.children) waiting.push({ border: child, parent: index });
  }
  return { contours, hierarchy };
}

/** The outlines of the regions of pixels that are not 0, and of the holes in them. It waits for the GPU. */
export function findContours(image: Image, mode: number, method: number, offset: Point = [0, 0]): Contours {
  checkArity("findContours", arguments, 4);
  const name = "findContours";
  // OpenCV reads an int32 image as labels, and parts regions that touch.
  demand(image?.dtype !== "int32", name, "image", "bytes or a mask, such as labels.eq(n)", image?.dtype);
  const { width, height } = checkImage(name, "image", image, { dtypes: ["uint8"], channels: [1] });
  checkChoice(name, "mode", mode, RETRIEVAL_MODES, [RETR_EXTERNAL, RETR_LIST, RETR_CCOMP, RETR_TREE]);
  checkChoice(name, "method", method, CHAIN_METHODS, [CHAIN_APPROX_NONE, CHAIN_APPROX_SIMPLE]);
  const shift = checkPoint(name, "offset", offset);
  const [pixels, stride] = [image.readSync(), width + 2];
  const marks = new Int32Array(stride * (height + 2));
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) if (pixels[y * width + x] !== 0) marks[(y + 1) * stride + x + 1] = 1;
  const steps = [1, 1 - stride, -stride, -1 - stride, -1, stride - 1, stride, stride + 1];
  return listed(scan({ marks, stride, steps }, mode, method === CHAIN_APPROX_NONE, shift));
}
