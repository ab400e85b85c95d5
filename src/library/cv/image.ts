// What an image is, and the checks of OpenCV's kinds of argument. `name` is the operator's, for messages.

import { ArgumentError, type DType, formatShape, type HostArray, type Shape, ShapeError, Stream } from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import { type Data, withStreams } from "../shared/operands.js";
import { checkChoice, DEPTHS } from "./choices.js";
import { CV_8S, CV_8U, CV_16S, CV_16U, CV_32F, CV_32S, CV_64F } from "./constants.js";

/** A `[height, width]` or `[height, width, channels]` stream, top row first. */
export type Image<D extends DType = DType> = Stream<D>;
/** The width comes first, as in OpenCV. */
export type Size = readonly [width: number, height: number] | { readonly width: number; readonly height: number };
export type Point = readonly [x: number, y: number] | { readonly x: number; readonly y: number };
/** One number for every channel, or a number for each, where those left out are 0. */
export type Scalar = number | readonly number[];

export interface Layout {
  readonly height: number;
  readonly width: number;
  /** 1 for an image of two axes. */
  readonly channels: number;
}

export interface Accepted {
  /** By default all of `IMAGE_DTYPES`. Where uint8 is accepted so is bool, as 0 and 1. */
  readonly dtypes?: readonly DType[];
  /** By default 1 to 4. */
  readonly channels?: readonly number[];
}

const IMAGE_DTYPES = ["uint8", "uint16", "int16", "int32", "float32"] as const;
/** For an operator that only asks whether a pixel is 0. */
export const ONE_INTEGER: Accepted = { dtypes: ["uint8", "uint16", "int16", "int32"], channels: [1] };

/** The dtype of a result that is computed from an image of `D`. */
export type Numeric<D extends DType> = D extends "bool" ? "uint8" : D;
export const numericOf = <D extends DType>({ dtype }: Image<D>): Numeric<D> =>
  (dtype === "bool" ? "uint8" : dtype) as Numeric<D>;

const either = (items: readonly unknown[]): string => items.join(", ").replace(/, (?=[^,]*$)/, " or ");

export const layoutOf = ({ shape: [height, width, channels = 1] }: Image): Layout => ({ height, width, channels });

/** An image of one channel has two axes. */
export const shapeOf = ({ height, width, channels }: Layout): Shape =>
  channels === 1 ? [height, width] : [height, width, channels];

function cureFor(dtype: DType, accepted: readonly DType[]): string {
  if (dtype === "uint16" || dtype === "int16")
    return accepted.includes("float32")
      ? "scale it with convertTo(image, CV_32F, 1 / 65535)"
      : "scale it with convertTo(image, CV_8U, 1 / 257), or with normalize";
  if (dtype === "uint32" && accepted.includes("uint16"))
    return `use astype("uint16") if its numbers fit, or astype("int32")`;
  const nearest = dtype.startsWith("float") ? "float32" : "int32";
  return `use astype("${accepted.includes(nearest) ? nearest : accepted[0]}")`;
}

/** Throws unless the argument `what` is an image with some pixels, of a kind that is accepted. */
export function checkImage(name: string, what: string, image: Image, accepted: Accepted = {}): Layout {
  const { dtypes = IMAGE_DTYPES as readonly DType[], channels = [1, 2, 3, 4] } = accepted;
  checkStreams(name, { [what]: image });
  const { shape, dtype } = image;
  const refuse = (wanted: string): ShapeError =>
    new ShapeError(`${name}: '${what}' must ${wanted}, but its shape is ${formatShape(shape)}`);
  if (shape.length === 4 && shape[2] === shape[3] && shape[3] <= 4)
    throw new ShapeError(
      `${name}: '${what}' must be [height, width] or [height, width, channels], but its shape is ${formatShape(shape)}; over() takes the shape without the vector's last axis, as in over(${formatShape(shape.slice(0, 2))})`,
    );
  if (shape.length < 2 || shape.length > 3) throw refuse("be [height, width] or [height, width, channels]");
  if (image.size === 0) throw refuse("not be empty");
  const layout = layoutOf(image);
  if (!channels.includes(layout.channels))
    throw refuse(`have ${either(channels)} channel${channels.at(-1) === 1 ? "" : "s"}, not ${layout.channels}`);
  if (dtypes.includes(numericOf(image))) return layout;
  throw new ArgumentError(`${name}: '${what}' must be ${either(dtypes)}, but is ${dtype}; ${cureFor(dtype, dtypes)}`);
}

