import type { BackendName } from "brooklet";

/** The first lines of a report of timings: what they were taken on, with a warning if that is no GPU. */
export function deviceHeading(backend: BackendName, renderer: string, software: boolean): string[] {
  const kind =
    backend === "cpu" ? "Brooklet's CPU back end" : software && "a software rasteriser, which runs on the CPU";
  return [`${backend}: ${renderer}`, ...(kind ? [`This is ${kind}, so these figures say nothing of a real GPU.`] : [])];
}
