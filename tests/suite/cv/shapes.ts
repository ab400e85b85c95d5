import { ArgumentError, ShapeError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, opencv, oracle, photo, randomImage, SIZES, upload } from "../../support/oracle.ts";
import { few, point } from "./common.ts";

const it = group("cv, shapes", ["slow-on-gpu"]);

/** A mask in which this share of the pixels is set, to any byte. */
function speckles(seed, [height, width], share) {
  const next = seeded(seed);
  const data = new Uint8Array(height * width).map(() => (next() < share ? 1 + 255 * next() : 0));
  return { data, shape: [height, width] };
}

async function blobs(box = [200, 60, 150, 110]) {
  const { data, shape } = await photo({ channels: 1, box });
  return { data: data.map((x) => (x % 100 < 60 ? 255 : 0)), shape };
}

const rowsOf = (flat, width) => range(flat.length / width, (i) => [...flat.subarray(i * width, (i + 1) * width)]);

async function theirContours(picture, ...args) {
  const { data, retval } = await oracle(picture, (cv, src, hierarchy, own) => {
    const found = own(new cv.MatVector());
    cv.findContours(src, found, hierarchy, ...args);
    return range(found.size(), (i) => rowsOf(own(found.get(i)).data32S, 2));
  });
  return { contours: retval, hierarchy: retval.length > 0 ? rowsOf(data, 4) : [] };
}

it("findContours gives OpenCV's points, order and hierarchy", async (gpu) => {
  const ring = (i) => Math.max(Math.abs((i % 15) - 7), Math.abs(Math.floor(i / 15) - 7));
  const nested = { data: new Uint8Array(225).map((_, i) => ring(i) % 2), shape: [15, 15] };
  const noise = range(60, (seed) => speckles(seed, [...SIZES, [23, 19]][seed % 7], [0, 0.3, 0.5, 0.7, 1][seed % 5]));
  for (const [i, picture] of few(gpu, [...noise, await blobs(), nested], 3).entries())
    for (const mode of [ours.RETR_EXTERNAL, ours.RETR_LIST, ours.RETR_CCOMP, ours.RETR_TREE]) {
      const args = [mode, i % 2 ? ours.CHAIN_APPROX_NONE : ours.CHAIN_APPROX_SIMPLE, point(i % 3, -4)];
      const found = ours.findContours(upload(gpu, picture), ...args);
      assert.equal(JSON.stringify(found), JSON.stringify(await theirContours(picture, ...args)), `${i}, mode ${mode}`);
    }
  const { contours } = ours.findContours(gpu.stream([[0, 3, 3]]).gt(0), ours.RETR_LIST, ours.CHAIN_APPROX_SIMPLE);
  same(contours.flat(2), [1, 0, 2, 0]);
});

it("the measures of a contour and approxPolyDP are OpenCV's", async (gpu) => {
  const cv = await opencv();
  const next = seeded(3);
  const { contours } = await theirContours(await blobs(), ours.RETR_LIST, ours.CHAIN_APPROX_NONE);
  const scribbles = range(60, (n) => range(1 + (n % 15), () => range(2, () => Math.floor(40 * next() - 20) / 4)));
  for (const curve of few(gpu, [...contours, ...scribbles, [...scribbles[9], scribbles[9][0]]], 9)) {
    const [mat, dst] = [cv.matFromArray(curve.length, 1, cv.CV_32FC2, curve.flat()), new cv.Mat()];
    assert.deepEqual(ours.boundingRect(curve), cv.boundingRect(mat));
    const [found, expected] = [ours.moments(curve), cv.moments(mat)];
    for (const key of Object.keys(expected)) close([found[key]], [expected[key]], 1e-7, 1e-6, `${key} of ${curve}: `);
    for (const flag of [true, false]) {
      assert.equal(ours.contourArea(curve, flag), cv.contourArea(mat, flag));
      close([ours.arcLength(curve, flag)], [cv.arcLength(mat, flag)], 1e-6);
      for (const epsilon of [0, 0.8, 2, 6]) {
        cv.approxPolyDP(mat, dst, epsilon, flag);
        same(ours.approxPolyDP(curve, epsilon, flag).flat(), dst.data32F, `${curve} by ${epsilon}, ${flag}: `);
      }
    }
    for (const own of [mat, dst]) own.delete();
  }
});

it("a contour may be a stream, flat or wrapped, or have no points, and boundingRect takes a mask", async (gpu) => {
  const flat = [1, 1, 5, 1, 5, 4];
  const pairs = rowsOf(Int32Array.from(flat), 2);
  const forms = [flat, Int32Array.from(flat), pairs.map((p) => [p]), pairs.map((p) => point(...p))];
  for (const curve of [...forms, gpu.stream(flat, [3, 1, 2], "int32")])
    assert.deepEqual([ours.arcLength(curve, true), ours.moments(curve).m00], [12, 6]);
  // For a right triangle with sides a along x and b along y, these are a³b / 36 and -a⁴b / 270.
  const far = ours.moments(flat.map((x) => x + 1e5));
  close([far.mu20, far.mu30], [(4 ** 3 * 3) / 36, -(4 ** 4 * 3) / 270], 1e-12);
  const nothing = { x: 0, y: 0, width: 0, height: 0 };
  assert.deepEqual(
    [ours.contourArea([]), ours.arcLength([], true), ours.approxPolyDP([], 1, true), ours.boundingRect([])],
    [0, 0, [], nothing],
  );
  const mask = gpu.stream([0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 1, 0], [3, 4], "uint8");
  assert.deepEqual(ours.boundingRect(mask), { x: 1, y: 1, width: 2, height: 2 });
  assert.deepEqual(ours.boundingRect(gpu.zeros([3, 4], "uint8")), nothing);
});

