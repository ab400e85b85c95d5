// The types of traced values, as the editor sees them. A value whose type only the call can tell has `any` for it.

import type { Scalar } from "../../ir/core/nodes.js";
import type { MethodName, OperationsByMethod } from "../../ops/methods.js";
import type { Operation, PROMOTIONS, PromotionName } from "../../ops/operation.js";

export type Width = 1 | 2 | 3 | 4;
export type Integer = "int" | "uint";
export type Numeric = Integer | "float" | "double";
// biome-ignore lint/suspicious/noExplicitAny: it must fit every type.
export type Unknown = any;

declare const TYPE: unique symbol;

export interface Tag<S = Scalar, W = Width> {
  readonly [TYPE]: readonly [S, W];
}

/** A traced value or a JavaScript one. */
export type TracedOperand<S = Scalar, W = Width> =
  Tag<S, W> | (S extends "bool" ? boolean : never) | (S extends Numeric ? number : never);

type IsUnknown<T> = 0 extends 1 & T ? true : false;

/** A whole number takes the type of the other operands, so it adds nothing. */
export type ScalarOf<X> =
  X extends Tag<infer S>
    ? S
    : X extends null | undefined
      ? never
      : X extends boolean
        ? "bool"
        : `${X & number}` extends `${string}.${string}`
          ? "float"
          : never;

export type WidthOf<X> = X extends Tag<Scalar, infer W> ? W : 1;

type Highest<S, Ranks> = Ranks extends [infer First, ...infer Rest]
  ? First extends S
    ? First
    : Highest<S, Rest>
  : never;

/** The type that a mix of scalars is computed in. Numbers alone have none yet. */
export type Promoted<S> = [S] extends [never]
  ? Unknown
  : IsUnknown<S> extends true
    ? Unknown
    : Highest<S, ["double", "float", "uint", "int", "bool"]>;

export type Widest<W> = IsUnknown<W> extends true ? Unknown : Highest<W, [4, 3, 2, 1]>;

/** The scalar types that a variable of `S` can hold. */
export type Narrower<S> = S extends "double"
  ? Numeric
  : S extends "float"
    ? Integer | "float"
    : S extends "uint"
      ? Integer
      : S;

/** What can be combined with a value of width `W`. */
export type Beside<S, W> = TracedOperand<S, W extends 1 ? Width : W | 1>;

/** The scalars that an operation takes, by its promotion. */
type Takes<Rule extends PromotionName, LacksDoubles> = Rule extends "equality" | "logical"
  ? Scalar
  : Rule extends "bitwise"
    ? Integer | "bool"
    : Rule extends "integer" | "shift"
      ? Integer
      : true extends LacksDoubles
        ? Integer | "float"
        : Numeric;

/** What a traced function takes and gives. */
interface Signature<Accepted, Arity, Least, Gives> {
  /** The scalar types of its operands. */
  takes: Accepted;
  arity: Arity;
  /** It computes in the operands' common type, and at least in this one. */
  least: Least;
  /** A scalar type; or the type that it computes in, as a vector or as one number. */
  gives: Gives;
}

type SignatureOf<Entry extends Operation> = Signature<
  Takes<Entry["promotion"], Entry["lacksDoubles"]>,
  Entry["arity"],
  Entry["promotion"] extends "floating" ? "float" : Entry["promotion"] extends "integer" | "shift" ? "int" : never,
  (typeof PROMOTIONS)[Entry["promotion"]]["givesBool"] extends true ? "bool" : "vector"
>;

type Elementwise = { [Name in MethodName]: SignatureOf<OperationsByMethod[Name]> };

