import { ArgumentError, ShapeError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { few } from "./common.ts";

const it = group("cv, images on the host", ["slow-on-gpu"]);

const next = seeded(5);
const rows = (most) => range(6, () => range(8, () => Math.floor(most * next())));
const [A, B, MASK, PLACES] = [rows(256), rows(256), rows(2), rows(6)];

it("rows of numbers beside a stream give what a stream of them gives", (gpu) => {
  const [a, b] = [A, B].map((image) => gpu.stream(image, null, "uint8"));
  const calls = [
    (as) => ours.calcOpticalFlowPyrLK(a, as(B), [[3, 3]], null, [3, 3]).nextPts,
    (as) => ours.matchTemplate(as(A), b, ours.TM_SQDIFF),
    (as) => ours.remap(a, as(PLACES, "float32"), as(PLACES, "float32"), ours.INTER_NEAREST),
    (as) => ours.calcHist([a, as(B)], [1], as(MASK), [4], [0, 256]),
    (as) => ours.normalize(a, 0, 9, ours.NORM_MINMAX, -1, as(MASK)),
    (as) => gpu.stream(ours.meanStdDev(a.astype("float32"), as(MASK)).mean),
    (as) => ours.inRange(a, as(B), [200]),
    (as) => ours.merge([as(A), b]),
    (as) => ours.bitwise_and(a.gt(99), as(B)),
    (as) => ours.addWeighted(a, 0.5, as(B), 0.25, 1),
    (as) => ours.subtract(as(A), b, as(MASK)),
  ];
  for (const call of few(gpu, calls, 2)) {
    const expected = call((image, dtype = "uint8") => gpu.stream(image, null, dtype));
    const found = call((image) => image);
    assert.equal(found.dtype, expected.dtype, `${call}`);
    same(found, expected.readSync(), `${call}`);
  }
  same(
    ours.add(
      a,
      B.map((row) => Uint8Array.from(row)),
    ),
    ours.add(a, b).readSync(),
  );
});

it("a flat array is still a scalar, and the copies of rows are freed", async (gpu) => {
  const row = gpu.stream([[1, 2]], null, "uint8");
  same(ours.add(row, [10, 20]), [11, 12]);
  same(ours.add(row, Uint8Array.of(10, 20)), [11, 12]);
  same(ours.add(row, [[10, 20]]), [11, 22]);
  await failure(() => ours.add(gpu.zeros([2, 3]), new Float32Array(6)), ArgumentError, /gpu.stream\(data, \[2, 3\]\)/);
  const before = gpu.stats().liveBytes;
  ours.add(row, [[10, 20]]).dispose();
  await failure(() => ours.add(row, [[1, 2, 3]]), ShapeError, /'src2' is \[1, 3\]/);
  await failure(() => ours.add([[1]], [[1]]), ArgumentError, /'src1' must be a stream/);
  await failure(() => ours.addWeighted(row, 1, [5], 1, 0), ArgumentError, /'src2' must be a stream/);
  assert.equal(gpu.stats().liveBytes, before);
});
