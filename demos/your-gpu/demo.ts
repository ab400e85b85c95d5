// Checks each of the device's functions against the errors that Brooklet allows, and plots what it finds.
import type { Device, Stream } from "brooklet";
import { type Conformance, conformance, CONFORMANCE_GROUPS as GROUPS } from "brooklet/benchmark";
import type { Controls, Settings, Simulation } from "../common/demo.ts";
import { pictureShape } from "../common/device.ts";
import { drawShapes } from "../common/shapes.ts";
import { compareWithGlsl, compareWithJavaScript, type Findings, probe } from "./measure.ts";

const GROUPS_A_FRAME = 2;
const FUNCTIONS = GROUPS.flatMap(({ functions }) => functions).length;

export const kernels = { source: GROUPS.map(({ source }) => source).join("\n\n") };
export const frames = Math.ceil(GROUPS.length / GROUPS_A_FRAME);
export const hint = "A column for each function, and a dot for each argument. The line is the largest error allowed.";
export const controls = { zoom: { label: "Zoom", value: 1, range: [0.5, 4, 0.25] } } satisfies Controls;

function plot(gpu: Device, checks: Conformance[], zoom: number): Stream {
  const [height, width] = pictureShape(gpu);
  const heightOf = (share: number) => height * (0.88 - 0.7 * Math.min(share * zoom, 1.2));
  const ends = [[0, heightOf(1), width, heightOf(1)]];
  const styles = [[0.7, 0, 0.67, 0.8]];
  for (const [column, { errors, bound }] of checks.entries())
    for (const [i, error] of errors.entries()) {
      const share = error === 0 ? 0 : error / bound;
      const x = (width * (column + 1 + (0.7 * i) / errors.length)) / (FUNCTIONS + 1.7);
      ends.push([x, heightOf(share), x, heightOf(share)]);
      styles.push([height / 230, 0, Math.min(2 * share, 1), 0.8]);
    }
  return drawShapes([height, width], gpu.stream(ends), gpu.stream(styles));
}

function verdictOn(checks: Conformance[]): string {
  const failed = checks.filter(({ passes }) => !passes).map(({ name }) => name);
  if (failed.length > 0) return `fails: ${failed.join(", ")}`;
  return checks.length < FUNCTIONS ? "checking" : "passes";
}

export function start(gpu: Device, settings: Settings<typeof controls>): Simulation {
  const picture: Stream = gpu.zeros([...pictureShape(gpu), 4], "uint8");
  const waiting = [...GROUPS];
  const checks: Conformance[] = [];
  let shownZoom = 0;
  return {
    state: { picture },
    frame() {
      const groups = waiting.splice(0, GROUPS_A_FRAME);
      checks.push(...groups.flatMap(({ name }) => conformance(gpu, name)));
      if (groups.length > 0 || shownZoom !== settings.zoom) picture.write(plot(gpu, checks, settings.zoom));
      shownZoom = settings.zoom;
      return picture;
    },
    figures: () => ({ Conformance: verdictOn(checks) }),
    actions: {
      findings: (): Findings => ({ device: probe(gpu), conformance: verdictOn(checks), checks }),
      javascript: (onProgress: (fraction: number) => void) => compareWithJavaScript(gpu, onProgress),
      glsl: (onProgress: (fraction: number) => void) => compareWithGlsl(gpu, onProgress),
    },
  };
}
