import { createDevice } from "brooklet";
import * as cv from "brooklet/cv";
import { assert } from "chai";
import { close, range, same, seeded, withDoubles } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { project } from "../../support/homography.ts";
import { oracle, photo, randomImage, upload } from "../../support/oracle.ts";

const it = group("cv, features", ["slow-on-gpu"]);

const bitsOf = (x) => x.toString(2).replaceAll("0", "").length;
const TERMS = {
  [cv.NORM_HAMMING2]: (a, b) => bitsOf(((a ^ b) | ((a ^ b) >> 1)) & 0x55),
  [cv.NORM_L1]: (a, b) => Math.abs(a - b),
  [cv.NORM_L2SQR]: (a, b) => (a - b) ** 2,
  [cv.NORM_L2]: (a, b) => (a - b) ** 2,
  [cv.NORM_HAMMING]: (a, b) => bitsOf(a ^ b),
};

/** Each query's matches in order, by plain loops. */
function ranked(norm, query, train, isAllowed = () => true) {
  const width = query.shape[1];
  const sumOf = (q, t) =>
    range(width, (k) => TERMS[norm](query.data[q * width + k], train.data[t * width + k])).reduce((a, b) => a + b);
  return range(query.shape[0], (queryIdx) =>
    range(train.shape[0], (trainIdx) => [trainIdx, sumOf(queryIdx, trainIdx)])
      .filter(([trainIdx]) => isAllowed(queryIdx, trainIdx))
      .sort((a, b) => a[1] - b[1])
      .map(([trainIdx, sum]) => ({
        queryIdx,
        trainIdx,
        imgIdx: 0,
        distance: Math.fround(norm === cv.NORM_L2 ? Math.sqrt(sum) : sum),
      })),
  );
}
const firsts = (lists, k) => lists.map((list) => list.slice(0, k));

/** Rows from a small stock, so that many distances tie. Floats are quarters, whose sums are exact. */
function descriptors(seed, count, width, dtype) {
  const [stock, next] = [randomImage(seed, [Math.ceil(count / 2), width]).data, seeded(seed)];
  const rows = range(count, () => next.int(0, Math.ceil(count / 2) - 1)).flatMap((i) => [
    ...stock.subarray(i * width, (i + 1) * width),
  ]);
  return {
    data: dtype === "uint8" ? Uint8Array.from(rows) : Float32Array.from(rows, (x) => x / 4 - 30),
    shape: [count, width],
  };
}

it("BFMatcher finds the nearest by each norm, with ties in order", (gpu) => {
  // The norm, the descriptors' length and dtype, their counts, and the values of k.
  const kinds = [
    [cv.NORM_L2, 18, "float32", [21, 75], [2]],
    [cv.NORM_HAMMING, 32, "uint8", [21, 75], [1, 2, 5]],
    [cv.NORM_HAMMING, 32, "uint8", [1, 1], [2, 5]],
    [cv.NORM_HAMMING2, 13, "uint8", [4, 3], [2]],
    [cv.NORM_L1, 1, "uint8", [21, 75], [2]],
    [cv.NORM_L2SQR, 5, "float32", [21, 75], [3, 40]],
  ];
  // Each kind is another set of shaders, which a GPU is slow to compile.
  for (const [norm, width, dtype, counts, ks] of gpu.backend === "cpu" ? kinds : kinds.slice(0, 2))
    gpu.scope(() => {
      const pictures = counts.map((count, seed) => descriptors(seed, count, width, dtype));
      const [streams, all] = [pictures.map((picture) => upload(gpu, picture)), ranked(norm, ...pictures)];
      for (const k of ks)
        assert.deepEqual(new cv.BFMatcher(norm).knnMatch(...streams, k), firsts(all, k), `${norm}, ${k}`);
      const back = ranked(norm, ...pictures.toReversed());
      const mutual = firsts(all, 1)
        .flat()
        .filter(({ queryIdx, trainIdx }) => back[trainIdx][0].trainIdx === queryIdx);
      assert.deepEqual(new cv.BFMatcher(norm, true).match(...streams), mutual);
    });
});

