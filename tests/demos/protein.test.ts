// @module-tag slow
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { createDevice } from "brooklet";
import { afterAll, describe, expect, test } from "vitest";
import { stop } from "../../demos/common/device.ts";
import { sample, start } from "../../demos/protein/demo.ts";
import { modelOf } from "../../demos/protein/model.ts";
import { readProtein } from "../../demos/protein/read.ts";
import { replicasOf } from "../../demos/protein/replicas.ts";
import { close, range } from "../support/check.ts";
import { cif, DNA, helix, pdb } from "./files/structures.ts";
import { cross, dot, minus, rowsOf, total } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());
const cpu = await createDevice({ backend: "cpu" });
afterAll(() => cpu.dispose());

/** The Gō model's energy, from its definition. */
function energyOf(x, { native, contacts }) {
  let energy = 0;
  for (const [i, [length, angle, cos, sin]] of native.entries()) {
    const [a, b, c] = range(3, (k) => x[i + k + 1] && minus(x[i + k + 1], x[i + k]));
    if (a) energy += 100 * (Math.hypot(...a) - length) ** 2;
    if (b) energy += 20 * (Math.acos(-dot(a, b) / Math.hypot(...a) / Math.hypot(...b)) - angle) ** 2;
    const twist = c
      ? Math.atan2(Math.hypot(...b) * dot(a, cross(b, c)), dot(cross(a, b), cross(b, c))) - Math.atan2(sin, cos)
      : 0;
    energy += 1 - Math.cos(twist) + (1 - Math.cos(3 * twist)) / 2;
    for (let j = i + 4; j < x.length; j++) {
      const s = (contacts[i][j] || 4) / Math.hypot(...minus(x[i], x[j]));
      energy += contacts[i][j] ? 5 * s ** 12 - 6 * s ** 10 : s ** 12;
    }
  }
  return energy;
}

test("forces are the energy's gradient, and energy is conserved with no thermostat", () => {
  const [model, replicas] = [modelOf(sample.residues), replicasOf(gpu, sample.residues, 1, "folded")];
  replicas.run(200, { temperature: 0.6, friction: 2, dt: 0.01 });
  const x = rowsOf(replicas.state.x, 4).map((bead) => bead.slice(0, 3));
  const moved = (i, by) =>
    energyOf(x.with(Math.floor(i / 3), x[Math.floor(i / 3)].with(i % 3, x[Math.floor(i / 3)][i % 3] + by)), model);
  const { forces, totals } = replicas.measure(0.01);
  close(
    forces,
    range(3 * x.length, (i) => (moved(i, -1e-5) - moved(i, 1e-5)) / 2e-5),
    1e-4,
    2e-3,
  );
  const [potential, kinetic] = totals.readSync();
  close([potential], [energyOf(x, model)], 0, 1e-2);
  replicas.run(1500, { temperature: 0, friction: 0, dt: 0.01 });
  close(
    [total([...replicas.measure(0.01).totals.readSync().subarray(0, 2)])],
    [potential + kinetic],
    0,
    0.01 * kinetic,
  );
});

test("from an extended chain, 80% of the native contacts form", () => {
  const replicas = replicasOf(cpu, sample.residues, 2);
  const best = () => cpu.scope(() => replicas.measure().totals.take(2, 1).max().readSync()[0]);
  expect(best()).toBeLessThan(0.1);
  for (let round = 0; round < 100 && best() < 0.8; round++) replicas.run(1000, { temperature: 0.7 });
  expect(best()).toBeGreaterThanOrEqual(0.8);
});

const read = (data) => readProtein(new File([data], "mine"));

test("the sample reads alike however it was saved", async () => {
  // These counts are gemmi's.
  expect([sample.residues.length, sample.residues.flatMap(({ atoms }) => atoms).length]).toEqual([51, 399]);
  const text = readFileSync("demos/protein/1lcd.pdb", "utf8");
  const saved = [
    `\uFEFF${text.replace(/^(?!ATOM).*\n/gm, "").replaceAll("\n", "\r\n")}`,
    text.replaceAll("\n", "\r"),
    text.replaceAll(" ", "\u00A0"),
    text.replace(/^(ATOM.{50}).*/gm, "$1"),
    Buffer.from(`\uFEFF${text}`, "utf16le"),
    gzipSync(text),
  ];
  for (const data of saved) expect((await read(data)).residues).toEqual(sample.residues);
});

