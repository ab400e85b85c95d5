// Replicas of a protein fold from a straight chain, each in its own cell of the picture.
import type { Device } from "brooklet";
import type { Controls, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed, pictureShape } from "../common/device.ts";
import { textAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";
import { readAtoms } from "./atoms.ts";
import { chainOf } from "./chain.ts";
import { type Protein, readProtein } from "./read.ts";
import { kernels, replicasOf } from "./replicas.ts";

export { kernels };

export const sample: Protein = {
  name: "The lac repressor's headpiece",
  ...chainOf(readAtoms(await textAt(new URL("1lcd.pdb", import.meta.url)))),
};
export const frames = 2500;
export const hint = "Each replica folds from a straight chain, and is scaled to fit. Drag to turn them.";
export const plots = ["Energy", "Native contacts, %"];
export const controls = {
  temperature: { label: "Temperature", value: 0.7, range: [0, 1.6, 0.05] },
  protein: {
    label: "PDB or mmCIF file, up to 1,000 residues",
    value: sample,
    accept: ".pdb,.pdb1,.ent,.cif,.mmcif,.gz",
    read: ([file], progress) => readProtein(file, progress),
    restarts: true,
  },
} satisfies Controls;

function describe({ name, id, chainCount, residues }: Protein): string {
  const which = chainCount > 1 ? `, chain ${id} (one of ${chainCount})` : "";
  const atomCount = residues.reduce((sum, { atoms }) => sum + atoms.length, 0);
  return `${name}${which}: ${residues.length.toLocaleString("en-US")} residues, ${atomCount.toLocaleString("en-US")} atoms.`;
}

export function start(gpu: Device, settings: Settings<typeof controls>, progress: Progress): Simulation {
  const { protein } = settings;
  const { length } = protein.residues;
  progress(`Finding the contacts of ${length} residues`);
  // A step takes time as the square of the length, so a long chain has fewer replicas and fewer steps a frame.
  const [columns, rows] = length > 300 ? bySpeed(gpu, [1, 1], [1, 1], [3, 2]) : bySpeed(gpu, [2, 1], [3, 2], [6, 4]);
  const steps = Math.ceil(bySpeed(gpu, 10, 12, 200) * Math.min(1, (60 / length) ** 2));
  const count = columns * rows;
  const replicas = replicasOf(gpu, protein.residues, count);
  const { x } = replicas.state;

  const { fit, rods } = kernels(gpu);
  const [height, width] = pictureShape(gpu);
  const cell = [width / columns, height / rows];
  // In pixels an ångström. At this zoom a folded protein about fills its cell.
  const maxZoom = Math.min(...cell) / (10 * Math.cbrt(length));
  const zooms = gpu.stream(new Float32Array(count).fill(maxZoom));
  let turn = 0;

  return {
    state: { ...replicas.state, zooms },
    drag(_x, _y, dx) {
      turn -= 6 * dx;
    },
    frame() {
      replicas.run(steps, settings);
      turn += 0.004;
      const centres = x.mean(1);
      fit(x, centres, zooms, maxZoom, cell, zooms);
      const view = [Math.cos(turn), Math.sin(turn)];
      const [ends, styles] = rods.over([count, length])(x, centres, zooms, view, columns, cell);
      return drawShapes([height, width], ends, styles);
    },
    async figures() {
      const [energy, , formed] = await gpu.scope(() => replicas.measure().totals.mean(0).read());
      return { Replicas: count, Energy: energy, "Native contacts, %": 100 * formed };
    },
    caption: () => `${describe(protein)} ${hint}`,
    legend: () => [
      ["linear-gradient(90deg, #269eff, #995eff, #ff6673, #ffe066)", "from the N terminus to the C terminus"],
    ],
  };
}
