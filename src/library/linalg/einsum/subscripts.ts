// Reads einsum's subscripts. Each axis gets a label of one character, those that an ellipsis stands for too.

import { ArgumentError, formatShape, type Shape, ShapeError } from "brooklet";

export type Labels = readonly string[];
export type Sizes = ReadonlyMap<string, number>;

export interface Subscripts {
  readonly inputs: readonly Labels[];
  readonly output: Labels;
  /** An operand's axis has the size of its label, or 1. */
  readonly sizes: Sizes;
}

const TERM = /^[a-zA-Z]*(\.\.\.[a-zA-Z]*)?$/;

/** Digits label the axes of an ellipsis. They count from its end, so that those of all operands line up as in broadcasting. */
const expand = (term: string, count: number): string[] => [...term.replace("...", "76543210".slice(8 - count))];

const isLetter = (label: string): boolean => label > "9";

function labelsOf(term: string, shape: Shape, operand: number): Labels {
  const spare = shape.length - term.replace("...", "").length;
  if (term.includes("...") ? spare >= 0 : spare === 0) return expand(term, spare);
  throw new ShapeError(`einsum: operand ${operand} has the shape ${formatShape(shape)}, which does not fit "${term}"`);
}

function sizesOf(inputs: readonly Labels[], shapes: readonly Shape[]): Sizes {
  const sizes = new Map<string, number>();
  for (const [operand, labels] of inputs.entries()) {
    const shape = shapes[operand];
    for (const [axis, label] of labels.entries()) {
      const [size, known = 1] = [shape[axis], sizes.get(label)];
      const first = shape[labels.indexOf(label)];
      if (size !== first || (size !== known && size !== 1 && known !== 1)) {
        const what = isLetter(label) ? `the label ${label}` : "an axis of the ellipsis";
        const other = size === first ? known : first;
        throw new ShapeError(
          `einsum: ${what} has the size ${size} in operand ${operand}, ${formatShape(shape)}, but ${other} before`,
        );
      }
      sizes.set(label, size === 1 ? known : size);
    }
  }
  return sizes;
}

export function parseSubscripts(text: string, shapes: readonly Shape[]): Subscripts {
  const fail = (fault: string): never => {
    throw new ArgumentError(`einsum: the subscripts ${JSON.stringify(text.slice(0, 80))} ${fault}`);
  };
  const [left, right, surplus] = text.replaceAll(" ", "").split("->");
  const terms = left.split(",");
  if (surplus !== undefined || ![...terms, right ?? ""].every((term) => TERM.test(term)))
    fail(`must have letters and at most one "..." for each operand, as in "ij,jk->ik"`);
  if (terms.length !== shapes.length) fail(`are for ${terms.length} operand(s), but it is given ${shapes.length}`);
  const inputs = terms.map((term, i) => labelsOf(term, shapes[i], i));
  const sizes = sizesOf(inputs, shapes);
  const all = inputs.flat();
  const spare = [...sizes.keys()].filter((label) => !isLetter(label)).length;
  const once = all.filter((label) => isLetter(label) && all.indexOf(label) === all.lastIndexOf(label));
  const output = expand(right ?? `...${once.sort().join("")}`, spare);
  if (spare > 0 && !output.includes("0")) fail(`need "..." in the result, for the axes that it stands for`);
  for (const [i, label] of output.entries()) {
    if (!sizes.has(label)) fail(`have ${label} in the result, but in no operand`);
    if (output.indexOf(label) < i) fail(`have ${label} twice in the result`);
  }
  return { inputs, output, sizes };
}
