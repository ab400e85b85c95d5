// From a chain's residues to the tables of a Gō model, which protein.br describes.
import type { Point } from "./atoms.ts";
import { distance, type Residue } from "./chain.ts";

/** Two residues are in contact if atoms of theirs are this close, in ångströms. */
const CONTACT = 4.5;
/** No side chains reach across more than this. */
const REACH = 20;
/** The angle between each bond of the straight chain and the chain's axis. */
const ZIGZAG = 0.6;

export interface Model {
  native: number[][];
  contacts: number[][];
  /** Two shapes to start from, with four numbers for each bead. */
  extended: number[][];
  folded: number[][];
}

const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const dot = (a: Point, b: Point) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([a, b, c]: Point, [x, y, z]: Point): Point => [b * z - c * y, c * x - a * z, a * y - b * x];

/** The length, angle and dihedral of three bonds in a row. The defaults stand for those past the chain's end. */
function geometryOf([a = [1, 0, 0], b = [0, 1, 0], c = [0, 0, 1]]: Point[]): number[] {
  const angle = Math.atan2(Math.hypot(...cross(a, b)), -dot(a, b));
  const dihedral = Math.atan2(Math.hypot(...b) * dot(a, cross(b, c)), dot(cross(a, b), cross(b, c)));
  return [Math.hypot(...a), angle, Math.cos(dihedral), Math.sin(dihedral)];
}

const touch = (a: Residue, b: Residue) =>
  distance(a.alpha, b.alpha) < REACH && a.atoms.some((p) => b.atoms.some((q) => distance(p, q) < CONTACT));

/** A flat zigzag along x. */
function straightChain(bondLengths: number[]): number[][] {
  let x = 0;
  let y = 0;
  return bondLengths.map((length, i) => {
    const bead = [x, y, 0, 0];
    x += length * Math.cos(ZIGZAG);
    y += length * Math.sin(i % 2 ? ZIGZAG : -ZIGZAG);
    return bead;
  });
}

export function modelOf(residues: Residue[]): Model {
  const beads = residues.map(({ alpha }) => alpha);
  const bonds = beads.slice(1).map((bead, i) => minus(bead, beads[i]));
  const native = beads.map((_, i) => geometryOf(bonds.slice(i, i + 3)));
  return {
    native,
    contacts: residues.map((a, i) =>
      residues.map((b, j) => (Math.abs(i - j) > 3 && touch(a, b) ? distance(a.alpha, b.alpha) : 0)),
    ),
    extended: straightChain(native.map(([length]) => length)),
    folded: beads.map((bead) => [...bead, 0]),
  };
}
