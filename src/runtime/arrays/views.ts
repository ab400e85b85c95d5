// Operations that only move numbers. Each maps the indices of its result to those of its input, so they all fuse.

import type { DType } from "../../base/dtype.js";
import {
  broadcastShapes,
  doubledAxisHint,
  formatShape,
  type Shape,
  sameShape,
  sizeAt,
  sizeOf,
} from "../../base/shape.js";
import { times } from "../../base/times.js";
import { ShapeError } from "../../errors.js";
import { clampIndex, isInside } from "../../ir/core/address.js";
import type { Value } from "../../ir/core/nodes.js";
import { checkShape, describe } from "../host/data.js";
import { compute } from "../lazy/evaluate.js";
import type { ElementContext, View } from "../lazy/node.js";
import { converted } from "../lazy/recipes.js";
import { type ArrayOperand, listOf, type MethodCall, promote } from "./method-call.js";

export const shaped = ({ node }: View, shape: Shape): View => ({ node, shape });

export const flatten = (x: View): View => shaped(x, [sizeOf(x.shape)]);

export function cast(call: MethodCall, x: View, dtype: DType): View {
  return x.node.dtype === dtype ? x : call.make(dtype, x.shape, converted(x, dtype).operation, [x]);
}

/** Stores `x` now, so that the long code of its doubles goes into one shader, and not into each that reads it. */
export function computed(x: View): View {
  compute(x.node);
  return x;
}

/** `key` must hold all that `build` depends on, but for ranks and `numbers`. */
export function move(
  call: MethodCall,
  inputs: View[],
  shape: Shape,
  key: string,
  numbers: number[],
  build: (cx: ElementContext, indices: readonly Value[]) => Value,
): View {
  const isFree = key.startsWith("broadcast");
  const operation = { key, isPointwise: false, isFree, build: (cx: ElementContext) => build(cx, cx.indices()) };
  return call.make(inputs[0].node.dtype, shape, operation, inputs, numbers);
}

export function commonShape(call: MethodCall, operands: readonly ArrayOperand[]): Shape {
  const shapes = operands.map(({ shape }) => shape);
  const common = broadcastShapes(...shapes);
  if (common) return common;
  // A batch of square matrices has a doubled axis too, so the hint needs the image to be among the operands.
  const hint = shapes.map((a) => (shapes.some((b) => sameShape(a.slice(0, 3), b)) ? doubledAxisHint(a) : "")).join("");
  return call.fail(`cannot broadcast the shapes ${shapes.map(formatShape).join(" and ")} together${hint}`, ShapeError);
}

/** Broadcasts to a shape that has been checked to allow it. */
export function broadcast(call: MethodCall, x: View, shape: Shape): View {
  if (sizeOf(x.shape) === sizeOf(shape)) return shaped(x, shape);
  const kept = [...shape.keys()].filter((axis) => sizeAt(x.shape, shape.length - 1 - axis) !== 1);
  const input = shaped(
    x,
    kept.map((axis) => shape[axis]),
  );
  return move(call, [input], shape, `broadcast ${kept}`, [], (cx, indices) =>
    cx.read(
      0,
      kept.map((axis) => indices[axis]),
    ),
  );
}

function broadcastTo(call: MethodCall, x: View, given: unknown): View {
  const shape = checkShape(given, "the shape for broadcastTo()");
  if (
    x.shape.some((size, axis) => size !== 1 && size !== shape.at(axis - x.shape.length)) ||
    x.shape.length > shape.length
  )
    call.fail(`cannot broadcast the shape ${formatShape(x.shape)} to ${formatShape(shape)}`, ShapeError);
  return broadcast(call, x, shape);
}

function transpose(call: MethodCall, x: View, given?: unknown): View {
  const axes = call.axes(given ?? [...x.shape.keys()].reverse(), x.shape);
  if (axes.length < x.shape.length)
    call.fail(`needs every axis of the shape ${formatShape(x.shape)}, but is given ${formatShape(axes)}`, ShapeError);
  const shape = axes.map((axis) => x.shape[axis]);
  return move(call, [x], shape, `transpose ${axes}`, [], (cx, indices) =>
    cx.read(
      0,
      axes.map((_, axis) => indices[axes.indexOf(axis)]),
    ),
  );
}

