import type { Device, Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../shared/checks.js";
import { inDType } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import source from "./random.br";

type RandomDType = "float32" | "int32" | "uint32";

export type RandomOptions<D extends RandomDType = RandomDType> = {
  /** A whole number from 0 to 2³² − 1. Without one, each call gives new numbers. */
  readonly seed?: number;
} & (
  | {
      readonly distribution?: "uniform";
      readonly dtype?: D;
      /**
       * Numbers are from `low`, 0 by default, up to but not including `high`: 1 for floats,
       * else past the dtype's largest.
       */
      readonly low?: number;
      readonly high?: number;
    }
  | {
      readonly distribution: "normal";
      readonly dtype?: D & "float32";
      readonly mean?: number;
      readonly std?: number;
    }
);

const isFloat = (value: number): boolean => Number.isFinite(Math.fround(value));

function floatBelow(value: number): number {
  // A GPU may flush denormals to zero.
  if (value === 0) return -(2 ** -126);
  const floats = Float32Array.of(value);
  new Int32Array(floats.buffer)[0] -= Math.sign(value);
  return floats[0];
}

function floatConstants(given = 0, end = 1): number[] {
  const [low, high] = [given, end].map(Math.fround);
  demand(isFloat(low), "random", "low", "finite", given);
  demand(high > low && isFloat(high - low), "random", "high", `above ${given} by a finite float32`, end);
  return [low, high - low, floatBelow(high)];
}

function integerConstants(least: number, low = 0, high = least + 2 ** 32): number[] {
  const isWithin = (value: number, from: number, to: number, what: string): void =>
    demand(
      Number.isInteger(value) && value >= from && value <= to,
      "random",
      what,
      `a whole number from ${from} to ${to}`,
      value,
    );
  isWithin(low, least, least + 2 ** 32 - 1, "low");
  isWithin(high, low + 1, least + 2 ** 32, "high");
  return [low >>> 0, (high - low) % 2 ** 32, 2 ** 32 % (high - low)];
}

/** Each element is a function of the seed and its row-major position. Uniform ones have the same bits on every device. */
export function random<D extends RandomDType = "float32">(
  gpu: Device,
  shape: readonly number[],
  options: RandomOptions<D> = {},
): Stream<D> {
  checkArity("random", arguments, 3);
  demand(typeof gpu?.compile === "function", "random", "gpu", "a device", gpu);
  const isNormal = options?.distribution === "normal";
  const own = isNormal ? { mean: "number", std: "number" } : { low: "number", high: "number" };
  const kinds = { seed: "number", distribution: "string", dtype: "string", ...own } as const;
  checkOptions<object>("random", options, kinds);
  const { seed = Math.floor(Math.random() * 2 ** 32), distribution = "uniform", dtype = "float32" } = options;
  demand(seed === seed >>> 0, "random", "seed", "a whole number from 0 to 4294967295", seed);
  const kernels = kernelsOf(gpu, source);
  if (options.distribution === "normal") {
    const { mean = 0, std = 1 } = options;
    demand(dtype === "float32", "random", "dtype", '"float32" for a normal distribution', dtype);
    demand(isFloat(mean), "random", "mean", "finite", mean);
    demand(isFloat(std) && std >= 0, "random", "std", "finite, and 0 or more", std);
    return kernels.normal.over(shape)(seed, mean, std);
  }
  demand(distribution === "uniform", "random", "distribution", '"uniform" or "normal"', distribution);
  const { low, high } = options;
  if (dtype === "float32") return kernels.uniform.over(shape)(seed, ...floatConstants(low, high));
  demand(dtype === "int32" || dtype === "uint32", "random", "dtype", '"float32", "int32" or "uint32"', dtype);
  const constants = integerConstants(dtype === "int32" ? -(2 ** 31) : 0, low, high);
  return gpu.scope(() => inDType(kernels.integers.over(shape)(seed, ...constants), dtype as D).compute());
}
