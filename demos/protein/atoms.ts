// Reads the atoms of the first model in a structure file, in the Protein Data Bank's two formats: PDB and mmCIF.

export type Point = [x: number, y: number, z: number];

export interface Atom {
  chain: string;
  /** The residue's number and insertion code, as in "52A". */
  residue: string;
  residueName: string;
  name: string;
  /** The element's symbol, or "" if the file has none. */
  element: string;
  /** Whether the file sets it apart from the standard residues, as it does water, ligands and modified residues. */
  isHetero: boolean;
  /** In ångströms. */
  position: Point;
}

function pointOf(fields: string[], where: string): Point {
  const [x, y, z] = fields.map((field) => (field.trim() ? Number(field) : Number.NaN));
  if (![x, y, z].every(Number.isFinite)) throw new Error(`the coordinates ${where} are not three numbers`);
  return [x, y, z];
}

/** A PDB file has a line for each atom, with fields in fixed columns. */
function* pdbAtoms(text: string): Generator<Atom> {
  let endedChains = 0;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^END(MDL)?\b/.test(line)) return;
    if (line.startsWith("TER")) endedChains++;
    if (!/^(ATOM\s|HETATM)/.test(line)) continue;
    const field = (start: number, end: number) => line.slice(start, end).trim();
    yield {
      // Simulation programs often leave the chains unnamed.
      chain: field(21, 22) || `${endedChains + 1}`,
      residue: field(22, 27),
      residueName: field(17, 21),
      name: field(12, 16),
      // Old files have a line number in these columns.
      element: field(76, 78).replace(/.*\d.*/, ""),
      isHetero: line.startsWith("HETATM"),
      position: pointOf([field(30, 38), field(38, 46), field(46, 54)], `on line ${index + 1}`),
    };
  }
}

/** A comment, a value in quotes, or a bare word. A quote ends a value only if a space follows it. */
const CIF_TOKEN = /#.*|(['"])(.*?)\1(?!\S)|(\S+)/g;

/** The rows of an mmCIF file's table of atoms, by the columns' names. A value that is unknown is left out. */
function* atomSiteRows(text: string): Generator<Map<string, string>> {
  const start = text.search(/^[ \t]*_atom_site\./im);
  if (start < 0) return;
  const columns: string[] = [];
  let row = new Map<string, string>();
  let count = 0;
  for (const [token, , quoted, word = ""] of text.slice(start).matchAll(CIF_TOKEN)) {
    if (token.startsWith("#")) continue;
    if (count === 0 && /^_atom_site\./i.test(word)) {
      columns.push(word.slice("_atom_site.".length).toLowerCase());
      continue;
    }
    if (/^(_|loop_|data_)/i.test(word)) break;
    if (word !== "." && word !== "?") row.set(columns[count % columns.length], quoted ?? word);
    if (++count % columns.length > 0) continue;
    yield row;
    row = new Map();
  }
  if (count % columns.length > 0) throw new Error("its table of atoms ends in the middle of a row");
}

function* cifAtoms(text: string): Generator<Atom> {
  let firstModel: string | undefined;
  for (const row of atomSiteRows(text)) {
    const field = (column: string) => row.get(column) ?? "";
    // The authors' names are the ones that the PDB format has.
    const id = (column: string) => field(`auth_${column}`) || field(`label_${column}`);
    firstModel ??= field("pdbx_pdb_model_num");
    if (field("pdbx_pdb_model_num") !== firstModel) return;
    yield {
      chain: id("asym_id"),
      residue: id("seq_id") + field("pdbx_pdb_ins_code"),
      residueName: id("comp_id"),
      name: id("atom_id"),
      element: field("type_symbol"),
      isHetero: field("group_pdb") === "HETATM",
      position: pointOf(["cartn_x", "cartn_y", "cartn_z"].map(field), `of atom ${field("id")}`),
    };
  }
}

export const readAtoms = (text: string): Atom[] => [
  ...(/^[ \t]*(data_|_atom_site\.)/im.test(text) ? cifAtoms(text) : pdbAtoms(text)),
];
