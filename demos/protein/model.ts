// From a Protein Data Bank file to the tables of a Gō model.

const [FEWEST, MOST] = [5, 1000];
/** Two residues are in contact if atoms of theirs, other than hydrogen, are this close. */
const CONTACT = 4.5;

const minus = (a, b) => a.map((x, k) => x - b[k]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [1, 2, 0].map((k) => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** The residues of the first protein chain of the first model, each with its `alpha` carbon and its heavy `atoms`. */
export function readResidues(text) {
  const residues = new Map();
  for (const [number, line] of text
    .replace(/^\uFEFF/, "")
    // Text that was copied from a page has no-break spaces.
    .replaceAll("\u00A0", " ")
    .split(/\r\n?|\n/)
    .entries()) {
    if (line.startsWith("ENDMDL")) break;
    const name = line.slice(12, 16).trim();
    // Selenomethionine is listed apart, but is in the chain.
    if (!/^(ATOM|HETATM.{11}MSE)/.test(line) || /^\d?[HD]/.test(name)) continue;
    const place = [30, 38, 46].map((column) => Number.parseFloat(line.slice(column, column + 8)));
    if (!place.every(Number.isFinite)) throw new Error(`line ${number + 1} has no coordinates`);
    const key = line.slice(21, 27);
    if (!residues.has(key)) residues.set(key, { chain: line[21], atoms: [] });
    residues.get(key).atoms.push(place);
    if (name === "CA") residues.get(key).alpha ??= place;
  }
  const all = [...residues.values()].filter(({ alpha }) => alpha);
  const chain = all.filter(({ chain }) => chain === all[0].chain);
  // There would be no direction between them.
  if (new Set(chain.map(({ alpha }) => `${alpha}`)).size < chain.length)
    throw new Error("two of its residues lie in the same place");
  if (chain.length >= FEWEST && chain.length <= MOST) return chain;
  throw new Error(
    `its first protein chain has ${chain.length} residues, and this needs a PDB file with ${FEWEST} to ${MOST}`,
  );
}

/** The tables that protein.br describes, and two shapes as runs of four: `folded`, and `extended` as a flat zigzag. */
export function modelOf(residues) {
  const beads = residues.map(({ alpha }) => alpha);
  const bonds = beads.slice(1).map((bead, i) => minus(bead, beads[i]));
  const native = beads.map((_, i) => {
    const [a = [1, 0, 0], b = [0, 1, 0], c = [0, 0, 1]] = bonds.slice(i, i + 3);
    const twist = Math.atan2(Math.hypot(...b) * dot(a, cross(b, c)), dot(cross(a, b), cross(b, c)));
    return [Math.hypot(...a), Math.atan2(Math.hypot(...cross(a, b)), -dot(a, b)), Math.cos(twist), Math.sin(twist)];
  });
  const touch = (a, b) =>
    distance(a.alpha, b.alpha) < 20 && a.atoms.some((p) => b.atoms.some((q) => distance(p, q) < CONTACT));
  const contacts = residues.map((a, i) =>
    residues.map((b, j) => (Math.abs(i - j) > 3 && touch(a, b) ? distance(a.alpha, b.alpha) : 0)),
  );
  let [x, y] = [0, 0];
  const extended = native.map(([length], i) => {
    const bead = [x, y, 0, 0];
    [x, y] = [x + length * Math.cos(0.6), y + length * Math.sin(i % 2 ? 0.6 : -0.6)];
    return bead;
  });
  return { native, contacts, extended, folded: beads.map((bead) => [...bead, 0]) };
}
