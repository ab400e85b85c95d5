// The speed tests' bar charts.
import type { Comparison, Timing } from "brooklet/benchmark";
import { element } from "../gallery/dom.ts";

/** Where there is no ratio, the job failed. */
type Bar = [label: string, ratio: number | undefined, className: string];

function chartOf(bars: Bar[]): HTMLElement[] {
  const most = Math.max(1, ...bars.map(([, ratio = 0]) => ratio));
  return bars.flatMap(([label, ratio, className]) => [
    element("span", {}, label),
    element("span", { className, style: `width: ${(100 * (ratio ?? 0)) / most}%` }),
    element("b", {}, ratio === undefined ? "failed" : `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`),
  ]);
}

export const gainsChart = (timings: Timing[]): HTMLElement[] =>
  chartOf(
    timings.flatMap(({ name, size, javascriptMs, deviceMs, withTransferMs }): Bar[] => [
      [`${name}, ${size}`, javascriptMs / deviceMs, "bar"],
      ["with transfer", javascriptMs / withTransferMs, "bar faint"],
    ]),
  );

export const costsChart = (comparisons: readonly Comparison[]): HTMLElement[] =>
  chartOf(
    comparisons.flatMap((job): Bar[] => [
      [job.name, job.default.ratio, "bar"],
      ['precision: "fast"', job.fast.ratio, "bar faint"],
    ]),
  );
