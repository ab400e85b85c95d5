// Decides which columns of a table hold an edge's ends and its weight.

import { type Fault, quote } from "../shared/lines.js";
import { type ColumnOptions, type Header, isPair, isUsual } from "./header.js";
import { isNumber, type Row } from "./table.js";

export interface Columns {
  readonly source: number;
  readonly target: number;
  readonly weight?: number;
}

/** One number, however it is spelt, and perhaps with a unit. A date or a label is none. */
const QUANTITY = /^[^\p{L}\d]*(\d[\d.,'\s]*([ed][+-]?\d+)?\D*|nan|inf|infinity)$/iu;

const isQuantity = (field = ""): boolean => QUANTITY.test(field.slice(0, 40));
const holdsQuantities = (body: readonly Row[], column: number): boolean =>
  body.some(({ fields }) => isQuantity(fields[column]));

/** Whether rows with no header start with their ends, as `1 -> 2`, `a likes b` and `e 1 2` do not. */
function startsWithEnds(body: readonly Row[], indent: number): boolean {
  const [first, second, third] = [0, 1, 2].map((i) => body.map(({ fields }) => fields[indent + i]));
  const are = (words: string[], test: (word: string) => boolean): boolean =>
    2 * words.filter(test).length > words.length;
  // An empty end gets its own error.
  if ([...first, ...second].includes("") || !are(third, Boolean) || first.some((word) => second.includes(word)))
    return true;
  return are(first, isNumber) ? are(second, isNumber) : !are(second, isNumber) && are(third, isQuantity);
}

export function columnsOf({ names = [], body }: Header, options: ColumnOptions, fault: Fault): Columns {
  const hasAttributes = body.some((row) => row.attributes);
  const listed = (columns: number[]): string =>
    columns
      .slice(0, 8)
      .map((i) => quote(names[i]))
      .join(", ");
  // pandas's index has no name.
  const start = names.findIndex((name) => !/^(|Unnamed: .*)$/.test(name));
  const all = [...names.keys()].slice(start).filter((i) => names[i] || body.some(({ fields }) => fields[i]));
  const unclear = (columns: string): Error =>
    fault(`it is not clear which of ${columns} hold the vertices; choose with { source, target }`);

  function columnFor(role: "source" | "target" | "weight", among: number[]): number | undefined {
    const given = options[role];
    if (given === false) return undefined;
    if (typeof given === "number") return given;
    const found =
      given === undefined ? among.filter((i) => isUsual(role, names[i])) : all.filter((i) => names[i] === given);
    // As in NetworkX, "weight" counts before a length or a cost.
    const exact = found.filter((i) => names[i].toLowerCase() === role);
    if (found.length > 1 && exact.length !== 1)
      throw fault(`the ${role} could be any of ${listed(found)}; choose with { ${role} }`);
    if (given === undefined || found.length > 0 || (role === "weight" && hasAttributes)) return exact[0] ?? found[0];
    const others = all.length > 0 ? `; there are ${listed(all)}` : ", as there is no header";
    throw fault(`no column is called ${quote(given)}${others}`);
  }

  const areGuessed = options.source === undefined && options.target === undefined;
  // One such name alone is as likely to mean something else, as "source" does in gene1,gene2,source.
  const hasBoth = (["source", "target"] as const).every((role) => names.some((name) => isUsual(role, name)));
  let [source, target] = (["source", "target"] as const).map((role) =>
    columnFor(role, hasBoth || !areGuessed ? all : []),
  );
  const seeksWeight = options.weight === undefined && !hasAttributes;
  if (names.length === 0) {
    // A table may start anywhere on a spreadsheet.
    const indent = body.length > 1 ? Math.min(...body.map(({ fields }) => fields.findIndex(Boolean))) : 0;
    const weight = columnFor("weight", []);
    if (areGuessed && weight === undefined && !startsWithEnds(body, indent)) throw unclear("the columns");
    const free = [indent, indent + 1, indent + 2].filter((i) => ![source, target, weight].includes(i));
    source ??= free.shift() as number;
    target ??= free.shift() as number;
    const next = Math.max(source, target) + 1;
    // Numbers after an empty column mean that the weights are missing or misplaced.
    const filled = body.some(({ fields }) => fields[next]) ? next : next + 1;
    const isWeighted = seeksWeight && next < body[0].fields.length && holdsQuantities(body, filled);
    return { source, target, weight: isWeighted ? next : weight };
  }

  // The weight's name helps to find the ends, unless it is the w of v,w.
  const taken = [source, target, columnFor("weight", all.length > 2 ? all.filter((i) => names[i].length > 1) : [])];
  const free = all.filter((i) => !taken.includes(i));
  if (source === undefined || target === undefined) {
    const wanted = source === target ? 2 : 1;
    if (free.length !== wanted && !(areGuessed && isPair(names[free[0]], names[free[1]]))) throw unclear(listed(all));
    source ??= free.shift() as number;
    target ??= free.shift() as number;
  } else if (areGuessed) {
    // In person,friend,start,end the usual names are those of years.
    const last = Math.min(source, target);
    if (free.filter((i) => i < last && !isUsual("other", names[i])).length > 1) throw unclear(listed(all));
  }
  const weight = columnFor(
    "weight",
    all.filter((i) => i !== source && i !== target),
  );
  if (!seeksWeight || weight !== undefined) return { source, target, weight };
  const isMeasure = (i: number): boolean => isUsual("measure", names[i]);
  const numeric = free.filter((i) => isMeasure(i) || (holdsQuantities(body, i) && !isUsual("other", names[i])));
  if (numeric.length <= 1 && numeric.every(isMeasure)) return { source, target, weight: numeric[0] };
  throw fault(`the weight could be ${listed(numeric)} or none; choose with { weight }, or give { weight: false }`);
}
