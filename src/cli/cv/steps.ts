// The steps of `brooklet cv`, such as `threshold:0,255,THRESH_BINARY_INV+THRESH_OTSU`.

import { Stream } from "brooklet";
import * as cv from "brooklet/cv";

export interface Step {
  readonly name: string;
  readonly args: readonly unknown[];
}

/** The operators that return an image, which the next step takes. */
const FILTERS = `cvtColor threshold adaptiveThreshold inRange convertScaleAbs convertTo normalize add subtract multiply
  absdiff bitwise_and bitwise_or bitwise_xor bitwise_not filter2D sepFilter2D blur boxFilter GaussianBlur medianBlur
  bilateralFilter Sobel Scharr Laplacian erode dilate morphologyEx resize warpAffine warpPerspective flip pyrDown pyrUp
  LUT equalizeHist integral Canny cornerHarris cornerMinEigenVal copyMakeBorder distanceTransform createCLAHE`.split(
  /\s+/,
);
/** The operators whose result is printed. The next step gets the image unchanged. */
const MEASURES = `countNonZero minMaxLoc meanStdDev moments calcHist connectedComponents connectedComponentsWithStats
  goodFeaturesToTrack HoughLines`.split(/\s+/);

const EXPORTS: Readonly<Record<string, unknown>> = {
  ...cv,
  createCLAHE: (image: Stream, ...settings: []) => cv.createCLAHE(...settings).apply(image),
};
const SIZE = /^(?:(MORPH_\w+):)?(\d+)x(\d+)$/;

function parseWord(word: string): unknown {
  const [, shape, width, height] = SIZE.exec(word) ?? [];
  if (width) return shape ? cv.getStructuringElement(parseWord(shape) as number, [+width, +height]) : [+width, +height];
  if (["true", "false", "null"].includes(word)) return JSON.parse(word);
  if (Number.isFinite(Number(word))) return Number(word);
  return word.split(/[+|]/).reduce((flags, name) => {
    const value = EXPORTS[name];
    if (typeof value !== "number")
      throw new Error(`'${name}' is not a number, a size such as 5x5, or one of OpenCV's constants`);
    return flags | value;
  }, 0);
}

/** Finds a bare size given as a morphological kernel. It means a rectangle, but would parse as a row of two weights. */
const BARE_ELEMENT = /^(erode:|dilate:|morphologyEx:[^,]*,)\s*(?=\d+x\d)/;

export function parseStep(text: string): Step {
  const [, name, list] = /^([^:]*):?(.*)$/s.exec(text.replace(BARE_ELEMENT, "$1MORPH_RECT:")) as string[];
  const known = [...FILTERS, ...MEASURES];
  if (!known.includes(name)) throw new Error(`there is no step '${name}'; the steps are ${known.join(", ")}`);
  try {
    return { name, args: JSON.parse(`[${list.replace(/[^\s,[\]]+/g, (word) => JSON.stringify(parseWord(word)))}]`) };
  } catch (cause) {
    throw new Error(
      `${text}: ${cause instanceof SyntaxError ? "a comma or bracket is out of place" : (cause as Error).message}`,
    );
  }
}

/** Converts an operator's result to plain numbers for printing, leaving out any image in it. */
function toPrintable(value: unknown): unknown {
  if (value instanceof Stream) {
    const [numbers, [rows, width = 1]] = [[...value.readSync()], value.shape];
    return width === 1
      ? numbers
      : Array.from({ length: rows }, (_, row) => numbers.slice(row * width, (row + 1) * width));
  }
  if (Object(value) !== value || Array.isArray(value)) return value;
  const entries = Object.entries(value as object).filter(([key]) => key !== "dst" && key !== "labels");
  return entries.length === 1
    ? entries[0][1]
    : Object.fromEntries(entries.map(([key, part]) => [key, toPrintable(part)]));
}

/** Returns the last image, and each step's measurements by name. A repeated step is named `name#2`, and so on. */
export function runSteps(steps: readonly Step[], input: Stream): { image: Stream; measures: Record<string, unknown> } {
  const measures: Record<string, unknown> = {};
  let image = input;
  for (const [i, { name, args }] of steps.entries()) {
    const result = (EXPORTS[name] as (...args: unknown[]) => Stream | { dst: Stream })(image, ...args);
    const turn = steps.slice(0, i + 1).filter((step) => step.name === name).length;
    const isMeasure = MEASURES.includes(name);
    if (isMeasure || !(result instanceof Stream)) measures[turn > 1 ? `${name}#${turn}` : name] = toPrintable(result);
    if (!isMeasure) image = result instanceof Stream ? result : result.dst;
  }
  return { image, measures };
}