/** Slices each axis by Python's rules. */
function slice(call: MethodCall, x: View, from: unknown, to: unknown, by: unknown): View {
  const [starts, ends, steps] = [from, to, by].map((given) => listOf(given ?? []));
  if (Math.max(starts.length, ends.length, steps.length) > x.shape.length)
    call.fail(`is given more axes than the shape ${formatShape(x.shape)} has`, ShapeError);
  const numbers: number[] = [];
  // Steps of one are part of the code, so that neighbours share their fetches.
  const kinds: ("whole" | "forward" | "backward" | "strided")[] = [];
  const shape = x.shape.map((size, axis) => {
    const step = call.whole(steps[axis] ?? 1, "a step") || call.fail("needs a step other than 0");
    const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
    const bound = (index: unknown, open: number): number => {
      if (index === undefined || index === null) return open;
      const at = call.whole(index, "an index");
      return Math.min(Math.max(at < 0 ? at + size : at, low), high);
    };
    const start = bound(starts[axis], step > 0 ? low : high);
    const count = Math.max(0, Math.ceil((bound(ends[axis], step > 0 ? high : low) - start) / step));
    numbers.push(start, step | 0);
    if (step === 1) kinds.push(count === size ? "whole" : "forward");
    else kinds.push(step === -1 ? "backward" : "strided");
    return count;
  });
  if (kinds.every((kind) => kind === "whole")) return x;
  return move(call, [x], shape, `slice ${kinds}`, numbers, ({ b, read, number }, indices) =>
    read(
      0,
      indices.map((index, axis) => {
        const kind = kinds[axis];
        if (kind === "whole") return index;
        const distance = kind === "strided" ? b.op("mul", index, number(2 * axis + 1, "int")) : index;
        return b.op(kind === "backward" ? "sub" : "add", number(2 * axis, "int"), distance);
      }),
    ),
  );
}

function flip(call: MethodCall, x: View, given?: unknown): View {
  const axes = call.axes(given, x.shape);
  return slice(
    call,
    x,
    null,
    null,
    x.shape.map((_, axis) => (axes.includes(axis) ? -1 : 1)),
  );
}

const modulo = (x: number, size: number): number => ((x % size) + size) % size;

function roll(call: MethodCall, x: View, shift: unknown, given?: unknown): View {
  if (given === undefined || given === null) return shaped(roll(call, flatten(x), shift, 0), x.shape);
  const axes = call.axes(given, x.shape);
  const shifts = listOf(shift);
  if (shifts.length !== 1 && shifts.length !== axes.length)
    call.fail(`is given ${shifts.length} shifts for the axes ${formatShape(axes)}`);
  const numbers = axes.map((axis, i) => modulo(call.whole(shifts[i % shifts.length], "a shift"), x.shape[axis]));
  return move(call, [x], x.shape, `roll ${axes}`, numbers, ({ b, read, number, sizes }, indices) =>
    read(
      0,
      indices.map((index, axis) => {
        if (!axes.includes(axis)) return index;
        const moved = b.op("sub", index, number(axes.indexOf(axis), "int"));
        return b.select(b.op("lt", moved, 0), b.op("add", moved, sizes()[axis]), moved);
      }),
    ),
  );
}

const MODES = ["constant", "edge", "wrap", "symmetric", "reflect"];

function pad(call: MethodCall, x: View, width: unknown, givenMode?: string, givenValue?: unknown): View {
  const [mode, value] = [givenMode ?? "constant", givenValue ?? 0];
  if (mode !== "constant" && value !== 0) call.fail(`takes a value only in the mode "constant"`);
  if (!MODES.includes(mode)) call.fail(`needs one of the modes ${MODES.join(", ")}, but is given ${describe(mode)}`);
  const pairs = Array.isArray(listOf(width)[0]) ? listOf(width) : [width];
  if (pairs.length !== 1 && pairs.length !== x.shape.length)
    call.fail(`is given widths for ${pairs.length} axes, but the shape is ${formatShape(x.shape)}`, ShapeError);
  const numbers: number[] = [];
  const shape = x.shape.map((size, axis) => {
    const pair = checkShape(listOf(pairs[axis % pairs.length]), "the widths for pad()");
    const [before, after = before] = pair;
    if (pair.length < 1 || pair.length > 2)
      call.fail(`needs widths as [before, after], but is given ${formatShape(pair)}`);
    if (size === 0 && before + after > 0 && mode !== "constant")
      call.fail(`cannot extend an empty axis of the shape ${formatShape(x.shape)} in the mode "${mode}"`, ShapeError);
    const period = mode === "wrap" ? size : mode === "reflect" ? Math.max(2 * size - 2, 1) : 2 * size;
    numbers.push(before, period, modulo(-before, period));
    return before + size + after;
  });
  const { dtype } = x.node;
  const filler = call.full([], value, dtype);
  if (sizeOf(x.shape) === 0) return call.full(shape, value, dtype);
  const grown = [...shape.keys()].filter((axis) => shape[axis] > x.shape[axis]);
  if (grown.length === 0) return x;
  return move(call, [x, filler], shape, `pad ${mode} ${grown}`, numbers, ({ b, read, number, sizes }, indices) => {
    const inner = indices.map((index, axis) => {
      if (!grown.includes(axis)) return index;
      const [before, period, offset] = times(3, (i) => number(3 * axis + i, "int"));
      const size = sizes(0)[axis];
      const moved = b.op("sub", index, before);
      if (mode === "constant") return moved;
      if (mode === "edge") return clampIndex(b, moved, size);
      const phase = b.op("rest", b.op("add", index, offset), period);
      const back = b.op("sub", b.op("sub", period, phase), Number(mode === "symmetric"));
      return mode === "wrap" ? phase : b.select(b.op("lt", phase, size), phase, back);
    });
    const found = read(0, inner);
    if (mode !== "constant") return found;
    const isFound = isInside(
      b,
      grown.map((axis) => inner[axis]),
      (i) => sizes(0)[grown[i]],
    );
    return b.select(isFound, found, read(1, []));
  });
}

