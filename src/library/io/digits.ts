// Numbers as text, with no digit lost on the way in or out.

import type { DType } from "brooklet";
import { isFloat } from "../shared/dtypes.js";
import { fitsFloat32 } from "../shared/float32.js";
import { type Fault, quote } from "../shared/lines.js";

/** The shortest text that reads back as this number of this dtype. A whole number keeps all its digits. */
export function textOfNumber(value: number, dtype: DType): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").replace("NaN", "nan");
  if (Object.is(value, -0)) return "-0";
  if (Number.isSafeInteger(value) || !isFloat(dtype)) return String(value);
  if (dtype === "float64") return exponential(value);
  // Six digits always survive float32, so fewer need not be tried.
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return exponential(short);
  }
  return exponential(Number(value.toPrecision(9)));
}

/** Written out in full, a large rounded number would pass for an exact one. */
const exponential = (value: number): string => (Math.abs(value) < 2 ** 53 ? String(value) : value.toExponential());

/** Whether float32 keeps every digit of a number that was read from text. */
function survivesFloat32(value: number): boolean {
  const rounded = Math.fround(value);
  if (rounded === value || Number.isNaN(value)) return true;
  if (Number.isSafeInteger(value) || !fitsFloat32(value)) return false;
  // Most fractions in a table are short, and this saves printing them.
  for (let scale = 10; scale <= 1e12 && Math.abs(value) * scale < 1e6; scale *= 10)
    if (Math.round(value * scale) / scale === value) return true;
  return [6, 7, 8, 9].some((digits) => Number(rounded.toPrecision(digits)) === value);
}

/** The dtype for numbers that were read from text: float32, unless that would change a digit of one. */
export const dtypeForText = (values: Float64Array): DType => (values.every(survivesFloat32) ? "float32" : "float64");

/** The value of `nan`, `inf` or `-Infinity`, in either case. */
export function specialOf(word: string): number | undefined {
  if (/^[+-]?nan$/i.test(word)) return Number.NaN;
  return /^[+-]?inf(inity)?$/i.test(word) ? (word.startsWith("-") ? -Infinity : Infinity) : undefined;
}

/** Gives back the `value` of a word, unless it is out of range, or is a whole number that has lost digits. */
export function checkDigits(word: string, value: number, fault: Fault, mayRound: boolean): number {
  if (Math.abs(value) < 2 ** 53 && (value !== 0 || !/^[^ed]*[1-9]/i.test(word))) return value;
  if (value === 0 || !Number.isFinite(value)) throw fault(`${quote(word)} is outside the range of float64`);
  if (mayRound || !/^[+-]?\d+$/.test(word) || BigInt(word) === BigInt(value)) return value;
  throw fault(`${quote(word)} has more digits than float64 holds; { dtype: "float64" } rounds it`);
}
