import type { BackendName, Device, ProfileName } from "brooklet";
import { checkArity, checkDevice, checkOptions, demand } from "../shared/checks.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { CONFORMANCE_GROUPS, type Conformance, conformance } from "./conformance.js";
import { type Comparison, compare, PAIRS } from "./glsl/compare.js";
import { rawGl } from "./glsl/raw-gl.js";

export interface CheckOptions extends ProgressOptions {
  /**
   * A fresh WebGL2 context on the same GPU as the device, and not the device's own, to run the hand-written shaders in.
   * Left out, only conformance is checked.
   */
  readonly context?: object;
  /** Uses little data and one round of timing, for a slow device. The ratios are then rough. */
  readonly quick?: boolean;
}

export interface CheckReport {
  readonly backend: BackendName;
  readonly renderer: string;
  /** Whether the work was done by the CPU, so that the times say nothing of a real GPU. */
  readonly software: boolean;
  readonly profile: ProfileName;
  /** The operations for which kernels get Brooklet's routine in place of the driver's. */
  readonly corrected: readonly string[];
  /** Whether every function is within its bound, and every job of Brooklet's gave the right result. */
  readonly passes: boolean;
  readonly conformance: readonly Omit<Conformance, "errors">[];
  readonly comparisons: readonly Comparison[];
}

function sizeFor({ info }: Device, name: string, quick?: boolean): number {
  const [small, medium] = PAIRS[name].sizes;
  // A rasteriser is slow, and a phone short of memory, whatever the shaders that they are given.
  return quick ? small / 64 : info.software || info.profile === "mobile" ? small : medium;
}

/** Checks a device against the numerics contract, and times it beside hand-written GLSL. */
export async function check(gpu: Device, options: CheckOptions = {}): Promise<CheckReport> {
  checkArity("check", arguments, 2);
  checkDevice("check", gpu);
  const { context, quick } = checkOptions("check", options, { context: "any", quick: "boolean", ...PROGRESS_KINDS });
  const gl = context as WebGL2RenderingContext | undefined;
  demand(gl === undefined || typeof gl?.texStorage2D === "function", "check", "context", "a WebGL2 context", context);
  const report = progressReporter("check", options);
  const names = gl ? Object.keys(PAIRS) : [];
  let iterations = 0;
  const advance = (): void =>
    report({ fraction: ++iterations / (CONFORMANCE_GROUPS.length + names.length), iterations });

  const functions: Omit<Conformance, "errors">[] = [];
  for (const { name } of CONFORMANCE_GROUPS) {
    functions.push(...conformance(gpu, name).map(({ errors: _, ...summary }) => summary));
    await gpu.finish();
    advance();
  }
  const comparisons: Comparison[] = [];
  const effort = quick ? { rounds: 1, leastMs: 2 } : { rounds: 5, leastMs: 25 };
  for (const name of names) {
    const raw = rawGl(gl as WebGL2RenderingContext);
    comparisons.push(await compare(gpu, raw, name, sizeFor(gpu, name, quick), effort).finally(raw.dispose));
    advance();
  }
  const passes =
    functions.every((each) => each.passes) && comparisons.every((job) => !job.default.error && !job.fast.error);
  const { renderer, software, profile, corrected } = gpu.info;
  return { backend: gpu.backend, renderer, software, profile, corrected, passes, conformance: functions, comparisons };
}
