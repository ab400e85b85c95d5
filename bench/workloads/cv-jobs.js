// cv.js says what a job is.
import * as ours from "brooklet/cv";
import { photo } from "../../tests/support/opencv.js";
import { verify } from "../measure.js";

const COLOUR = [{ channels: 3 }];
const TWO = [{}, { box: [100, 50, 1920, 1080] }];
const HD = { width: 1920, height: 1080 };
const size = (width, height = width) => ({ width, height });
const SQUARE = ours.getStructuringElement(ours.MORPH_RECT, size(3));
const FARNEBACK = [0.5, 3, 15, 3, 5, 1.2, 0];
const FIVE = Array.from({ length: 5 }, (_, y) => Array.from({ length: 5 }, (_, x) => (x + 2 * y + 1) / 175));

/** For OpenCV's `name(...sources, dst, ...args)`. Rows of numbers become a Mat. */
function job(name, args = [], more = {}) {
  const count = more.sources ?? more.inputs?.length ?? 1;
  const theirs = (cv, ...mats) => {
    const own = mats.pop();
    const type = (arg) => (arg === SQUARE ? cv.CV_8U : cv.CV_64F);
    const native = args.map((arg) =>
      Array.isArray(arg) ? own(cv.matFromArray(arg.length, arg[0].length, type(arg), arg.flat())) : arg,
    );
    return cv[name](...mats.slice(0, count + 1), ...native);
  };
  return { ours: (...images) => ours[name](...images, ...args), theirs, ...more };
}

/** For one that returns numbers. */
const measure = (name, numbersOf, theirs = (cv, src) => cv[name](src)) => ({
  ours: (src) => ours[name](src),
  theirs,
  check: (result, { retval }) => verify(name, numbersOf(result), numbersOf(retval), 1e-5),
});

const grey = (box = [0, 0, 1920, 1080]) => photo({ channels: 1, box });
const marked = async (isSet) => {
  const picture = await grey();
  return [{ ...picture, data: picture.data.map((x, i) => 255 * isSet(x, picture.data[i + 1])) }];
};
const distances = (maskSize) =>
  job("distanceTransform", [ours.DIST_L2, maskSize], { inputs: () => marked((x) => x > 110), sources: 1, rounds: 3 });
const map = (place) => ({
  data: new Float32Array(1920 * 1080).map((_, i) => place(i % 1920, Math.floor(i / 1920))),
  shape: [1080, 1920],
});
const vectorOf = (cv, own, mats) => {
  const vector = own(new cv.MatVector());
  for (const mat of mats) vector.push_back(mat);
  return vector;
};

async function tracked(cv) {
  const picture = await grey();
  const [src, corners] = [cv.matFromArray(1080, 1920, cv.CV_8U, picture.data), new cv.Mat()];
  cv.goodFeaturesToTrack(src, corners, 500, 0.01, 10);
  const points = { data: corners.data32F.slice(), shape: [corners.rows, 1, 2] };
  for (const mat of [src, corners]) mat.delete();
  return [picture, await grey([3, 2, 1920, 1080]), points];
}

/** OpenCV's own rounding passes 1e-5 in dark windows, so wherever the two differ by that much, the exact sums decide. */
async function checkMatch(result, { data, shape: [, width] }) {
  const [actual, { data: image }, { data: pattern }] = [
    result.readSync(),
    await grey(),
    await grey([280, 130, 32, 32]),
  ];
  const exact = (i) => {
    const window = pattern.map((_, k) => image[(Math.floor(i / width) + (k >> 5)) * 1920 + (i % width) + (k & 31)]);
    return window.reduce((sum, x, k) => sum + x * pattern[k], 0) / Math.hypot(...window) / Math.hypot(...pattern);
  };
  verify(
    "matchTemplate",
    actual,
    data.map((value, i) => (Math.abs(value - actual[i]) > 1e-5 ? exact(i) : value)),
    1e-5,
  );
}

