import { ArgumentError } from "../../errors.js";
import { describe } from "../host/data.js";

/** With `"fast"`, division, roots and some elementary functions are the GPU's own: see docs/numerics.md. */
export type Precision = "exact" | "fast";

export function checkPrecision(given: unknown, what: string): Precision {
  if (given === "exact" || given === "fast") return given;
  throw new ArgumentError(`${what} must be "exact" or "fast", but is ${describe(given)}`);
}
