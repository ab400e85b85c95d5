// Reads the weight of each row of an edge list.

import { type Fault, float32Of, quote } from "../shared/lines.js";
import type { Row } from "./table.js";

/** The text of one value of a Python or JSON dictionary, without the type that NumPy 2 prints around a number. */
function attributeIn(dictionary: string, key: string): string | undefined {
  let depth = 0;
  for (const { 0: token, index } of dictionary.matchAll(/'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|[{}]/g)) {
    if (token === "{" || token === "}") depth += token === "{" ? 1 : -1;
    else if (depth === 1 && token.slice(1, -1) === key) {
      const value = /^\s*:\s*(?:np\.\w+\(|')?([^,)'}]*)/.exec(dictionary.slice(index + token.length));
      if (value) return value[1].trim();
    }
  }
  return undefined;
}

/** 1,234 and 1.234 are each a thousand in one country, and little more than one in another. */
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const DECIMAL_COMMA = /^[+-]?\d*,\d+(e[+-]?\d+)?$/i;

/** Gives the function that reads a row's weight, from a column or else an attribute. `head` has the first rows. */
export function weightReader(
  head: readonly Row[],
  column: number | undefined,
  attribute: string | undefined,
  flushToZero?: boolean,
): (row: Row, fault: Fault) => number | undefined {
  if (column === undefined)
    return ({ attributes }, fault) => {
      if (attributes?.includes("}") === false) throw fault("the attributes are cut short");
      const word = attributes && attribute && attributeIn(attributes, attribute);
      return word === undefined ? word : float32Of(word, fault, flushToZero);
    };
  const hasDecimalCommas = head.some(
    ({ fields }) => DECIMAL_COMMA.test(fields[column]) && !MAY_BE_THOUSANDS.test(fields[column]),
  );
  return ({ fields }, fault) => {
    const word = fields[column];
    if (!word) throw fault("the weight is missing; fill it in, or give { weight: false }");
    if (word.includes(hasDecimalCommas ? "." : ","))
      throw fault(
        `${quote(word)} may have a separator of thousands; write the weights without, and with a decimal point`,
      );
    const explain: Fault = (message) => fault(`the weight ${message}. { weight } chooses another column, or none`);
    return float32Of(hasDecimalCommas ? word.replace(",", ".") : word, explain, flushToZero);
  };
}
