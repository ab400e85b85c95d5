// What the two scenes share. A body is four numbers: its place and its velocity.
import type { Stream } from "brooklet";
import type { Figures } from "../common/demo.ts";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A point of the unit disc, `r` from its centre. `side` is -1 for the left disc, and 1 for the right. */
export interface Seed {
  side: number;
  r: number;
  cos: number;
  sin: number;
}

/** `count` points that fill two discs evenly, as a sunflower's seeds do. */
export function twoDiscs(count: number): Seed[] {
  return Array.from({ length: count }, (_, i) => {
    const turn = Math.floor(i / 2);
    const angle = turn * GOLDEN_ANGLE;
    return { side: i % 2 ? 1 : -1, r: Math.sqrt((2 * turn + 1) / count), cos: Math.cos(angle), sin: Math.sin(angle) };
  });
}

/** Adds up the bodies' rows of kinetic energy, potential energy, and momentum along x and y. */
export async function totalsOf(rows: Stream): Promise<Figures> {
  const [kinetic, potential, x, y] = await rows.sum(0).read();
  return { "Kinetic energy": kinetic, "Total energy": kinetic + potential, Momentum: Math.hypot(x, y) };
}
