import type { Device } from "brooklet";
import { checkArity, checkDevice, checkOptions, demand } from "../shared/checks.js";
import { checkDelimiter, isRepeat, widthOf } from "../shared/csv.js";
import { FormatError } from "../shared/errors.js";
import { type Fault, faultAt, numberOf, quote, textOf } from "../shared/lines.js";
import { columnsOf } from "./columns.js";
import { checkVertexCount, GRAPH_KINDS, type GraphOptions, graphOfIds } from "./from-edges.js";
import type { Graph } from "./graph.js";
import { type ColumnOptions, checkFirstEdge, type Header, headerOf } from "./header.js";
import type { Id } from "./ids.js";
import { type Comment, isNumber, type Row, type TableOptions, tableOf } from "./table.js";
import { weightReader } from "./weights.js";

export interface EdgeListOptions extends Omit<GraphOptions, "weights">, TableOptions, ColumnOptions {
  /** Reads weights too small for float32 as 0, instead of refusing them. */
  readonly flushToZero?: boolean;
}

const NAME = "readEdgeList";
const COLUMN_KINDS = { header: "boolean", comments: "boolean", source: "any", target: "any", weight: "any" } as const;

function check(options: EdgeListOptions): void {
  checkOptions(NAME, options, { ...GRAPH_KINDS, ...COLUMN_KINDS, delimiter: "string", flushToZero: "boolean" });
  checkVertexCount(NAME, options.vertices);
  checkDelimiter(NAME, options.delimiter);
  for (const role of ["source", "target", "weight"] as const) {
    const { [role]: column = 0 } = options;
    const isColumn = typeof column === "string" || (Number.isInteger(column) && Number(column) >= 0);
    demand(
      isColumn || (role === "weight" && column === false),
      NAME,
      role,
      "a column's name, or its place from 0",
      column,
    );
  }
}

/** An id among numbers. One past 2^53 stays text, to keep its digits. */
function numericId(word: string, fault: Fault): Id {
  if (/^\d+$/.test(word)) return word.length <= 15 ? Number(word) : word.replace(/^0+(?=.)/, "");
  const id = numberOf(word);
  if (!(Number.isInteger(id) && id >= 0))
    throw fault(`vertices must be whole numbers from 0 up, not ${quote(word)}; { names: true } takes all ids as names`);
  // A spreadsheet shows a number of twelve digits or more as 2.14329E+11, and saves what it shows.
  const isRounded = id >= 1e11 && word.replace(/[ed].*|\D/gi, "").length < Math.log10(id);
  if (isRounded || !Number.isSafeInteger(id))
    throw fault(`the id ${word.slice(0, 40)} has lost digits; save ids as text`);
  return id;
}

function namedId(word: string, fault: Fault): Id {
  // Two names that differ only in such letters would become one.
  if (word.includes("\uFFFD"))
    throw fault(`${quote(word)} is not UTF-8; save the file so, or decode it, as with new TextDecoder("windows-1252")`);
  return word;
}

/** Gives the check that a row is as wide as the header, or else the first edge. */
function widthCheck({ names, body }: Header, delimiter: string): (row: Row, fault: Fault) => void {
  const model = (delimiter !== " " && names) || body[0].fields;
  // Under a header, each field keeps its meaning when later ones are left out.
  const least = model === names ? 0 : widthOf(model);
  // A column that starts out empty, and has no name, would be overlooked.
  const most = Math.min(model.length, Math.max(...[names ?? [], ...body.map((row) => row.fields)].map(widthOf)));
  return ({ fields }, fault) => {
    if (fields.length >= least && widthOf(fields) <= most) return;
    const cure = delimiter === " " && !fields.every(isNumber) ? "; quote a name that has spaces" : "";
    throw fault(`${most} ${model.every(isNumber) ? "numbers" : "fields"} are due, not ${fields.length}${cure}`);
  };
}

/** Whether a comment's mark could be the start of a name, as in #python. */
const isGlued = (comment: string): boolean => /^\s*[#%]+[^\s#%]/.test(comment);

function refuseAsEdge(comment?: Comment): void {
  const cure = "give { comments: true } or { comments: false }";
  if (comment) throw faultAt(NAME, comment.line)(`${quote(comment.text)} could be a comment or an edge; ${cure}`);
}

/** Reads the text or bytes of a file with a row for each edge: its two ends, and perhaps a weight and further columns. */
export function readEdgeList(gpu: Device, file: string | Uint8Array, options: EdgeListOptions = {}): Graph {
  checkArity(NAME, arguments, 3);
  checkDevice(NAME, gpu);
  check(options);
  const text = textOf(NAME, file);
  if (/^\s*%%?matrixmarket/i.test(text))
    throw faultAt(NAME, 1)("this is a Matrix Market file; use fromMatrix(readMatrixMarket(gpu, file))");
  const table = tableOf(NAME, text, options);
  const header = headerOf(NAME, table, options);
  const { names, body } = header;
  const top = (table.head.at(-body.length - 1) ?? body[0])?.line ?? 0;
  const comments = options.comments ? [] : table.comments.filter(({ line }) => !names || line > top);
  if (body.length === 0) {
    refuseAsEdge(comments.find(({ text }) => isGlued(text)));
    return graphOfIds(gpu, NAME, [], options);
  }
  const { source, target, weight } = columnsOf(header, options, faultAt(NAME, top));
  const { weight: attribute = "weight" } = options;
  const weightOf = weightReader(
    body,
    weight,
    typeof attribute === "string" ? attribute : undefined,
    options.flushToZero,
  );
  const checkWidth = widthCheck(header, table.delimiter);
  // A stray word among numbers is more likely a fault than a name, and would change every index.
  const numerals = body
    .flatMap(({ fields }) => [fields[source], fields[target]])
    .filter((word) => isNumber(word?.replace(/[\s,;']/g, "")));
  const idOf = !options.names && numerals.length > body.length ? numericId : namedId;
  const mayBeEdge = ({ line, text }: Comment): boolean => {
    const isSpaced = table.delimiter === " ";
    const fields = text
      .trim()
      .replace(/"[^"]*"|\{.*/g, "0")
      .split(isSpaced ? /\s+/ : table.delimiter);
    if (widthOf(fields) > (names ?? body[0].fields).length) return false;
    const hasEnds = [fields[source], fields[target]].every((id) => (idOf === namedId ? id : isNumber(id?.trim())));
    return hasEnds && (isGlued(text) || (!isSpaced && line > top));
  };
  refuseAsEdge(comments.find(mayBeEdge));

  const [ids, weights]: [Id[], number[]] = [[], []];
  let isWeighted = false;
  table.forEach((row) => {
    if (row.line < body[0].line || (names && isRepeat(row, names))) return;
    const fault = faultAt(NAME, row.line);
    const [from, to] = [row.fields[source], row.fields[target]];
    if (!from || !to) {
      const [role, field] = from ? ["target", to] : ["source", from];
      throw fault(`an edge needs two vertices, but its ${role} is ${field === undefined ? "missing" : "empty"}`);
    }
    checkWidth(row, fault);
    ids.push(idOf(from, fault), idOf(to, fault));
    const value = weightOf(row, fault);
    isWeighted ||= value !== undefined;
    weights.push(value ?? 1);
  });

  if (!names && options.header === undefined) checkFirstEdge(NAME, body, ids, table.delimiter);
  if (typeof options.weight === "string" && !isWeighted)
    throw new FormatError(`${NAME}: no edge has the attribute ${quote(options.weight)}`);
  return graphOfIds(gpu, NAME, ids, { ...options, weights: isWeighted ? weights : undefined });
}
