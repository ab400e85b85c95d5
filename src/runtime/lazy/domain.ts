// A domain is a box inside a stream. Reading one is a lazy crop. Writing one pastes it into a copy of the whole, or
// where no one could tell, into the stream's own buffer.

import { constantOperand, shapeOperand } from "../../backend/launch.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import { pasteKernel } from "../../ir/kernels/copy.js";
import type { Hold } from "../memory/storage.js";
import { compute, derive, launch } from "./evaluate.js";
import { Node } from "./node.js";
import { cropped } from "./recipes.js";

/** A shorter stream is copied in less time than one more draw takes. */
const MIN_PATCHED = 2 ** 15;

export interface Box {
  /** The shape of the stream around it. */
  readonly outer: Shape;
  readonly start: readonly number[];
  readonly shape: Shape;
}

export function crop(whole: Node, { outer, start, shape }: Box): Node {
  return derive(whole.ownership, whole.dtype, cropped({ node: whole, shape: outer }, start, shape));
}

export function paste(whole: Node, { outer, start, shape }: Box, part: Node): Node {
  if (sizeOf(shape) === 0) return whole.retain();
  const { dtype, ownership } = whole;
  const corner = constantOperand("int32", start.toReversed());
  const operands = [corner, part.as(shape), whole.as(outer), shapeOperand(dtype, outer)];
  const [storage] = launch(ownership.engine, pasteKernel(STORED_AS[dtype], shape.length), outer, operands);
  return new Node(ownership, dtype, storage);
}

/** Whether a run of `length` numbers is a small enough part of its stream to be worth writing in place. */
export const isSmallPart = (length: number, outer: Shape): boolean =>
  sizeOf(outer) >= Math.max(MIN_PATCHED, 4 * length);

/** The fewest whole rows that hold a box and start and end on a multiple of four numbers; and the box within those. */
function rowsAround({ outer, start, shape }: Box): [rows: Box, inner: Box] {
  // The axes up to the first that the box runs along count as one.
  const along = shape.findIndex((size, axis) => size > 1 || axis === shape.length - 1);
  const [before, rest] = [outer.slice(0, along + 1), outer.slice(along + 1)];
  const first = before.reduce((row, size, axis) => row * size + start[axis], 0);
  const step = [1, 4, 2, 4][sizeOf(rest) % 4];
  const from = first - (first % step);
  const to = Math.min(Math.ceil((first + shape[along]) / step) * step, sizeOf(before));
  const rows = { outer: [sizeOf(before), ...rest], start: [from, ...rest.map(() => 0)], shape: [to - from, ...rest] };
  return [rows, { outer: rows.shape, start: [first - from, ...start.slice(along + 1)], shape: shape.slice(along) }];
}

/** Prepares to write a box in place, if it is small and nothing else holds the whole. The result does the writing. */
export function patch(whole: Node, box: Box, part: Node, hold: Hold): (() => void) | undefined {
  const [rows, inner] = rowsAround(box);
  const length = sizeOf(rows.shape);
  if (sizeOf(box.shape) === 0 || !isSmallPart(length, box.outer)) return undefined;
  const { engine } = whole.ownership;
  // Its recipe may hold the whole.
  compute(part);
  if (whole.recipe || whole.isShared || !engine.canOverwrite(whole.stored())) return undefined;
  const source = length === sizeOf(box.shape) ? part : hold(paste(hold(crop(whole, rows)), inner, part));
  return engine.overwrite(whole.stored(), rows.start[0] * sizeOf(rows.outer.slice(1)), source.stored(), hold);
}

/** Whether two boxes in one stream share an element. With no box, it is the whole stream. */
export function meet(a: Box | undefined, b: Box | undefined): boolean {
  if (!a || !b) return sizeOf((a ?? b)?.shape ?? []) > 0;
  return a.start.every(
    (start, axis) => Math.max(start, b.start[axis]) < Math.min(start + a.shape[axis], b.start[axis] + b.shape[axis]),
  );
}
