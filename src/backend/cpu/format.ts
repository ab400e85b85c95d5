// The number fields of C's printf.

import type { PrintField } from "../../ir/core/kernel.js";

/** JavaScript rounds an exact half up, and C to the even digit. */
function tieToEven(print: (digits: number) => string, digits: number): string {
  const longer = print(digits + 1);
  const isExact = longer === print(100).replace(/0+(?=e|$)/, "");
  return isExact && /[02468]\.?5(e|$)/.test(longer) ? longer.replace(/\.?5(?=e|$)/, "") : print(digits);
}

const exponential = (size: number, digits: number): string =>
  tieToEven((n) => size.toExponential(n), digits).replace(/[+-](?=\d$)/, "$&0");

/** `toFixed` switches to an exponent from 1e21, so larger numbers go through BigInt. */
const fixed = (size: number, digits: number): string =>
  size < 1e21 ? tieToEven((n) => size.toFixed(n), digits) : BigInt(size) + (0).toFixed(digits).slice(1);

function general(size: number, digits: number): string {
  const text = exponential(size, digits - 1);
  const exponent = Number(text.split("e")[1]);
  const chosen = exponent < -4 || exponent >= digits ? text : fixed(size, Math.min(digits - 1 - exponent, 99));
  return chosen.replace(/(\.\d*?)0*(?=e|$)/, (_, kept) => (kept === "." ? "" : kept));
}

function digitsOf(size: number, kind: string, precision: number | undefined): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? "nan" : "inf";
  if (kind === "f") return fixed(size, precision ?? 6);
  if (kind === "e") return exponential(size, precision ?? 6);
  if (kind === "g") return general(size, precision === undefined ? 6 : Math.max(precision, 1));
  return BigInt(Math.trunc(size))
    .toString(kind === "x" ? 16 : 10)
    .padStart(precision ?? 0, "0");
}

export function formatField({ flags, width, precision, letter }: PrintField, given: number): string {
  const kind = letter.toLowerCase();
  const number = kind === "u" || kind === "x" ? given >>> 0 : given;
  const sign = number < 0 ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
  const plain = digitsOf(Math.abs(number), kind, precision === undefined ? undefined : Number(precision));
  const digits = kind === letter ? plain : plain.toUpperCase();
  if (flags.includes("-")) return (sign + digits).padEnd(Number(width));
  const isZeroed = flags.includes("0") && Number.isFinite(number);
  return isZeroed ? sign + digits.padStart(Number(width) - sign.length, "0") : (sign + digits).padStart(Number(width));
}