/** Joins halves, so that fusion can be cut anywhere, and no number is copied more than a few times. */
function chain(call: MethodCall, parts: View[], axis: number): View {
  if (parts.length === 1) return parts[0];
  const half = parts.length >> 1;
  const inputs = [parts.slice(0, half), parts.slice(half)].map((some) => chain(call, some, axis));
  const shape = inputs[0].shape.with(axis, inputs[0].shape[axis] + inputs[1].shape[axis]);
  return move(call, inputs, shape, `join ${axis}`, [], ({ b, read, sizes }, indices) => {
    const later = b.op("sub", indices[axis], sizes(0)[axis]);
    return b.select(b.op("lt", later, 0), read(0, indices), read(1, indices.with(axis, later)));
  });
}

/** Does `concatenate`, or `stack` if the axis `isNew`. */
export function joined(call: MethodCall, list: unknown, along: unknown, isNew: boolean): View {
  if (!Array.isArray(list) || list.length === 0) call.fail(`needs a list of streams, but is given ${describe(list)}`);
  const given = Array.from(list, (part) => call.operand(part));
  const first = given[0].shape;
  const axis = call.axis(along ?? 0, first, first.length + Number(isNew));
  const dtype = promote(given);
  const parts = given.map((operand) => {
    const { shape } = operand;
    if (shape.length !== first.length || shape.some((size, i) => size !== first[i] && (isNew || i !== axis)))
      call.fail(`cannot join the shapes ${formatShape(first)} and ${formatShape(shape)} on axis ${axis}`, ShapeError);
    return shaped(cast(call, call.view(operand, dtype), dtype), isNew ? shape.toSpliced(axis, 0, 1) : shape);
  });
  const filled = parts.filter(({ shape }) => shape[axis] > 0);
  return filled.length > 0 ? chain(call, filled, axis) : parts[0];
}

/** A plain array is a list of operands, unless it holds numbers. */
const after = (x: View, others: unknown): unknown[] =>
  Array.isArray(others) && typeof others[0] !== "number" ? [x, ...others] : [x, others];

function squeeze(call: MethodCall, x: View, given?: unknown): View {
  const { shape } = x;
  const axes = call.axes(given ?? [...shape.keys()].filter((axis) => shape[axis] === 1), shape);
  if (axes.some((axis) => shape[axis] !== 1))
    call.fail(`can remove only axes of size 1, but is given ${formatShape(axes)} of ${formatShape(shape)}`, ShapeError);
  return shaped(
    x,
    shape.filter((_, axis) => !axes.includes(axis)),
  );
}

function expandDims(call: MethodCall, x: View, given: unknown): View {
  const list = listOf(given);
  const axes = call.axes(list, x.shape, x.shape.length + list.length).sort((a, b) => a - b);
  return shaped(
    x,
    axes.reduce((shape, axis) => shape.toSpliced(axis, 0, 1), x.shape),
  );
}

export const VIEWS = {
  ...{ broadcastTo, transpose, slice, flip, roll, pad, squeeze, expandDims },
  flatten: (_: MethodCall, x: View) => flatten(x),
  concatenate: (call: MethodCall, x: View, others: unknown, axis: unknown) =>
    joined(call, after(x, others), axis, false),
  stack: (call: MethodCall, x: View, others: unknown, axis: unknown) => joined(call, after(x, others), axis, true),
};
