import { memoryBudget } from "#platform";
import type { BackendName, Limits } from "../backend/backend.js";
import { type BackendRequest, openGpu } from "../backend/open.js";
import { PROFILES, type ProfileName } from "../backend/profile.js";
import { SAFE_ITERATIONS } from "../emit/status.js";
import { ArgumentError } from "../errors.js";
import { versionOf } from "../platform/surface.js";
import type { Precision } from "./call/precision.js";
import { Device } from "./device.js";
import { check, checkArity, FLAG, OBJECT, type Rule, whole } from "./host/options.js";
import { Engine } from "./launch/engine.js";

export interface DeviceOptions {
  /** Left out, the best that can be had is taken. */
  readonly backend?: BackendName | undefined;
  /** A WebGL context of your own. Its state is left as it was found. */
  readonly context?: object | undefined;
  /** Behave as a weaker GPU. */
  readonly limits?: Partial<Limits> | undefined;
  /** The kind of device to make shaders and draws for. Left out, it is that of the GPU. */
  readonly profile?: ProfileName | undefined;
  /** That of every kernel which does not ask for its own. */
  readonly precision?: Precision | undefined;
  /** The most memory that streams may hold. */
  readonly maxBytes?: number | undefined;
  /** The most loop iterations for one element, after which a kernel counts as endless. */
  readonly maxIterations?: number | undefined;
  /** On the CPU back end: throw a `CheckError` for a gather that is out of range, a new NaN, or with `true` both. */
  readonly check?: boolean | "range" | "nan" | undefined;
  /**
   * On the CPU back end: the most threads that share a call. Left out, there is one for each core. A page that is not
   * cross-origin isolated has only one.
   */
  readonly threads?: number | undefined;
}

/** @internal */
export const DEFAULT_ITERATIONS = 2 ** 24;

const OPTIONS: Record<keyof DeviceOptions, Rule> = {
  backend: [`"webgl2", "webgl1" or "cpu"`, (value) => value === "webgl2" || value === "webgl1" || value === "cpu"],
  context: ["a WebGL context", (value) => OBJECT[1](value) && versionOf(value as object) !== undefined],
  limits: OBJECT,
  profile: [`"software", "desktop" or "mobile"`, (value) => Object.keys(PROFILES).includes(value as string)],
  precision: [`"exact" or "fast"`, (value) => value === "exact" || value === "fast"],
  maxBytes: whole(1),
  check: [`true, false, "range" or "nan"`, (value) => FLAG[1](value) || value === "range" || value === "nan"],
  maxIterations: whole(SAFE_ITERATIONS, 2 ** 30),
  threads: whole(1, 1024),
};

const LIMITS: Record<keyof Limits, Rule> = {
  maxTextureSize: whole(2),
  maxDrawBuffers: whole(1),
  floatTextures: FLAG,
  floatBlend: FLAG,
};

/** Checks the options, and fills in their defaults. @internal */
export function requestFor(options: DeviceOptions): BackendRequest {
  check(options, OPTIONS, "option");
  const { backend: name, context, profile, limits = {} } = options;
  check(limits, LIMITS, "limit");
  if (name !== "cpu" && options.check) throw new ArgumentError(`the option 'check' needs backend: "cpu"`);
  const budget = {
    maxBytes: options.maxBytes ?? memoryBudget(),
    maxIterations: options.maxIterations ?? DEFAULT_ITERATIONS,
  };
  const given = context && versionOf(context);
  if (given && name && name !== `webgl${given}`)
    throw new ArgumentError(`the ${name === "cpu" ? "CPU" : name} back end cannot use a WebGL${given} context`);
  return { name, context, limits, budget, profile };
}

export async function createDevice(options: DeviceOptions = {}): Promise<Device> {
  checkArity("createDevice", [...arguments], 1);
  const request = requestFor(options);
  const found = request.name === "cpu" ? undefined : await openGpu(request);
  if (typeof found === "object") return new Device(new Engine(found), {}, options.precision);
  return (await import("./cpu-device.js")).cpuDevice(request.budget, options, found);
}
