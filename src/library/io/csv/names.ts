// The names of a table's columns.

import { ArgumentError } from "brooklet";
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

/** The place of a column that is given by its name, or by a place that may count back from the end. */
export function placeOf(name: string, column: string | number, names: readonly string[]): number {
  const place =
    typeof column === "string" ? names.indexOf(column.normalize()) : column + (column < 0 ? names.length : 0);
  if (Number.isInteger(place) && place >= 0 && place < names.length) return place;
  const what = typeof column === "string" ? quote(column) : column;
  throw new ArgumentError(`${name}: there is no column ${what}; the ${names.length} columns are ${listOf(names)}`);
}
