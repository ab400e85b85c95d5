import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt, textAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";
import { modelOf, readResidues } from "./model.ts";

export const kernels = await kernelsAt(new URL("protein.br", import.meta.url));
export const sample = readResidues(await textAt(new URL("1lcd.pdb", import.meta.url)));
export const frames = 2500;
export const hint = "Replicas of the lac repressor's headpiece, each folding from a straight chain. Drag to turn them.";
export const controls = {
  temperature: { label: "Temperature", value: 0.7, range: [0, 1.6, 0.05] },
  residues: {
    label: "PDB file",
    value: sample,
    accept: ".pdb,.ent",
    read: async (file) => readResidues(legacyHookDecode(await file.arrayBuffer())),
    restarts: true,
  },
};
export const plots = ["Energy", "Native contacts, %"];

const DT = 0.02;

/** Copies of a protein that start from the model's `extended` or `folded` shape. */
export function replicasOf(gpu, residues, count, from = "extended", seed = 0) {
  const model = modelOf(residues);
  const shape = [count, residues.length, 4];
  const state = gpu.scope(() => ({
    x: gpu.stream(model[from]).broadcastTo(shape).compute(),
    v: gpu.zeros(shape),
    native: gpu.stream(model.native),
    contacts: gpu.stream(model.contacts),
  }));
  const { advance, measure } = kernels(gpu);
  const { x, v, native, contacts } = state;
  const pairs = Math.max(model.contacts.flat().filter(Boolean).length, 1);
  let step = seed * 2 ** 22;
  return {
    state,
    run(steps, { temperature, friction = 0.1, dt = DT }) {
      for (let i = 0; i < steps; i++)
        advance(x, v, native, contacts, dt, Math.exp(-friction * dt), temperature, step++ % 2 ** 32, x, v);
    },
    /** Forces by bead; and by replica the potential and kinetic energy, and the share of native contacts. */
    measure(dt = DT) {
      const [forces, figures] = measure(x, v, native, contacts, dt);
      return { forces, totals: figures.sum(1).div([1, 1, pairs]) };
    },
  };
}

export function start(gpu, settings) {
  const [columns, rows] = bySpeed(gpu, [2, 1], [3, 2], [6, 4]);
  const { state, run, measure } = replicasOf(gpu, settings.residues, columns * rows);
  const [shape, count] = [pictureShape(gpu), settings.residues.length];
  const steps = Math.ceil(bySpeed(gpu, 10, 12, 200) * Math.min(1, (60 / count) ** 2));
  const cell = [shape[1] / columns, shape[0] / rows];
  let turn = 0;
  return {
    state,
    drag(_x, _y, dx) {
      turn -= 6 * dx;
    },
    frame() {
      run(steps, settings);
      turn += 0.004;
      const [view, zoom] = [[Math.cos(turn), Math.sin(turn)], cell[1] / (11.5 * Math.cbrt(count))];
      return drawShapes(
        shape,
        ...kernels(gpu).rods.over([columns * rows, count])(state.x, state.x.mean(1), view, zoom, columns, cell),
      );
    },
    async figures() {
      const [energy, , formed] = await gpu.scope(() => measure().totals.mean(0).read());
      return { [plots[0]]: energy, [plots[1]]: 100 * formed };
    },
  };
}