/** The table of operations, and the built-ins of Brook that streams lack. */
export interface Signatures extends Elementwise {
  min: Elementwise["fmin"];
  max: Elementwise["fmax"];
  any: Signature<"bool", 1, never, "number">;
  all: Signature<"bool", 1, never, "number">;
  dot: Signature<Numeric, 2, never, "number">;
  length: Signature<Numeric, 1, "float", "number">;
  distance: Signature<Numeric, 2, "float", "number">;
  normalize: Signature<Numeric, 1, "float", "vector">;
  cross: Signature<Numeric, 2, "float", "vector">;
  reflect: Signature<Numeric, 2, "float", "vector">;
  asfloat: Signature<Integer, 1, never, "float">;
  asint: Signature<Integer | "float", 1, never, "int">;
  asuint: Signature<Integer | "float", 1, never, "uint">;
}

/** The operands of `K` after the first, which has the width `W`. A bound of `clip` may be open. */
export type Others<K extends keyof Signatures, W, X = Beside<Signatures[K]["takes"], W>> = K extends "clip"
  ? [low: X | null, high?: X | null]
  : [never, [], [X], [X, X]][Signatures[K]["arity"]];

/** The result of operation `K` on the operands `X`. */
export type Result<K extends keyof Signatures, X> = Traced<
  Signatures[K]["gives"] extends Scalar ? Signatures[K]["gives"] : Promoted<ScalarOf<X> | Signatures[K]["least"]>,
  Signatures[K]["gives"] extends "number" ? 1 : Widest<WidthOf<X>>
>;

/** The result of a choice between `X`, by a condition of width `W`. */
export type Chosen<X, W> = Traced<Promoted<ScalarOf<X>>, Widest<W | WidthOf<X>>>;

type Operations<S, W> = {
  readonly [K in keyof Signatures]: <const A extends Others<K, W>>(
    this: Tag<Signatures[K]["takes"]>,
    ...others: A
  ) => Result<K, Tag<S, W> | A[number]>;
};

interface Methods<S, W> extends Tag<S, W>, Operations<S, W> {
  select<const A extends Beside<Scalar, W>, const B extends Beside<Scalar, WidthOf<A>>>(
    this: Tag<"bool">,
    yes: A,
    no: B,
  ): Chosen<A | B, W>;
  where: Methods<S, W>["select"];
  /** The fraction and the whole part. */
  modf(this: Tag<"float" | "double">): [Traced<S, W>, Traced<S, W>];
  /** The fraction and the exponent. */
  frexp(this: Tag<"float">): [Traced<S, W>, Traced<"int", W>];
}

type Letters<W, Set> = Set extends `${infer X}${infer Y}${infer Z}${infer Last}`
  ? X | Y | (W extends 3 | 4 ? Z : never) | (W extends 4 ? Last : never)
  : never;

type Spelled<L extends string> = Record<L, 1> &
  Record<`${L}${L}`, 2> &
  Record<`${L}${L}${L}`, 3> &
  Record<`${L}${L}${L}${L}`, 4>;

/** The width of each swizzle of a vector. */
type Swizzles<W> = [W] extends [2 | 3 | 4] ? Spelled<Letters<W, "xyzw">> & Spelled<Letters<W, "rgba">> : unknown;

/** A value in a traced kernel, such as `Traced<"float", 3>` for a float3. */
export type Traced<S = "float", W = 1> = Methods<S, W> & {
  readonly [K in keyof Swizzles<W>]: Traced<S, Swizzles<W>[K]>;
};

/** A parameter. If its argument is a stream, the value is the element at this position. */
export type TracedParameter<S = "float", W = 1> = Traced<S, W> & {
  /** Any element: `g.at(y, x)`, or `g.at(position.xy)`. Each index is clamped to its axis. */
  at(...indices: [TracedOperand<Numeric>] | [TracedOperand<Numeric, 1>, ...TracedOperand<Numeric, 1>[]]): Traced<S, W>;
};

/** A parameter whose scalar type comes from its argument. */
export type Untyped = TracedParameter<Unknown>;

export type Var<S = "float", W = 1> = Traced<S, W> & {
  /** What it holds now, which a later `set` does not change. */
  get(): Traced<S, W>;
  set(value: TracedOperand<Narrower<S>, W | 1>): void;
  set<K extends keyof Swizzles<W>>(components: K, value: TracedOperand<Narrower<S>, Swizzles<W>[K] | 1>): void;
};