/** Rows of numbers become streams, and other arguments stay as they are. */
type Uploaded<Given> = { [Name in keyof Given]: Exclude<Given[Name], HostArray> };

const isRows = (value: unknown): boolean => Array.isArray(value) && typeof value[0] === "object";

/**
 * Calls `run` in a scope, with each image that is `given` as rows on the host copied to the device of one that is a stream.
 * A flat array is left alone, since it is a scalar. Plain numbers take the dtype in `dtypes`, or that of the first stream.
 */
export function withImages<Given extends Record<string, unknown>, Result>(
  name: string,
  given: Given,
  run: (images: Uploaded<Given>) => Result,
  dtypes: Readonly<Record<string, DType>> = {},
): Result {
  const entries = Object.entries(given);
  const images = entries.filter(([, value], i) => i === 0 || value instanceof Stream || isRows(value));
  const first = images.find(([, value]) => value instanceof Stream)?.[1] as Stream;
  // Beside a comparison's bool, whole numbers are bytes.
  const own = Object.fromEntries(first?.dtype === "bool" ? images.map(([what]) => [what, "uint8" as DType]) : []);
  return withStreams(
    name,
    Object.fromEntries(images) as Record<string, Stream>,
    (streams) => first.device.scope(() => run({ ...given, ...streams } as Uploaded<Given>)),
    { ...own, mask: "int32", ...dtypes },
  );
}

/** The items of the list `what`, under the names that messages give them. */
export const namedItems = <T>(what: string, list: readonly T[]): Record<string, T> =>
  Object.fromEntries(list.map((item, i) => [`${what}[${i}]`, item]));

/** Throws unless the image `what` has the height, width and device of `src`. */
export function checkSameSize(name: string, what: string, image: Image, src: Image): void {
  checkStreams(name, { src, [what]: image });
  if (image.shape[0] !== src.shape[0] || image.shape[1] !== src.shape[1])
    throw new ShapeError(
      `${name}: '${what}' is ${formatShape(image.shape)}, which is not the size of ${formatShape(src.shape)}`,
    );
}

/** Throws unless two images have the same depth. */
export function checkSameDepth(name: string, a: Image, b: Image): void {
  if (numericOf(a) !== numericOf(b))
    throw new ArgumentError(`${name}: the images are ${a.dtype} and ${b.dtype}; use astype to make them the same`);
}

/** Checks an optional mask: one channel of bool or integers, in the size of `src`. Returns it as `[height, width]` of bool. */
export function checkMask(name: string, mask: Data | null | undefined, src: Image): Image<"bool"> | undefined {
  if (mask === undefined || mask === null) return undefined;
  return withImages(name, { src, mask }, ({ mask }) => {
    const layout = checkImage(name, "mask", mask, ONE_INTEGER);
    checkSameSize(name, "mask", mask, src);
    return mask.reshape(shapeOf(layout)).ne(0);
  });
}

/** Throws unless each value is a finite number. */
export function checkNumbers(name: string, numbers: Record<string, unknown>): void {
  for (const [what, value] of Object.entries(numbers))
    demand(Number.isFinite(value), name, what, "a finite number", value);
}

export const pairOf = (value: unknown, keys: readonly string[]): number[] =>
  Array.isArray(value) ? value : keys.map((key) => (value as Record<string, number> | undefined)?.[key] as number);

/** Throws unless both sides are whole numbers from `least` up. */
export function checkSize(name: string, what: string, size: Size, least = 1): [width: number, height: number] {
  const pair = pairOf(size, ["width", "height"]);
  const isRight = pair.length === 2 && pair.every((side) => Number.isInteger(side) && side >= least);
  demand(
    isRight,
    name,
    what,
    `[width, height], in whole numbers from ${least} up`,
    pair.includes(undefined as never) ? size : pair,
  );
  return [pair[0], pair[1]];
}

/** Throws unless both coordinates are whole numbers. */
export function checkPoint(name: string, what: string, point: Point): [x: number, y: number] {
  const pair = pairOf(point, ["x", "y"]);
  demand(pair.length === 2 && pair.every(Number.isInteger), name, what, "[x, y], in whole numbers", point);
  return [pair[0], pair[1]];
}

