// What every array operation needs: its operands, their dtype and axes, and new nodes that are freed after the call.

import { computedAs, type DType, floatOf, isDouble, promoteTypes, TYPED_ARRAYS } from "../../base/dtype.js";
import { formatShape, type Shape, sizeOf } from "../../base/shape.js";
import { ArgumentError, LimitError, ShapeError } from "../../errors.js";
import { Builder } from "../../ir/core/builder.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import type { Scalar, Value } from "../../ir/core/nodes.js";
import { roundToHalf } from "../../ir/core/semantics.js";
import { computesDoubles, NO_DOUBLES } from "../../ir/passes/doubles.js";
import { describe, describeData, fits, inspect, isHostArray, wantedNumber } from "../host/data.js";
import { derive } from "../lazy/evaluate.js";
import { type ElementContext, type LazyOperation, Node, type View } from "../lazy/node.js";
import type { Hold, Storage } from "../memory/storage.js";
import { type Runtime, Stream } from "../stream.js";

/** A number or a plain array. It has no dtype, and takes that of the other operands. */
interface Weak {
  readonly node?: undefined;
  readonly shape: Shape;
  readonly numbers: readonly number[];
  readonly isBoolean?: boolean;
}

export type ArrayOperand = View | Weak;

/** A method of `Stream`, which gets the stream as its first argument, or one of `Device`. */
export type ArrayMethod = (call: MethodCall, ...args: never[]) => View;

/**
 * The dtype that operands have in common. A weak number makes int32 of bools, and widens 16 bits if it needs more. A weak
 * fraction makes floats of integers, unless `heedsFractions` is false.
 */
export function promote(operands: readonly ArrayOperand[], heedsFractions = true): DType {
  let found: DType | undefined;
  for (const { node } of operands) if (node) found = promoteTypes(found ?? "bool", node.dtype);
  if (!found) return "float32";
  let dtype = found;
  for (const operand of operands) {
    if (operand.node || operand.isBoolean) continue;
    if (dtype === "bool") dtype = "int32";
    if (heedsFractions && !operand.numbers.every(Number.isInteger)) dtype = floatOf(dtype);
    if (!operand.numbers.every((number) => fits(number, dtype))) dtype = computedAs(dtype);
  }
  return dtype;
}

const constant: LazyOperation = {
  key: "full",
  isPointwise: true,
  isFree: true,
  build: (cx) => cx.number(0, cx.type),
};

/** Whether an operation that gives a double needs arithmetic on it. */
function isArithmetic({ isPointwise, build }: LazyOperation, inputs: readonly View[]): boolean {
  if (!isPointwise) return false;
  const b = new Builder();
  const any = (type: Scalar): Value => b.phi(type);
  const result = build({
    b,
    type: "double",
    flat: () => any("int"),
    number: (_, type) => any(type),
    read: (input) => any(STORED_AS[inputs[input].node.dtype]),
  } as ElementContext);
  return computesDoubles({ body: b.finish([result]) });
}

/** One call of an array method. */
export class MethodCall {
  constructor(
    readonly runtime: Runtime,
    readonly name: string,
    readonly hold: Hold,
  ) {}

  fail(text: string, Kind: new (message: string) => Error = ArgumentError): never {
    throw new Kind(`${this.name}() ${text}`);
  }

  make(
    dtype: DType,
    shape: Shape,
    operation: LazyOperation,
    inputs: readonly View[] = [],
    numbers: readonly number[] = [],
  ): View {
    const { engine } = this.runtime;
    if (isDouble(dtype) && !engine.backend.info.doubles && isArithmetic(operation, inputs))
      this.fail(`does ${NO_DOUBLES}`, LimitError);
    if (sizeOf(shape) === 0) return this.stored(engine.zeros(dtype, 0), shape);
    return { node: this.hold(derive(this.runtime.ownership, dtype, { operation, shape, inputs, numbers })), shape };
  }

  /** Takes over a storage. */
  stored(storage: Storage, shape: Shape): View {
    const { ownership } = this.runtime;
    const node = this.hold(new Node(ownership, storage.dtype, storage));
    ownership.spiller.add(node);
    return { node, shape };
  }

  full(shape: Shape, value: unknown, dtype: DType): View {
    const number = this.number(value, dtype);
    return this.make(dtype, shape, constant, [], [dtype === "float16" ? roundToHalf(number) : number]);
  }

  number(value: unknown, dtype: DType): number {
    return fits(value, dtype)
      ? value
      : this.fail(`needs ${wantedNumber(dtype)} for ${dtype}, but is given ${describe(value)}`);
  }

  operand(value: unknown): ArrayOperand {
    if (typeof value === "number" || typeof value === "boolean")
      return { shape: [], numbers: [Number(value)], isBoolean: typeof value === "boolean" };
    if ((value as View | undefined)?.node instanceof Node) return value as View;
    const { runtime } = this;
    const what = `an operand of ${this.name}()`;
    if (value instanceof Stream)
      return { node: this.hold(Stream.nodeOf(runtime, value.check(runtime, what))), shape: value.shape };
    if (!isHostArray(value)) this.fail(`needs a stream, a number or an array, but is given ${describeData(value)}`);
    const { dtype, shape, flatten } = inspect(value, what, "float64");
    runtime.engine.requireFits(sizeOf(shape), dtype, what);
    return Array.isArray(value)
      ? { shape, numbers: [...flatten()] }
      : this.stored(runtime.engine.upload(dtype, flatten()), shape);
  }

  /** An operand on the device. A weak one takes `dtype`, and a single number becomes a uniform that fills `shape`. */
  view(operand: ArrayOperand, dtype: DType, shape = operand.shape): View {
    if (operand.node) return operand;
    if (operand.numbers.length === 1) return this.full(shape, operand.numbers[0], dtype);
    const numbers = new TYPED_ARRAYS[dtype](operand.numbers.map((number) => this.number(number, dtype)));
    return this.stored(this.runtime.engine.upload(dtype, numbers), operand.shape);
  }

  whole(value: unknown, what: string): number {
    return Number.isSafeInteger(value)
      ? (value as number)
      : this.fail(`needs a whole number for ${what}, but is given ${describe(value)}`);
  }

  /** An axis counted from the first, among `rank` axes. */
  axis(given: unknown, shape: Shape, rank = shape.length): number {
    const axis = this.whole(given, "an axis");
    if (axis < -rank || axis >= rank)
      this.fail(`is given the axis ${axis}, which is out of range for the shape ${formatShape(shape)}`, ShapeError);
    return (axis + rank) % rank;
  }

  /** One axis or several, or with none given all. */
  axes(given: unknown, shape: Shape, rank = shape.length): number[] {
    const axes = listOf(given ?? [...shape.keys()]).map((axis) => this.axis(axis, shape, rank));
    if (new Set(axes).size < axes.length)
      this.fail(`is given an axis of the shape ${formatShape(shape)} twice, in ${formatShape(axes)}`, ShapeError);
    return axes;
  }
}

export const listOf = (given: unknown): unknown[] => (isHostArray(given) ? Array.from<unknown>(given) : [given]);
