// The array methods as TypeScript sees them. The dtypes follow `promote` in method-call.ts.

import type { DType } from "../../base/dtype.js";
import type { MethodName, OperationsByMethod } from "../../ops/methods.js";
import type { Operation, PROMOTIONS } from "../../ops/operation.js";
import type { DTypeOf, HostArray, TypedArray } from "../host/data.js";
import type { Stream } from "../stream.js";

/** What an array method takes. Numbers and plain arrays are weak: they take the dtype of the streams beside them. */
export type Operand = Stream | HostArray | number | boolean;

/** One axis or several; a negative one counts from the last. */
export type Axes = number | readonly number[];

export type PadMode = "constant" | "edge" | "reflect" | "symmetric" | "wrap";

type Float = "float16" | "float32" | "float64";
type Floated<A> = A extends Float ? A : "float32";
type Computed<A> = A extends "int16" ? "int32" : A extends "uint16" ? "uint32" : A;
type Counted<A> = A extends "bool" ? "int32" : A;
/** The dtype of a product, or of a sum over some axes. */
type Word<A> = A extends "uint8" ? "uint32" : A extends "float16" ? "float32" : Counted<Computed<A>>;
type Total<A> = A extends Float ? Word<A> : "int64";

type JoinWide<A, B> = B extends A
  ? A
  : "float64" extends A | B
    ? "float64"
    : [Extract<A | B, Float>] extends [never]
      ? "int64" extends A | B
        ? "int64"
        : "float64"
      : "float32";

type Join<A, B> = A extends unknown
  ? B extends A | "bool"
    ? A
    : A extends "bool" | "uint8"
      ? B
      : B extends "uint8"
        ? A
        : JoinWide<Computed<A>, Computed<B>>
  : never;

/** The dtype of an operand that has one. */
type Own<B> = B extends { readonly dtype: infer D } ? D : B extends TypedArray ? DTypeOf<B> : never;

/** Only a literal shows whether a number has a fraction, which makes floats of integers. */
type Weakened<A, B> = B extends boolean | null | undefined
  ? A
  : number extends B
    ? Counted<A> | Floated<A>
    : B extends number
      ? `${B}` extends `${bigint}`
        ? Counted<A>
        : Floated<A>
      : Counted<A> | Floated<A>;

type With<A, B> = B extends unknown ? ([Own<B>] extends [never] ? Weakened<A, B> : Join<A, Own<B>>) : never;

type Both<A, B> = [Own<A>] extends [never] ? ([Own<B>] extends [never] ? "float32" : With<Own<B>, A>) : With<Own<A>, B>;

type Of<A> = Stream<Extract<A, DType>>;

/** Methods find the dtype through `this`, which keeps a `Stream<"int32">` assignable to a `Stream`. */
interface Self<A> {
  readonly dtype: A;
}

type Entry = Pick<Operation, "promotion" | "keepsMasks">;

type Kept<Rule, A, KeepsMasks> = Rule extends { readonly least: "bool" } ? A : true extends KeepsMasks ? A : Counted<A>;

/** The dtype of an operation's result, where its operands have the common dtype `A`. */
type ResultOf<E extends Entry, A, Rule = (typeof PROMOTIONS)[E["promotion"]]> = Rule extends {
  readonly givesBool: true;
}
  ? "bool"
  : Rule extends { readonly least: "float" }
    ? Floated<A>
    : Exclude<Kept<Rule, Computed<A>, E["keepsMasks"]>, Rule extends { readonly takesFloats: false } ? Float : never>;

/** The method of an operation, by how many operands it has. */
interface ElementwiseMethod<E extends Entry> {
  1: <A extends DType>(this: Self<A>) => Of<ResultOf<E, A>>;
  2: <A extends DType, B extends Operand>(this: Self<A>, other: B) => Of<ResultOf<E, With<A, B>>>;
  3: <A extends DType, B extends Operand, C extends Operand>(
    this: Self<A>,
    second: B,
    third: C,
  ) => Of<ResultOf<E, With<With<A, B>, C>>>;
}

type Elementwise = {
  [Name in Exclude<MethodName, "clip">]: ElementwiseMethod<OperationsByMethod[Name]>[OperationsByMethod[Name]["arity"]];
};

type ReduceOptions<D, More> = { readonly keepdims?: boolean; readonly dtype?: D } & More;

/**
 * `keepdims` leaves the reduced axes in the shape, with size 1, and `true` is short for it. `dtype` is that of the result.
 * An integer sum or product wraps in one that is given, and is otherwise exact or an error.
 */
type Reducing<D, More = unknown> =
  | [axis?: Axes | null, options?: boolean | ReduceOptions<D, More>]
  | [options: ReduceOptions<D, More & { readonly axis?: Axes | null }>];

/** The dtype that was asked for, or else the usual one. */
type Asked<D, Usual> = Of<[D] extends [never] ? Usual : NoInfer<D>>;

type Statistic<More> = <A extends DType, D extends DType = never>(
  this: Self<A>,
  ...args: Reducing<D, More>
) => Asked<D, Floated<A>>;

export interface TakeOptions {
  /** For an index that is out of range: "raise", the default, is an error, and "clip" gives the nearest element. */
  readonly mode?: "raise" | "clip";
}

/** A number for the first axis, or one for each; `null` leaves it open. */
type Bounds = number | null | readonly (number | null | undefined)[];