describe.each([
  ["PDB", pdb],
  ["mmCIF", cif],
  ["gzipped mmCIF with CRLF", (atoms) => gzipSync(cif(atoms).replaceAll("\n", "\r\n"))],
])("%s", (_, write) => {
  const plain = helix(8);
  const moved = (changes) => (atom) => ({ ...atom, position: atom.position.map((x) => x + 0.5), ...changes });
  const inResidue = (number, change) => plain.flatMap((atom) => (atom.number === number ? change(atom) : atom));
  const last = plain.at(-2);
  const calcium = { ...last, number: 9, residueName: "CA", element: "CA", position: plain.at(-1).position };

  test.each([
    ["nothing else", plain],
    ["alternate locations", inResidue(3, (atom) => [{ ...atom, alt: "A" }, moved({ alt: "B" })(atom)])],
    [
      "two amino acids in one place",
      inResidue(3, (atom) => [{ ...atom, alt: "A" }, moved({ alt: "B", residueName: "SER", name: "OG" })(atom)]),
    ],
    ["an insertion code", inResidue(4, (atom) => ({ ...atom, number: 3, insertion: "A" }))],
    ["a second model", [...plain, ...helix(9).map(moved({ model: 2 }))]],
    ["a second chain", [...plain, ...helix(9).map(moved({ chain: "B" }))]],
    ["DNA and a short peptide first", [...DNA, ...helix(2).map(moved({ chain: "P" })), ...plain]],
    ["MSE first", inResidue(1, (atom) => ({ ...atom, record: "HETATM", residueName: "MSE" }))],
    ["phosphoserine", inResidue(5, (atom) => ({ ...atom, record: "HETATM", residueName: "SEP" }))],
    ["calcium", [...plain, calcium, { ...calcium, number: 10, record: "HETATM" }]],
    ["a free amino acid", [...plain, { ...last, number: 9, record: "HETATM", position: [40, 0, 0] }]],
    ["hydrogen", inResidue(2, (atom) => [atom, moved({ name: `H${atom.name}`, element: "H" })(atom)])],
  ])("one conformer of each atom of the chain, with %s", async (_, atoms) => {
    const expected = range(8, (i) => plain.slice(3 * i, 3 * i + 3).map(({ position }) => position));
    expect((await read(write(atoms))).residues).toEqual(expected.map((atoms) => ({ alpha: atoms[1], atoms })));
  });

  test.each([
    ["it has DNA or RNA, but no protein", [...DNA, calcium]],
    ["it has no protein", [calcium]],
    ["too short: a chain needs 5 residues, and the longest has 4", helix(4)],
    ["too long: 1001 residues in a chain, and the limit is 1000", helix(1001)],
    ["same place", plain.map((atom) => ({ ...atom, position: [0, 0, 0] }))],
    ["are not three numbers", plain.with(4, { ...last, position: [1, Number.NaN, 1] })],
  ])("is refused: %s", (cause, atoms) => expect(read(write(atoms))).rejects.toThrow(cause));
});

test("a file that holds no structure is refused, with the cause", async () => {
  const whole = cif(helix(8));
  const cases = [
    ["", "it is empty"],
    [gzipSync(" \n"), "it is empty"],
    ["<b>no</b>", "it lists no atoms"],
    ["data_salt\nloop_\n_atom_site_label\nNa1\n", "it lists no atoms"],
    [whole.slice(0, whole.lastIndexOf("ALA")), "ends in the middle of a row"],
    [gzipSync(whole).subarray(0, 200), "gzip data is damaged or cut short"],
    [gzipSync(Buffer.alloc(50_000_001), { level: 1 }), "too large: the limit is 50 MB"],
  ];
  for (const [data, cause] of cases) await expect(read(data)).rejects.toThrow(cause);
  await expect(readProtein({ size: 50_000_001 })).rejects.toThrow("too large: the limit is 50 MB");
});

test("the caption has the file's name, the chain and its size", async () => {
  const protein = await read(cif([...helix(8), ...helix(9).map((atom) => ({ ...atom, chain: "B" }))]));
  const simulation = start(cpu, { protein, temperature: 0.7 }, () => {});
  expect(simulation.caption()).toMatch(/^mine, chain A \(one of 2\): 8 residues, 24 atoms\./);
  stop(simulation);
});

test.each([
  ["5 residues", 1.6, 60, helix(5)],
  ["the sample", 0, 30, null],
  ["the sample", 1.6, 150, null],
  ["300 residues", 1.6, 12, helix(300)],
  ["1,000 residues", 0.7, 6, helix(1000)],
])("replicas of %s at a temperature of %d stay in their cells", async (_, temperature, frames, atoms) => {
  const protein = atoms ? await read(pdb(atoms)) : sample;
  const simulation = start(cpu, { protein, temperature }, () => {});
  // On the CPU they stand in one row.
  const { Replicas } = await simulation.figures();
  const cellWidth = 256 / Replicas;
  for (let frame = 0; frame < frames; frame++) {
    const pixels = cpu.scope(() => simulation.frame().readSync());
    const cells = new Set();
    for (let i = 0; i < 256 * 160; i++) {
      if (pixels[4 * i] === 9 && pixels[4 * i + 2] === 22) continue;
      const [x, y] = [i % 256, Math.floor(i / 256)];
      cells.add(
        [0, cellWidth - 1].includes(x % cellWidth) || y === 0 || y === 159 ? "edge" : Math.floor(x / cellWidth),
      );
    }
    expect([...cells].sort()).toEqual(range(Replicas, (i) => i));
    simulation.drag(0, 0, 0.1, 0);
  }
  stop(simulation);
});
