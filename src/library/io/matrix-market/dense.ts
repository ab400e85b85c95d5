// A Matrix Market file as an array, with every digit that the file has.

import type { DType } from "brooklet";
import { isFloat } from "../../shared/dtypes.js";
import { type Fault, quote } from "../../shared/lines.js";
import type { Contents } from "../arrays.js";
import { checkDigits, dtypeForText, specialOf } from "../digits.js";
import { checkBytes } from "../limits.js";
import { cellsOf, type Entries, plainNumber } from "./decode.js";

/** A few entries can stand for a matrix of any size, so one is held to the limit of a compressed file. */
export const checkCells = (name: string, count: number, maxBytes: number): void =>
  checkBytes(name, count * Float64Array.BYTES_PER_ELEMENT, maxBytes);

export function cellOf(word: string, fault: Fault, field: string, wanted?: DType): number {
  const value = specialOf(word) ?? checkDigits(word, plainNumber(word, fault), fault, !!wanted && isFloat(wanted));
  if (field.endsWith("integer") && !Number.isInteger(value)) throw fault(`${quote(word)} is not a whole number`);
  return value;
}

export function denseOf(entries: Entries): Contents {
  const { shape, field } = entries;
  const values = cellsOf(entries);
  const whole = (): DType => (values.every((value) => value === (value | 0)) ? "int32" : "int64");
  const dtype = field.endsWith("integer") ? whole() : dtypeForText(values);
  return { values, shape: field === "complex" ? [...shape, 2] : shape, dtype };
}
