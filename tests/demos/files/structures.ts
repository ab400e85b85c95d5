// Made-up molecules for the protein demo's tests, and writers of the PDB and mmCIF formats.
import { range } from "../../support/check.ts";

const PLAIN = { record: "ATOM", model: 1, chain: "A", residueName: "ALA", alt: "", insertion: "" };

/** The backbone of an alpha helix: N, CA and C of each residue. */
export const helix = (length) =>
  range(3 * length, (i) => {
    const name = ["N", "CA", "C"][i % 3];
    const along = i / 3;
    const position = [2.3 * Math.cos(1.745 * along), 2.3 * Math.sin(1.745 * along), 1.5 * along];
    const number = Math.floor(along) + 1;
    return { ...PLAIN, name, element: name[0], number, position: position.map((x) => Number(x.toFixed(3))) };
  });

export const DNA = helix(6).map((atom, i) => {
  const name = ["P", "O5'", "C1'"][i % 3];
  return { ...atom, chain: "D", residueName: "DG", name, element: name[0] };
});

export function pdb(atoms) {
  const lines = atoms.map((atom, i) =>
    [
      i > 0 && atom.model !== atoms[i - 1].model ? `ENDMDL\nMODEL        ${atom.model}\n` : "",
      atom.record.padEnd(6),
      `${i + 1} `.padStart(6),
      (atom.element.length === 1 ? ` ${atom.name}` : atom.name).padEnd(4),
      atom.alt.padEnd(1),
      atom.residueName.padStart(3),
      atom.chain.padStart(2),
      `${atom.number}`.padStart(4),
      atom.insertion.padEnd(4),
      ...atom.position.map((x) => x.toFixed(3).padStart(8)),
      "  1.00  0.00",
      atom.element.padStart(12),
    ].join(""),
  );
  return `HEADER    A TEST\nMODEL        1\n${lines.join("\n")}\nENDMDL\nEND\n`;
}

const COLUMNS = `group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id
pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z auth_seq_id auth_asym_id pdbx_PDB_model_num`;

/** Each row takes two lines, as the format allows. */
export function cif(atoms) {
  const rows = atoms.map(
    ({ record, element, name, alt, residueName, insertion, position, number, chain, model }, i) =>
      `${record} ${i + 1} ${element} ${name.includes("'") ? `"${name}"` : name} ${alt || "."} ${residueName} Z .
${insertion || "?"} ${position.join(" ")} ${number} ${chain} ${model}`,
  );
  return `data_TEST
_struct.title 'A test'
#
loop_
${COLUMNS.replace(/(\S+)\s*/g, "_atom_site.$1\n")}${rows.join("\n")}
#
loop_
_atom_site_anisotrop.id
1
`;
}
