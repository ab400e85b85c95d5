import type { Stream } from "brooklet";
import { checkArity, demand, demandWhole } from "../../shared/checks.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Data } from "../../shared/operands.js";
import { BORDER_REPLICATE, INTER_AREA, OPTFLOW_FARNEBACK_GAUSSIAN, OPTFLOW_USE_INITIAL_FLOW } from "../constants.js";
import { sepFilter2D } from "../filters/linear.js";
import { GaussianBlur } from "../filters/smooth.js";
import { resize } from "../geometry/resize.js";
import { checkImage, checkNumbers, checkSameSize, cvRound, type Image, SAME_DEPTH, withImages } from "../image.js";
import { pixelsOf } from "../kernels.js";
import source from "./dense-flow.br";

const NAME = "calcOpticalFlowFarneback";
/** No level of the pyramid has a shorter side. */
const MIN_SIDE = 32;
const [MAX_WINDOW, MAX_RADIUS] = [1023, 32];

const offsetsOf = (radius: number): number[] => Array.from({ length: 2 * radius + 1 }, (_, i) => i - radius);

/** A Gaussian's weights, which add up to 1. */
function bell(radius: number, sigma: number): number[] {
  const heights = offsetsOf(radius).map((x) => (x === 0 ? 1 : Math.exp(-0.5 * (x / sigma) ** 2)));
  const sum = heights.reduce((a, b) => a + b);
  return heights.map((height) => height / sum);
}

/** Under a Gaussian of variance v, the functions 1, x and x² - v are orthogonal, so each coefficient is one weighted sum. */
function fitTaps(radius: number, sigma: number): number[][] {
  const [offsets, weights] = [offsetsOf(radius), bell(radius, sigma)];
  const [variance, fourth] = [2, 4].map((power) => offsets.reduce((sum, x, i) => sum + weights[i] * x ** power, 0));
  return offsets.map((x, i) =>
    [1, x / variance, (x * x - variance) / (fourth - variance ** 2), 0].map((factor) => factor * weights[i]),
  );
}

/** The scale of each level, from the coarsest. */
function scalesOf(side: number, pyrScale: number, levels: number): number[] {
  const scales = [1];
  for (let scale = pyrScale; scales.length <= levels && side * scale >= MIN_SIDE; scale *= pyrScale) scales.push(scale);
  return scales.reverse();
}

/** Each level is made from the whole image, and not from the level below. */
function shrunk(image: Image, scale: number, size: readonly [number, number]): Image {
  const sigma = (1 / scale - 1) / 2;
  const side = Math.max(cvRound(5 * sigma) | 1, 3);
  return resize(GaussianBlur(pixelsOf(image).astype("float32"), [side, side], sigma), size);
}

/** Improves `flow` in place, from two images of its size. */
function refine(flow: Stream, images: Image[], taps: Stream, window: number[], iterations: number): void {
  const gpu = flow.device;
  const { fitColumns, fitRows, equations, solve } = kernelsOf(gpu, source, { RADIUS: taps.shape[0] >> 1 });
  const fits = images.flatMap((image) =>
    gpu.scope(() => fitRows.over(image.shape)(fitColumns.over(image.shape)(image, taps), taps)),
  );
  const mean = (terms: Stream): Stream => sepFilter2D(terms, SAME_DEPTH, window, window, [-1, -1], 0, BORDER_REPLICATE);
  for (let i = 0; i < iterations; i++) gpu.scope(() => void solve(...equations(...fits, flow).map(mean), flow));
}

/**
 * How far each pixel moves from one image to the next, as `[height, width, 2]` of x and y. With
 * OPTFLOW_USE_INITIAL_FLOW, the search starts at `flow`. Nothing is read back.
 */
export function calcOpticalFlowFarneback(
  prev: Data,
  next: Data,
  flow: Data | null,
  pyrScale: number,
  levels: number,
  winsize: number,
  iterations: number,
  polyN: number,
  polySigma: number,
  flags: number,
): Image<"float32"> {
  checkArity("calcOpticalFlowFarneback", arguments, 10);
  checkNumbers(NAME, { pyrScale, polySigma });
  demand(pyrScale > 0 && pyrScale < 1, NAME, "pyrScale", "between 0 and 1", pyrScale);
  for (const [what, count] of Object.entries({ levels, iterations })) demandWhole(NAME, what, count, 0);
  for (const [what, count] of Object.entries({ winsize, polyN })) demandWhole(NAME, what, count);
  demand(winsize <= MAX_WINDOW, NAME, "winsize", `at most ${MAX_WINDOW}`, winsize);
  demand(polyN <= MAX_RADIUS, NAME, "polyN", `at most ${MAX_RADIUS}`, polyN);
  const known = OPTFLOW_USE_INITIAL_FLOW | OPTFLOW_FARNEBACK_GAUSSIAN;
  const allowed = "made of OPTFLOW_USE_INITIAL_FLOW and OPTFLOW_FARNEBACK_GAUSSIAN";
  demand(flags === (flags & known), NAME, "flags", allowed, flags);
  const weights = fitTaps(polyN, polySigma > 0 ? polySigma : 0.3 * polyN);
  demand(weights.flat().every(Number.isFinite), NAME, "polySigma", "wide enough to reach a second pixel", polySigma);
  const radius = winsize >> 1;
  const window =
    flags & OPTFLOW_FARNEBACK_GAUSSIAN ? bell(radius, 0.3 * radius) : offsetsOf(radius).map(() => 1 / winsize);
  const hasGuess = (flags & OPTFLOW_USE_INITIAL_FLOW) !== 0;
  const run = ({ prev, next, flow }: Record<string, Image>): Image<"float32"> => {
    const { width, height } = checkImage(NAME, "prev", prev, { dtypes: ["uint8"], channels: [1] });
    checkImage(NAME, "next", next, { dtypes: ["uint8"], channels: [1] });
    checkSameSize(NAME, "next", next, prev);
    if (hasGuess) {
      checkImage(NAME, "flow", flow, { dtypes: ["float32"], channels: [2] });
      checkSameSize(NAME, "flow", flow, prev);
    }
    const [gpu, taps] = [prev.device, prev.device.stream(weights)];
    let coarser: Image | undefined;
    for (const scale of scalesOf(Math.min(width, height), pyrScale, levels)) {
      const size = [cvRound(width * scale), cvRound(height * scale)] as const;
      const finer: Image = gpu.scope(() => {
        const first = (): Image =>
          hasGuess ? resize(flow, size, 0, 0, INTER_AREA).mul(scale) : gpu.zeros([size[1], size[0], 2]);
        const field = coarser ? resize(coarser, size).mul(1 / pyrScale) : first();
        const images = [prev, next].map((image) => gpu.scope(() => shrunk(image, scale, size)));
        refine(field, images, taps, window, iterations);
        return field;
      });
      coarser?.dispose();
      coarser = finer;
    }
    return coarser as Image<"float32">;
  };
  const given = { prev, next, flow: (hasGuess ? flow : null) as Data };
  return withImages(NAME, given, run, { prev: "uint8", next: "uint8", flow: "float32" });
}
