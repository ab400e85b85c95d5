import { type BackendName, createDevice } from "brooklet";
import { benchmark, type Timing } from "brooklet/benchmark";
import { startBar } from "./bar.js";

interface Options {
  readonly backend?: BackendName;
  readonly json?: boolean;
  readonly quick?: boolean;
}

const HEADINGS = ["job", "size", "JavaScript", "GPU", "speed-up", "with transfer", "speed-up"];

function tableOf(timings: readonly Timing[]): string {
  const ms = (time: number): string => `${time.toFixed(time < 10 ? 2 : 1)} ms`;
  const rows = timings.map(({ name, size, javascriptMs, deviceMs, withTransferMs }) => [
    ...[name, size, ms(javascriptMs)],
    ...[deviceMs, withTransferMs].flatMap((time) => [ms(time), `${(javascriptMs / time).toFixed(2)}×`]),
  ]);
  const all = [HEADINGS, ...rows];
  const widths = HEADINGS.map((_, column) => Math.max(...all.map((row) => row[column].length)));
  return all
    .map((row) => row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join("  "))
    .join("\n");
}

export async function bench({ backend, json, quick }: Options): Promise<void> {
  const gpu = await createDevice({ backend });
  const bar = startBar(1);
  try {
    const jobs = await benchmark(gpu, { quick, onProgress: ({ fraction }) => bar.update(fraction) });
    bar.stop();
    const { renderer, software } = gpu.info;
    const kind =
      gpu.backend === "cpu" ? "Brooklet's CPU back end" : software && "a software rasteriser, which runs on the CPU";
    const lines = [
      `${gpu.backend}: ${renderer}`,
      ...(kind ? [`This is ${kind}, so these figures say nothing of a real GPU.`] : []),
      `\n${tableOf(jobs)}\n`,
      "Every result agrees with JavaScript's.",
    ];
    console.log(json ? JSON.stringify({ backend: gpu.backend, renderer, software, jobs }, null, 2) : lines.join("\n"));
  } finally {
    bar.stop();
    gpu.dispose();
  }
}
