// Guards for host numbers on their way into float32.

import { ArgumentError } from "brooklet";
import { demand } from "./checks.js";

/** Below this, float32 loses digits, and most GPUs take a number for 0. */
const LEAST_NORMAL = 2 ** -126;

export const FLOAT32_RANGE = "float32, whose sizes run from 1.2e-38 to 3.4e38";

/** Whether a number keeps its size in float32. */
export function fitsFloat32(value: number): boolean {
  const size = Math.abs(Math.fround(value));
  return value === 0 || (size >= LEAST_NORMAL && size < Infinity);
}

/** Throws if float32 would turn a finite number into an infinity or 0. A Float32Array has been rounded by its owner. */
export function checkFloat32Range(name: string, what: string, values: ArrayLike<unknown>): void {
  if (values instanceof Float32Array) return;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "number") demand(false, name, `${what}[${i}]`, "a number", value);
    if (Number.isFinite(value) && !fitsFloat32(value))
      throw new ArgumentError(
        `${name}: ${what}[${i}] is ${value}, which is outside ${FLOAT32_RANGE}; scale the ${what}${Math.abs(value) < 1 ? ", or set such ones to 0" : ""}`,
      );
  }
}

/** Throws if an index that was held in float32 may have been rounded there. */
export function requireExactIndex(name: string, what: string, index: number): void {
  if (index >= 2 ** 24)
    throw new ArgumentError(
      `${name}: '${what}' is float32, which rounds whole numbers from ${2 ** 24} up, and holds ${index}; keep it in an integer type or a plain array`,
    );
}
