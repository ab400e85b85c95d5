// Three uses of the Fourier transform: a spectrogram of filtered sound, a radar, and an MRI scan.
import type { Device } from "brooklet";
import type { Controls, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { mri } from "./mri.ts";
import { drawPlots, labelsOf, type View } from "./plots.ts";
import { radar } from "./radar.ts";
import type { Sound } from "./sound.ts";
import { spectrogram } from "./spectrogram.ts";
import { readSound } from "./wav.ts";

export const kernels = await kernelsAt(new URL("signals.br", import.meta.url));
export const frames = 140;
export const hint = "Choose a view: sound, radar or MRI.";

const when = { view: ["sound"] };
export const controls = {
  view: { label: "View", value: "sound", options: ["sound", "radar", "MRI"], restarts: true },
  cutoff: { label: "Low-pass, Hz", value: 7500, range: [250, 7750, 250], when },
  sound: {
    label: "Sound file",
    value: undefined as Sound | undefined,
    accept: "audio/*",
    read: readSound,
    restarts: true,
    when,
  },
} satisfies Controls;

function viewOf(gpu: Device, settings: Settings<typeof controls>): View {
  if (settings.view === "radar") return radar(gpu, kernels(gpu));
  if (settings.view === "MRI") return mri(gpu, bySpeed(gpu, 128, 256, 512), kernels(gpu));
  return spectrogram(gpu, settings);
}

export function start(gpu: Device, settings: Settings<typeof controls>): Simulation {
  const { plots, next, ...view } = viewOf(gpu, settings);
  const shape = bySpeed(gpu, [320, 512], [320, 512], [800, 1280]);
  return {
    ...view,
    frame: () => drawPlots(kernels(gpu), shape, plots, next()),
    labels: () => plots.flatMap(labelsOf),
  };
}
