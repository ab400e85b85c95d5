// What an entry in the table of operations says.

import type { Builder } from "../ir/core/builder.js";
import type { Value } from "../ir/core/nodes.js";

/** How the types of an operation's operands decide the type that it computes in, and that of its result. */
export interface Promotion {
  /** The operands are brought to their common type, and at least to this one. */
  readonly least: "bool" | "int" | "float";
  readonly takesFloats: boolean;
  /** Whether the result is true or false. Otherwise it has the type that was computed in. */
  readonly givesBool: boolean;
}

export const PROMOTIONS = {
  /** Integers stay integers. */
  arithmetic: { least: "int", takesFloats: true, givesBool: false },
  /** Integers become floats. */
  floating: { least: "float", takesFloats: true, givesBool: false },
  integer: { least: "int", takesFloats: false, givesBool: false },
  /** As `integer`, but in a kernel the result has the type of the left side, as in C. */
  shift: { least: "int", takesFloats: false, givesBool: false },
  /** Integers, or bools. */
  bitwise: { least: "bool", takesFloats: false, givesBool: false },
  comparison: { least: "int", takesFloats: true, givesBool: true },
  /** As `comparison`, but TypeScript lets it take bools too. */
  equality: { least: "int", takesFloats: true, givesBool: true },
  /** Any number but 0 is true. */
  logical: { least: "bool", takesFloats: true, givesBool: true },
} as const satisfies Record<string, Promotion>;

export type PromotionName = keyof typeof PROMOTIONS;

/** Makes the IR for one scalar of the result, from one scalar of each operand. They have one type. */
export type Build = (b: Builder, ...operands: Value[]) => Value;

/** Applies another operation, in whichever front end is asking. */
export type Apply<T> = (name: string, ...operands: unknown[]) => T;

/** The type parameters are what the front ends' method types are derived from. */
export interface Operation<
  Arity extends 1 | 2 | 3 = 1 | 2 | 3,
  Rule extends PromotionName = PromotionName,
  Alias extends string = string,
  Reversed extends string = string,
  LacksDoubles extends boolean = boolean,
  KeepsMasks extends boolean = boolean,
> {
  /** How many operands it has, the one that it is a method of included. */
  readonly arity: Arity;
  readonly promotion: Rule;
  /** Its other names, such as NumPy's longer one. */
  readonly aliases?: readonly Alias[];
  /** The name of the method that swaps its two operands. */
  readonly reversed?: Reversed;
  /** Whether a GPU runs a long routine for it. @internal */
  readonly isRoutine?: boolean;
  /** Whether it has no version for float64. */
  readonly lacksDoubles?: LacksDoubles;
  /** Whether on streams it makes a mask of masks, since it gives only 0 or 1 for those. */
  readonly keepsMasks?: KeepsMasks;
  /** @internal */
  readonly build: Build;
  /** Set if it is a built-in function of Brook, with whatever differs there. @internal */
  readonly brook?: { readonly name?: string; readonly promotion?: PromotionName };
  /** The result by way of other operations, where the operands as the user gave them call for that. @internal */
  expand?<T>(apply: Apply<T>, ...operands: unknown[]): T | undefined;
}

/** Keeps the literal types of an entry. */
export function define<
  Arity extends 1 | 2 | 3,
  Rule extends PromotionName,
  Alias extends string = never,
  Reversed extends string = never,
  LacksDoubles extends boolean = false,
  KeepsMasks extends boolean = false,
>(
  arity: Arity,
  promotion: Rule,
  build: Build,
  more: Omit<Operation<Arity, Rule, Alias, Reversed, LacksDoubles, KeepsMasks>, "arity" | "promotion" | "build"> = {},
): Operation<Arity, Rule, Alias, Reversed, LacksDoubles, KeepsMasks> {
  return { arity, promotion, build, ...more };
}
