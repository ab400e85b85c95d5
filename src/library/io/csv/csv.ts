import { ArgumentError, type Device, type ResultArray, type Stream } from "brooklet";
import { checkArity, checkOptions, demand, demandOneOf, demandWhole } from "../../shared/checks.js";
import { checkDelimiter } from "../../shared/csv.js";
import { textOf } from "../../shared/lines.js";
import { contentsOf, type Saveable, upload } from "../arrays.js";
import {
  deliver,
  open,
  READ_KINDS,
  type ReadOptions,
  type Source,
  type Target,
  targetOf,
  type WriteOptions,
} from "../files.js";
import { TEXT_EXTENT } from "../limits.js";
import { type CsvOptions, decodeCsv } from "./decode.js";
import { delimiterFor, encodeCsv } from "./encode.js";
import { placeOf } from "./names.js";

export interface ReadCsvOptions extends CsvOptions, ReadOptions {
  /** Such as "windows-1252". The default is UTF-8, or UTF-16 after a byte-order mark. */
  readonly encoding?: string;
}

export interface WriteCsvOptions extends WriteOptions {
  /** The names for a header. Without them the file has none. */
  readonly columns?: readonly string[];
  /** By default a comma, or a tab if the path ends in `.tsv`. */
  readonly delimiter?: string;
}

export interface CsvTable {
  readonly columns: string[];
  /** `[rows, columns]`, with NaN for an empty cell. */
  readonly data: Stream;
  /** A new stream of one column, by its name or its place in `columns`. */
  column(name: string | number): Stream;
}

const NAME = "readCsv";

const isListOf = (list: unknown, isItem: (item: unknown) => boolean): boolean =>
  list === undefined || (Array.isArray(list) && list.every(isItem));
const isString = (item: unknown): boolean => typeof item === "string";
const isCount = (item: unknown): boolean => Number.isInteger(item) && (item as number) >= 0;

function check(options: ReadCsvOptions): void {
  const {
    usecols,
    skiprows,
    skipfooter = 0,
    naValues,
    delimiter,
    decimal,
  } = checkOptions(NAME, options, {
    ...READ_KINDS,
    ...({ usecols: "any", header: "boolean", skiprows: "any", skipfooter: "number", comments: "boolean" } as const),
    ...({
      delimiter: "string",
      decimal: "string",
      naValues: "any",
      encoding: "string",
      skipBlankLines: "boolean",
    } as const),
  });
  const areColumns = isListOf(usecols, (item) => isString(item) || Number.isInteger(item));
  demand(areColumns, NAME, "usecols", "a list of the columns' names or places", usecols);
  demand(isCount(skiprows) || isListOf(skiprows, isCount), NAME, "skiprows", "a count or a list of lines", skiprows);
  demandWhole(NAME, "skipfooter", skipfooter, 0);
  const areWords = isListOf(naValues, (item) => isString(item) || typeof item === "number");
  demand(areWords, NAME, "naValues", "a list of words or numbers", naValues);
  checkDelimiter(NAME, delimiter);
  if (decimal !== undefined) demandOneOf(NAME, "decimal", decimal, [".", ","]);
}

/** Node 20's own `TextDecoder` takes windows-1252 for Latin-1, and so garbles "€". */
async function decoderOf(encoding: string): Promise<TextDecoder> {
  const { TextDecoder } = await import("@exodus/bytes/encoding.js");
  try {
    return new TextDecoder(encoding);
  } catch (cause) {
    throw new ArgumentError(`${NAME}: there is no encoding ${JSON.stringify(encoding)}`, { cause });
  }
}

/** Reads a table of numbers. They are float32, unless that would change a digit of one: then they are float64. */
export async function readCsv(gpu: Device, file: Source, options: ReadCsvOptions = {}): Promise<CsvTable> {
  checkArity(NAME, arguments, 3);
  check(options);
  const decoder = options.encoding === undefined ? undefined : await decoderOf(options.encoding);
  const { name, bytes } = await open(NAME, gpu, file, TEXT_EXTENT, options);
  const contents = decodeCsv(name, textOf(name, decoder?.decode(bytes) ?? bytes), options, options.dtype);
  const { columns, dtype } = contents;
  const data = upload(name, gpu, { ...contents, dtype: "float64" }, dtype);
  const table = { columns: [...columns], data };
  // Left out of what is printed, and of what `Object.values` gives.
  const column = (key: string | number): Stream => data.take(placeOf("column", key, columns), 1);
  return Object.defineProperty(table, "column", { value: column }) as CsvTable;
}

/** Writes `[rows, columns]`, or `[rows]` as one column, and gives the file's bytes. NaN becomes an empty cell. */
export async function writeCsv(
  file: Target,
  data: Saveable,
  options: WriteCsvOptions = {},
): Promise<ResultArray<"uint8">> {
  checkArity("writeCsv", arguments, 3);
  const { columns } = checkOptions("writeCsv", options, { columns: "any", delimiter: "string", gzip: "boolean" });
  const path = targetOf("writeCsv", file);
  const { delimiter = delimiterFor(path) } = options;
  checkDelimiter("writeCsv", delimiter);
  demand(!/[\w.+-]/.test(delimiter), "writeCsv", "delimiter", "no part of a number", delimiter);
  demand(isListOf(columns, isString), "writeCsv", "columns", "a list of names", columns);
  const contents = await contentsOf("writeCsv", "data", data);
  return deliver(path, encodeCsv("writeCsv", contents, { columns, delimiter }), options);
}
