// The type of `t`, and of what `gpu.trace` takes.

import type { DType } from "../../base/dtype.js";
import type { Scalar } from "../../ir/core/nodes.js";
import type {
  Beside,
  Chosen,
  Integer,
  Narrower,
  Numeric,
  Others,
  Promoted,
  Result,
  ScalarOf,
  Signatures,
  Tag,
  Traced,
  TracedOperand,
  TracedParameter,
  Unknown,
  Untyped,
  Var,
  Widest,
  Width,
  WidthOf,
} from "./types.js";

declare const STORED: unique symbol;

interface Stored<D> {
  readonly [STORED]: D;
}

/** Converts a value, or makes a vector from its parts. In the types of `gpu.trace`, it declares a parameter. */
type Conversion<S, W, Extra = unknown> = (
  ...parts: W extends 1
    ? [TracedOperand]
    : [TracedOperand<Scalar, 1 | AtLeast<W>>] | [TracedOperand, TracedOperand, ...TracedOperand[]]
) => Traced<S, W> & Extra;

type AtLeast<W> = W extends 2 ? 2 | 3 | 4 : W extends 3 ? 3 | 4 : 4;

type Family<Name extends string, S, Extra = unknown> = {
  readonly [W in Width as W extends 1 ? Name : `${Name}${W}`]: Conversion<S, W, Extra>;
};

/** Such as `t.float2`; or `undefined`, to take the type from the argument. */
export type Declaration = ((...parts: never) => Tag) | undefined;
export type Declarations = readonly Declaration[];

type ParameterOf<D> = D extends (...parts: never) => Tag<infer S, infer W> ? TracedParameter<S, W> : Untyped;
export type Declared<Types extends Declarations> = { -readonly [I in keyof Types]: ParameterOf<Types[I]> };

/** What the callback of a reduce kernel must return. */
export type Joined<D> = D extends (...parts: never) => Tag<infer S, infer W>
  ? TracedOperand<Narrower<S>, W | 1>
  : TracedOperand;
export type Returned = TracedOperand | readonly [TracedOperand] | readonly TracedOperand[];

interface DTypes extends Record<Scalar, DType> {
  float: "float32";
  double: "float64";
  int: "int32";
  uint: "uint32";
  bool: "bool";
}

/** The dtype of the stream that a returned value makes. */
export type StoredAs<X> =
  X extends Stored<infer D extends DType> ? D : 0 extends 1 & ScalarOf<X> ? DType : DTypes[Settled<X> & Scalar];

/** A plain number that is stored is a float. */
type Settled<X> = X extends number ? "float" : ScalarOf<X>;

type Functions = {
  readonly [K in keyof Signatures]: <
    const X extends TracedOperand<Signatures[K]["takes"]>,
    const A extends Others<K, WidthOf<X>>,
  >(
    x: X,
    ...others: A
  ) => Result<K, X | A[number]>;
};

type Index = TracedOperand<Numeric, 1>;
type Counter<X> = Traced<Promoted<"int" | ScalarOf<X>>>;
type Body<Args extends unknown[] = []> = (...args: Args) => void;

interface LocalArray<S, W> {
  readonly length: number;
  /** An index that is out of range is an error when the result is read. */
  at(index: Index): Traced<S, W>;
  set(index: Index, value: TracedOperand<Narrower<S>, W | 1>): void;
}

export interface Toolkit
  extends Functions,
    Family<"float", "float">,
    Family<"double", "double">,
    Family<"int", "int">,
    Family<"uint", "uint">,
    Family<"bool", "bool">,
    Family<"half", "float", Stored<"float16">>,
    Family<"fixed", "float", Stored<"uint8">> {
  /** A variable of its first value's type. A plain number makes a float. */
  var<X extends TracedOperand>(value: X): Var<Settled<X>, WidthOf<X>>;
  /** A variable that holds several values, which a traced index can choose from. */
  array<const X extends TracedOperand>(
    values: readonly X[],
  ): LocalArray<[X] extends [number] ? "float" : Promoted<ScalarOf<X>>, Widest<WidthOf<X>>>;
  if(condition: Tag<"bool", 1>, then: Body, otherwise?: Body): void;
  /** Counts from `start`, or 0, up to but not including `end`. */
  for(end: Index, body: Body<[Traced<"int">]>): void;
  for<const X extends Index>(start: X, end: Index, body: Body<[Counter<X>]>): void;
  for<const X extends Index, const By extends number>(
    start: X,
    end: Index,
    step: By,
    body: Body<[Counter<X | By>]>,
  ): void;
  while(condition: true | (() => Tag<"bool", 1>), body: Body): void;
  break(): void;
  continue(): void;
  select<C extends Tag<"bool">, const A extends Beside<Scalar, WidthOf<C>>, const B extends Beside<Scalar, WidthOf<A>>>(
    condition: C,
    yes: A,
    no: B,
  ): Chosen<A | B, WidthOf<C>>;
  where: Toolkit["select"];
  /** The fraction and the whole part. */
  modf<S extends "float" | "double", W>(x: Tag<S, W>): [Traced<S, W>, Traced<S, W>];
  /** The fraction and the exponent. */
  frexp<W>(x: Tag<"float", W>): [Traced<"float", W>, Traced<"int", W>];
  /** Of the output element. `.x` is the last axis. */
  position(): Traced<"int", 4>;
  /** Of a stream, or of the output. `.x` is the last axis. */
  shape(stream?: Pick<TracedParameter<Unknown, Unknown>, "at">): Traced<"int", 4>;
  /** A stream or array from outside the callback, as if it were an argument of every call. */
  stream<D extends Declaration = undefined>(
    data: { readonly shape: unknown } | ArrayLike<unknown>,
    type?: D,
  ): ParameterOf<D>;
  /** In [0, 1): a function of the seed, the draw's number `n` and the position. */
  random<const A extends TracedOperand<Integer>, const B extends TracedOperand<Integer> = 0>(
    seed: A,
    n?: B,
  ): Traced<"float", Widest<WidthOf<A | B>>>;
  randomNormal: Toolkit["random"];
  /** Prints when the kernel runs on the CPU back end. */
  printf(format: string, ...values: TracedOperand[]): void;
}
