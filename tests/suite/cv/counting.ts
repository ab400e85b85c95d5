// Images that are large enough for the counters that a rasteriser packs into words.
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, oracle, upload } from "../../support/oracle.ts";
import { large } from "./common.ts";

const test = group("cv, counting", ["slow-on-gpu"]);

function countsOf(bins, length, binOf) {
  const counts = new Int32Array(bins);
  for (let i = 0; i < length; i++) counts[binOf(i)]++;
  return counts;
}

test("calcHist of a large image, with a mask, other ranges and two channels", (gpu) => {
  const rng = seeded(1);
  for (const shape of [
    [400, 332],
    [363, 365],
  ]) {
    const size = shape[0] * shape[1];
    // A flat stretch fills each counter as fast as it can be filled.
    const [a, b] = range(2, () => Uint8Array.from(range(size, (i) => (i < 70_000 ? 255 : rng.int(0, 255)))));
    const mask = b.map((x) => x % 3);
    const [first, second, keep] = [a, b, mask].map((data) => gpu.stream(data, shape));
    same(
      ours.calcHist([first], [0], null, [256], [0, 256]),
      countsOf(256, size, (i) => a[i]),
    );
    same(
      ours.calcHist([first], [0], keep, [10], [20, 180]),
      countsOf(10, size, (i) => (mask[i] ? (a[i] - 20) >> 4 : -1)),
    );
    same(
      ours.calcHist([first, second], [0, 1], null, [63, 64], [0, 252, 0, 256]),
      countsOf(63 * 64, size, (i) => 64 * (a[i] >> 2) + (b[i] >> 2)),
    );
  }
});

test("equalizeHist and Otsu's threshold of a large image", async (gpu) => {
  const picture = await large();
  await agree(gpu, picture, ours.equalizeHist, (cv, src, dst) => cv.equalizeHist(src, dst));
  await agree(
    gpu,
    picture,
    (src) => ours.threshold(src, 0, 255, ours.THRESH_OTSU).dst,
    (cv, src, dst) => cv.threshold(src, dst, 0, 255, ours.THRESH_OTSU),
  );
});

test("calcHist counts past 2²⁴", ["slow"], (gpu) => {
  same(ours.calcHist([gpu.full([4098, 4097], 9, "uint8")], [0], null, [2], [0, 256]), [4098 * 4097, 0]);
});

test("HoughLines finds every peak of dense, sparse and narrow images", async (gpu) => {
  const rng = seeded(2);
  for (const [shape, share, ...args] of [
    [[290, 301], 0.9, 1, Math.PI / 12, 0],
    [[100, 333], 0.05, 0.3, Math.PI / 30, 0],
    [[700, 3], 0.5, 7, 0.2, 0, 0, 0, 0.1, 3],
  ]) {
    const picture = { shape, data: Uint8Array.from(range(shape[0] * shape[1], () => Number(rng() < share))) };
    const { data } = await oracle(picture, (cv, src, dst) => cv.HoughLines(src, dst, ...args));
    assert.isAbove(data.length, 20);
    same(ours.HoughLines(upload(gpu, picture), ...args), data);
  }
});
