import { constantOperand, shapeOperand } from "../../backend/launch.js";
import { memo } from "../../base/memo.js";
import { formatShape, type Shape, sameShape, sizeOf } from "../../base/shape.js";
import { ArgumentError, ShapeError } from "../../errors.js";
import type { Entry } from "../../frontend/brook/entry.js";
import { type KernelIR, STORED_IN } from "../../ir/core/kernel.js";
import { copyKernel } from "../../ir/kernels/copy.js";
import { makeShift } from "../../ir/kernels/scan.js";
import { scanAxis } from "../collectives/scan.js";
import { describe } from "../host/data.js";
import { storedOperand } from "../launch/operands.js";
import { compute, launch } from "../lazy/evaluate.js";
import { FusionGraph } from "../lazy/graph.js";
import type { Argument } from "../lazy/node.js";
import type { Hold, Storage } from "../memory/storage.js";
import { type Runtime, Stream } from "../stream.js";
import { checkConstant } from "./arguments.js";
import type { KernelArgument } from "./kernel.js";
import { pick } from "./structs.js";

export interface ScanOptions {
  /** An axis of the elements, so not that of a vector's components. The default is 0, and -1 is the last. */
  readonly axis?: number;
  /** Leaves each element out of its own result. It needs `initial`. */
  readonly exclusive?: boolean;
  /** The first result of an exclusive scan, which the elements are then combined with. */
  readonly initial?: KernelArgument;
  /** A number for each element. The scan starts again wherever it is not 0. */
  readonly segments?: Stream;
}

/** Checks what can be checked without the kernel's types, and gives a copy. @internal */
export function checkScanOptions(kernel: string, options: ScanOptions): ScanOptions {
  const what = `the scan with ${kernel}`;
  if (typeof options !== "object" || options === null)
    throw new ArgumentError(`the options of ${what} must be an object, but are ${describe(options)}`);
  const { axis, exclusive = false, initial, segments, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown) throw new ArgumentError(`${what} has no option '${unknown}'`);
  if (exclusive !== (initial !== undefined))
    throw new ArgumentError(`${what} takes 'exclusive: true' and its first result, 'initial', only together`);
  if (segments !== undefined && !(segments instanceof Stream))
    throw new ArgumentError(`the segments of ${what} must be a stream, but are ${describe(segments)}`);
  return { axis, exclusive, initial, segments };
}

const cached = memo<KernelIR>();

/** Checks and runs the scans of one reduce kernel, with one set of options. @internal */
export class ScanCall {
  readonly #what: string;
  readonly #axis: number;
  readonly #segments?: Stream;
  /** By slot. */
  readonly #initial: number[][] = [];

  constructor(
    readonly runtime: Runtime,
    readonly entry: Entry,
    options: ScanOptions,
  ) {
    const { ir, parameters } = entry;
    this.#what = `the scan with ${ir.name}`;
    const { axis = 0, exclusive, initial, segments } = options;
    this.#axis = axis;
    this.#segments = segments;
    for (const { path, slot } of parameters.flatMap(({ role, parts }) =>
      exclusive && role === "input" ? parts : [],
    )) {
      const what = `${ir.name}: '${["initial", ...path].join(".")}'`;
      this.#initial[slot] = checkConstant({ ...ir.slots[slot], what }, pick(initial, path, what));
    }
  }

  /** The results, by slot. */
  run(given: readonly Argument[], shape: Shape, hold: Hold): Storage[] {
    const { engine } = this.runtime;
    const { ir } = this.entry;
    const axis = this.#check(given, shape);
    const starts = this.#segments ? [this.#starts(this.#segments, hold)] : [];
    const operands = given.map((operand, slot) => {
      // A fragment reads many elements, and each would need the indices of an expression that asks for them.
      if (!this.#initial[slot]) {
        if (operand.kind !== "lazy") return operand;
        if (operand.node.recipe && FusionGraph.of([operand]).usesAxes) compute(operand.node);
        return operand.node.as(operand.shape);
      }
      const dtype = STORED_IN[ir.slots[slot].type];
      const shift = cached(ir, `${slot} ${shape.length} ${axis} ${starts.length}`, () =>
        makeShift(ir.slots[slot], shape.length, shape.length - 1 - axis, starts.length > 0),
      );
      const own = [constantOperand(dtype, this.#initial[slot]), operand, shapeOperand(dtype), ...starts];
      return storedOperand(hold(launch(engine, shift, shape, own)[0]), shape);
    });
    const storages =
      sizeOf(shape) === 0
        ? launch(engine, ir, shape, operands)
        : scanAxis(engine, ir, operands, shape, axis, starts[0]);
    for (const storage of storages) hold(storage);
    const results: Storage[] = [];
    for (const [slot, { role }] of ir.slots.entries())
      if (role === "output") results[slot] = storages.shift() as Storage;
    return results;
  }

  /** The segment flags as a stored int32 stream, so that every level of every scan can use the same programs. */
  #starts(segments: Stream, hold: Hold): Argument {
    const { shape } = segments;
    const flags = hold(Stream.nodeOf(this.runtime, segments)).as(shape);
    if (flags.dtype === "int32" && flags.kind !== "lazy") return flags;
    return storedOperand(
      hold(launch(this.runtime.engine, copyKernel("bool"), shape, [flags, shapeOperand("int32")])[0]),
      shape,
    );
  }

  /** Gives the axis, counted from the first. */
  #check(operands: readonly Argument[], shape: Shape): number {
    const requireShape = (what: string, given: Shape): void => {
      if (!sameShape(given, shape))
        throw new ShapeError(
          `${what} has the shape ${formatShape(given)}, but ${this.#what} runs over ${formatShape(shape)}`,
        );
    };
    for (const [slot, { role, name }] of this.entry.ir.slots.entries())
      if (role === "input") requireShape(`'${name}'`, operands[slot].shape);
    if (this.#segments) requireShape("'segments'", this.#segments.check(this.runtime, "'segments'").shape);
    const axis = this.#axis;
    if (Number.isInteger(axis) && axis >= -shape.length && axis < shape.length)
      return (axis + shape.length) % shape.length;
    throw new ShapeError(
      `${this.#what} is along the axis ${describe(axis)}, which the shape ${formatShape(shape)} lacks`,
    );
  }
}
