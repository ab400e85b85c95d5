// What ORB finds, and what it and the matcher refuse. The suite checks that every device gives the same.
// @module-tag slow
import { ArgumentError, createDevice, LimitError, ShapeError } from "brooklet";
import * as cv from "brooklet/cv";
import { afterAll, expect, test, vi } from "vitest";
import { clamp, failure, range, same, seeded } from "./support/check.ts";
import { cornerError, distance, project } from "./support/homography.ts";
import { oracle, photo, randomImage, upload } from "./support/oracle.ts";

const gpu = await createDevice({ backend: "cpu", threads: 1 });
afterAll(() => gpu.dispose());
const coffee = upload(gpu, await photo({ channels: 1 }));
const pairOf = ({ pt }) => [pt.x, pt.y];

function register(orb, ...images) {
  const [a, b] = images.map((image) => orb.detectAndCompute(image));
  const matches = new cv.BFMatcher(orb.defaultNorm())
    .knnMatch(a.descriptors, b.descriptors, 2)
    .filter(([best, next]) => best.distance < 0.75 * next.distance);
  const src = matches.map(([{ queryIdx }]) => a.keypoints[queryIdx].pt);
  return cv.findHomography(
    src,
    matches.map(([{ trainIdx }]) => b.keypoints[trainIdx].pt),
    cv.RANSAC,
  ).retval;
}

/** The part of a convex polygon where `side` is not below 0. */
const clipped = (polygon, side) =>
  polygon.flatMap((p, i) => {
    const q = polygon[(i + 1) % polygon.length];
    const crossing = p.map((x, axis) => x + ((q[axis] - x) * side(p)) / (side(p) - side(q)));
    return [...(side(p) >= 0 ? [p] : []), ...(side(p) * side(q) < 0 ? [crossing] : [])];
  });

/** A second view by OpenCV, turned and scaled about the middle, and the corners of what both views show. */
async function viewOf(image, degrees, zoom, { noise = 0, gain = 1, offset = 0 } = {}) {
  const [height, width] = image.shape;
  const [cos, sin] = [Math.cos, Math.sin].map((part) => zoom * part((degrees * Math.PI) / 180));
  const [x, y] = [width / 2, height / 2];
  const known = [
    [cos, sin, x - cos * x - sin * y],
    [-sin, cos, y + sin * x - cos * y],
    [0, 0, 1],
  ];
  const pictures = [
    { data: image.readSync(), shape: image.shape },
    { data: Float64Array.from(known.flat()), shape: [3, 3] },
  ];
  const { data, shape } = await oracle(pictures, (cv, src, m, dst) =>
    cv.warpPerspective(src, dst, m, { width, height }, cv.INTER_CUBIC),
  );
  const next = seeded(1);
  const normal = () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
  const view = gpu.stream(
    data.map((value) => clamp(Math.round(gain * value + offset + noise * normal()), 0, 255)),
    shape,
  );
  const sides = [width, height].flatMap((size, axis) => [
    (p) => project(known, p)[axis],
    (p) => size - project(known, p)[axis],
  ]);
  return {
    view,
    known,
    overlap: sides.reduce(clipped, [
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ]),
  };
}

const DIM = { noise: 5, gain: 0.75, offset: 10 };

test.each([
  ["demos/edges/coffee.png", {}],
  ["tests/reference/photos/camera.jpg", {}],
  // Fur and an evening sky have little contrast, and less in the dim views.
  ["tests/reference/photos/chelsea.jpg", { nfeatures: 2000, fastThreshold: 10 }],
  ["tests/reference/photos/rocket.jpg", { nfeatures: 2000, fastThreshold: 10 }],
])("a turn of 30° and a scale of 1.5 are recovered within a pixel: %s", async (path, dimOptions) => {
  const image = await cv.imread(gpu, path, cv.IMREAD_GRAYSCALE);
  for (const [degrees, zoom, light] of [
    [30, 1.5],
    [-30, 1 / 1.5],
    [-30, 1.5, DIM],
    [30, 1 / 1.5, DIM],
  ]) {
    const { view, known, overlap } = await viewOf(image, degrees, zoom, light);
    const error = cornerError(register(new cv.ORB(light ? dimOptions : {}), image, view), known, overlap);
    expect.soft(error, `${degrees}°, ${zoom}×`).toBeLessThan(1);
  }
});

