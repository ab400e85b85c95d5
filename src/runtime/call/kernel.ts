import type { DType } from "../../base/dtype.js";
import type { Scalar } from "../../ir/core/nodes.js";
import type { HostArray } from "../host/data.js";
import type { Stream } from "../stream.js";
import type { Precision } from "./precision.js";
import type { ScanOptions } from "./scan-call.js";

export type KernelArgument =
  number | boolean | undefined | readonly boolean[] | HostArray | Stream | { readonly [field: string]: KernelArgument };

// biome-ignore lint/suspicious/noExplicitAny: the dtype is in the kernel's text, so the result must fit any stream.
type AnyStream = Stream<any>;

/** A stream, or for a kernel with several outputs an array of them. The type allows either use. */
export type KernelResult = AnyStream &
  readonly [AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, ...AnyStream[]];

/** A parameter of a kernel. A struct has no `scalar`, `width` or `dtype`. */
export interface ParameterInfo {
  readonly name: string;
  readonly role: "constant" | "input" | "gather" | "output" | "target" | "vout" | "scatter";
  /** As it was declared, such as `float3`. */
  readonly type: string;
  readonly scalar?: Scalar;
  /** The components of a vector, or the entries of a matrix. */
  readonly width?: number;
  /** The dtype that its streams have by default. */
  readonly dtype?: DType;
  /** The axes of a gather. */
  readonly rank: number;
  /** Set on an output whose elements the kernel can `discard`, so that what it held before the call matters. */
  readonly canDiscard?: boolean;
  /** Of a struct: each of its streams or constants, and the names that lead to it. */
  readonly fields?: readonly (Required<Pick<ParameterInfo, "scalar" | "width" | "dtype">> & {
    readonly path: readonly string[];
  })[];
}

export interface Kernel {
  /** Arguments go in declared order. Outputs at the end may be left off, and are then made. */
  (...args: KernelArgument[]): KernelResult;
  /** Compiles what a call with these arguments needs, without blocking a page. It runs nothing, and changes no stream. */
  prepare(...args: KernelArgument[]): Promise<void>;
  /** The same kernel, making its outputs in this shape (less any vector axis). */
  over(shape: readonly number[]): Kernel;
  /** The same kernel, making only the rows from `start` up to `end` of this shape. Inputs hold just those rows. */
  part(shape: readonly number[], start: number, end: number): Kernel;
  /** The same kernel, with each block of `[rows, columns]` results computed together, so that they share their reads. */
  tile(shape: readonly [rows: number, columns: number]): Kernel;
  /** The same kernel, giving lazy streams that fuse into whatever uses them, where it works element by element. */
  lazy(): Kernel;
  /** The same kernel, computing with this precision. */
  precision(precision: Precision): Kernel;
  /** For a reduce kernel: the same kernel, giving the running result at every element. */
  scan(options?: ScanOptions): Kernel;
  readonly name: string;
  readonly isReduce: boolean;
  readonly parameters: readonly ParameterInfo[];
  /** The fragment shaders that it becomes for its declared dtypes, whichever back end runs it. */
  readonly glsl: string;
}
