// Decides which columns of a table hold an edge's ends and its weight.

import { type Fault, quote } from "../shared/lines.js";
import { type ColumnOptions, type Header, isUsual, widthOf } from "./header.js";

export interface Columns {
  readonly source: number;
  readonly target: number;
  readonly weight?: number;
}

/** One number, however it is spelt, and perhaps with a unit. A date or a label is none. */
const QUANTITY = /^[^\p{L}\d]*(\d[\d.,'\s]*([ed][+-]?\d+)?\D*|nan|inf|infinity)$/iu;

export function columnsOf({ names, body }: Header, options: ColumnOptions, fault: Fault): Columns {
  const hasAttributes = body.some((row) => row.attributes);
  const holdsQuantities = (column: number): boolean =>
    body.some(({ fields }) => QUANTITY.test(fields[column]?.slice(0, 40) ?? ""));
  const listed = (columns: number[]): string =>
    columns
      .slice(0, 8)
      .map((i) => quote(names?.[i] ?? ""))
      .join(", ");
  const all = Array.from({ length: widthOf(names ?? []) }, (_, i) => i);

  function columnFor(role: "source" | "target" | "weight"): number | undefined {
    const given = options[role];
    if (given === false) return undefined;
    if (typeof given === "number") return given;
    const found = all.filter((i) => (given === undefined ? isUsual(role, names?.[i] ?? "") : names?.[i] === given));
    // As in NetworkX, "weight" counts before a length or a cost.
    const exact = found.filter((i) => names?.[i].toLowerCase() === role);
    if (found.length > 1 && exact.length !== 1)
      throw fault(`the ${role} could be any of ${listed(found)}; choose with { ${role} }`);
    if (given === undefined || found.length > 0 || (role === "weight" && hasAttributes)) return exact[0] ?? found[0];
    throw fault(
      `no column is called ${quote(given)}${names ? `; there are ${listed(all)}` : ", as there is no header"}`,
    );
  }

  let [source, target, weight] = [columnFor("source"), columnFor("target"), columnFor("weight")];
  const seeksWeight = options.weight === undefined && weight === undefined && !hasAttributes;
  if (!names) {
    // A table may start anywhere on a spreadsheet.
    const indents = body.map(({ fields }) => fields.findIndex(Boolean));
    const indent = body.length > 1 ? Math.min(...indents) : 0;
    const free = [indent, indent + 1, indent + 2].filter((i) => ![source, target, weight].includes(i));
    source ??= free.shift() as number;
    target ??= free.shift() as number;
    const next = Math.max(source, target) + 1;
    return {
      source,
      target,
      weight: seeksWeight && next < body[0].fields.length && holdsQuantities(next) ? next : weight,
    };
  }

  // pandas's index has no name.
  const free = all.filter((i) => !/^(|Unnamed: \d+)$/.test(names[i]) && ![source, target, weight].includes(i));
  const wanted = [source, target].filter((column) => column === undefined).length;
  const isPlain = (i: number, k: number): boolean =>
    k < wanted ? !isUsual("other", names[i]) : holdsQuantities(i) || isUsual("other", names[i]);
  if (free.length < wanted || (wanted > 0 && free.length > wanted && !free.every(isPlain)))
    throw fault(`it is not clear which of ${listed(all)} hold the vertices; choose with { source, target }`);
  source ??= free.shift() as number;
  target ??= free.shift() as number;
  if (!seeksWeight) return { source, target, weight };
  const numeric = free.filter((i) => holdsQuantities(i) && !isUsual("other", names[i]));
  if (numeric.length > 1)
    throw fault(`the weight could be any of ${listed(numeric)}; choose with { weight }, or give { weight: false }`);
  return { source, target, weight: numeric[0] };
}
