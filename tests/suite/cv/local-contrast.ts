import { ArgumentError, LimitError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { failure } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, photo, randomImage } from "../../support/oracle.ts";
import { few, GREY, large, samples, size } from "./common.ts";

const it = group("cv, borders and local contrast", ["slow-on-gpu"]);

it("copyMakeBorder gives OpenCV's borders, also wider than the image", async (gpu) => {
  const kinds = [
    [1, "uint8"],
    [4, "float32"],
    [1, "int16"],
    [3, "uint8"],
  ];
  for (const picture of few(gpu, await samples(kinds)))
    for (const border of [0, 1, 2, 3, 4]) {
      // A border that is narrower than the image has a program of its own.
      const args = [3, 0, 20, picture.shape[2] === 3 ? 5 : 64, border, [-7.5, 300, 2.5, 4]];
      await agree(
        gpu,
        picture,
        (src) => ours.copyMakeBorder(src, ...args),
        (cv, src, dst) => cv.copyMakeBorder(src, dst, ...args),
        { share: 0, label: `border ${border}` },
      );
    }
  const blank = ours.copyMakeBorder(gpu.stream([[1, 2]]), 1, 0, 0, 1, ours.BORDER_CONSTANT, Number.NaN);
  assert.equal(`${blank.shape}: ${blank.readSync()}`, "2,3: NaN,NaN,NaN,1,2,NaN");
  const mask = gpu.ones([1, 1], "bool");
  const framed = [1, 255].map((value) => ours.copyMakeBorder(mask, 0, 0, 1, 0, ours.BORDER_CONSTANT, value));
  assert.deepEqual(
    framed.map((x) => `${x.dtype} ${x.readSync()}`),
    ["bool 1,1", "uint8 255,1"],
  );
  await failure(() => ours.copyMakeBorder(mask, 0, -1, 0, 0, 0), ArgumentError, /'bottom'/);
  await failure(() => ours.copyMakeBorder(mask, 1e6, 0, 1e6, 0, 0), LimitError, /more than this device can hold/);
});

const equalises = (gpu, picture, clipLimit, grid) =>
  agree(
    gpu,
    picture,
    (src) => ours.createCLAHE(clipLimit, grid).apply(src),
    (cv, src, dst, own) => own(new cv.CLAHE(clipLimit, grid)).apply(src, dst),
    { label: `CLAHE ${clipLimit} ${JSON.stringify(grid)}` },
  );

it("createCLAHE gives OpenCV's levels, whether or not the tiles divide the image", async (gpu) => {
  const even = await photo({ channels: 1, box: [250, 100, 64, 48] });
  for (const picture of few(gpu, [even, ...(await samples(GREY)), await large()], 2))
    for (const [clipLimit, grid] of few(gpu, [
      [40, size(8)],
      [0, size(1)],
      [0.1, size(4, 5)],
      [2.5, size(4, 3)],
    ]))
      await equalises(gpu, picture, clipLimit, grid);
});

it("createCLAHE takes 16 bits", async (gpu) => {
  const picture = randomImage(1, [47, 61], 1, "uint16", [0, 256]);
  for (const clipLimit of few(gpu, [0, 300]))
    await equalises(gpu, { ...picture, data: picture.data.map((x) => x * x) }, clipLimit, size(2, 1));
});

it("a CLAHE keeps its settings, and names what is wrong", async (gpu) => {
  const clahe = ours.createCLAHE();
  assert.deepEqual([clahe.getClipLimit(), clahe.getTilesGridSize()], [40, [8, 8]]);
  clahe.setClipLimit(2);
  clahe.setTilesGridSize(size(64, 32));
  assert.deepEqual([clahe.getClipLimit(), clahe.getTilesGridSize()], [2, [64, 32]]);
  await failure(() => clahe.apply(gpu.zeros([4, 4], "uint16")), LimitError, /at most 1024 tiles/);
  await failure(() => clahe.apply(gpu.zeros([4, 4])), ArgumentError, /uint8 or uint16/);
  await failure(() => ours.createCLAHE(Number.NaN), ArgumentError, /'clipLimit'/);
  await failure(() => clahe.setTilesGridSize([0, 8]), ArgumentError, /'tileGridSize'/);
});
