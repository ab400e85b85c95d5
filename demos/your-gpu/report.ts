// The report that a visitor can send in: what ran, where, and whether anything went wrong.
import type { Comparison, Timing } from "brooklet/benchmark";
import manifest from "brooklet/package.json" with { type: "json" };
import type { Findings } from "./measure.ts";

export interface Results {
  findings?: Findings;
  timings?: Timing[];
  comparisons?: readonly Comparison[];
  /** By what was being done. */
  errors: Record<string, string>;
}

export const ulpsOf = (findings?: Findings): Record<string, string> =>
  Object.fromEntries(
    (findings?.checks ?? []).map(({ name, worst, bound, passes, refusal }) => [
      name,
      refusal ?? `${worst.toFixed(2)} of ${bound}${passes ? "" : ": fails"}`,
    ]),
  );

/** A job with a wrong result does not stop the others, so its error comes with the comparisons. */
export const errorsIn = (comparisons: readonly Comparison[]): string[] =>
  comparisons.flatMap((job) =>
    (["default", "fast", "glsl"] as const).flatMap((way) => {
      const { error } = job[way];
      return error ? `${job.name} (${way}): ${error}` : [];
    }),
  );

export function reportOn({ findings, timings, comparisons, errors }: Results): string {
  const conformance = findings?.conformance ?? "checking";
  const hasFailed = Object.keys(errors).length > 0 || conformance.startsWith("fails");
  const report = {
    Result: hasFailed ? "fails" : conformance,
    Errors: errors,
    Brooklet: manifest.version,
    Browser: navigator.userAgent,
    System: navigator.platform,
    ...findings?.device,
    Conformance: conformance,
    ulps: ulpsOf(findings),
    timings: timings ?? "not run",
    comparisons: comparisons ?? "not run",
  };
  return JSON.stringify(report, null, 2);
}
