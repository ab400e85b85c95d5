import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { openMicrophone, readSound, spectrogram } from "./audio.ts";
import { mri } from "./mri.ts";
import { radar } from "./radar.ts";

export const kernels = await kernelsAt(new URL("signals.br", import.meta.url));
export const frames = 140;
export const hint =
  "Sound: pitch over time. Radar: Doppler shift over delay. MRI: the frequencies so far, and their image.";
export const controls = {
  view: { label: "View", value: "sound", options: ["sound", "radar", "MRI"], restarts: true },
  cutoff: { label: "Low-pass, Hz", value: 7500, range: [250, 7750, 250] },
  sound: {
    label: "Sound file",
    accept: "audio/*",
    read: readSound,
    live: { label: "Use the microphone", open: openMicrophone },
    close: (sound) => sound.close?.(),
  },
};

export function start(gpu, settings) {
  const own = kernels(gpu);
  const views = {
    sound: () => spectrogram(gpu, settings, own),
    radar: () => radar(gpu, own),
    MRI: () => mri(gpu, bySpeed(gpu, 128, 256, 512), own),
  };
  const view = views[settings.view]();
  return { ...view, frame: () => own.show.over(pictureShape(gpu))(view.next()) };
}
