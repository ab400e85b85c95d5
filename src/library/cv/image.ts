// What an image is, and the checks of OpenCV's kinds of argument. `name` is the operator's, for messages.

import { ArgumentError, type DType, formatShape, type Shape, ShapeError, type Stream } from "brooklet";
import { checkStreams, demand } from "../shared/checks.js";
import { checkChoice, DEPTHS } from "./choices.js";
import { CV_8S, CV_8U, CV_16S, CV_16U, CV_32F, CV_32S } from "./constants.js";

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
  /** By default uint8 and float32. */
  readonly dtypes?: readonly DType[];
  /** By default 1 to 4. */
  readonly channels?: readonly number[];
}

const either = (items: readonly unknown[]): string => items.join(", ").replace(/, (?=[^,]*$)/, " or ");

export const layoutOf = ({ shape: [height, width, channels = 1] }: Image): Layout => ({ height, width, channels });

/** An image of one channel has two axes. */
export const shapeOf = ({ height, width, channels }: Layout): Shape =>
  channels === 1 ? [height, width] : [height, width, channels];

/** Throws unless the argument `what` is an image with some pixels, of a kind that is accepted. */
export function checkImage(name: string, what: string, image: Image, accepted: Accepted = {}): Layout {
  const { dtypes = ["uint8", "float32"], channels = [1, 2, 3, 4] } = accepted;
  checkStreams(name, { [what]: image });
  const { shape, dtype } = image;
  const refuse = (wanted: string): ShapeError =>
    new ShapeError(`${name}: '${what}' must ${wanted}, but its shape is ${formatShape(shape)}`);
  if (shape.length < 2 || shape.length > 3) throw refuse("be [height, width] or [height, width, channels]");
  if (image.size === 0) throw refuse("not be empty");
  const layout = layoutOf(image);
  if (!channels.includes(layout.channels))
    throw refuse(`have ${either(channels)} channel${channels.at(-1) === 1 ? "" : "s"}, not ${layout.channels}`);
  if (!dtypes.includes(dtype))
    throw new ArgumentError(`${name}: '${what}' must be ${either(dtypes)}, but is ${dtype}; use astype`);
  return layout;
}

/** Throws unless the image `what` has the height, width and device of `src`. */
export function checkSameSize(name: string, what: string, image: Image, src: Image): void {
  checkStreams(name, { src, [what]: image });
  if (image.shape[0] !== src.shape[0] || image.shape[1] !== src.shape[1])
    throw new ShapeError(
      `${name}: '${what}' is ${formatShape(image.shape)}, which is not the size of ${formatShape(src.shape)}`,
    );
}

/**
 * Checks an optional mask, which must be one channel of uint8 in the size of `src`. Returns it as `[height, width]`.
 */
export function checkMask(name: string, mask: Image | null | undefined, src: Image): Image<"uint8"> | undefined {
  if (mask === undefined || mask === null) return undefined;
  const layout = checkImage(name, "mask", mask, { dtypes: ["uint8"], channels: [1] });
  checkSameSize(name, "mask", mask, src);
  return (mask.shape.length === 2 ? mask : mask.reshape(shapeOf(layout))) as Image<"uint8">;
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
  const given: readonly unknown[] = Array.isArray(scalar) ? [...scalar] : Array(channels).fill(scalar);
  const isRight = given.length > 0 && given.length <= 4 && given.every((value) => typeof value === "number");
  demand(isRight, name, what, "a number, or an array of up to four", scalar);
  return Array.from({ length: channels }, (_, channel) => (given[channel] as number) ?? 0);
}

/** How one of OpenCV's depths is held. Integers other than bytes are int32, saturated to the depth's own range. */
export interface Depth {
  readonly dtype: "uint8" | "int32" | "float32";
  readonly low: number;
  readonly high: number;
}

/** OpenCV's `ddepth` or `dtype` for a result with the depth of the source. */
export const SAME_DEPTH = -1;

/** Checks a `ddepth`, and returns how it is stored. A type such as CV_32FC1 counts as its depth. */
export function checkDepth(name: string, what: string, ddepth: number, src: Image): Depth {
  const own = src.dtype === "uint8" ? CV_8U : src.dtype === "int32" ? CV_32S : CV_32F;
  const depth =
    ddepth === SAME_DEPTH ? own : Number.isInteger(ddepth) && ddepth >= 0 && ddepth < 32 ? ddepth & 7 : ddepth;
  checkChoice(name, what, depth, DEPTHS, [CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F]);
  if (depth === CV_32F) return { dtype: "float32", low: -Infinity, high: Infinity };
  const count = 2 ** (8 << (depth >> 1));
  const low = depth === CV_8U || depth === CV_16U ? 0 : -count / 2;
  return { dtype: depth === CV_8U ? "uint8" : "int32", low, high: low + count - 1 };
}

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
  if (dtype === "float32" || values.dtype === "uint8") return values.astype(dtype);
  const isWhole = values.dtype === "int32";
  const whole = isWhole ? values : values.rint();
  // No clip is needed for the full int32 range, or from float to uint8, where the conversion itself saturates.
  const isBounded = high >= 2 ** 31 - 1 || (dtype === "uint8" && !isWhole);
  return (isBounded ? whole : whole.clip(low, high)).astype(dtype);
}