test.each([
  { WTA_K: 3 },
  { WTA_K: 4 },
  { scoreType: cv.ORB_FAST_SCORE },
  { firstLevel: 2 },
  { patchSize: 48, edgeThreshold: 0 },
  { scaleFactor: 1.5, nlevels: 3 },
])("views are registered with %j", async (options) => {
  const { view, known, overlap } = await viewOf(coffee, 30, 1.5);
  expect(cornerError(register(new cv.ORB({ nfeatures: 1500, ...options }), coffee, view), known, overlap)).toBeLessThan(
    1,
  );
});

test("each keypoint is beside one of OpenCV's FAST corners, with nearly its angle", async () => {
  const picture = await photo({ channels: 1 });
  const { retval: theirs } = await oracle(picture, (cv, src, _, own) => {
    const [orb, found] = [own(new cv.ORB(100_000, 1.2, 1, 31, 0, 2)), own(new cv.KeyPointVector())];
    orb.detect(src, found);
    return range(found.size(), (i) => found.get(i));
  });
  const ours = new cv.ORB(100, 1.2, 1).detect(coffee);
  const twins = ours.map((own) => theirs.find((other) => distance(pairOf(own), pairOf(other)) < 3.6));
  // A keypoint moves up to 2.5 pixels each way. OpenCV drops both of two neighbours that tie, where one is kept here.
  expect(twins.filter(Boolean).length).toBeGreaterThan(90);
  const turns = ours.flatMap((own, i) => (twins[i] ? Math.abs(((own.angle - twins[i].angle + 540) % 360) - 180) : []));
  expect(turns.sort((a, b) => a - b)[turns.length >> 1]).toBeLessThan(5);
});

test("a part of the image with a little less contrast still gets keypoints", () => {
  // Squares on a grid, which are brighter in the left half.
  const isSquare = (x) => x % 12 < 6;
  const pixels = Uint8Array.from({ length: 200 * 200 }, (_, i) =>
    isSquare(i % 200) && isSquare(Math.floor(i / 200)) ? (i % 200 < 96 ? 200 : 160) : 0,
  );
  const found = new cv.ORB({ nfeatures: 60, nlevels: 1 }).detect(gpu.stream(pixels, [200, 200]));
  expect(found).toHaveLength(60);
  expect(found.filter(({ pt }) => pt.x > 94).length).toBeGreaterThan(15);
  expect(found).toEqual(found.toSorted((a, b) => b.response - a.response));
});

test("the corner of a square has the FAST score of its contrast, and points into the square", () => {
  const square = gpu.full([40, 40], 90, "uint8").pad(40, "constant", 30);
  const found = new cv.ORB({ nlevels: 1, scoreType: cv.ORB_FAST_SCORE }).detect(square);
  expect(found.map(({ response, angle }) => [response, Math.round(angle)]).sort((a, b) => a[1] - b[1])).toEqual(
    [45, 135, 225, 315].map((angle) => [59, angle]),
  );
  expect([59, 60].map((fastThreshold) => new cv.ORB({ nlevels: 1, fastThreshold }).detect(square).length)).toEqual([
    4, 0,
  ]);
});

test("detect and then compute are detectAndCompute, in colour too, and a mask is kept to", async () => {
  const [orb, colour] = [cv.ORB_create(), upload(gpu, await photo())];
  const mask = gpu.arange(600).mod(7).lt(3).broadcastTo([400, 600]);
  const both = orb.detectAndCompute(colour, mask);
  expect(both.descriptors.shape).toEqual([both.keypoints.length, 32]);
  expect(both.keypoints.length).toBeGreaterThan(200);
  expect(both.keypoints.filter(({ pt }) => Math.round(pt.x) % 7 >= 3)).toEqual([]);
  const grey = cv.cvtColor(colour, cv.COLOR_RGB2GRAY);
  const apart = orb.compute(grey, [{ pt: [3, 200] }, ...orb.detect(grey, mask)]);
  expect(apart.keypoints).toEqual(both.keypoints);
  same(apart.descriptors, both.descriptors.readSync());
  expect(orb.detect(grey)).toHaveLength(500);
});

test("an image with no corners gives empty lists, which match nothing", () => {
  const [orb, matcher] = [new cv.ORB(), new cv.BFMatcher(cv.NORM_HAMMING)];
  const some = orb.detectAndCompute(coffee).descriptors;
  for (const args of [
    [gpu.zeros([1, 1], "uint8")],
    [gpu.zeros([90, 90], "uint8")],
    [coffee, gpu.zeros([400, 600], "bool")],
  ]) {
    const { keypoints, descriptors } = orb.detectAndCompute(...args);
    expect([keypoints, descriptors.shape]).toEqual([[], [0, 32]]);
    expect([matcher.match(descriptors, some), matcher.match(some, descriptors)]).toEqual([[], []]);
  }
  expect(new cv.ORB(0).detect(coffee)).toEqual([]);
});

