import type { Shape } from "../backend/backend.js";
import type { Entry } from "../brook/entry.js";
import { ArgumentError, ShapeError } from "../errors.js";
import { partOf } from "../ir/part.js";
import { checkShape, showShape } from "./host.js";

/** Gives the whole shape. */
export function checkPart({ ir, isReduce, writers }: Entry, given: unknown, start: number, end: number): Shape {
  if (isReduce || writers.length > 0)
    throw new ArgumentError(`${ir.name} has no parts, since its results are not one for each position`);
  const shape = checkShape(given, `the shape for ${ir.name}.part()`);
  const isInside = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && end <= shape[0];
  if (isInside && end - start >= Math.min(2, shape[0])) return shape;
  throw new ShapeError(
    `${ir.name}.part() needs two or more of the rows of ${showShape(shape)}, not ${start} up to ${end}`,
  );
}

/** The entry whose first argument says where its part lies. */
export function partEntry(entry: Entry, rank: number): Entry {
  const moved = entry.parameters.map((parameter) => ({
    ...parameter,
    parts: parameter.parts.map(({ path, slot }) => ({ path, slot: slot + 1 })),
  }));
  const place = { name: "part", role: "constant", type: "int2", parts: [{ path: [], slot: 0 }] } as const;
  return { ...entry, ir: partOf(entry.ir, rank), parameters: [place, ...moved] };
}
