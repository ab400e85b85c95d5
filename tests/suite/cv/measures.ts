import * as ours from "brooklet/cv";
import { assert } from "chai";
import { close, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, oracle, pictureOf, randomImage, requireImage, SIZES, upload } from "../../support/oracle.ts";
import { checker, GREY, KINDS, large, samples, some } from "./common.ts";

const it = group("cv, measures", ["slow-on-gpu"]);
const ONE_CHANNEL = [KINDS[0], KINDS[3]];
const maskOf = ({ shape }, share = 2) => randomImage(9, shape, 1, "uint8", [0, share]);

it("calcHist and equalizeHist", async (gpu) => {
  for (const picture of some(
    gpu,
    [
      ...(await samples(KINDS.slice(1, 3), [
        [1, 1],
        [13, 17],
      ])),
      await large(3),
    ],
    2,
  )) {
    const top = picture.data instanceof Uint8Array ? 256 : 1;
    const cases = [
      [[1], [256], [0, top]],
      [[2], [7], [0.1 * top, 0.9 * top]],
      [
        [2, 0],
        [30, 32],
        [0, top, 0, 0.7 * top],
      ],
    ];
    for (const [channels, sizes, ranges] of cases) {
      const theirs = (cv, src, mask, dst, own) => {
        const images = own(new cv.MatVector());
        images.push_back(src);
        cv.calcHist(images, channels, mask, dst, sizes, ranges);
      };
      await agree(
        gpu,
        [picture, maskOf(picture, 9)],
        (src, mask) => ours.calcHist([src], channels, mask, sizes, ranges),
        theirs,
        { share: 0 },
      );
    }
  }
  await checker(gpu, ours)([...(await samples(GREY)), await large()], "equalizeHist", []);
});

it("integral", async (gpu) => {
  await checker(gpu, ours)(samples(KINDS, SIZES.slice(0, 5)), "integral", []);
});

it("minMaxLoc, meanStdDev and countNonZero", async (gpu) => {
  for (const picture of some(gpu, await samples(ONE_CHANNEL), 2)) {
    const mask = maskOf(picture);
    const { retval } = await oracle([picture, mask], (cv, src, keep) => [
      cv.minMaxLoc(src),
      cv.minMaxLoc(src, keep),
      cv.countNonZero(keep),
    ]);
    const [image, keep] = [upload(gpu, picture), upload(gpu, mask)];
    assert.deepEqual([ours.minMaxLoc(image), ours.minMaxLoc(image, keep), ours.countNonZero(keep)], retval);
  }
  assert.include(ours.minMaxLoc(gpu.stream([NaN, 3, 2], [1, 3])), { minVal: 2, maxVal: 3 });
  for (const picture of some(
    gpu,
    await samples(KINDS.slice(1, 3), [
      [1, 1],
      [13, 17],
    ]),
  ))
    for (const mask of [undefined, maskOf(picture)]) {
      const expected = await oracle([picture, mask ?? picture], (cv, src, keep, stddev, own) => {
        const mean = own(new cv.Mat());
        cv.meanStdDev(src, mean, stddev, ...(mask ? [keep] : []));
        return [...mean.data64F, ...stddev.data64F];
      });
      close(
        Object.values(ours.meanStdDev(upload(gpu, picture), mask && upload(gpu, mask))).flat(),
        expected.retval,
        1e-6,
      );
    }
});

it("moments, which are exact for bytes", async (gpu) => {
  const white = { data: new Uint8Array(64 * 70).fill(255), shape: [64, 70] };
  for (const picture of [...(await samples(ONE_CHANNEL)), white])
    for (const isBinary of [false, true]) {
      const { retval } = await oracle(picture, (cv, src) => cv.moments(src, isBinary));
      const result = ours.moments(upload(gpu, picture), isBinary);
      assert.sameMembers(Object.keys(result), Object.keys(retval));
      const share = picture.data instanceof Uint8Array ? 0 : 1e-5;
      for (const [name, value] of Object.entries(retval)) {
        // A central moment is a difference of terms the size of the spatial ones.
        const scale = Math.max(...Object.values(retval)) / (name[0] === "n" ? retval.m00 ** 2 : 1);
        close([result[name]], [value], share, name[1] === "u" ? (share || 1e-12) * scale : 0, name);
      }
    }
});

it("connectedComponents numbers and measures regions as OpenCV does", async (gpu) => {
  const photo = await large();
  const blobs = { ...photo, data: photo.data.map((x) => x > 110) };
  for (const picture of some(gpu, [
    ...[...SIZES, [47, 61]].map((shape, seed) => randomImage(seed, shape, 1, "uint8", [0, 1.9])),
    blobs,
  ]))
    for (const connectivity of [4, 8]) {
      const expected = await oracle(picture, (cv, src, labels, own) => {
        const [stats, centroids] = range(2, () => own(new cv.Mat()));
        return [
          cv.connectedComponentsWithStats(src, labels, stats, centroids, connectivity),
          pictureOf(stats),
          pictureOf(centroids),
        ];
      });
      const { retval, labels, stats, centroids } = ours.connectedComponentsWithStats(
        upload(gpu, picture),
        connectivity,
      );
      requireImage(labels, expected, 0, `${connectivity} of ${picture.shape}`);
      assert.equal(retval, expected.retval[0]);
      requireImage(stats, expected.retval[1], 0, "stats");
      requireImage(centroids, expected.retval[2], 1e-6, "centroids");
    }
  const { retval, labels } = ours.connectedComponents(gpu.ones([2, 3], "uint8"));
  same([retval, ...labels.readSync()], [2, 1, 1, 1, 1, 1, 1]);
});
