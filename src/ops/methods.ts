// Turns the table of operations into a front end's methods.

import type { Operation, PromotionName } from "./operation.js";
import { OPERATIONS, type OperationName } from "./table.js";

type Table = typeof OPERATIONS;

type NamesOf<Name extends OperationName> =
  Table[Name] extends Operation<1 | 2 | 3, PromotionName, infer Alias, infer Reversed>
    ? Name | Alias | Reversed
    : never;

/** The entry of each method, by any of its names. */
export type OperationsByMethod = { readonly [Name in OperationName as NamesOf<Name>]: Table[Name] };

export type MethodName = keyof OperationsByMethod;

/** What a front end does for the methods. `Context` is the state of one call, and `T` the front end's kind of value. */
export interface FrontEnd<Context, T> {
  /** Applies an operation to as many operands as it takes. `asked` is the one that the user called, which may have expanded to it. */
  apply(context: Context, name: OperationName, operands: readonly unknown[], asked: OperationName): T;
  /** Throws, since an operation is given the wrong number of operands. */
  miscounted(context: Context, name: string, arity: number, given: number): never;
}

export type Method<Context, T> = (context: Context, ...operands: unknown[]) => T;

/** A function for each name of each operation. @internal */
export function methodsOf<Context, T>(frontEnd: FrontEnd<Context, T>): Record<MethodName, Method<Context, T>> {
  const methods: Record<string, Method<Context, T>> = {};
  for (const name of Object.keys(OPERATIONS) as OperationName[]) {
    const { arity, aliases = [], reversed, expand }: Operation = OPERATIONS[name];
    const method: Method<Context, T> = (context, ...operands) => {
      if (expand && operands.length <= arity) {
        const expanded = expand(
          (other, ...args) => frontEnd.apply(context, other as OperationName, args, name),
          ...operands,
        );
        if (expanded) return expanded;
      }
      if (operands.length !== arity) frontEnd.miscounted(context, name, arity, operands.length);
      return frontEnd.apply(context, name, operands, name);
    };
    for (const each of [name, ...aliases]) methods[each] = method;
    if (reversed) methods[reversed] = (context, ...operands) => method(context, ...operands.reverse());
  }
  return methods as Record<MethodName, Method<Context, T>>;
}
