// Finds the shape of the outputs, in elements.

import type { Shape } from "brooklet";
import { formatShape, sizeOf } from "brooklet";
import { withoutVectorAxis } from "./data.js";
import type { Input } from "./inputs.js";

export function parseShape(text: string): Shape {
  if (!/^\d+(, ?\d+)*$/.test(text))
    throw new Error(`--shape takes sizes with commas between them, height first, such as 480,640, not '${text}'`);
  return text.split(",").map(Number);
}

const elementsOf = ({ shape, parameter }: Input): Shape => withoutVectorAxis(shape, parameter);

/** The given shape, or that of the first file, or that of the longest list of numbers for a `<>` stream. */
export function outputShape(inputs: readonly Input[], given: Shape | undefined): Shape {
  const streams = inputs.filter(({ parameter }) => parameter.role === "input");
  const model = inputs.find(({ isFile }) => isFile) ?? streams.toSorted((a, b) => b.shape[0] - a.shape[0]).at(0);
  const shape = given ?? (model && elementsOf(model));
  if (!shape) throw new Error("no input file gives the output a shape; give one, such as --shape 480,640");
  // The library checks this too, but cannot name the files.
  for (const input of streams) {
    const own = elementsOf(input);
    const repeats = own.length === shape.length && own.every((size, axis) => size === 1 || size === shape[axis]);
    if (repeats || sizeOf(own) === 1) continue;
    const origin = given ? "--shape" : `${model?.text}; --shape gives another`;
    throw new Error(
      `${input.parameter.name}=${input.text} has the shape ${formatShape(own)}, but the output has ${formatShape(shape)} (from ${origin})`,
    );
  }
  return shape;
}
