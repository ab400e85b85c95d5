// The numbers in a table's cells, as people of different countries write them.

import { type Fault, quote } from "../../shared/lines.js";
import { checkDigits, specialOf } from "../digits.js";

export type Mark = "." | ",";

export interface CellOptions {
  /** The mark before a fraction. The other one then groups thousands. By default it is judged from the file. */
  readonly decimal?: Mark;
  /** Further words that stand for a missing number, such as "?" or "-999". */
  readonly naValues?: readonly (string | number)[];
}

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** Digits in groups of three, and perhaps a fraction. */
const GROUPED = /^[+-]?[1-9]\d{0,2}([.,'’\s])(?:\d{3}\1)*\d{3}(?:(?!\1)([.,])\d*)?$/;
/** In India all groups but the last have two digits. */
const LAKHS = /^[+-]?[1-9]\d?(,)(?:\d{2},)+\d{3}(?:(\.)\d*)?$/;
/** 1,234 and 1.234 are each a thousand in one country, and little more than one in another. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const MISSING = /^(|#?n\/?a|<na>|null|none)$/i;
const TRUTH = /^(true|false)$/i;

const other = (mark: string): Mark => (mark === "." ? "," : ".");

/** A number in JavaScript's spelling, and the decimal mark that the word shows to be in use, if it shows one. */
function spell(word: string): readonly [plain: string, shown?: Mark] | undefined {
  const signed = word.replace(/^\u2212/, "-");
  if (EITHER.test(signed)) return [signed.replace(",", ".")];
  if (PLAIN.test(signed)) return [signed, signed.includes(".") ? "." : undefined];
  if (PLAIN.test(signed.replace(",", "."))) return [signed.replace(",", "."), ","];
  const [, group, mark] = GROUPED.exec(signed) ?? LAKHS.exec(signed) ?? [];
  if (!group) return undefined;
  const shown = (mark as Mark | undefined) ?? (".,".includes(group) ? other(group) : undefined);
  return [signed.replaceAll(group, "").replace(",", "."), shown];
}

export const isNumeral = (word: string): boolean =>
  spell(word) !== undefined || TRUTH.test(word) || Math.abs(specialOf(word) ?? 0) === Infinity;

export function missingTest({ naValues = [] }: CellOptions): (word: string) => boolean {
  const words = new Set(naValues.map(String));
  const numbers = new Set(naValues.map((word) => Number(spell(String(word))?.[0])).filter(Number.isFinite));
  return (word) =>
    words.has(word) ||
    MISSING.test(word) ||
    Number.isNaN(specialOf(word)) ||
    (numbers.size > 0 && numbers.has(Number(spell(word)?.[0])));
}

interface Doubt {
  readonly word: string;
  readonly fault: Fault;
  readonly places: number[];
}

/** Collects the cells of a table. What 1,234 means is settled at the end, by the file's other numbers. */
export class Cells {
  #values = new Float64Array(1024);
  #count = 0;
  readonly #shown = new Set<Mark>();
  readonly #doubts = new Map<Mark, Doubt>();
  readonly #isMissing: (word: string) => boolean;

  constructor(
    private readonly options: CellOptions,
    private readonly mayRound: boolean,
  ) {
    this.#isMissing = missingTest(options);
  }

  /** Returns false if the word is text. */
  add(word: string, fault: Fault): boolean {
    const value = this.options.naValues && this.#isMissing(word) ? Number.NaN : this.#valueOf(word, fault);
    if (value === undefined) return false;
    if (this.#count === this.#values.length) {
      const full = this.#values;
      this.#values = new Float64Array(2 * full.length);
      this.#values.set(full);
    }
    this.#values[this.#count++] = value;
    return true;
  }

  #valueOf(word: string, fault: Fault): number | undefined {
    const [plain, shown] = spell(word) ?? [];
    if (plain === undefined) {
      if (TRUTH.test(word)) return Number(/^t/i.test(word));
      return this.#isMissing(word) ? Number.NaN : specialOf(word);
    }
    const { decimal = shown } = this.options;
    if (shown && shown !== decimal) throw fault(`${quote(word)} does not have "${decimal}" as its decimal mark`);
    if (shown) this.#shown.add(shown);
    else if (plain.includes(".")) {
      const mark = word.includes(",") ? "," : ".";
      if (!this.#doubts.has(mark)) this.#doubts.set(mark, { word, fault, places: [] });
      this.#doubts.get(mark)?.places.push(this.#count);
    }
    return checkDigits(plain, Number(plain), fault, this.mayRound);
  }

  finish(delimiter: string): Float64Array {
    // Semicolons part the fields where a comma is the decimal mark, so there a point may well group thousands.
    const usual = delimiter === ";" || this.#doubts.has(",") ? undefined : ".";
    const judged = this.#shown.size > 1 ? undefined : ([...this.#shown][0] ?? usual);
    const { decimal = judged } = this.options;
    for (const [mark, { word, fault, places }] of this.#doubts) {
      if (!decimal)
        throw fault(`in ${quote(word)} the "${mark}" could mark a fraction or thousands; give { decimal: "." } or ","`);
      if (mark !== decimal) for (const at of places) this.#values[at] = Math.round(1000 * this.#values[at]);
    }
    return this.#values.subarray(0, this.#count);
  }
}
