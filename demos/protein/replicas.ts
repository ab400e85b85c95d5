// Molecular dynamics of several copies of a protein at once, each with random kicks of its own.
import type { Device } from "brooklet";
import { kernelsAt } from "../common/files.ts";
import type { Residue } from "./chain.ts";
import { modelOf } from "./model.ts";

export const kernels = await kernelsAt(new URL("protein.br", import.meta.url));

const TIME_STEP = 0.02;

export interface Conditions {
  temperature: number;
  friction?: number;
  dt?: number;
}

/** Copies of a protein that start from the model's `extended` or `folded` shape. */
export function replicasOf(
  gpu: Device,
  residues: Residue[],
  count: number,
  from: "extended" | "folded" = "extended",
  seed = 0,
) {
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
  const contactCount = Math.max(model.contacts.flat().filter(Boolean).length, 1);
  let step = seed * 2 ** 22;
  return {
    state,
    run(steps: number, { temperature, friction = 0.1, dt = TIME_STEP }: Conditions): void {
      for (let i = 0; i < steps; i++)
        advance(x, v, native, contacts, dt, Math.exp(-friction * dt), temperature, step++ % 2 ** 32, x, v);
    },
    /** Forces by bead; and by replica the potential and kinetic energy, and the share of native contacts. */
    measure(dt = TIME_STEP) {
      const [forces, figures] = measure(x, v, native, contacts, dt);
      return { forces, totals: figures.sum(1).div([1, 1, contactCount]) };
    },
  };
}
