import { BackendError, type BackendName, createDevice, type Device, type ProfileName } from "brooklet";
import { type CheckReport, type Comparison, check as checkDevice, type Measurement } from "brooklet/benchmark";
import { openSurface } from "#platform";
import type { Surface } from "../platform/surface.js";
import { startBar } from "./bar.js";
import { deviceHeading } from "./heading.js";
import { formatMs, formatTable } from "./table.js";

interface Options {
  readonly backend?: BackendName;
  readonly profile?: ProfileName;
  readonly json?: boolean;
  readonly quick?: boolean;
}

function conformanceLines({ conformance }: CheckReport): string[] {
  const failed = conformance.filter(({ passes }) => !passes);
  if (failed.length === 0) return [`Conformance: all ${conformance.length} checks pass.`];
  return [
    `Conformance: ${failed.length} of ${conformance.length} checks fail.`,
    ...failed.map(
      ({ name, worst, bound, refusal }) =>
        `  ${name}: ${refusal ?? `off by ${Number(worst.toPrecision(3))} ulp, where ${bound} is allowed`}`,
    ),
  ];
}

const cellOf = ({ ms, ratio }: Measurement): string =>
  ms === undefined ? "failed" : ratio === undefined ? formatMs(ms) : `${ratio.toFixed(2)}×`;

function comparisonLines(jobs: readonly Comparison[]): string[] {
  if (jobs.length === 0) return ["Nothing was timed: hand-written GLSL needs WebGL2, on the device's own GPU."];
  const rows = jobs.map((job) => [
    ...[job.name, job.bound, job.elements.toLocaleString("en-US")],
    ...[job.glsl, job.default, job.fast].map(cellOf),
  ]);
  const failures = jobs.flatMap((job) =>
    Object.entries({ GLSL: job.glsl, default: job.default, fast: job.fast })
      .filter(([, { error }]) => error)
      .map(([way, { error }]) => `${job.name}, ${way}: ${error}`),
  );
  return [
    "Brooklet's time, as a multiple of hand-written GLSL's:",
    formatTable([["job", "bound by", "elements", "GLSL", "default", "fast"], ...rows], 2),
    "",
    ...(failures.length > 0 ? failures : ["Every result agrees with float64."]),
  ];
}

function textOf(report: CheckReport): string {
  return [
    ...deviceHeading(report.backend, report.renderer, report.software),
    `profile: ${report.profile}`,
    `corrected: ${report.corrected.join(", ") || "nothing"}`,
    "",
    ...conformanceLines(report),
    "",
    ...comparisonLines(report.comparisons),
  ].join("\n");
}

/** A second context on the device's driver, if that driver has WebGL2. */
function surfaceBeside(gpu: Device): Surface | undefined {
  try {
    return gpu.backend === "cpu" ? undefined : openSurface(2);
  } catch (error) {
    if (error instanceof BackendError) return undefined;
    throw error;
  }
}

export async function check({ backend, profile, json, quick }: Options): Promise<void> {
  const gpu = await createDevice({ backend, profile });
  const bar = startBar(1);
  let surface: Surface | undefined;
  try {
    surface = surfaceBeside(gpu);
    const onProgress = ({ fraction }: { fraction: number }): void => bar.update(fraction);
    const report = await checkDevice(gpu, { context: surface?.gl, quick, onProgress });
    bar.stop();
    console.log(json ? JSON.stringify(report, null, 2) : textOf(report));
    if (!report.passes) process.exitCode = 1;
  } finally {
    bar.stop();
    surface?.close();
    gpu.dispose();
  }
}
