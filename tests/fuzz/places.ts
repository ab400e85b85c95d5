// What can be named: variables, elements of gathers, and the fields, elements and components inside them.
// `cells()` gives the array that holds a place's numbers, and where they are in it.

import { range } from "../support/check.ts";
import { expression } from "./expressions.ts";
import { chance, several, shuffled } from "./generator.ts";
import { arithmetic, cast, join, literal, node, swizzle } from "./nodes.ts";
import { toIndex, vector } from "./values.ts";

export function variable(name, type, isFixed = false) {
  const home = { holder: new Array(type.count).fill(0), picks: range(type.count) };
  return { type, text: name, isFixed, cells: () => home };
}

export const load = ({ holder, picks }) => picks.map((pick) => holder[pick]);

export function store({ holder, picks }, value) {
  for (const [i, pick] of picks.entries()) holder[pick] = value[i] ?? 0;
}

export const read = (place) => node(place.type, place.text, () => load(place.cells()));

/** A part of a place, which `offset()` finds. */
function part(place, type, suffix, offset) {
  const cells = () => {
    const { holder, picks } = place.cells();
    const start = offset();
    return { holder, picks: picks.slice(start, start + type.count) };
  };
  return { type, text: place.text + suffix, cells };
}

function indexed(g, place, type, length, depth) {
  const isLiteral = chance(g, 0.3);
  const index = isLiteral ? literal("int", g.random.int(0, length - 1)) : axisIndex(g, 0, depth);
  // An index that is out of range would be an error.
  const text = isLiteral ? index.text : `clamp(${index.text}, 0, ${length - 1})`;
  return part(place, type, `[${text}]`, () => toIndex(index.type.scalar, index.run()[0], length) * type.count);
}

/** A random field or element of a place, down to a vector. */
export function inside(g, place, depth) {
  const { fields, element, length } = place.type;
  if (element) return inside(g, indexed(g, place, element, length, depth), depth);
  if (!fields) return place;
  const at = g.random.int(0, fields.length - 1);
  const offset = fields.slice(0, at).reduce((sum, field) => sum + field.type.count, 0);
  return inside(
    g,
    part(place, fields[at].type, `.${fields[at].name}`, () => offset),
    depth,
  );
}

/** A vector, or some of its components, in a variable that may be written. */
export function target(g, root = g.random.pick(g.variables.filter(({ isFixed }) => !isFixed))) {
  const place = inside(g, root, 1);
  const { scalar, width, bounds } = place.type;
  if (width === 1 || chance(g, 0.5)) return place;
  if (chance(g, 0.2)) return indexed(g, place, { ...vector(scalar), bounds }, width, 1);
  const chosen = shuffled(g, range(width)).slice(0, g.random.int(1, width));
  const cells = () => {
    const { holder, picks } = place.cells();
    return { holder, picks: chosen.map((i) => picks[i]) };
  };
  return { type: { ...vector(scalar, chosen.length), bounds }, text: swizzle(read(place), chosen).text, cells };
}

export const offsetBy = (g, index, reach) => {
  const offset = g.random.int(-reach, reach) + (index.type.scalar === "float" ? g.random.pick([0, 0, 0.5, -0.25]) : 0);
  if (offset === 0) return index;
  return arithmetic(offset < 0 ? "-" : "+", index, literal(index.type.scalar, Math.abs(offset)));
};

/** Mostly the sums of positions, counters and constants that the compiler tries to recognise. */
export function axisIndex(g, axis, depth) {
  const { random } = g;
  if (chance(g, 0.25)) {
    const type = vector(random.pick(["int", "int", "uint", "float"]));
    return expression(g, type, depth - 1);
  }
  let index = swizzle(random.pick(g.positions), [chance(g, 0.85) ? axis : random.int(0, 3)]);
  const { type } = index;
  if (type.scalar === "int" && chance(g, 0.08)) index = arithmetic("+", index, literal("int", 2 ** 31 - 4));
  if (chance(g, 0.2)) index = arithmetic("*", index, literal(type.scalar, random.pick([2, 3, 4, -1])));
  if (chance(g, 0.1)) index = arithmetic("-", cast(swizzle(random.pick(g.sizes), [axis]), type), index);
  if (type.scalar === "int" && chance(g, g.trips > 1 ? 0.5 : 0.2))
    index = arithmetic(random.pick(["+", "-"]), index, read(random.pick(g.counters.slice(-2))));
  return offsetBy(g, index, axis === 0 ? 5 : 2);
}

/** The brackets for these indices, which start with the last axis. */
export function brackets(g, indices) {
  const isAlike = indices.every(({ type }) => type.scalar === indices[0].type.scalar);
  if (isAlike && chance(g, 0.4)) return `[${join(indices).text}]`;
  return indices.reduce((text, index) => `[${index.text}]${text}`, "");
}

/** `gather.source` has the `shape`, and gives an element `at` a flat position. */
function gathered(g, gather, indices) {
  const picks = range(gather.type.count);
  const cells = () => {
    const { shape, at } = gather.source;
    const flat = shape.reduce((outer, size, i) => {
      const index = indices[shape.length - 1 - i];
      return outer * size + toIndex(index.type.scalar, index.run()[0], size);
    }, 0);
    return { holder: at(flat), picks };
  };
  return { type: gather.type, text: gather.name + brackets(g, indices), cells };
}

/** Elements of one gather that lie near each other. */
export function neighbours(g, most, depth) {
  const gather = g.random.pick(g.gathers);
  const centre = range(gather.rank, (axis) => axisIndex(g, axis, depth));
  return several(g, 1, most, (tap) => {
    const moves = (axis) => tap > 0 && (axis === 0 || chance(g, 0.3));
    const indices = centre.map((index, axis) => (moves(axis) ? offsetBy(g, index, 3) : index));
    return gathered(g, gather, indices);
  });
}
