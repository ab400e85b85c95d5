import { ArgumentError, ShapeError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, opencv, oracle, photo, randomImage, requireImage, upload } from "../../support/oracle.ts";
import { checker, GREY, KINDS, samples, some } from "./common.ts";

const it = group("cv, pixels", ["slow-on-gpu"]);
const FEW = [
  [1, 1],
  [13, 17],
];

it("the constants are OpenCV's", async () => {
  const cv = await opencv();
  const names = Object.keys(ours).filter((name) => typeof ours[name] === "number" && name in cv);
  assert.notInclude(Object.values(ours), undefined);
  assert.isAbove(names.length, 100);
  for (const name of names) assert.equal(ours[name], cv[name], name);
});

group("cv, in brief", ["slow-on-gpu"])("grey and a threshold are one draw", ["core"], (gpu) => {
  const image = gpu.stream(Uint8Array.of(255, 0, 0, 0, 255, 0, 9, 9, 9), [1, 3, 3]);
  const { dst } = ours.threshold(ours.cvtColor(image, ours.COLOR_RGB2GRAY), 9, 0, ours.THRESH_TOZERO);
  const { draws } = gpu.stats();
  same(ours.bitwise_not(dst), [179, 105, 255]);
  assert.equal(gpu.stats().draws - draws, 1);
});

for (const dtype of ["uint8", "float32"]) {
  it(`cvtColor of ${dtype}`, async (gpu) => {
    const check = checker(gpu, ours);
    const colours = [
      ...(await samples(
        [[3, dtype]],
        [
          [1, 1],
          [64, 67],
        ],
      )),
    ];
    for (const code of [
      "RGB2RGBA",
      "RGB2BGR",
      "RGB2GRAY",
      "BGR2GRAY",
      "RGB2YCrCb",
      "YCrCb2BGR",
      "RGB2HSV",
      "BGR2HSV_FULL",
    ])
      await check(colours, "cvtColor", [ours[`COLOR_${code}`]]);
    for (const code of ["RGBA2BGRA", "RGBA2RGB", "RGBA2GRAY"])
      await check(randomImage(1, [5, 7], 4, dtype), "cvtColor", [ours[`COLOR_${code}`]]);
    await check(randomImage(1, [5, 7], 1, dtype), "cvtColor", [ours.COLOR_GRAY2RGBA]);
    for (const [there, back, dstCn] of [
      ["RGB2HSV", "HSV2RGB", 4],
      ["RGB2HSV_FULL", "HSV2BGR_FULL", 0],
      ["BGR2Lab", "Lab2RGB", 0],
    ]) {
      const converted = await Promise.all(
        colours.map((picture) => oracle(picture, (cv, src, dst) => cv.cvtColor(src, dst, cv[`COLOR_${there}`]))),
      );
      await check(converted, "cvtColor", [ours[`COLOR_${back}`], dstCn], { levels: 1 });
    }
    await check(colours, "cvtColor", [ours.COLOR_RGB2Lab], { levels: 1 });
  });
}

it("threshold, with Otsu's and the triangle's level too", async (gpu) => {
  const run = async (picture, ...args) => {
    const expected = await oracle(picture, (cv, src, dst) => cv.threshold(src, dst, ...args));
    const { dst, retval } = ours.threshold(upload(gpu, picture), ...args);
    requireImage(dst, expected, 0, `threshold ${args}`);
    assert.equal(retval, expected.retval);
  };
  for (const picture of some(gpu, await samples(KINDS.slice(1, 3).reverse(), FEW)))
    for (const type of range(5)) for (const level of [-3, 0.4, 99.7, 300]) await run(picture, level, 200.6, type);
  for (const picture of [...(await samples(GREY)), await photo({ channels: 1 })])
    for (const type of [ours.THRESH_OTSU, ours.THRESH_TRIANGLE + 1]) await run(picture, 0, 255, type);
});

it("adaptiveThreshold", async (gpu) => {
  for (const args of [
    [255, 0, 0, 3, 2.5],
    [9, 0, 1, 11, -1.5],
    [255, 1, 0, 5, 0],
    [255, 1, 1, 11, 2],
  ])
    await checker(gpu, ours)(samples(GREY), "adaptiveThreshold", args);
});

