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
