// The names of a table's columns.

import { ArgumentError } from "brooklet";
import { FormatError } from "../../shared/errors.js";
import { quote } from "../../shared/lines.js";

/** A spreadsheet would take a name that starts so for a formula or a number. An apostrophe before it keeps it text. */
const NOT_TEXT = /^\s*'*([=+\-@]|[\d.,]+(e[+-]?\d+)?\s*$|(true|false|inf|infinity|nan|#?n\/?a|null|none)\s*$)/i;

export const guardName = (name: string): string => (NOT_TEXT.test(name) ? `'${name}` : name);

const unguarded = (field: string): string => (field.startsWith("'") && NOT_TEXT.test(field) ? field.slice(1) : field);

/** A name for each column, as pandas gives them: "Unnamed: 0" for an empty one, and "a.1" for a second "a". */
export function namesOf(fields: readonly string[] | undefined, width: number): string[] {
  if (!fields) return Array.from({ length: width }, (_, i) => String(i));
  const given = Array.from({ length: width }, (_, i) => unguarded(fields[i] ?? "").normalize() || `Unnamed: ${i}`);
  const [taken, repeats] = [new Set(given), new Map<string, number>()];
  return given.map((name) => {
    let count = repeats.get(name) ?? 0;
    while (count > 0 && taken.has(`${name}.${count}`)) count++;
    repeats.set(name, count + 1);
    return count > 0 ? `${name}.${count}` : name;
  });
}

export const listOf = (names: readonly string[]): string =>
  names.slice(0, 20).map(quote).join(", ") + (names.length > 20 ? ", …" : "");

/** Bytes that are not UTF-8 have become U+FFFD. That does no harm in a name that is neither asked for nor given back. */
export function checkEncoding(name: string, names: readonly string[], usecols?: readonly (string | number)[]): void {
  const garbled = names.find((column) => column.includes("\uFFFD"));
  if (garbled === undefined || usecols?.every((key) => typeof key === "string" && names.includes(key))) return;
  const cure = 'save the file so, or give its encoding, such as { encoding: "windows-1252" }';
  throw new FormatError(`${name}: the name ${quote(garbled)} is not UTF-8; ${cure}`);
}

export const isCalled = (field: string, key: string): boolean =>
  unguarded(field).normalize().toUpperCase() === key.normalize().toUpperCase();

/** Letter case counts only where two names differ in nothing else. */
function placeByName(key: string, names: readonly string[]): number {
  if (names.includes(key)) return names.indexOf(key);
  const alike = names.filter((column) => isCalled(column, key));
  return alike.length === 1 ? names.indexOf(alike[0]) : -1;
}

/** The place of a column that is given by its name, or by a place that may count back from the end. */
export function placeOf(name: string, column: string | number, names: readonly string[]): number {
  const place = typeof column === "string" ? placeByName(column, names) : column + (column < 0 ? names.length : 0);
  if (Number.isInteger(place) && place >= 0 && place < names.length) return place;
  const what = typeof column === "string" ? quote(column) : column;
  throw new ArgumentError(`${name}: there is no column ${what}; the ${names.length} columns are ${listOf(names)}`);
}