const METRICS = [
  [ours.DIST_L1, 3],
  [ours.DIST_C, 5],
  [ours.DIST_L2, 3],
  [ours.DIST_L2, 5],
  [ours.DIST_L2, ours.DIST_MASK_PRECISE],
];

it("distanceTransform gives OpenCV's distances, near and far", async (gpu) => {
  const sizes = [...SIZES, [70, 150], [67, 33]];
  const pictures = range(32, (seed) => speckles(seed, sizes[seed % 8], [0.5, 0.9, 0.99, 0.999][seed >> 3]));
  for (const picture of few(gpu, [await blobs(), ...pictures], 2)) {
    picture.data[7 % picture.data.length] = 0;
    for (const metric of METRICS) {
      const { data } = await oracle(picture, (cv, src, dst) => cv.distanceTransform(src, dst, ...metric));
      const tolerance = metric[0] === ours.DIST_L2 ? 3e-7 : 0;
      close(ours.distanceTransform(upload(gpu, picture), ...metric), data, tolerance, 0, `${metric}: `);
    }
  }
});

it("distanceTransform takes a column past a driver's limit on loops, bytes as a result, and no zeros", async (gpu) => {
  const height = 70_001;
  const column = gpu.stream(new Uint8Array(2 * height).fill(1, 1), [height, 2]);
  const expected = range(2 * height, (i) => (i >> 1) + (i & 1));
  same(ours.distanceTransform(column, ours.DIST_L1, 3), expected);
  const bytes = ours.distanceTransform(column, ours.DIST_L1, 3, ours.CV_8U);
  assert.equal(bytes.dtype, "uint8");
  same(
    bytes,
    expected.map((x) => Math.min(x, 255)),
  );
  for (const metric of METRICS.slice(3))
    same(ours.distanceTransform(gpu.ones([67, 33], "uint8"), ...metric), Array(67 * 33).fill(Infinity));
});

it("watershed floods as OpenCV does", async (gpu) => {
  const noise = SIZES.map((size, seed) => randomImage(seed, size, 3, "uint8", [0, seed % 2 ? 256 : 4]));
  for (const picture of [...noise, await photo({ box: [200, 60, 150, 110] })]) {
    const shape = picture.shape.slice(0, 2);
    const seeds = Int32Array.from(speckles(1, shape, 0.04).data, (x) => x && (x % 9) - 2);
    await agree(gpu, [picture, { data: seeds, shape }], ours.watershed, (cv, image, markers, dst) => {
      markers.copyTo(dst);
      cv.watershed(image, dst);
    });
  }
  const step = range(3, () => [0, 0, 0, 0, 90, 90, 90]);
  const labels = ours.watershed(
    gpu.stream(step, null, "uint8"),
    range(3, () => [0, 1, 0, 0, 0, 2, 0]),
  );
  same(labels.readSync().slice(7, 14), [-1, 1, 1, -1, 2, 2, -1]);
});

it("the operators on shapes name what is wrong", async (gpu) => {
  const [mask, labels] = [gpu.zeros([3, 4], "uint8"), gpu.zeros([3, 4], "int32")];
  for (const [run, message, type = ArgumentError] of [
    [() => ours.findContours(mask, ours.RETR_FLOODFILL, 1), /RETR_FLOODFILL is not supported/],
    [() => ours.findContours(mask, 0, ours.CHAIN_APPROX_TC89_L1), /CHAIN_APPROX_TC89_L1 is not supported/],
    [() => ours.findContours(labels, 0, 1), /labels.eq/],
    [() => ours.findContours(gpu.zeros([0, 4], "uint8"), 0, 1), /not be empty/, ShapeError],
    [() => ours.contourArea([1, 2, 3]), /an x and a y for each point/],
    [() => ours.contourArea(labels), /must be \[count, 2\]/, ShapeError],
    [() => ours.arcLength([[0, Number.NaN]], true), /finite/],
    [() => ours.arcLength([[0, 0]]), /'closed' must be true or false/],
    [() => ours.approxPolyDP([[0, 0]], -1, true), /'epsilon'/],
    [() => ours.distanceTransform(mask, 4, 3), /'distanceType' must be one of DIST_L1/],
    [() => ours.distanceTransform(mask, ours.DIST_L2, 7), /'maskSize'/],
    [() => ours.distanceTransform(mask, ours.DIST_L2, 3, ours.CV_8U), /except with DIST_L1/],
    [() => ours.watershed(mask, mask), /'markers' must be int32/],
    [() => ours.watershed(mask, [[1]]), /not the size/, ShapeError],
  ])
    await failure(run, type, message);
});
