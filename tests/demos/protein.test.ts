// @module-tag slow
import { readFileSync } from "node:fs";
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import { replicasOf, sample } from "../../demos/protein/demo.ts";
import { modelOf, readResidues } from "../../demos/protein/model.ts";
import { close, range } from "../support/check.ts";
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
  const [model, replicas] = [modelOf(sample), replicasOf(gpu, sample, 1, "folded")];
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
  const replicas = replicasOf(cpu, sample, 2);
  const best = () => cpu.scope(() => replicas.measure().totals.take(2, 1).max().readSync()[0]);
  expect(best()).toBeLessThan(0.1);
  for (let round = 0; round < 100 && best() < 0.8; round++) replicas.run(1000, { temperature: 0.7 });
  expect(best()).toBeGreaterThanOrEqual(0.8);
});

test("files read alike however they were saved, and others are refused", () => {
  const resaved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(readResidues(resaved(readFileSync("demos/protein/1lcd.pdb", "utf8").replace(/^(?!ATOM).*\n/gm, "")))).toEqual(
    sample,
  );
  const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
  expect(
    readResidues(
      readFileSync("demos/protein/1lcd.pdb", "utf8").replace(/^ATOM.*/m, (line) => line.replaceAll(" ", "\u00A0")),
    ),
  ).toEqual(sample);
  expect(() => readResidues(square)).toThrow(/0 residues/);
});

test("a PDB file with two residues in one place is refused", () => {
  const lines = [1, 2, 3, 4, 5].map((i) => `ATOM      ${i}  CA  ALA A   ${i}       0.000   0.000   0.000`);
  expect(() => readResidues(lines.join("\n"))).toThrow(/same place/);
});
