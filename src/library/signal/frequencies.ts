// Which frequency each bin of a transform stands for.

import type { Device } from "brooklet";
import { checkArity, checkDevice, checkOptions, demand, demandWhole } from "../shared/checks.js";
import { FLOAT32_RANGE, fitsFloat32 } from "../shared/float32.js";
import type { Floats } from "./transform.js";

/** The time from one sample to the next, which is 1 by default. */
export type Spacing = number | { readonly d?: number };

export function frequenciesOf(name: string, gpu: Device, n: number, spacing: Spacing, isOneSided: boolean): Floats {
  checkDevice(name, gpu);
  demandWhole(name, "n", n);
  const { d = 1 } = typeof spacing === "number" ? { d: spacing } : checkOptions(name, spacing, { d: "number" });
  const fits = Number.isFinite(d) && fitsFloat32(1 / d) && fitsFloat32(1 / (n * d));
  demand(fits, name, "d", `a spacing whose frequencies fit ${FLOAT32_RANGE}`, d);
  return gpu.scope(() => {
    const bins = gpu.arange(isOneSided ? Math.floor(n / 2) + 1 : n);
    const signed = isOneSided ? bins : bins.lt(n / 2).where(bins, bins.sub(n));
    return signed.astype("float32").mul(1 / (n * d));
  });
}

/** The frequency of each bin of an `fft` of `n` samples that are `d` apart: from 0 up, and then the negative ones. */
export function fftfreq(gpu: Device, n: number, d: Spacing = 1): Floats {
  checkArity("fftfreq", arguments, 3);
  return frequenciesOf("fftfreq", gpu, n, d, false);
}

/** The frequency of each bin of an `rfft` of `n` samples that are `d` apart. */
export function rfftfreq(gpu: Device, n: number, d: Spacing = 1): Floats {
  checkArity("rfftfreq", arguments, 3);
  return frequenciesOf("rfftfreq", gpu, n, d, true);
}