test("huge and tiny floats are matched, and host arrays beside a stream", () => {
  for (const unit of [2 ** -100, 1, 2 ** 50]) {
    const [[best, next]] = new cv.BFMatcher().knnMatch(
      [[0, 0]],
      gpu.stream([
        [6 * unit, 8 * unit],
        [3 * unit, 4 * unit],
      ]),
      2,
    );
    expect([best.trainIdx, best.distance, next.distance]).toEqual([1, 5 * unit, 10 * unit]);
  }
  // One huge descriptor must not hide the differences between the rest.
  const [best] = new cv.BFMatcher().match([[0]], gpu.stream([[2 ** -39], [2 ** -40], [2 ** 50]]));
  expect([best.trainIdx, best.distance]).toEqual([1, 2 ** -40]);
});

test("matching needs far less memory than all the distances, and a card waits only a few times", async () => {
  using small = await createDevice({ backend: "cpu", maxBytes: 4e6 });
  const many = upload(small, randomImage(1, [4000, 32]));
  same(
    new cv.BFMatcher(cv.NORM_HAMMING, true).match(many, many).map(({ trainIdx }) => trainIdx),
    range(4000),
  );

  using card = await createDevice({ backend: "webgl2", profile: "desktop" });
  const image = upload(card, await photo({ channels: 1, box: [270, 190, 161, 150] }));
  const reads = vi.spyOn(Object.getPrototypeOf(image), "readSync");
  const { descriptors } = new cv.ORB().detectAndCompute(image);
  expect(new cv.BFMatcher(cv.NORM_HAMMING).match(descriptors, descriptors).length).toBeGreaterThan(20);
  expect(reads).toHaveBeenCalledTimes(5);
  reads.mockRestore();
});

test("bad arguments are named, and leak nothing", async () => {
  const [floats, bytes, wide] = [gpu.stream([[1, Number.NaN]]), gpu.zeros([3, 2], "uint8"), gpu.zeros([3, 4], "uint8")];
  const [zeros, doubles, floatImage] = [gpu.zeros([1, 2]), gpu.zeros([1, 2], "float64"), gpu.zeros([70, 70])];
  const [l2, crossed] = [new cv.BFMatcher(), new cv.BFMatcher(cv.NORM_HAMMING, true)];
  const { liveBytes } = gpu.stats();
  for (const [run, type, message] of [
    [() => l2.match([[1, 2]], floats), ArgumentError, /finite, but hold NaN/],
    [() => l2.match([[1e30, 2]], zeros), LimitError, /up to 1e\+16 in size/],
    [() => l2.match(doubles, doubles), ArgumentError, /float64; use astype\("float32"\)/],
    [() => l2.match(bytes, floats), ArgumentError, /uint8 and float32/],
    [() => l2.match(bytes, wide), ShapeError, /one length, but have 2 and 4/],
    [() => l2.match(bytes, [1, 2]), ShapeError, /\[count, length\]/],
    [() => l2.match(bytes, bytes, wide), ShapeError, /'mask' must be \[3, 3\]/],
    [() => l2.knnMatch(bytes, bytes, 0), ArgumentError, /'k'/],
    [() => crossed.match(floats, floats), ArgumentError, /use NORM_L2/],
    [() => crossed.knnMatch(bytes, bytes, 2), ArgumentError, /1 with crossCheck/],
    [() => new cv.BFMatcher(cv.NORM_INF), ArgumentError, /NORM_INF is not supported/],
    [() => new cv.ORB({ nFeatures: 9 }), ArgumentError, /no option 'nFeatures'/],
    [() => new cv.ORB(500, 1), ArgumentError, /scaleFactor/],
    [() => new cv.ORB().detect(floatImage), ArgumentError, /must be uint8/],
    [() => new cv.ORB().detect(coffee, bytes), ShapeError, /'mask'/],
    [() => new cv.ORB().compute(coffee, [{ pt: [1, Number.NaN] }]), ArgumentError, /keypoints\[0\].pt/],
  ])
    await failure(run, type, message);
  expect(gpu.stats().liveBytes).toBe(liveBytes);
});
