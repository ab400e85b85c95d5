// 16-bit images, masks of bool and int32, CV_64F, and pixels that are not numbers.
import { ArgumentError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { close, failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, oracle, randomImage, requireImage, upload } from "../../support/oracle.ts";
import { checker, point, size, some } from "./common.ts";

const test = group("cv, depths");

function holds(stream, dtype, values) {
  assert.equal(stream.dtype, dtype);
  same(stream, values);
}

test("16-bit images saturate to their own range", ["smoke"], (gpu) => {
  const unsigned = gpu.stream(Uint16Array.of(50_000, 3376), [1, 2]);
  holds(ours.add(unsigned, unsigned), "uint16", [65_535, 6752]);
  holds(ours.subtract(gpu.stream(Int16Array.of(-30_000, 5), [1, 2]), 9000), "int16", [-32_768, -8995]);
});

test("Sobel and Laplacian take CV_64F", ["smoke"], (gpu) => {
  const image = gpu.stream(Uint8Array.of(200, 90, 10), [1, 3]);
  holds(ours.Sobel(image, ours.CV_64F, 1, 0), "float32", [0, -760, 0]);
  holds(ours.Laplacian(image, ours.CV_64F), "float32", [-220, 30, 160]);
});

const RANGES = { uint16: [0, 65_536], int16: [-32_768, 32_768] };
const TURN = ours.getRotationMatrix2D([7.5, 6], 33, 1.3);
const DISC = ours.getStructuringElement(ours.MORPH_ELLIPSE, [5, 4]);

for (const [dtype, ends] of Object.entries(RANGES)) {
  const noise = (seed, channels = 1, shape = [13, 17]) => randomImage(seed, shape, channels, dtype, ends);

  test(`filters and geometry of ${dtype} are OpenCV's`, ["slow-on-gpu"], async (gpu) => {
    const check = checker(gpu, ours);
    for (const [name, args, levels] of [
      ["filter2D", [-1, [[0.5, -1.25, 2]]], 1],
      ["blur", [size(4, 3)], 1],
      ["GaussianBlur", [size(5), 1.2], 1],
      ["Sobel", [-1, 1, 0]],
      ["Scharr", [ours.CV_64F, 0, 1]],
      ["Laplacian", [ours.CV_32F, 3]],
      ["medianBlur", [5]],
      ["erode", [DISC]],
      ["morphologyEx", [ours.MORPH_GRADIENT, DISC]],
      ...range(4, (method) => ["resize", [size(7, 22), 0, 0, method], Math.sign(method)]),
      ...range(3, (method) => ["warpAffine", [TURN, size(20), method, 0, [-9, 4e4, 7e4, 0]], Math.sign(method)]),
      ["flip", [1]],
      ["pyrDown", []],
      ["pyrUp", []],
      ["threshold", [300.5, 70_000, ours.THRESH_BINARY]],
      ["normalize", [-100, 60_000, ours.NORM_MINMAX], 1],
      ["convertScaleAbs", [0.004, 3], 1],
    ])
      await (name === "threshold" ? checker(gpu, { threshold: (...all) => ours.threshold(...all).dst }) : check)(
        [noise(1), noise(2, 3)],
        name,
        args,
        { levels },
      );
    await check(noise(3, 1, [300, 441]), "dilate", [DISC, point(-1, -1), 1, ours.BORDER_REFLECT]);
    const { data } = noise(4, 1, [7, 7]);
    same(ours.medianBlur(gpu.stream(data, [7, 7]), 7).take(24), [data.toSorted()[24]]);
    const flat = gpu.full([3, 3], ends[0] + 1001, dtype);
    holds(
      ours.bilateralFilter(flat, 3, 9, 9),
      dtype,
      range(9, () => ends[0] + 1001),
    );
  });

  test(`arithmetic and measures of ${dtype} are OpenCV's`, ["slow-on-gpu"], async (gpu) => {
    const [a, b] = [noise(1), noise(2)];
    for (const name of ["add", "subtract", "absdiff", "multiply", "bitwise_and", "bitwise_xor"])
      await agree(gpu, [a, b], ours[name], (cv, x, y, dst) => cv[name](x, y, dst), { label: name });
    await agree(gpu, a, ours.bitwise_not, (cv, x, dst) => cv.bitwise_not(x, dst));
    await agree(
      gpu,
      [a, b],
      (x, y) => ours.inRange(x, y, x),
      (cv, x, y, dst) => cv.inRange(x, y, x, dst),
    );
    for (const depth of range(6).filter((depth) => depth !== ours.CV_8S))
      await agree(
        gpu,
        a,
        (x) => ours.convertTo(x, depth),
        (_, x, dst) => x.convertTo(dst, depth),
      );
    requireImage(ours.merge(ours.split(upload(gpu, noise(5, 3)))), noise(5, 3), 0);
    const image = upload(gpu, a);
    const { retval } = await oracle(a, (cv, src) => [cv.minMaxLoc(src), cv.countNonZero(src)]);
    assert.deepEqual([ours.minMaxLoc(image), ours.countNonZero(image)], retval);
    const total = (term) => a.data.reduce((sum, x, i) => sum + term(x, i % 17, Math.floor(i / 17)), 0);
    const mean = total((v) => v) / a.data.length;
    assert.include(ours.moments(image), { m00: total((v) => v), m21: total((v, x, y) => v * x * x * y) });
    close(
      Object.values(ours.meanStdDev(image)).flat(),
      [mean, Math.sqrt(total((v) => (v - mean) ** 2) / 221)],
      1e-6,
      0.01,
    );
    same(ours.integral(image).take(-1), [total((v) => v)]);
    same(
      ours.calcHist([image], [0], null, [4], ends),
      range(4, (bin) => total((v) => (v - ends[0]) >> 14 === bin)),
    );
    assert.deepEqual(ours.minMaxLoc(ours.matchTemplate(image, image.slice([4, 6], [9, 9]), 0)).minLoc, point(6, 4));
  });
}

test("colours and Otsu's threshold of uint16", ["slow-on-gpu"], async (gpu) => {
  const colours = randomImage(1, [13, 17], 3, "uint16", RANGES.uint16);
  for (const code of ["RGB2GRAY", "RGB2BGRA", "RGB2YCrCb", "YCrCb2BGR"])
    await checker(gpu, ours)(colours, "cvtColor", [ours[`COLOR_${code}`]]);
  const signed = gpu.stream(Int16Array.of(-3000, -3000, -3000), [1, 1, 3]);
  holds(ours.cvtColor(signed, ours.COLOR_RGB2GRAY), "int16", [-3000]);
  const { dst, retval } = ours.threshold(
    gpu.stream(Uint16Array.of(900, 1000, 3e4, 4e4), [2, 2]),
    0,
    500,
    ours.THRESH_OTSU,
  );
  same([retval, ...dst.readSync()], [1000, 0, 0, 500, 500]);
  await failure(() => ours.Canny(upload(gpu, colours), 1, 2), ArgumentError, /is uint16.*convertTo\(image, CV_8U/);
  await failure(() => ours.cvtColor(signed, ours.COLOR_RGB2HSV), ArgumentError, /is int16.*CV_32F/);
});

/** Operators of an image `m` of zeros and one other value, and an image of bytes. */
const ON_ANY_MASK = [
  (m, image) => ours.bitwise_and(image, image, m),
  (m, image) => ours.calcHist([image], [0], m, [4], [0, 256]),
  (m, image) => Object.values(ours.meanStdDev(image, m)).flat(),
  (m, image) => [ours.minMaxLoc(image, m).maxVal, ours.minMaxLoc(m).maxVal, ours.countNonZero(m), ours.moments(m).m11],
  (m) => ours.morphologyEx(m, ours.MORPH_TOPHAT),
  (m) => ours.erode(m, DISC),
  (m) => ours.medianBlur(m, 3),
  (m) => ours.threshold(m, 0, 255, ours.THRESH_BINARY).dst,
  (m) => ours.normalize(m, 0, 255, ours.NORM_MINMAX),
  (m) => ours.resize(m, [4, 3]),
  (m) => ours.warpAffine(m, TURN, [9, 9], 0, 0, 7),
  (m) => ours.cvtColor(m, ours.COLOR_GRAY2RGB),
  (m) => ours.connectedComponents(m).labels,
  (m) => ours.HoughLines(m, 1, 0.5, 4),
  (m) => ours.integral(m, ours.CV_32S),
];
const ON_BOOL = [
  (m) => ours.add(m, m),
  (m) => ours.multiply(m, 255),
  (m, image) => ours.bitwise_or(m, image),
  (m, image) => ours.merge([m, image]),
  (m) => ours.GaussianBlur(m, [3, 3], 0),
  (m) => ours.bilateralFilter(m, 3, 9, 9),
  (m) =>
    ours.LUT(
      m,
      range(256, (i) => 9 + i),
    ),
  (m) => ours.calcHist([m], [0], null, [2], [0, 2]),
  (m) => ours.adaptiveThreshold(m, 255, 0, 0, 3, 0),
  (m) => ours.threshold(m, 0, 255, ours.THRESH_OTSU).dst,
  (m) => ours.Canny(m, 1, 2),
  (m) => ours.cornerMinEigenVal(m, 2),
  (m) => ours.equalizeHist(m),
];

test("a comparison, and 255 times it, give what the same bytes give", ["slow-on-gpu"], (gpu) => {
  const image = upload(gpu, randomImage(1, [9, 11]));
  const mask = image.gt(90);
  for (const [m, operators] of [
    [mask, [...ON_ANY_MASK, ...ON_BOOL]],
    [mask.mul(255), ON_ANY_MASK],
  ])
    for (const operator of some(gpu, operators, 5)) {
      const expected = operator(m.astype("uint8"), image);
      same(operator(m, image), expected.readSync?.() ?? expected, `${m.dtype} ${operator}`);
    }
});

test("a bool mask stays one through logic and morphology", ["core"], async (gpu) => {
  const image = gpu.stream(Uint8Array.of(0, 0, 0, 9), [1, 4]);
  holds(ours.bitwise_not(ours.dilate(image.gt(0))), "bool", [1, 1, 0, 0]);
  holds(ours.morphologyEx(image.gt(0), ours.MORPH_HITMISS, [[-1, 1]]), "bool", [0, 0, 0, 1]);
  await failure(() => ours.Canny(image.gt(0).mul(255), 1, 2), ArgumentError, /is int32; use astype\("uint8"\)/);
  await failure(() => ours.bitwise_or(image, image.gt(0).mul(255)), ArgumentError, /uint8 and int32; use astype/);
});

test("a NaN under a weight of 0 is left out", ["core"], (gpu) => {
  const image = gpu.stream([1, 2, NaN, 8, Infinity], [1, 5]);
  same(ours.filter2D(image, -1, [0, 1, 0]), [1, 2, NaN, 8, Infinity]);
  same(ours.Sobel(image, -1, 1, 0), [0, NaN, 24, NaN, 0]);
});

test("a NaN spoils only the results that it is part of", ["slow-on-gpu"], (gpu) => {
  const values = [1, 2, NaN, 8, Infinity];
  const image = gpu.stream(values, [1, 5]);
  for (const method of [ours.INTER_LINEAR, ours.INTER_CUBIC]) {
    same(ours.warpAffine(image, [1, 0, 0, 0, 1, 0], null, method), values);
    same(ours.resize(image, [15, 1], 0, 0, method).slice([0, 1], null, [1, 3]), values);
  }
  const picture = randomImage(1, [20, 40], 1, "float32");
  const template = upload(gpu, picture).slice([2, 20], [17, 35]);
  const clean = ours.matchTemplate(upload(gpu, picture), template, ours.TM_CCOEFF).readSync();
  const corners = ours.goodFeaturesToTrack(upload(gpu, picture), 1, 0.5, 1).readSync();
  picture.data[0] = NaN;
  close(ours.matchTemplate(upload(gpu, picture), template, ours.TM_CCOEFF), clean.with(0, NaN), 0, 1e-4);
  same(ours.goodFeaturesToTrack(upload(gpu, picture), 1, 0.5, 1), corners);
});
