// A domain is a box inside a stream. Reading one is a lazy crop, and writing one pastes it into a copy of the whole.

import { constantOperand, shapeOperand } from "../../backend/launch.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import { pasteKernel } from "../../ir/kernels/copy.js";
import { derive, launch } from "./evaluate.js";
import { Node } from "./node.js";
import { cropped } from "./recipes.js";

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

/** Whether two boxes in one stream share an element. With no box, it is the whole stream. */
export function meet(a: Box | undefined, b: Box | undefined): boolean {
  if (!a || !b) return sizeOf((a ?? b)?.shape ?? []) > 0;
  return a.start.every(
    (start, axis) => Math.max(start, b.start[axis]) < Math.min(start + a.shape[axis], b.start[axis] + b.shape[axis]),
  );
}
