import { formatShape, type HostArray, ShapeError, Stream } from "brooklet";
import { checkArity, checkStreams, demand, demandWhole } from "../../shared/checks.js";
import type { Data } from "../../shared/operands.js";
import {
  BORDER_REFLECT_101,
  OPTFLOW_LK_GET_MIN_EIGENVALS,
  OPTFLOW_USE_INITIAL_FLOW,
  TERM_CRITERIA_COUNT,
  TERM_CRITERIA_EPS,
} from "../constants.js";
import { pyrDown } from "../geometry/pyramids.js";
import {
  checkImage,
  checkNumbers,
  checkSameSize,
  checkSize,
  type Image,
  pairOf,
  type Size,
  withImages,
} from "../image.js";
import { imageKernels, rowsOf } from "../kernels.js";
import source from "./flow.br";

export type TermCriteria =
  | readonly [type: number, maxCount: number, epsilon: number]
  | { readonly type: number; readonly maxCount: number; readonly epsilon: number };

export interface Tracks {
  /** In the shape of `prevPts`. */
  readonly nextPts: Stream<"float32">;
  /** 1 for each point that was found. */
  readonly status: Stream<"uint8">;
  /** For each point, the mean absolute difference between its windows in the two images. */
  readonly err: Stream<"float32">;
}

const NAME = "calcOpticalFlowPyrLK";
/** The most pixels that one pass compares for a point, which keeps it within every driver's limit on iterations. */
const PASS_PIXELS = 15_000;

function pointsOf(what: string, { device }: Image, given: Stream | HostArray): Stream<"float32"> {
  const points = given instanceof Stream ? given : device.stream(given);
  if (points.size > 0 && points.shape.at(-1) !== 2)
    throw new ShapeError(`${NAME}: '${what}' must be [count, 2], but its shape is ${formatShape(points.shape)}`);
  return points.astype("float32");
}

/**
 * Follows points, as x and y, from one image to the next. With OPTFLOW_USE_INITIAL_FLOW, the search starts at `nextPts`.
 * Nothing is read back.
 */
export function calcOpticalFlowPyrLK(
  prevImg: Data,
  nextImg: Data,
  prevPts: Stream | HostArray,
  nextPts: Stream | HostArray | null = null,
  winSize: Size = [21, 21],
  maxLevel = 3,
  criteria: TermCriteria = [TERM_CRITERIA_COUNT | TERM_CRITERIA_EPS, 30, 0.01],
  flags = 0,
  minEigThreshold = 1e-4,
): Tracks {
  checkArity("calcOpticalFlowPyrLK", arguments, 9);
  const window = checkSize(NAME, "winSize", winSize, 3);
  demandWhole(NAME, "maxLevel", maxLevel, 0);
  const [type, maxCount, given] = pairOf(criteria, ["type", "maxCount", "epsilon"]);
  checkNumbers(NAME, {
    "criteria.type": type,
    "criteria.maxCount": maxCount,
    "criteria.epsilon": given,
    minEigThreshold,
  });
  const count = type & TERM_CRITERIA_COUNT ? Math.min(Math.max(Math.floor(maxCount), 0), 100) : 30;
  const epsilon = type & TERM_CRITERIA_EPS ? Math.min(Math.max(given, 0), 10) : 0.01;
  const known = OPTFLOW_USE_INITIAL_FLOW | OPTFLOW_LK_GET_MIN_EIGENVALS;
  demand(
    flags === (flags & known),
    NAME,
    "flags",
    "made of OPTFLOW_USE_INITIAL_FLOW and OPTFLOW_LK_GET_MIN_EIGENVALS",
    flags,
  );
  return withImages(NAME, { prevImg, nextImg }, ({ prevImg, nextImg }) => {
    const { channels } = checkImage(NAME, "prevImg", prevImg, { dtypes: ["uint8"] });
    checkImage(NAME, "nextImg", nextImg, { dtypes: ["uint8"], channels: [channels] });
    checkSameSize(NAME, "nextImg", nextImg, prevImg);
    const area = window[0] * window[1] * channels;
    demand(area <= PASS_PIXELS, NAME, "winSize", `of at most ${PASS_PIXELS / channels} pixels`, window);
    const gpu = prevImg.device;
    const { patches, structure, begin, advance, finish } = imageKernels(prevImg, source, {
      BORDER: BORDER_REFLECT_101,
    });
    const start = pointsOf("prevPts", prevImg, prevPts);
    const hasGuess = (flags & OPTFLOW_USE_INITIAL_FLOW) !== 0;
    const first = hasGuess && nextPts ? pointsOf("nextPts", prevImg, nextPts) : start;
    demand(
      !hasGuess || (nextPts !== null && first.size === start.size),
      NAME,
      "nextPts",
      "a guess for each point",
      nextPts,
    );
    checkStreams(NAME, { prevImg, prevPts: start, nextPts: first });
    const n = start.size / 2;
    if (n === 0) return { nextPts: start, status: gpu.zeros([0], "uint8"), err: gpu.zeros([0]) };
    const pyramid = [[prevImg, nextImg]];
    const isRoomy = ({ shape }: Image): boolean => (shape[1] + 1) >> 1 > window[0] && (shape[0] + 1) >> 1 > window[1];
    while (pyramid.length <= maxLevel && isRoomy(pyramid[0][0]))
      pyramid.unshift(pyramid[0].map((image) => pyrDown(image)));
    const half = window.map((side) => (side - 1) / 2);
    let guess: Stream = first.reshape([n, 2]).div(2 ** pyramid.length);
    for (let level = pyramid.length - 1; ; level--) {
      const [before, after] = pyramid[pyramid.length - 1 - level].map((image) => rowsOf(image).compute());
      const from = start
        .reshape([n, 2])
        .div(2 ** level)
        .sub(half)
        .compute();
      const seen = patches.over([n, window[1], window[0] * channels])(before, from);
      const a = structure.over([n])(seen);
      const [track, phase] = begin(before, from, guess.mul(2).sub(half), a, window, minEigThreshold);
      for (let done = 0, steps = Math.floor(PASS_PIXELS / area); done < count; done += steps)
        advance(after, seen, a, track, phase, window, Math.min(steps, count - done), epsilon, track, phase);
      guess = track.slice(null, [n, 2]).add(half).compute();
      if (level > 0) continue;
      const [status, error] = finish(after, seen, track, phase, window);
      const err = flags & OPTFLOW_LK_GET_MIN_EIGENVALS ? a.take(3, 1).compute() : error;
      return { nextPts: guess.reshape(start.shape), status: status.astype("uint8"), err } as Tracks;
    }
  });
}
