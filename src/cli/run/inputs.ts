import { readFile } from "node:fs/promises";
import { formatShape } from "brooklet";
import { attempt } from "../../platform/files/failure.js";
import { arrayFormatOf, splitPart } from "./array-files.js";
import type { Binding } from "./bindings.js";
import { type Data, declaration, type PlainParameter, withoutVectorAxis, withVectorAxis } from "./data.js";
import { decodeInput } from "./images.js";
import { convert, parseNumbers } from "./numbers.js";

export interface Input extends Binding, Data {
  readonly isFile: boolean;
}

function fromNumbers(numbers: readonly number[] | undefined, parameter: PlainParameter): Data {
  const { role, width, scalar } = parameter;
  if (!numbers || (role === "constant" && numbers.length !== width)) {
    const one = scalar === "bool" ? "true or false" : "one number";
    throw new Error(`it takes ${width > 1 ? `${width} values with commas between them` : one}`);
  }
  if (numbers.length % width !== 0)
    throw new Error(`it takes ${width} numbers for each element, but is given ${numbers.length}`);
  return { values: convert(numbers, parameter), shape: withVectorAxis([numbers.length / width], parameter) };
}

async function fromFile(text: string, parameter: PlainParameter, maxBytes: number): Promise<Data> {
  const { path, part } = splitPart(text);
  const [bytes, format] = [await readFile(path), arrayFormatOf(path)];
  if (bytes.length === 0) throw new Error("the file is empty");
  if (!format) return decodeInput(bytes, parameter);
  return (await import("./read-array.js")).readArray(format, bytes, parameter, maxBytes, part);
}

function checkAxes({ shape }: Data, parameter: PlainParameter): void {
  const { role, width, rank } = parameter;
  if (width > 1 && shape.at(-1) !== width)
    throw new Error(`its shape is ${formatShape(shape)}, and the last axis must be ${width}`);
  const elements = withoutVectorAxis(shape, parameter);
  if (role === "gather" && elements.length !== rank)
    throw new Error(`its shape is ${formatShape(elements)}, and a gather has one [] for each axis`);
}

/** The values of a constant, an input stream or a gather. */
export function loadInput(binding: Binding, maxBytes: number): Promise<Input> {
  const { parameter, text } = binding;
  return attempt(`cannot use ${text} for '${declaration(parameter)}'`, async () => {
    const numbers = parseNumbers(text);
    const isFile = !numbers && parameter.role !== "constant";
    const data = isFile ? await fromFile(text, parameter, maxBytes) : fromNumbers(numbers, parameter);
    checkAxes(data, parameter);
    return { ...binding, ...data, isFile };
  });
}

/** A kernel call's arguments, with `undefined` for each output. `streamOf` makes the argument for a stream input. */
export function argumentsOf(
  parameters: readonly PlainParameter[],
  inputs: readonly Input[],
  streamOf: (input: Input) => unknown,
): unknown[] {
  return parameters.map((parameter) => {
    const input = inputs.find((candidate) => candidate.parameter === parameter);
    if (!input) return undefined;
    if (parameter.role !== "constant") return streamOf(input);
    return parameter.width > 1 ? input.values : input.values[0];
  });
}
