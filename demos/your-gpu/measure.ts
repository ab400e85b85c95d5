// What the device says of itself, and the two speed tests.
import type { Device } from "brooklet";
import {
  type BenchmarkOptions,
  benchmark,
  type Comparison,
  type Conformance,
  check,
  type Timing,
} from "brooklet/benchmark";
import { bySpeed } from "../common/device.ts";

export interface Findings {
  device: Record<string, string | number | boolean>;
  /** "checking", "passes", or the functions that fail. */
  conformance: string;
  checks: Conformance[];
}

export function probe({ backend, info }: Device): Findings["device"] {
  return {
    "Back end": backend,
    Renderer: info.renderer,
    "Runs on": info.software || backend === "cpu" ? "the CPU, so speeds say nothing of a real GPU" : "a GPU",
    Profile: info.profile,
    Corrected: info.corrected.join(", ") || "nothing",
    "Largest texture": info.limits.maxTextureSize,
    "Outputs in a pass": info.limits.maxDrawBuffers,
    "Float textures": info.limits.floatTextures,
    "Float blending": info.limits.floatBlend,
    "Longest stream": info.maxLength,
  };
}

const optionsFor = (gpu: Device, report: (fraction: number) => void): BenchmarkOptions => ({
  quick: bySpeed(gpu, true, true, false),
  onProgress: ({ fraction }) => report(fraction),
});

export const compareWithJavaScript = (gpu: Device, report: (fraction: number) => void): Promise<Timing[]> =>
  benchmark(gpu, optionsFor(gpu, report));

/** The comparisons of `brooklet check`, in a second context that asks for the same GPU as a device does. */
export async function compareWithGlsl(gpu: Device, report: (fraction: number) => void): Promise<readonly Comparison[]> {
  const attributes = { antialias: false, depth: false, powerPreference: "high-performance" } as const;
  const context = gpu.backend !== "cpu" && new OffscreenCanvas(1, 1).getContext("webgl2", attributes);
  if (!context)
    throw new DOMException("The hand-written GLSL runs on WebGL2, so choose that back end.", "NotSupportedError");
  try {
    return (await check(gpu, { ...optionsFor(gpu, report), context })).comparisons;
  } finally {
    context.getExtension("WEBGL_lose_context")?.loseContext();
  }
}