it("arithmetic saturates, and takes masks and depths", async (gpu) => {
  for (const [channels, dtype] of some(gpu, KINDS.slice(0, 3).reverse()))
    for (const shape of some(gpu, FEW)) {
      const pictures = [
        ...[1, 2].map((seed) => randomImage(seed, shape, channels, dtype)),
        randomImage(3, shape, 1, "uint8", [0, 2]),
      ];
      const check = (name, mine, theirs, levels) =>
        agree(
          gpu,
          pictures,
          (...images) => ours[name](...mine(...images)),
          (cv, a, b, mask, dst) => cv[name](...theirs(a, b, dst, mask)),
          { levels, label: name },
        );
      for (const name of ["add", "subtract", "multiply", "absdiff"])
        await check(
          name,
          (a, b) => [a, b],
          (a, b, dst) => [a, b, dst],
        );
      await check(
        "subtract",
        (a, b, mask) => [a, b, mask, ours.CV_16S],
        (...args) => [...args, ours.CV_16S],
      );
      await check(
        "multiply",
        (a, b) => [a, b, 0.013],
        (a, b, dst) => [a, b, dst, 0.013],
        1,
      );
      await check(
        "addWeighted",
        (a, b) => [a, 0.7, b, 0.6, -9],
        (a, b, dst) => [a, 0.7, b, 0.6, -9, dst],
        1,
      );
      await check(
        "convertScaleAbs",
        (a) => [a, -301.3, 20],
        (a, _, dst) => [a, dst, -301.3, 20],
        1,
      );
      await check(
        "bitwise_and",
        (...args) => args,
        (...args) => args,
      );
      await check(
        "bitwise_or",
        (a, b) => [a, b],
        (a, b, dst) => [a, b, dst],
      );
      await check(
        "bitwise_not",
        (a) => [a],
        (a, _, dst) => [a, dst],
      );
      if (dtype === "uint8")
        await check(
          "bitwise_xor",
          (a, b) => [a, b],
          (a, b, dst) => [a, b, dst],
        );
      await check(
        "inRange",
        (a, b) => [a, b, a],
        (a, b, dst) => [a, b, a, dst],
      );
      for (const args of [
        [],
        [900, 0, ours.NORM_L1],
        [7, 0, ours.NORM_INF, ours.CV_32F],
        [250, 10, ours.NORM_MINMAX, ours.CV_8U],
      ])
        await check(
          "normalize",
          (a) => [a, ...args],
          (a, _, dst) => [a, dst, ...args],
          1,
        );
    }
  const pixels = gpu.stream(Uint8Array.of(10, 200, 30, 40, 50, 60), [1, 2, 3]);
  same(ours.add(pixels, [1, 100]), [11, 255, 30, 41, 150, 60]);
  same(ours.bitwise_and(pixels, 15), [10, 8, 14, 8, 2, 12]);
  same(ours.inRange(pixels, [0, 0, 31], 300), [0, 255]);
  same(ours.normalize(pixels, 0, 2, ours.NORM_MINMAX, -1, gpu.stream(Uint8Array.of(0, 7), [1, 2])), [0, 0, 0, 0, 1, 2]);
  same(ours.convertTo(pixels, ours.CV_8U, 0.25), [2, 50, 8, 10, 12, 15]);
});

it("a fraction is rounded before it is added to whole numbers", (gpu) => {
  const bytes = gpu.stream(Uint8Array.of(20, 21), [1, 2]);
  same(ours.add(bytes, 10.5), [30, 31]);
  same(ours.absdiff(bytes, 1.5), [18, 19]);
  same(ours.subtract(bytes, gpu.stream([2.5, 2.5], [1, 2]), null, ours.CV_8U), [18, 19]);
});

it("NaN passes no threshold, and does not spoil the range of the rest", (gpu) => {
  const image = gpu.stream([1, 3, 4, NaN], [1, 4]);
  same(ours.threshold(image, 3, 9, ours.THRESH_BINARY_INV).dst, [9, 9, 0, 0]);
  same(ours.threshold(image, 3, 9, ours.THRESH_TOZERO_INV).dst, [1, 3, 0, 0]);
  same(ours.normalize(image, 0, 6, ours.NORM_MINMAX, ours.CV_8U).readSync().subarray(0, 3), [0, 4, 6]);
  same(ours.normalize(image, 8, 0, ours.NORM_INF, ours.CV_8U).readSync().subarray(0, 3), [2, 6, 8]);
});

it("split, merge and LUT", async (gpu) => {
  for (const picture of await samples(KINDS, FEW)) {
    const [planes, channels] = [ours.split(upload(gpu, picture)), picture.shape[2] ?? 1];
    for (const [c, plane] of planes.entries())
      same(
        plane,
        picture.data.filter((_, i) => i % channels === c),
      );
    requireImage(ours.merge(planes), picture, 0);
  }
  const picture = randomImage(1, [5, 7], 3);
  for (const table of [randomImage(2, [1, 256]), randomImage(3, [1, 256], 3, "float32")]) {
    const width = table.shape[2] ?? 1;
    same(
      ours.LUT(upload(gpu, picture), upload(gpu, table)),
      [...picture.data].map((x, i) => table.data[x * width + (i % width)]),
    );
  }
  same(
    ours.LUT(
      upload(gpu, picture),
      range(256, (i) => 255 - i),
    ),
    picture.data.map((x) => 255 - x),
  );
});

it("a wrong channel count, dtype or option is named", async (gpu) => {
  const [grey, colour] = [gpu.zeros([2, 2], "uint8"), gpu.zeros([2, 2, 3], "uint8")];
  await failure(() => ours.cvtColor(grey, ours.COLOR_RGB2GRAY), ShapeError, /3 or 4 channels, not 1/);
  await failure(() => ours.cvtColor(colour, 32), ArgumentError, /'code' must be a supported COLOR_ code.* 32/);
  await failure(() => ours.threshold(colour, 0, 1, ours.THRESH_OTSU), ShapeError, /1 channel, not 3/);
  await failure(() => ours.adaptiveThreshold(grey, 1, 0, 0, 4, 0), ArgumentError, /'blockSize' must be odd/);
  await failure(() => ours.add(grey, colour), ShapeError, /\[2, 2, 3\]/);
  await failure(() => ours.add(grey, gpu.zeros([2, 2])), ArgumentError, /uint8 and float32/);
  await failure(() => ours.normalize(grey, 1, 0, ours.NORM_HAMMING), ArgumentError, /NORM_HAMMING is not supported/);
});
