// The checks that library functions share. `name` is the function's, for messages.

import { ArgumentError, type Device, formatShape, type Shape, ShapeError, Stream } from "brooklet";

export const startsWith = (shape: Shape, start: Shape): boolean => start.every((size, axis) => size === shape[axis]);

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

const isPicture = (value: unknown): boolean =>
  /^(HTML(Image|Video|Canvas)Element|OffscreenCanvas|Image(Bitmap|Data)|VideoFrame)$/.test(tagOf(value));

function describe(value: unknown): string {
  if (tagOf(value) === "Promise") return "a Promise (await it first)";
  if (isPicture(value)) return `of the type ${tagOf(value)}; make a stream of it with gpu.image(source)`;
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value) && value.length <= 4 && value.every((item) => typeof item === "number"))
    return formatShape(value);
  return Object(value) === value ? `of the type ${tagOf(value)}` : String(value);
}

/** Throws an `ArgumentError` unless `isRight`. It says that the argument `what` must be `wanted`, but is `value`. */
export function demand(isRight: boolean, name: string, what: string, wanted: string, value: unknown): asserts isRight {
  if (!isRight) throw new ArgumentError(`${name}: '${what}' must be ${wanted}, but is ${describe(value)}`);
}

/** Throws if a function is given more than the `most` arguments that it takes. Those that are `undefined` do not count. */
export function checkArity(name: string, args: ArrayLike<unknown>, most: number): void {
  // As in `list.map(magnitude)`, where the index and the list are not meant for the function.
  if (most === 1 && args.length === 3 && Array.isArray(args[2]) && args[2][args[1] as number] === args[0]) return;
  const given = Array.from(args).findLastIndex((arg) => arg !== undefined) + 1;
  if (given > most) throw new ArgumentError(`${name}() takes at most ${most} argument(s), but is given ${given}`);
}

/** Throws unless every value is a stream, and all are on one device. */
export function checkStreams(name: string, streams: Record<string, unknown>): void {
  const [first] = Object.values(streams) as Stream[];
  for (const [what, stream] of Object.entries(streams)) {
    const maker = (stream as { starts?: unknown })?.starts
      ? "toDense(a) or readMatrixMarket(gpu, file, { dense: true })"
      : "gpu.stream(data)";
    demand(
      stream instanceof Stream,
      name,
      what,
      isPicture(stream) ? "a stream" : `a stream, such as ${maker} makes`,
      stream,
    );
    if (stream.device !== first.device) throw new ArgumentError(`${name}: '${what}' belongs to another device`);
  }
}

/** Each option's type as `typeof` gives it, or "any" for one that the caller checks itself. */
type Kinds<Options> = Record<keyof Options, "number" | "boolean" | "string" | "any">;

/** Checks the names and types of options. If they include `axis`, a bare number is short for `{ axis }`. */
export function checkOptions<Options extends object>(
  name: string,
  given: Options | number,
  kinds: Kinds<Options>,
): Options {
  const options: unknown = typeof given === "number" && "axis" in kinds ? { axis: given } : given;
  const isPlain = tagOf(options) === "Object";
  demand(isPlain, name, "options", "an object", given);
  for (const [key, value] of Object.entries(options as Options)) {
    if (!Object.hasOwn(kinds, key))
      throw new ArgumentError(`${name} has no option '${key}'; it has ${Object.keys(kinds).join(", ")}`);
    const kind = kinds[key as keyof Options];
    demand(value === undefined || kind === "any" || typeof value === kind, name, key, `a ${kind}`, value);
  }
  return options as Options;
}

/** Checks an axis, which may count back from the end, and returns it as counted from the first. */
export function checkAxis(name: string, axis: number, shape: Shape): number {
  if (Number.isInteger(axis) && axis >= -shape.length && axis < shape.length)
    return (axis + shape.length) % shape.length;
  throw new ShapeError(`${name}: the shape ${formatShape(shape)} has no axis ${axis}`);
}

export function demandWhole(name: string, what: string, value: unknown, least = 1): asserts value is number {
  demand(Number.isInteger(value) && (value as number) >= least, name, what, `a whole number from ${least} up`, value);
}

export function demandPositive(name: string, what: string, value: unknown): asserts value is number {
  demand(Number.isFinite(value) && (value as number) > 0, name, what, "a number above 0", value);
}

export function demandOneOf<T>(name: string, what: string, value: unknown, choices: readonly T[]): asserts value is T {
  demand(choices.includes(value as T), name, what, `one of ${choices.map(describe).join(", ")}`, value);
}

export function checkDevice(name: string, gpu: Device): void {
  demand(typeof gpu?.compile === "function", name, "gpu", "a device, such as createDevice() gives", gpu);
}

/** Converts to float32. It throws for float64, so that precision is never lost silently. */
export function asFloat32(name: string, what: string, x: Stream): Stream<"float32"> {
  if (x.dtype !== "float64") return x.astype("float32");
  throw new ArgumentError(
    `${name} computes in float32, but '${what}' is float64; use astype("float32"), or Float32Array.from for a host array`,
  );
}
