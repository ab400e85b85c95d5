// One run of a kernel, as a back end is asked for it.

import type { DType } from "../base/dtype.js";
import type { Shape } from "../base/shape.js";
import type { KernelIR } from "../ir/core/kernel.js";

/** Memory on a device. Only `overwrite` changes its contents while it is in use. */
export interface DeviceBuffer {
  /** Buffers with one key have the same format and size, so a pool may give one for another. */
  readonly key: string | number;
  readonly bytes: number;
}

interface Described {
  readonly dtype: DType;
  /** In elements, so without a vector axis. */
  readonly shape: Shape;
}

export interface BufferOperand<B = DeviceBuffer> extends Described {
  readonly kind: "buffer";
  readonly buffer: B;
}

export interface ConstantOperand extends Described {
  readonly kind: "constant";
  readonly numbers: readonly number[];
}

/** An operand with no data: an output, or a stream of which the kernel asks only the sizes. */
export interface ShapeOperand extends Described {
  readonly kind: "shape";
}

/** What fills one slot of a kernel. */
export type LaunchOperand<B = DeviceBuffer> = BufferOperand<B> | ConstantOperand | ShapeOperand;

export function bufferOperand<B>(dtype: DType, shape: Shape, buffer: B): BufferOperand<B> {
  return { kind: "buffer", dtype, shape, buffer };
}

const SCALAR: Shape = [];

export function constantOperand(dtype: DType, numbers: readonly number[]): ConstantOperand {
  return { kind: "constant", dtype, shape: SCALAR, numbers };
}

export const shapeOperand = (dtype: DType, shape = SCALAR): ShapeOperand => ({ kind: "shape", dtype, shape });

export const bufferOf = <B>(operand: LaunchOperand<B>): B | undefined =>
  operand.kind === "buffer" ? operand.buffer : undefined;

/** The buffer of a slot that the kernel reads. */
export function requireBuffer<B>(operand: LaunchOperand<B>): B {
  if (operand.kind === "buffer") return operand.buffer;
  throw new TypeError(`a kernel reads a ${operand.kind} operand as a buffer`);
}

/** The numbers of a constant that the kernel reads. */
export function requireNumbers(operand: LaunchOperand<unknown>): readonly number[] {
  if (operand.kind === "constant") return operand.numbers;
  throw new TypeError(`a kernel reads a ${operand.kind} operand as a constant`);
}

export interface Launch<B = DeviceBuffer> {
  readonly kernel: KernelIR;
  /** The domain: the elements to compute. It is not empty. */
  readonly shape: Shape;
  readonly count: number;
  /** By slot. */
  readonly operands: readonly LaunchOperand<B>[];
  /** Where to draw the one output, whose elements are texels, in place of a new buffer. */
  readonly into?: B;
  /** With `into`: the first texel to draw, and the one after the last. */
  readonly texels?: readonly [number, number];
}

/** `length` uints, the largest of which tells whether a draw failed. */
export interface Status<B = DeviceBuffer> {
  readonly buffer: B;
  readonly length: number;
}

export interface LaunchResult<B = DeviceBuffer> {
  readonly outputs: B[];
  readonly statuses: readonly Status<B>[];
}