it("BFMatcher gives OpenCV's matches, with a mask and with crossCheck", ["slow"], async (gpu) => {
  const pictures = [21, 75].map((count, seed) => descriptors(seed, count, 32, "uint8"));
  // The first query may match nothing, and the second only one.
  const mask = randomImage(3, [21, 75], 1, "uint8", [0, 2]);
  mask.data.fill(0, 0, 149).fill(9, 149, 150);
  const listOf = (vector) => range(vector.size(), (i) => vector.get(i));
  const { retval: expected } = await oracle([...pictures, mask], (theirs, query, train, allowed, _, own) => {
    const [crossed, masked] = [own(new theirs.DMatchVector()), own(new theirs.DMatchVectorVector())];
    own(new theirs.BFMatcher(cv.NORM_HAMMING, true)).match(query, train, crossed);
    own(new theirs.BFMatcher(cv.NORM_HAMMING, false)).knnMatch(query, train, masked, 40, allowed);
    return { crossed: listOf(crossed), masked: listOf(masked).map((list) => listOf(own(list))) };
  });
  gpu.scope(() => {
    const [query, train, allowed] = [...pictures, mask].map((picture) => upload(gpu, picture));
    const matcher = new cv.BFMatcher(cv.NORM_HAMMING);
    assert.deepEqual(new cv.BFMatcher(cv.NORM_HAMMING, true).match(query, train), expected.crossed);
    for (const k of [3, 40]) assert.deepEqual(matcher.knnMatch(query, train, k, allowed), firsts(expected.masked, k));
    assert.deepEqual(matcher.knnMatch(query, train, 3, allowed, true), firsts(expected.masked, 3).slice(1));
    assert.deepEqual(matcher.match(query, train, allowed), firsts(expected.masked, 1).flat());
  });
});

it("BFMatcher sums long descriptors exactly, over several passes", ["slow"], (gpu) => {
  const pictures = [2, 37].map((count, seed) => descriptors(seed, count, 8192, "uint8"));
  const found = gpu.scope(() => new cv.BFMatcher().knnMatch(...pictures.map((picture) => upload(gpu, picture)), 2));
  assert.deepEqual(found, firsts(ranked(cv.NORM_L2, ...pictures), 2));
});

it("ORB gives the same bits on every device, and leaks nothing", async (gpu) => {
  const cpu = await createDevice({ backend: "cpu", threads: 1 });
  const picture = await photo({ channels: 1, box: [270, 190, 161, 150] });
  const { liveBytes } = gpu.stats();
  const [found, expected] = [gpu, cpu].map((device) =>
    device.scope(() => {
      const { keypoints, descriptors } = new cv.ORB(60, 1.2, 3).detectAndCompute(upload(device, picture));
      return { keypoints, bytes: descriptors.readSync() };
    }),
  );
  cpu.dispose();
  assert.isAbove(expected.keypoints.length, 20);
  assert.deepEqual(found, expected);
  assert.equal(gpu.stats().liveBytes, liveBytes);
});

it("perspectiveTransform moves a stream of points", async (gpu) => {
  const m = [
    [1.2, -0.3, 40],
    [0.25, 0.9, -7],
    [2 ** -10, 0, 1],
  ];
  const points = [
    [0, 0],
    [640, 3.5],
    [-20, 480],
    [-1024, 5],
  ];
  const expected = [...points.slice(0, 3).flatMap((point) => project(m, point)), 0, 0];
  const moved = cv.perspectiveTransform(gpu.stream(points).reshape([4, 1, 2]), m);
  same(moved.shape, [4, 1, 2]);
  close(moved, expected, 1e-6);
  // A GPU takes seconds to compile a division of doubles, which other cases cover.
  if (gpu.backend === "webgl2") return;
  await withDoubles(gpu, () => close(cv.perspectiveTransform(gpu.stream(points, null, "float64"), m), expected, 1e-13));
});
