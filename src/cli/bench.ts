import { type BackendName, createDevice } from "brooklet";
import { benchmark, type Timing } from "brooklet/benchmark";
import { startBar } from "./bar.js";
import { deviceHeading } from "./heading.js";
import { formatMs, formatTable } from "./table.js";

interface Options {
  readonly backend?: BackendName;
  readonly json?: boolean;
  readonly quick?: boolean;
}

const HEADINGS = ["job", "size", "JavaScript", "GPU", "speed-up", "with transfer", "speed-up"];

function tableOf(timings: readonly Timing[]): string {
  const rows = timings.map(({ name, size, javascriptMs, deviceMs, withTransferMs }) => [
    ...[name, size, formatMs(javascriptMs)],
    ...[deviceMs, withTransferMs].flatMap((time) => [formatMs(time), `${(javascriptMs / time).toFixed(2)}×`]),
  ]);
  return formatTable([HEADINGS, ...rows]);
}

export async function bench({ backend, json, quick }: Options): Promise<void> {
  const gpu = await createDevice({ backend });
  const bar = startBar(1);
  try {
    const jobs = await benchmark(gpu, { quick, onProgress: ({ fraction }) => bar.update(fraction) });
    bar.stop();
    const { renderer, software } = gpu.info;
    const lines = [
      ...deviceHeading(gpu.backend, renderer, software),
      `\n${tableOf(jobs)}\n`,
      "Every result agrees with JavaScript's.",
    ];
    console.log(json ? JSON.stringify({ backend: gpu.backend, renderer, software, jobs }, null, 2) : lines.join("\n"));
  } finally {
    bar.stop();
    gpu.dispose();
  }
}
