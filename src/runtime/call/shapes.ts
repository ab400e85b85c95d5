// Finds the shape that a call runs over, and checks that its streams fit it.

import { formatShape, overHint, type Shape, sameShape, sizeOf } from "../../base/shape.js";
import { ShapeError } from "../../errors.js";
import type { NamedSlot, StreamArgument, StreamArguments } from "./arguments.js";

/** The shape that two inputs repeat to. Where they clash, the check that follows reports it. */
function broadcast(a: Shape, b: Shape): Shape {
  if (sameShape(a, b)) return a;
  if (a.length === b.length) return a.map((size, axis) => (size === 1 ? b[axis] : size));
  return sizeOf(a) === 1 && (sizeOf(b) !== 1 || b.length > a.length) ? b : a;
}

function repeatsTo(input: Shape, domain: Shape): boolean {
  return input.length === domain.length
    ? input.every((size, axis) => size === 1 || size === domain[axis])
    : sizeOf(input) === 1;
}

/** The slots of each kernel that has warned of its shape, since once is enough. */
const warned = new WeakSet<object>();

/** Empty unless `over` is the whole shape of a stream of vectors, whose elements have `shape`. */
const hintFor = (width: number, shape: Shape | undefined, over: Shape | undefined): string =>
  shape && width > 1 && over && sameShape([...shape, width], over) ? overHint(shape) : "";

export function findDomain(
  name: string,
  slots: readonly NamedSlot[],
  given: StreamArguments,
  over: Shape | undefined,
): Shape {
  let fixed = over;
  let inferred: Shape | undefined;
  for (let slot = 0; slot < slots.length; slot++) {
    const { role, what, width } = slots[slot];
    const shape = given[slot]?.shape;
    if (!shape || role === "gather" || role === "scatter") continue;
    if (role === "input") inferred = inferred ? broadcast(inferred, shape) : shape;
    else if (!fixed) fixed = shape;
    else if (!sameShape(shape, fixed)) {
      throw new ShapeError(
        `${what} has the shape ${formatShape(shape)}, but ${over ? "over() asks for" : "an earlier output has"} ${formatShape(fixed)}${hintFor(width, shape, over)}`,
      );
    }
  }
  const domain = fixed ?? inferred;
  if (!domain)
    throw new ShapeError(
      `${name}: no input stream gives the output a shape; pass an output, or call ${name}.over(shape)(…)`,
    );

  for (let slot = 0; slot < slots.length; slot++) {
    const { role, what, width } = slots[slot];
    const shape = given[slot]?.shape;
    if (shape && role === "input" && shape !== domain && !repeatsTo(shape, domain)) {
      throw new ShapeError(
        `${what} has the shape ${formatShape(shape)}, but the output has ${formatShape(domain)}` +
          // Either may be the result of an earlier over(image.shape).
          (hintFor(width, shape, domain) ||
            hintFor(width, domain, shape) ||
            `. Only an axis of size 1 is repeated; to resize it, use stretch(${formatShape(domain)})`),
      );
    }
    // A gather may have any shape, so this call is valid. But of a colour image it is seldom meant, so it gets a warning.
    const hint = role === "gather" && shape?.length === 2 && hintFor(width, shape, over);
    if (
      hint &&
      width > 2 &&
      !warned.has(slots) &&
      slots.some((made, i) => made.role === "output" && made.width === width && !given[i])
    ) {
      warned.add(slots);
      console.warn(`${name}: the output has the shape ${formatShape([...domain, width])}${hint}`);
    }
  }
  return domain;
}

/** The shape of a reduction's input, and that of its result. */
export function findBlocks(
  slots: readonly NamedSlot[],
  given: StreamArguments,
  over: Shape | undefined,
): [input: Shape, target: Shape] {
  const shapeOf = (wanted: NamedSlot["role"], initial?: Shape): Shape | undefined =>
    slots.reduce((known, { role, what }, slot) => {
      const shape = role === wanted ? given[slot]?.shape : undefined;
      if (known && shape && !sameShape(known, shape))
        throw new ShapeError(`${what} has the shape ${formatShape(shape)}, but must have ${formatShape(known)}`);
      return known ?? shape;
    }, initial);
  const input = shapeOf("input") as Shape;
  const target = shapeOf("output", over) ?? [];
  const whatOf = (wanted: NamedSlot["role"]): string | undefined => slots.find(({ role }) => role === wanted)?.what;

  const divides =
    target.length === input.length && target.every((size, axis) => size === input[axis] || input[axis] % size === 0);
  if (sizeOf(target) !== 1 && !divides) {
    throw new ShapeError(
      `${whatOf("output")} has the shape ${formatShape(target)}, but must be one element, or have sizes that divide ${formatShape(input)}`,
    );
  }
  if (sizeOf(input) === 0 && sizeOf(target) > 0) {
    throw new ShapeError(`${whatOf("input")} is empty, and a reduce kernel has no value to give for no elements`);
  }
  return [input, target];
}

/** The fields of a struct that is gathered or scattered share their indices. */
export function requireAlike(fields: readonly (readonly [NamedSlot, StreamArgument | undefined])[]): void {
  const shapes = fields.map(([, stream]) => (stream as StreamArgument).shape);
  const odd = shapes.findIndex((shape) => !sameShape(shape, shapes[0]));
  if (odd < 0) return;
  const first = `'${fields[0][0].name}' has ${formatShape(shapes[0])}`;
  throw new ShapeError(`${fields[odd][0].what} has the shape ${formatShape(shapes[odd])}, but ${first}`);
}
