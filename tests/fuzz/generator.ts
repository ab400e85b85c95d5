// The state of generating one program. Code works on copies of it, which hold what is in scope at one place.

import { range, seeded } from "../support/check.ts";
import { arrayOf, vector } from "./values.ts";

/**
 * A program is named by its seed and its cuts. Each statement and expression draws from a generator of its own, so
 * a cut simplifies one of them and leaves the others as they were.
 */
export function generator(seed, cuts, backend) {
  const random = seeded(seed);
  // WebGL1 has no arithmetic on doubles.
  const hasDoubles = random() < 0.12 && backend !== "webgl1";
  const scalars = ["int", "int", "int", "uint", "float", "float", "bool"];
  let names = 0;
  return {
    random,
    cuts: new Set(cuts),
    /** The cuts that could still be made. */
    offered: [],
    name: (prefix) => `${prefix}${names++}`,
    hasDoubles,
    /** One long loop that elements leave in their own time turns vectorising off, so most programs have none. */
    isLockstep: random() < 0.7,
    scalars: hasDoubles ? [...scalars, "double", "double"] : scalars,
    /** Expressions for the present element: `instance()`, `indexof` and `shapeof`. */
    positions: [],
    sizes: [],
    structs: [],
    functions: [],
    gathers: [],
    variables: [],
    /** The most times that this place runs for one element. */
    trips: 1,
  };
}

export function fork(g) {
  const id = g.random.int(1, 2 ** 30);
  return { ...g, id, random: seeded(id) };
}

/** Whether this cut is made. If it is not, the shrinker may try it. */
export function isCut(g, cut) {
  if (!g.cuts.has(cut)) g.offered.push(cut);
  return g.cuts.has(cut);
}

export const chance = (g, probability) => g.random() < probability;

export const several = (g, low, high, make) => range(g.random.int(low, high), make);

export function shuffled(g, items) {
  const keyed = items.map((item) => [g.random(), item]);
  return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** Tries `[weight, make]` choices at random, until one makes something. */
export function attempt(g, choices, ...args) {
  const total = choices.reduce((sum, [weight]) => sum + weight, 0);
  for (;;) {
    let rest = g.random() * total;
    const [, make] = choices.find(([weight]) => {
      rest -= weight;
      return rest < 0;
    });
    const made = make(g, ...args);
    if (made) return made;
  }
}

export const randomWidth = (g) => g.random.pick(g.hasDoubles ? [1, 1, 2] : [1, 1, 1, 1, 2, 3, 4]);

export const randomVector = (g) => vector(g.random.pick(g.scalars), randomWidth(g), chance(g, 0.3));

/** A type that a stream can have. */
export const randomElement = (g) =>
  g.structs.length > 0 && chance(g, 0.2) ? g.random.pick(g.structs) : randomVector(g);

export function randomType(g) {
  const type = randomElement(g);
  if (type.count > 4 || !chance(g, 0.25)) return type;
  // From 16 scalars on, an array is a real one in a shader.
  const row = arrayOf(type, chance(g, 0.4) ? g.random.int(8, 17) : g.random.int(1, 4));
  return row.count < 5 && chance(g, 0.3) ? arrayOf(row, g.random.int(2, 3)) : row;
}
