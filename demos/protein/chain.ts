// Picks one protein chain out of a structure's atoms, with one conformer of each atom.
import type { Atom, Point } from "./atoms.ts";

const MIN_RESIDUES = 5;
const MAX_RESIDUES = 1000;
/** The alpha carbons of bonded residues are 3.8 Å apart. */
const BONDED = 4.3;
const CALCIUM = /^CA(L|2\+?)?$/;

export interface Residue {
  /** Its alpha carbon. */
  alpha: Point;
  /** All its atoms but hydrogen. */
  atoms: Point[];
}

export interface Chain {
  id: string;
  residues: Residue[];
  /** How many protein chains the structure has. */
  chainCount: number;
}

export const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

const isHydrogen = ({ element, name }: Atom) => (element ? /^[HD]$/i.test(element) : /^\d?[HD]/.test(name));

/** Groups items by a key, in the order in which the keys first appear. */
function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** An atom with alternate locations is listed once for each, at times as part of another amino acid. */
function firstConformer(residue: Atom[]): Atom[] {
  const own = residue.filter(({ residueName }) => residueName === residue[0].residueName);
  return groupBy(own, ({ name }) => name).map(([first]) => first);
}

function aminoAcidsOf(chain: Atom[]): Residue[] {
  const candidates = groupBy(chain, ({ residue }) => residue).flatMap((residue) => {
    const atoms = firstConformer(residue);
    const alpha = atoms.find(({ name, residueName }) => name === "CA" && !CALCIUM.test(residueName));
    return alpha ? [{ alpha, atoms }] : [];
  });
  const areBonded = (i: number, j: number) =>
    j in candidates && distance(candidates[i].alpha.position, candidates[j].alpha.position) < BONDED;
  // A modified residue such as selenomethionine is bonded into the chain, and a ligand is not.
  return candidates
    .filter(({ alpha }, i) => !alpha.isHetero || areBonded(i, i - 1) || areBonded(i, i + 1))
    .map(({ alpha, atoms }) => ({ alpha: alpha.position, atoms: atoms.map(({ position }) => position) }));
}

/** The first protein chain whose length is within the limits. */
export function chainOf(atoms: Atom[]): Chain {
  if (atoms.length === 0) throw new Error("it lists no atoms in the PDB or mmCIF format");
  const heavyAtoms = atoms.filter((atom) => !isHydrogen(atom));
  const chains = groupBy(heavyAtoms, ({ chain }) => chain)
    .map((chain) => ({ id: chain[0].chain, residues: aminoAcidsOf(chain) }))
    .filter(({ residues }) => residues.length > 0);
  if (chains.length === 0) {
    const hasNucleotides = atoms.some(({ residueName }) =>
      /^([DR]?[ACGTU][35]?|ADE|CYT|GUA|THY|URA)$/.test(residueName),
    );
    throw new Error(
      hasNucleotides ? "it has DNA or RNA, but no protein" : "it has no protein: no atom is an alpha carbon",
    );
  }
  const chain = chains.find(({ residues: { length } }) => length >= MIN_RESIDUES && length <= MAX_RESIDUES);
  if (!chain) {
    const longest = chains.reduce((most, { residues }) => Math.max(most, residues.length), 0);
    throw new Error(
      longest > MAX_RESIDUES
        ? `its protein is too long: ${longest} residues in a chain, and the limit is ${MAX_RESIDUES}`
        : `its protein is too short: a chain needs ${MIN_RESIDUES} residues, and the longest has ${longest}`,
    );
  }
  // There would be no direction between them.
  if (new Set(chain.residues.map(({ alpha }) => `${alpha}`)).size < chain.residues.length)
    throw new Error("two of its residues lie in the same place");
  return { ...chain, chainCount: chains.length };
}
