import { Presets, SingleBar } from "cli-progress";

/** Starts a progress bar on standard error, if that is a terminal. `label` is shown after the percentage. */
export function startBar(total: number, label = ""): SingleBar {
  const format = "{bar} {percentage}% {label}";
  const bar = new SingleBar({ format, clearOnComplete: true, barsize: 30 }, Presets.shades_classic);
  bar.start(total, 0, { label });
  return bar;
}
