import { ArgumentError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { oracle, randomImage, upload } from "../../support/oracle.ts";
import { BORDERS, BYTES, checker, GREY, KINDS, large, point, samples, size } from "./common.ts";

const it = group("cv, filters", ["slow-on-gpu"]);
const CENTRE = point(-1, -1);
const next = seeded(1);
const weights = (rows, columns) => range(rows, () => range(columns, () => (2 * (next() - 0.3)) / (rows * columns)));

group("cv, in brief", ["slow-on-gpu"])("a blur reflects at the edges", ["core"], (gpu) => {
  same(ours.GaussianBlur(gpu.stream(Uint8Array.of(0, 100, 0, 0, 40), [1, 5]), [3, 3], 0), [50, 50, 25, 10, 20]);
});

it("filter2D and sepFilter2D, with each border", async (gpu) => {
  const check = checker(gpu, ours);
  for (const border of BORDERS)
    await check(samples(KINDS.slice(1, 3)), "filter2D", [-1, weights(2, 3), point(2, 0), 3, border], { levels: 1 });
  await check(samples(GREY), "filter2D", [ours.CV_32F, weights(9, 12)]);
  await check(large(1, "float32"), "filter2D", [-1, weights(5, 5)]);
  await check(samples(), "sepFilter2D", [-1, weights(1, 3), weights(4, 1), CENTRE, 0.5], { levels: 1 });
  await check(large(3, "uint8", 451), "sepFilter2D", [ours.CV_16S, weights(1, 11), weights(1, 6), point(1, 5), -9, 0], {
    levels: 1,
  });
  same(ours.filter2D(gpu.stream([1, 2, 3], [1, 3]), -1, [1, 0, 0], CENTRE, 0, ours.BORDER_WRAP), [3, 1, 2]);
});

it("blur and GaussianBlur", async (gpu) => {
  const check = checker(gpu, ours);
  await check(samples(), "blur", [size(4, 3)], { levels: 1 });
  await check(samples(GREY), "blur", [size(15), CENTRE, ours.BORDER_REFLECT], { levels: 1 });
  await check(samples(), "GaussianBlur", [size(5), 1.2]);
  for (const args of [
    [size(3, 7), 0],
    [size(9, 11), 0],
    [size(0), 2.3, 0.8, ours.BORDER_CONSTANT],
  ])
    await check(samples([KINDS[0], KINDS[3]], [[13, 17]]), "GaussianBlur", args);
  await check(large(), "GaussianBlur", [size(5), 1.2]);
});

it("Sobel, Scharr and Laplacian", async (gpu) => {
  const check = checker(gpu, ours);
  await check(samples(BYTES), "Sobel", [ours.CV_16S, 1, 0]);
  await check(samples(KINDS.slice(2)), "Sobel", [-1, 0, 1, 3, 0.5, 2, ours.BORDER_REPLICATE]);
  for (const args of [
    [-1, 1, 1, 5],
    [ours.CV_16S, 0, 2, 1],
    [ours.CV_16S, 1, 0, 7],
    [ours.CV_32F, 3, 0, 9],
  ])
    await check(samples(GREY, [[13, 17]]), "Sobel", args);
  await check(samples(BYTES), "Scharr", [ours.CV_16S, 0, 1]);
  for (const ksize of [1, 3, 5]) await check(samples(GREY), "Laplacian", [ours.CV_16S, ksize]);
  await check(samples(KINDS.slice(2)), "Laplacian", [-1, 3, 2, 1]);
});

it("medianBlur and bilateralFilter", async (gpu) => {
  const check = checker(gpu, ours);
  for (const ksize of [3, 5]) await check(samples(KINDS.slice(0, 3)), "medianBlur", [ksize]);
  await check(samples(BYTES), "medianBlur", [9]);
  await check(large(3), "medianBlur", [3]);
  await check(samples(BYTES), "bilateralFilter", [5, 40, 2], { levels: 1 });
  await check(
    samples([
      [1, "float32"],
      [3, "float32"],
    ]),
    "bilateralFilter",
    [0, 0.3, 2.1],
  );
});

it("erode, dilate and morphologyEx, with OpenCV's structuring elements", async (gpu) => {
  for (const shape of range(3))
    for (const ksize of [size(1), size(5), size(4, 9), size(7, 1), size(21, 12)]) {
      const expected = await oracle([], (cv, dst, own) => own(cv.getStructuringElement(shape, ksize)).copyTo(dst));
      same(ours.getStructuringElement(shape, ksize).flat(), expected.data, `shape ${shape}`);
    }
  const check = checker(gpu, ours);
  const [square, disc] = [
    ours.getStructuringElement(ours.MORPH_RECT, [3, 3]),
    ours.getStructuringElement(ours.MORPH_ELLIPSE, [5, 4]),
  ];
  await check(samples(), "erode", [square]);
  await check(samples(KINDS.slice(1, 3)), "dilate", [disc, point(0, 1), 2]);
  await check(samples(BYTES), "dilate", [square, CENTRE, 5, ours.BORDER_CONSTANT, [200, 9, 250, 0]]);
  await check(samples(GREY), "dilate", [disc, CENTRE, 1, ours.BORDER_CONSTANT, ours.morphologyDefaultBorderValue()]);
  await check(large(), "erode", [disc, CENTRE, 1, ours.BORDER_REFLECT]);
  for (const op of range(7))
    await check(
      samples(GREY, [
        [1, 1],
        [13, 17],
      ]),
      "morphologyEx",
      [op, disc],
    );
  const dots = gpu.stream(Uint8Array.of(0, 255, 0, 255, 255, 0), [1, 6]);
  same(ours.morphologyEx(dots, ours.MORPH_HITMISS, [[-1, 1, -1]]), [0, 255, 0, 0, 0, 0]);
});

it("a region of interest is a domain, and only its bytes are read back", (gpu) => {
  const picture = randomImage(1, [40, 50]);
  const image = upload(gpu, picture);
  const region = image.domain([10, 20], [12, 24]);
  region.write(ours.dilate(region, null, CENTRE, 9));
  const { downloadedBytes } = gpu.stats();
  const most = Math.max(...picture.data.subarray(520, 524), ...picture.data.subarray(570, 574));
  same(
    region,
    range(8, () => most),
  );
  assert.equal(gpu.stats().downloadedBytes - downloadedBytes, 8);
  same(image.readSync().subarray(0, 520), picture.data.subarray(0, 520));
});

it("an even size, or an option that is not supported, is named", async (gpu) => {
  const image = gpu.zeros([4, 4], "uint8");
  await failure(() => ours.GaussianBlur(image, [4, 5], 1), ArgumentError, /'ksize' must be odd.*\[4, 5\]/);
  await failure(() => ours.medianBlur(image, 4), ArgumentError, /'ksize' must be odd/);
  await failure(() => ours.Sobel(image, -1, 1, 0, 2), ArgumentError, /'ksize' must be odd/);
  await failure(() => ours.Sobel(image, 7, 1, 0), ArgumentError, /'ddepth' must be one of CV_8U/);
  await failure(() => ours.blur(image, [3, 3], [3, 0]), ArgumentError, /inside the kernel/);
  await failure(() => ours.blur(image, [3, 1e9]), ArgumentError, /at most 1023/);
  await failure(
    () => ours.erode(image, null, CENTRE, 1, ours.BORDER_TRANSPARENT),
    ArgumentError,
    /BORDER_TRANSPARENT is not supported/,
  );
  await failure(() => ours.filter2D(image, -1, [[1, 2], [3]]), ArgumentError, /equal rows/);
});
