import { Presets, SingleBar } from "cli-progress";

/** A progress bar on standard error, where that is a terminal. `{label}` is the payload that it shows. */
export function startBar(total: number, label = ""): SingleBar {
  const format = "{bar} {percentage}% {label}";
  const bar = new SingleBar({ format, clearOnComplete: true, barsize: 30 }, Presets.shades_classic);
  bar.start(total, 0, { label });
  return bar;
}
