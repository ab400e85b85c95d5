// Checks what a call passes for one slot.

import type { DType } from "../../base/dtype.js";
import { doubledAxisHint, formatShape, type Shape } from "../../base/shape.js";
import { ArgumentError, ShapeError } from "../../errors.js";
import type { Parameter } from "../../frontend/brook/signature.js";
import { ALSO_TAKEN, type Slot } from "../../ir/core/kernel.js";
import { describe, describeData, fits, type HostData, inspect, isHostArray, wantedNumber } from "../host/data.js";
import type { Hold } from "../memory/storage.js";
import { type Runtime, Stream } from "../stream.js";

/** A slot with its name for messages, such as `saxpy: 'x'`. */
export interface NamedSlot extends Omit<Slot, "role"> {
  readonly role: Parameter["role"];
  readonly what: string;
}

/** Data for a slot. `shape` is in elements. */
export interface StreamArgument {
  readonly source: Stream | HostData;
  readonly shape: Shape;
}

/** By slot. A constant, or an output that was left off, has none. */
export type StreamArguments = readonly (StreamArgument | undefined)[];

/** A matrix's numbers. It is given as `count` arrays of `width`, or as one array of them all. */
function checkMatrix(what: string, count: number, width: number, value: unknown): number[] {
  const isList = (item: unknown, length: number): item is ArrayLike<number> =>
    isHostArray(item) && item.length === length;
  const isNested = isList(value, count) && Array.from(value).every((line) => isList(line, width));
  const numbers = isNested ? (value as unknown as number[][]).flatMap((line) => [...line]) : value;
  if (isList(numbers, count * width) && Array.from(numbers).every((item) => fits(item, "float32")))
    return Array.from(numbers);
  throw new ArgumentError(
    `${what} is a matrix, so it must be ${count * width} numbers, or ${count} arrays of ${width}, but is ${describe(value)}`,
  );
}

export function checkConstant({ what, type, width, dtype, matrix }: NamedSlot, value: unknown): number[] {
  if (matrix) return checkMatrix(what, matrix[1], width, value).slice(matrix[0] * width, (matrix[0] + 1) * width);
  // `fixed` is a way to store streams; as a constant it is a float.
  const kind: DType = type === "float" ? "float32" : dtype;
  const number = (item: unknown): number => {
    if (type === "bool" ? item === true || item === false || item === 0 || item === 1 : fits(item, kind))
      return Number(item);
    const wanted = type === "bool" ? "true or false" : wantedNumber(kind);
    const hint = item instanceof Stream ? "; a parameter that takes a stream is declared with <> or []" : "";
    throw new ArgumentError(
      `${what} must ${width > 1 ? `hold ${width} values, each` : "be"} ${wanted}, but ${width > 1 ? "holds" : "is"} ${describe(item)}${hint}`,
    );
  };
  if (width === 1) return [number(value)];
  if (isHostArray(value) && value.length === width) return Array.from(value as ArrayLike<unknown>, number);
  throw new ArgumentError(`${what} must be an array of ${width} numbers, but is ${describe(value)}`);
}

function checkDTypeOf({ what, type, dtype }: NamedSlot, given: DType): void {
  if (given === dtype || ALSO_TAKEN[dtype]?.includes(given)) return;
  const hint =
    given === "uint8" && type === "float"
      ? `; or, for 0–1, declare the parameter 'fixed' or use gpu.image(source, { dtype: "float32" })`
      : "";
  throw new ArgumentError(
    `${what} needs a ${dtype} stream, but is given ${given}; convert it with astype("${dtype}")${hint}`,
  );
}

/** The shape in elements: without the last axis, if that holds a vector's components. */
function elementShape({ what, width, role, rank }: NamedSlot, shape: Shape): Shape {
  if (width > 1 && shape.at(-1) !== width) {
    throw new ShapeError(
      `${what} is a vector of ${width}, so its stream's last axis must be ${width}, but the shape is ${formatShape(shape)}`,
    );
  }
  const elements = width > 1 ? shape.slice(0, -1) : shape;
  if ((role === "gather" || role === "scatter") && elements.length !== rank) {
    const wanted = `${rank} ${rank === 1 ? "axis" : "axes"}${width > 1 ? ` and a last one of ${width}` : ""}`;
    throw new ShapeError(
      `${what} is a ${role} with ${wanted}, but its shape is ${formatShape(shape)}${doubledAxisHint(shape) || "; use reshape, or change the brackets"}`,
    );
  }
  return elements;
}

export function checkStream(runtime: Runtime, slot: NamedSlot, value: unknown, hold: Hold): StreamArgument {
  const { what, role, width } = slot;
  if (role === "vout")
    throw new ArgumentError(`${what} is a vout, whose length only the call can tell; leave it off, or pass undefined`);
  if (value instanceof Stream) {
    let source = value.check(runtime, what);
    if (value.dtype === "int64" && (role === "input" || role === "gather") && /^(u?int|double)$/.test(slot.type)) {
      source = value.narrow(slot.dtype, what, `use astype("float32"), for a float parameter`);
      hold({ release: () => source.dispose() });
    }
    checkDTypeOf(slot, source.dtype);
    return { source, shape: elementShape(slot, value.shape) };
  }
  if (role === "output")
    throw new ArgumentError(`${what} is an output, so it must be a stream or be left off, but is ${describe(value)}`);
  if (role === "scatter")
    throw new ArgumentError(`${what} is a scatter, so it must be a stream, but is ${describe(value)}`);
  if (!isHostArray(value))
    throw new ArgumentError(`${what} must be a stream or an array, but is ${describeData(value)}`);
  const source = inspect(value, what, slot.dtype === "bool" ? "uint8" : slot.dtype);
  checkDTypeOf(slot, source.dtype);
  // A flat host array has no shape of its own, so it is taken as a run of vectors.
  const [length] = source.shape;
  const isRun =
    source.shape.length === 1 && width > 1 && length % width === 0 && (length !== width || role === "gather");
  return { source, shape: elementShape(slot, isRun ? [length / width, width] : source.shape) };
}