type Joining = <A extends DType, B extends Operand>(
  this: Self<A>,
  others: B | readonly B[],
  axis?: number,
) => Of<With<A, B>>;

/** NumPy's operations on a stream. All but the reductions are lazy, and fuse. */
export interface StreamArrays
  extends Elementwise,
    Record<"concatenate" | "stack", Joining>,
    Record<
      "min" | "max",
      <A extends DType, D extends DType = never>(this: Self<A>, ...args: Reducing<D>) => Asked<D, A>
    >,
    Record<"var" | "std", Statistic<{ ddof?: number }>>,
    Record<"argmin" | "argmax", <D extends DType = never>(...args: Reducing<D>) => Asked<D, "int32">>,
    Record<"any" | "all", <D extends DType = never>(...args: Reducing<D>) => Asked<D, "bool">> {
  mean: Statistic<unknown>;
  /** Integers give int64 when no axis is left, and otherwise 32 bits. */
  sum<A extends DType>(this: Self<A>): Of<Total<A>>;
  sum<A extends DType, D extends DType = never>(this: Self<A>, ...args: Reducing<D>): Asked<D, Total<A> | Word<A>>;
  prod<A extends DType, D extends DType = never>(this: Self<A>, ...args: Reducing<D>): Asked<D, Word<A>>;
  /** The same numbers, computed now. Unless the mask is true everywhere, reading them is a `CheckError` with the message. */
  assert<A extends DType>(this: Self<A>, mask: Operand, message: string): Stream<A>;
  /** Integers in a dtype that they are checked to fit. @internal */
  narrow<D extends DType>(dtype: D, what: string, cure: string): Stream<D>;
  /** Keeps the numbers between two bounds, of which either may be `null`. NaN stays NaN. */
  clip<A extends DType, Low extends Operand | null, High extends Operand | null = null>(
    this: Self<A>,
    low: Low,
    high?: High,
  ): Of<Counted<Computed<With<With<A, Low>, High>>>>;
  /** `yes` where this mask is not 0, and `no` elsewhere. */
  where<Yes extends Operand, No extends Operand>(yes: Yes, no: No): Of<Both<Yes, No>>;
  /** NumPy's `x[start:end:step]`. Negative indices count from the end. Unlike a domain, the result is no alias. */
  slice<A extends DType>(this: Self<A>, start?: Bounds, end?: Bounds, step?: Bounds): Stream<A>;
  /** Axis i of the result is `axes[i]`. By default the axes are reversed. */
  transpose<A extends DType>(this: Self<A>, axes?: readonly number[]): Stream<A>;
  flip<A extends DType>(this: Self<A>, axis?: Axes | null): Stream<A>;
  /** Shifts toward higher indices, and around. With no axis, it shifts the numbers in row-major order. */
  roll<A extends DType>(this: Self<A>, shift: number | readonly number[], axis?: Axes | null): Stream<A>;
  /** `width` is a number, `[before, after]`, or such a pair for each axis. */
  pad<A extends DType>(
    this: Self<A>,
    width: number | readonly number[] | readonly (readonly number[])[],
    mode?: PadMode,
    value?: number,
  ): Stream<A>;
  /** A negative index counts from the end. One that is out of range is an error: for a stream of them, at the read. */
  take<A extends DType>(
    this: Self<A>,
    indices: Stream | HostArray | number,
    ...rest: [axis?: number | null, options?: TakeOptions] | [options: TakeOptions]
  ): Stream<A>;
  flatten<A extends DType>(this: Self<A>): Stream<A>;
  broadcastTo<A extends DType>(this: Self<A>, shape: readonly number[]): Stream<A>;
  squeeze<A extends DType>(this: Self<A>, axis?: Axes | null): Stream<A>;
  expandDims<A extends DType>(this: Self<A>, axis: Axes): Stream<A>;
}

type UpToThree<Last extends unknown[]> =
  [number, ...Last] | [number, number, ...Last] | [number, number, number, ...Last];

/** NumPy's functions on a device. All are lazy, and fuse. */
export interface DeviceArrays
  extends Record<"concatenate" | "stack", <B extends Operand>(parts: readonly B[], axis?: number) => Of<Both<B, B>>> {
  /** From `start` up to but not including `stop`: int32 if `start` and `step` are whole, and otherwise float32. */
  arange(stop: number): Stream<"int32">;
  arange<Start extends number, Step extends number = 1>(
    start: Start,
    stop: number,
    step?: Step,
  ): Of<With<With<"int32", Start>, Step>>;
  arange<D extends DType>(...args: UpToThree<[dtype: D]>): Stream<D>;
  /** `count` evenly spaced numbers, 50 by default, with both ends among them. */
  linspace<D extends DType = "float32">(start: number, stop: number, count?: number, dtype?: D): Stream<D>;
  /** Ones on the diagonal that is `offset` above the main one, and zeros elsewhere. */
  eye(rows: number, columns?: number, offset?: number): Stream<"float32">;
  eye<D extends DType>(...args: UpToThree<[dtype: D]>): Stream<D>;
  full<D extends DType = "float32">(shape: readonly number[], value: number, dtype?: D): Stream<D>;
  ones<D extends DType = "float32">(shape: readonly number[], dtype?: D): Stream<D>;
  /** `yes` where the mask `condition` is not 0, and `no` elsewhere. */
  where<Yes extends Operand, No extends Operand>(condition: Operand, yes: Yes, no: No): Of<Both<Yes, No>>;
}