export const JOBS = {
  "cvtColor, grey": job("cvtColor", [ours.COLOR_RGB2GRAY], { inputs: COLOUR }),
  "cvtColor, HSV": job("cvtColor", [ours.COLOR_RGB2HSV], { inputs: COLOUR }),
  "cvtColor, Lab": job("cvtColor", [ours.COLOR_RGB2Lab], { inputs: COLOUR, levels: 1 }),
  threshold: job("threshold", [100, 255, ours.THRESH_BINARY]),
  "threshold, Otsu": job("threshold", [0, 255, ours.THRESH_OTSU]),
  adaptiveThreshold: job("adaptiveThreshold", [255, 0, 0, 11, 2]),
  inRange: job("inRange", [], { inputs: [...TWO, { box: [300, 9, 1920, 1080] }] }),
  LUT: {
    // OpenCV.js has no LUT, and convertTo is its nearest.
    ours: (src) =>
      ours.LUT(
        src,
        new Uint8Array(256).map((_, x) => 255 - x),
      ),
    theirs: (_, src, dst) => src.convertTo(dst, -1, -1, 255),
  },
  convertScaleAbs: job("convertScaleAbs", [1.5, -20], { levels: 1 }),
  normalize: job("normalize", [20, 200, ours.NORM_MINMAX], { levels: 1 }),
  ...Object.fromEntries(
    ["add", "subtract", "multiply", "absdiff", "bitwise_and"].map((name) => [name, job(name, [], { inputs: TWO })]),
  ),
  addWeighted: {
    inputs: TWO,
    levels: 1,
    ours: (a, b) => ours.addWeighted(a, 0.3, b, 0.7, 1),
    theirs: (cv, a, b, dst) => cv.addWeighted(a, 0.3, b, 0.7, 1, dst),
  },
  split: {
    inputs: COLOUR,
    ours: ours.split,
    theirs(cv, src, dst, own) {
      const planes = vectorOf(cv, own, []);
      cv.split(src, planes);
      own(planes.get(0)).copyTo(dst);
    },
  },
  merge: {
    inputs: [...TWO, {}],
    ours: (...planes) => ours.merge(planes),
    theirs: (cv, a, b, c, dst, own) => cv.merge(vectorOf(cv, own, [a, b, c]), dst),
  },

  "filter2D, 5×5": job("filter2D", [-1, FIVE], { levels: 1 }),
  "sepFilter2D, 5×5": job("sepFilter2D", [-1, [FIVE[4]], [FIVE[3]]], { levels: 1 }),
  "blur, 5×5": job("blur", [size(5)], { levels: 1 }),
  "GaussianBlur, 5×5": job("GaussianBlur", [size(5), 1.2]),
  "medianBlur, 3×3": job("medianBlur", [3]),
  "bilateralFilter, 5×5": job("bilateralFilter", [5, 40, 2], { levels: 1, rounds: 3 }),
  Sobel: job("Sobel", [ours.CV_16S, 1, 0]),
  Scharr: job("Scharr", [ours.CV_16S, 1, 0]),
  Laplacian: job("Laplacian", [ours.CV_16S]),
  "erode, 3×3": job("erode", [SQUARE]),
  "dilate, 3×3": job("dilate", [SQUARE]),
  "morphologyEx, opening": job("morphologyEx", [ours.MORPH_OPEN, SQUARE]),

  "resize, linear to 720p": job("resize", [size(1280, 720)], { levels: 1 }),
  "resize, area to 360p": job("resize", [size(640, 360), 0, 0, ours.INTER_AREA], { levels: 1 }),
  warpAffine: job("warpAffine", [ours.getRotationMatrix2D([960, 540], 20, 1.1), HD], { levels: 1 }),
  warpPerspective: job(
    "warpPerspective",
    [
      [
        [1.1, 0.1, -20],
        [0.03, 1.2, 9],
        [1e-4, 5e-5, 1],
      ],
      HD,
    ],
    { levels: 1 },
  ),
  remap: {
    inputs: () => [{}, map((x, y) => x + 9 * Math.sin(y / 50)), map((x, y) => y + 9 * Math.sin(x / 50))],
    levels: 1,
    ours: (src, x, y) => ours.remap(src, x, y, ours.INTER_LINEAR),
    theirs: (cv, src, x, y, dst) => cv.remap(src, dst, x, y, cv.INTER_LINEAR),
  },
  flip: job("flip", [1]),
  copyMakeBorder: job("copyMakeBorder", [16, 16, 16, 16, ours.BORDER_REFLECT_101]),
  pyrDown: job("pyrDown"),
  pyrUp: job("pyrUp", [], { rounds: 3 }),

  calcHist: {
    ours: (src) => ours.calcHist([src], [0], null, [256], [0, 256]),
    theirs: (cv, src, dst, own) => cv.calcHist(vectorOf(cv, own, [src]), [0], own(new cv.Mat()), dst, [256], [0, 256]),
  },
  equalizeHist: job("equalizeHist"),
  createCLAHE: {
    ours: (src) => ours.createCLAHE(2).apply(src),
    theirs: (cv, src, dst, own) => own(new cv.CLAHE(2, size(8))).apply(src, dst),
  },
  integral: job("integral"),
  minMaxLoc: measure("minMaxLoc", ({ minVal, maxVal, minLoc, maxLoc }) => [minVal, maxVal, minLoc.x, maxLoc.y]),
  meanStdDev: measure(
    "meanStdDev",
    ({ stddev }) => stddev,
    (cv, src, dst, own) => {
      cv.meanStdDev(src, own(new cv.Mat()), dst);
      return { stddev: [...dst.data64F] };
    },
  ),
  moments: measure("moments", ({ m00, m21, mu20 }) => [m00, m21, mu20]),
  countNonZero: measure("countNonZero", (count) => [count]),
  connectedComponents: job("connectedComponents", [], { inputs: () => marked((x) => x > 110), sources: 1, rounds: 3 }),
  "distanceTransform, precise": distances(ours.DIST_MASK_PRECISE),
  "distanceTransform, 5×5": distances(ours.DIST_MASK_5),

  Canny: job("Canny", [50, 150]),
  cornerHarris: job("cornerHarris", [2, 3, 0.04], { rounds: 3 }),
  goodFeaturesToTrack: {
    ...job("goodFeaturesToTrack", [500, 0.01, 10], { rounds: 3 }),
    // The picture repeats itself, so corners of equal strength may come in either order.
    check: (corners, { data }) => verify("corners", [corners.size], [data.length], 0),
  },
  HoughLines: job("HoughLines", [1, Math.PI / 180, 200], {
    inputs: () => marked((x, right) => Math.abs(x - right) > 45),
    sources: 1,
    rounds: 1,
  }),
  "matchTemplate, 32×32": job("matchTemplate", [ours.TM_CCORR_NORMED], {
    check: checkMatch,
    inputs: [{}, { box: [280, 130, 32, 32] }],
    rounds: 3,
  }),
  calcOpticalFlowFarneback: {
    ...job("calcOpticalFlowFarneback", FARNEBACK, {
      inputs: [{}, { box: [3, 2, 1920, 1080] }],
      rounds: 1,
      share: 1e-3,
    }),
    ours: (prev, next) => ours.calcOpticalFlowFarneback(prev, next, null, ...FARNEBACK),
  },
  "calcOpticalFlowPyrLK, 500 points": {
    inputs: tracked,
    rounds: 3,
    ours: ours.calcOpticalFlowPyrLK,
    theirs: (cv, a, b, from, to, own) => cv.calcOpticalFlowPyrLK(a, b, from, to, own(new cv.Mat()), own(new cv.Mat())),
    check: ({ nextPts }, { data }) =>
      verify(
        "tracks",
        nextPts.readSync().map((x, i) => x - data[i]),
        new Uint8Array(data.length),
        0.1,
      ),
  },
};
