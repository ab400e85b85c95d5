import { ArgumentError, ShapeError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { close, failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import {
  agree,
  matOf,
  opencv,
  oracle,
  photo,
  pictureOf,
  randomImage,
  requireImage,
  upload,
} from "../../support/oracle.ts";
import { BYTES, checker, GREY, KINDS, large, samples, size, some } from "./common.ts";

const it = group("cv, vision", ["slow-on-gpu"]);

it("Canny gives OpenCV's edges, to the pixel", async (gpu) => {
  const check = checker(gpu, ours);
  await check([...(await samples(BYTES)), await large()], "Canny", [50, 150]);
  for (const args of [
    [900, 300, 5, true],
    [2000, 9000, 7, false],
  ])
    await check(samples(GREY, [[13, 17]]), "Canny", args);
});

it("Canny follows a weak edge that winds through the whole image", async (gpu) => {
  const [height, width] = [120, 240];
  const isOnSnake = (x, y) => y >= 4 && y < 116 && (x % 12 >= 6 || (x % 24 < 12 ? y < 10 : y >= 110));
  const data = new Uint8Array(height * width).map((_, i) =>
    isOnSnake(i % width, Math.floor(i / width)) ? Math.max(20, 120 - 5 * (i % width)) : 0,
  );
  await checker(gpu, ours)({ data, shape: [height, width] }, "Canny", [30, 300]);
  assert.isAbove(ours.countNonZero(ours.Canny(gpu.stream(data, [height, width]), 30, 300)), 4000);
});

it("cornerHarris and goodFeaturesToTrack", async (gpu) => {
  for (const picture of await samples([KINDS[0], KINDS[3]]))
    for (const args of [
      [2, 3, 0.04],
      [5, 5, 0.06, ours.BORDER_REPLICATE],
    ]) {
      const { data } = await oracle(picture, (cv, src, dst) => cv.cornerHarris(src, dst, ...args));
      close(ours.cornerHarris(upload(gpu, picture), ...args), data, 0, 1e-5 * Math.max(1e-9, ...data.map(Math.abs)));
    }
  const picture = await photo({ channels: 1, box: [200, 60, 201, 150] });
  for (const [limits, more] of [
    [[40, 0.01, 7.5], [3]],
    [
      [0, 0.01, 0],
      [5, true, 0.05],
    ],
  ]) {
    const mask = randomImage(1, picture.shape, 1, "uint8", [0, 9]);
    const expected = await oracle([picture, mask], (cv, src, keep, dst) =>
      cv.goodFeaturesToTrack(src, dst, ...limits, keep, ...more),
    );
    assert.isAbove(expected.data.length, 8);
    same(ours.goodFeaturesToTrack(upload(gpu, picture), ...limits, upload(gpu, mask), ...more), expected.data);
  }
  assert.deepEqual(ours.goodFeaturesToTrack(gpu.zeros([1, 1]), 5, 0.1, 1).shape, [0, 2]);
});

it("HoughLines", async (gpu) => {
  const edges = await oracle(await photo({ channels: 1, box: [200, 60, 101, 75] }), (cv, src, dst) =>
    cv.Canny(src, dst, 50, 150),
  );
  const dot = { data: Uint8Array.of(9), shape: [1, 1] };
  for (const [picture, ...args] of [
    [edges, 1, Math.PI / 180, 22],
    [edges, 2.5, 0.05, 30, 0, 0, 0.4, 2],
    [dot, 1, 1, 0],
  ]) {
    const { data } = await oracle(picture, (cv, src, dst) => cv.HoughLines(src, dst, ...args));
    assert.isAbove(data.length, 0);
    same(ours.HoughLines(upload(gpu, picture), ...args), data);
  }
  assert.deepEqual(ours.HoughLines(gpu.zeros([3, 3], "uint8"), 1, 1, 1).shape, [0, 2]);
});

it("matchTemplate, by each method, directly and by transform", async (gpu) => {
  for (const [channels, dtype] of some(gpu, [[3, "float32"], KINDS[0]]))
    for (const [image, templ] of [
      [
        [1, 1],
        [1, 1],
      ],
      [
        [13, 17],
        [4, 5],
      ],
      [
        [40, 37],
        [15, 18],
      ],
    ])
      for (const method of range(6)) {
        const pictures = [randomImage(1, image, channels, dtype), randomImage(2, templ, channels, dtype)];
        await agree(
          gpu,
          pictures,
          (a, b) => ours.matchTemplate(a, b, method),
          (cv, a, b, dst) => cv.matchTemplate(a, b, dst, method),
          { label: `method ${method}` },
        );
      }
  const image = upload(gpu, await photo({ box: [200, 60, 120, 90] }));
  const { maxLoc, maxVal } = ours.minMaxLoc(
    ours.matchTemplate(image, image.domain([30, 41], [50, 66]), ours.TM_CCOEFF_NORMED),
  );
  close([maxLoc.x, maxLoc.y, maxVal], [41, 30, 1], 0, 1e-5);
});

it("calcOpticalFlowPyrLK tracks to within 0.1 pixel of OpenCV, and loses the same points", async (gpu) => {
  for (const [channels, ...args] of [
    [1, size(21), 3],
    [3, size(9, 13), 1],
  ]) {
    const before = await photo({ channels, box: [200, 60, 201, 150] });
    const after = await oracle(before, (cv, src, dst, own) =>
      cv.warpAffine(
        src,
        dst,
        own(cv.matFromArray(2, 3, cv.CV_64F, [1, 0.01, 3.3, -0.01, 1, -1.6])),
        size(201, 150),
        1,
        1,
      ),
    );
    const grey = await photo({ channels: 1, box: [200, 60, 201, 150] });
    const corners = await oracle(grey, (cv, src, dst) => cv.goodFeaturesToTrack(src, dst, 30, 0.01, 9));
    const points = { data: Float32Array.of(...corners.data, -50, 9, 400, 400), shape: [32, 1, 2] };
    const expected = await oracle([before, after, points], (cv, a, b, from, to, own) => {
      const [status, err] = range(2, () => own(new cv.Mat()));
      cv.calcOpticalFlowPyrLK(a, b, from, to, status, err, ...args);
      return [pictureOf(status).data, pictureOf(err).data];
    });
    const { nextPts, status, err } = ours.calcOpticalFlowPyrLK(
      ...[before, after, points].map((picture) => upload(gpu, picture)),
      null,
      ...args,
    );
    same(status, expected.retval[0]);
    close(nextPts, expected.data, 0, 0.1);
    const found = (values) => [...values].filter((_, i) => expected.retval[0][i]);
    close(found(err.readSync()), found(expected.retval[1]), 0, 0.1);
  }
  const flat = gpu.zeros([1, 1], "uint8");
  same(ours.calcOpticalFlowPyrLK(flat, flat, [[0, 0]]).status, [0]);
});

it("a pipeline runs half in OpenCV.js and half here", async (gpu) => {
  const [cv, picture] = [await opencv(), await photo({ box: [200, 60, 201, 150] })];
  const square = ours.getStructuringElement(ours.MORPH_RECT, [3, 3]);
  const expected = await oracle(picture, (cv, src, dst, own) => {
    cv.cvtColor(src, dst, cv.COLOR_RGB2GRAY);
    cv.GaussianBlur(dst, dst, size(5), 1.2);
    cv.equalizeHist(dst, dst);
    cv.Canny(dst, dst, 60, 180);
    cv.dilate(dst, dst, own(cv.Mat.ones(3, 3, cv.CV_8U)));
  });
  const mat = matOf(cv, picture);
  cv.cvtColor(mat, mat, cv.COLOR_RGB2GRAY);
  const blurred = ours.toMat(ours.GaussianBlur(ours.fromMat(gpu, mat), [5, 5], 1.2), cv);
  cv.equalizeHist(blurred, mat);
  requireImage(ours.dilate(ours.Canny(ours.fromMat(gpu, mat), 60, 180), square), expected);
  for (const used of [mat, blurred]) used.delete();
});

it("what the vision operators do not support is named, and they leave only their results", async (_, open) => {
  using gpu = await open();
  const image = upload(gpu, randomImage(1, [9, 9]));
  const { liveBytes } = gpu.stats();
  ours.Canny(image, 50, 150).dispose();
  ours.matchTemplate(image, image, ours.TM_SQDIFF).dispose();
  assert.equal(gpu.stats().liveBytes, liveBytes);
  await failure(() => ours.Canny(image, 1, 2, 4), ArgumentError, /'apertureSize'/);
  await failure(() => ours.Canny(gpu.zeros([2, 2]), 1, 2), ArgumentError, /must be uint8/);
  await failure(() => ours.HoughLines(image, 1, 1, 1, 2, 2), ArgumentError, /multi-scale/);
  await failure(() => ours.matchTemplate(image, image, 0, image), ArgumentError, /'mask'.*not supported/);
  await failure(() => ours.cornerHarris(gpu.zeros([2, 2, 3]), 2, 3, 0.04), ShapeError, /1 channel/);
});