/** Gives a number for each channel. */
export function checkScalar(name: string, what: string, scalar: Scalar, channels: number): number[] {
  const isList = Array.isArray(scalar) || ArrayBuffer.isView(scalar);
  const given = isList ? Array.from(scalar as ArrayLike<unknown>) : Array(channels).fill(scalar);
  const isRight = given.length > 0 && given.length <= 4 && given.every((value) => typeof value === "number");
  demand(isRight, name, what, "a number, or an array of up to four", scalar);
  return Array.from({ length: channels }, (_, channel) => (given[channel] as number) ?? 0);
}

/** How one of OpenCV's depths is held, and the range that it saturates to. */
export interface Depth {
  readonly dtype: (typeof IMAGE_DTYPES)[number];
  readonly low: number;
  readonly high: number;
}

export const FLOAT_DEPTH: Depth = { dtype: "float32", low: -Infinity, high: Infinity };
export const INT_DEPTH: Depth = { dtype: "int32", low: -(2 ** 31), high: 2 ** 31 - 1 };

const HELD: Readonly<Record<number, Depth>> = {
  [CV_8U]: { dtype: "uint8", low: 0, high: 255 },
  [CV_8S]: { dtype: "int32", low: -128, high: 127 },
  [CV_16U]: { dtype: "uint16", low: 0, high: 65_535 },
  [CV_16S]: { dtype: "int16", low: -32_768, high: 32_767 },
  [CV_32S]: INT_DEPTH,
  [CV_32F]: FLOAT_DEPTH,
};

/** The depth that an image has. */
export const depthOf = (src: Image): Depth =>
  Object.values(HELD).findLast(({ dtype }) => dtype === numericOf(src)) as Depth;

/** OpenCV's `ddepth` or `dtype` for a result with the depth of the source. */
export const SAME_DEPTH = -1;

/** Checks a `ddepth`, and returns how it is stored. A type such as CV_32FC1 counts as its depth. */
export function checkDepth(name: string, what: string, ddepth: number, src: Image, held = HELD): Depth {
  if (ddepth === SAME_DEPTH) return depthOf(src);
  const depth = Number.isInteger(ddepth) && ddepth >= 0 && ddepth < 32 ? ddepth & 7 : ddepth;
  checkChoice(name, what, depth, DEPTHS, Object.keys(held).map(Number));
  return held[depth];
}

/** A filter also takes CV_64F. It sums in float32, so it gives that, which every back end can go on with. */
export const checkFilterDepth = (name: string, ddepth: number, src: Image): Depth =>
  checkDepth(name, "ddepth", ddepth, src, { ...HELD, [CV_64F]: FLOAT_DEPTH });

/** OpenCV's `cvRound`, which takes halves to the even side. */
export function cvRound(x: number): number {
  const rounded = Math.round(x);
  return (rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded) + 0;
}

/** OpenCV's `saturate_cast`, of a number on the host. */
export const saturateNumber = (x: number, { dtype, low, high }: Depth): number =>
  dtype === "float32" ? Math.fround(x) : Math.min(Math.max(cvRound(x) || 0, low), high);

/** OpenCV's `saturate_cast`, of a stream. It is lazy. */
export function saturate(values: Stream, { dtype, low, high }: Depth): Stream {
  if (dtype === "float32") return values.astype(dtype);
  const [isWhole, own] = [values.dtype !== "float32", depthOf(values)];
  if (own.low >= low && own.high <= high) return values.astype(dtype);
  const whole = isWhole ? values.astype("int32") : values.rint();
  // The conversion of a float saturates by itself, but only to the dtype's range.
  const isBounded = !isWhole && (dtype !== "int32" || high === INT_DEPTH.high);
  return (isBounded ? whole : whole.clip(low, high)).astype(dtype);
}

/** `values - origin` as float32. The difference is taken first, since an int32 may have more bits than a float. */
export function offsetsFrom(values: Stream, origin: Stream): Stream {
  if (values.dtype !== "int32") return values.astype("float32").sub(origin);
  const gap = (part: (x: Stream) => Stream): Stream => part(values).sub(part(origin)).astype("float32");
  return gap((x) => x.rightShift(16))
    .mul(65_536)
    .add(gap((x) => x.and(65_535)));
}
