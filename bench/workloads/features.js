// ORB and the matcher beside OpenCV.js. Their results are lists on the host, so each time includes the wait for them.
import { BFMatcher, findHomography, NORM_HAMMING, NORM_L2, ORB, RANSAC } from "brooklet/cv";
import { matOf } from "../../tests/support/mats.js";
import { opencv, photo } from "../../tests/support/opencv.js";
import { noise, race, verify } from "../measure.js";
import { WARM_UP, withCpu } from "./cpu/shared.js";

const COUNT = 5000;

const listOf = (vector) => Array.from({ length: vector.size() }, (_, i) => vector.get(i));

/** Calls `work(own)`, and then deletes what it passed through `own`. */
function owning(work) {
  const owned = [];
  const result = work((object) => owned.push(object) && object);
  for (const object of owned) object.delete();
  return result;
}

const contender = (name, sync) => ({ name, start() {}, ends: { sync } });

/** The two nearest of each query, from the host's arrays. Floats are whole numbers, as SIFT's are, so both sides are exact. */
const matching = (norm, Numbers, width) => async (gpu, warmUp) => {
  const cv = await opencv();
  const pictures = [1, 2].map((seed) => ({
    data: Numbers.from(noise(COUNT * width, seed), (x) => Math.floor(256 * x)),
    shape: [COUNT, width],
  }));
  const numbersOf = (lists) => lists.flat().flatMap(({ trainIdx, distance }) => [trainIdx, distance]);
  const ours = () =>
    gpu.scope(() =>
      numbersOf(new BFMatcher(norm).knnMatch(...pictures.map(({ data, shape }) => gpu.stream(data, shape)), 2)),
    );
  // Its matches are copied out of WebAssembly only once, untimed, to check ours.
  const theirs = (then) =>
    owning((own) => {
      const lists = own(new cv.DMatchVectorVector());
      own(new cv.BFMatcher(norm, false)).knnMatch(...pictures.map((picture) => own(matOf(cv, picture))), lists, 2);
      return then?.(lists, own);
    });
  const expected = theirs((lists, own) => numbersOf(listOf(lists).map((list) => listOf(own(list)))));
  return race([contender("Brooklet", ours), contender("OpenCV.js", () => theirs())], {
    expected,
    tolerance: 0,
    rounds: 5,
    warmUp,
  });
};

/** The two libraries' keypoints differ, so ours are checked by the shift that they find between two crops. */
function checkShift(first, second, shift) {
  const [a, b] = [first, second].map((image) => new ORB().detectAndCompute(image));
  const matches = new BFMatcher(NORM_HAMMING, true).match(a.descriptors, b.descriptors);
  const src = matches.map(({ queryIdx }) => a.keypoints[queryIdx].pt);
  const { retval } = findHomography(
    src,
    matches.map(({ trainIdx }) => b.keypoints[trainIdx].pt),
    RANSAC,
  );
  verify("ORB's shift", [retval[0][2] + shift[0], retval[1][2] + shift[1]], [0, 0], 0.5);
}

async function orb(gpu, warmUp) {
  const cv = await opencv();
  const [picture, ...crops] = await Promise.all(
    [
      [0, 0, 1920, 1080],
      [0, 0, 560, 370],
      [24, 17, 560, 370],
    ].map((box) => photo({ channels: 1, box })),
  );
  const upload = ({ data, shape }) => gpu.stream(data, shape);
  gpu.scope(() => checkShift(...crops.map(upload), [24, 17]));
  const ours = () => gpu.scope(() => [new ORB().detectAndCompute(upload(picture)).descriptors.readSync().length]);
  const theirs = () =>
    owning((own) => {
      const [mask, keypoints, descriptors] = [new cv.Mat(), new cv.KeyPointVector(), new cv.Mat()].map(own);
      own(new cv.ORB()).detectAndCompute(own(matOf(cv, picture)), mask, keypoints, descriptors);
    });
  return race([contender("Brooklet", ours), contender("OpenCV.js", theirs)], {
    expected: [500 * 32],
    rounds: 7,
    warmUp,
  });
}

/** Only the better of the two back ends has to meet the target, and on a software rasteriser that is the CPU. */
const ROWS = [
  ["knnMatch, 5,000 to 5,000, Hamming", matching(NORM_HAMMING, Uint8Array, 32), { "OpenCV.js": 1 / 2 }],
  ["knnMatch, 5,000 to 5,000, L2 of 128 floats", matching(NORM_L2, Float32Array, 128), { "OpenCV.js": 1 / 2 }],
  ["ORB, 500 keypoints of 1920×1080", orb, {}],
];

export const FEATURES = Object.fromEntries(
  ROWS.flatMap(([name, run, targets]) => [
    [`features: ${name}`, { run: ({ gpu }) => run(gpu), targets: {} }],
    [
      `CPU back end: features: ${name}`,
      { run: () => withCpu(1, (gpu) => run(gpu, WARM_UP)), targets, isCpuOnly: true },
    ],
  ]),
);
