// Checks an object of options against a table of rules.

import { ArgumentError } from "../../errors.js";
import { describe } from "./data.js";

export type Rule = readonly [wanted: string, test: (value: unknown) => boolean];

export const whole = (low: number, high = Number.MAX_SAFE_INTEGER): Rule => [
  `a whole number from ${low}${high < Number.MAX_SAFE_INTEGER ? ` to ${high}` : " up"}`,
  (value) => Number.isInteger(value) && (value as number) >= low && (value as number) <= high,
];
export const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
export const OBJECT: Rule = ["an object", (value) => typeof value === "object" && value !== null];

/** Throws if a function is given more than the `most` arguments that it takes. Those that are `undefined` do not count. */
export function checkArity(name: string, args: readonly unknown[], most: number): void {
  const given = args.findLastIndex((arg) => arg !== undefined) + 1;
  if (given > most) throw new ArgumentError(`${name}() takes at most ${most} argument(s), but is given ${given}`);
}

/** Makes methods throw if they are given more arguments than `arities` allows them. */
export function limitArities<T extends object>(owner: T, arities: { readonly [Name in keyof T]?: number }): T {
  for (const [name, most] of Object.entries(arities) as [keyof T & string, number][]) {
    const method = owner[name] as (...args: unknown[]) => unknown;
    owner[name] = function (this: unknown, ...args: unknown[]): unknown {
      checkArity(name, args, most);
      return method.apply(this, args);
    } as T[typeof name];
  }
  return owner;
}

export function check(given: unknown, rules: Record<string, Rule>, what: string): void {
  if (!OBJECT[1](given)) throw new ArgumentError(`the ${what}s must be an object, but are ${describe(given)}`);
  for (const [name, value] of Object.entries(given as object)) {
    if (!Object.hasOwn(rules, name))
      throw new ArgumentError(`there is no ${what} '${name}'; the ${what}s are ${Object.keys(rules).join(", ")}`);
    const [wanted, test] = rules[name];
    if (value !== undefined && !test(value))
      throw new ArgumentError(`the ${what} '${name}' must be ${wanted}, but is ${describe(value)}`);
  }
}
