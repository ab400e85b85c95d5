// What the text formats share.

import { formatShape, type Shape, ShapeError } from "brooklet";
import { concatenate } from "./binary.js";

const LINES_AT_ONCE = 4096;

/** The rows and columns of an array that is to be written. A vector is one column. */
export function matrixShapeOf(name: string, shape: Shape, isComplex = false): [number, number] {
  const sizes = isComplex ? shape.slice(0, -1) : shape;
  if (sizes.length >= 1 && sizes.length <= 2 && (!isComplex || shape.at(-1) === 2)) return [sizes[0], sizes[1] ?? 1];
  const axis = isComplex ? ", and a last axis of 2" : "";
  throw new ShapeError(`${name}: it takes [rows] or [rows, columns]${axis}, not ${formatShape(shape)}`);
}

/** The bytes of `head` and of `count` lines. They are joined in batches, since one string could be too long. */
export function encodeLines(head: string, count: number, lineAt: (index: number) => string): Uint8Array<ArrayBuffer> {
  const encoder = new TextEncoder();
  const parts = [encoder.encode(head)];
  for (let start = 0; start < count; start += LINES_AT_ONCE) {
    const lines = Array.from({ length: Math.min(LINES_AT_ONCE, count - start) }, (_, i) => lineAt(start + i));
    parts.push(encoder.encode(`${lines.join("\n")}\n`));
  }
  return concatenate(parts);
}
