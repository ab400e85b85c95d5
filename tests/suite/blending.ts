// Each case opens a device with a card's profile, which draws sums as points if it can.
import { CheckError, LimitError } from "brooklet";
import { histogram, scatterAdd } from "brooklet/algorithms";
import * as cv from "brooklet/cv";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../support/check.ts";
import { failing, installFaults } from "../support/faults.ts";
import { group } from "../support/harness.ts";
import { openCard, watchingPoints } from "../support/points.ts";

const test = group("scatter by blending");
const CORE = ["core-webgl2"];

/** Runs `check` with a card, and with `drawn(points, work)`, which asserts how many points `work` draws, if it can. */
const onCard = (check, limits) => async (_, open) => {
  const { gpu, blends } = await openCard(open, limits);
  // The first use draws the probe's points.
  histogram(gpu.zeros([1]), [0, 1]);
  const drawn = (points, work) => {
    const [result, counts] = watchingPoints(work);
    assert.equal(
      counts.reduce((sum, count) => sum + count, 0),
      blends ? points : 0,
      "the points drawn",
    );
    return result;
  };
  await check(gpu, drawn, blends);
  gpu.dispose();
};

/** The points of a `scatterAdd` of `length` numbers, which sorts them if they take more than one texture. */
const pointsFor = ({ info }, length, passes = 1) => (length <= info.limits.maxTextureSize ** 2 ? passes * length : 0);

function sumsOf(target, indices, values) {
  const width = values.length / indices.length;
  const sums = Array.from(target);
  for (const [i, index] of indices.entries())
    for (let k = 0; k < width && index >= 0 && index * width < sums.length; k++)
      sums[index * width + k] += values[i * width + k];
  return sums;
}

function checkHistogram(gpu, drawn, length, bins) {
  const rng = seeded(length);
  const data = Float32Array.from(
    range(length, () => (rng() < 0.1 ? rng.pick([NaN, -1, bins, Infinity, bins + 1]) : rng() ** 3 * bins)),
  );
  const indices = Array.from(data, (x) => (x === bins ? bins - 1 : Math.floor(x)));
  const { counts } = drawn(length, () => histogram(gpu.stream(data), bins, { range: [0, bins] }));
  same(
    counts,
    sumsOf(
      new Int32Array(bins),
      indices,
      range(length, () => 1),
    ),
  );
}

test(
  "a histogram is a point for each element",
  CORE,
  onCard((gpu, drawn) => {
    for (const [length, bins] of [
      [1, 1],
      [5001, 7],
      [300, 4001],
    ])
      checkHistogram(gpu, drawn, length, bins);
    const edges = [-(2 ** 40), -2.5, 0, 0, 2, 2 ** 31];
    same(
      drawn(6, () => histogram(gpu.stream(Int32Array.of(-(2 ** 31), -3, -2, 0, 2, 2 ** 31 - 1)), edges)).counts,
      [2, 1, 0, 1, 2],
    );
  }),
);

test(
  "a stream of several pages is counted in parts",
  // Three pages. A page of bytes holds a quarter as many numbers as a page of floats.
  onCard((gpu, drawn) => checkHistogram(gpu, drawn, gpu.info.limits.floatTextures ? 40_001 : 10_001, 300), {
    maxTextureSize: 64,
  }),
);

test(
  "calcHist, equalizeHist, Otsu's threshold and HoughLines draw points",
  [...CORE, "slow-on-gpu"],
  onCard((gpu, drawn) => {
    const grey = gpu.stream(Uint8Array.from(range(600, (i) => [10, 10, 50, 200, 200, 200][i % 6])), [20, 30]);
    same(
      drawn(600, () => cv.calcHist([grey], [0], null, [4], [0, 256])),
      [300, 0, 0, 300],
    );
    same(
      drawn(600, () => cv.equalizeHist(grey)),
      range(600, (i) => [0, 0, 64, 255, 255, 255][i % 6]),
    );
    assert.equal(drawn(600, () => cv.threshold(grey, 0, 255, cv.THRESH_OTSU)).retval, 50);
    const column = gpu.stream(Uint8Array.from(range(600, (i) => Number(i % 30 === 7))), [20, 30]);
    same(
      drawn(20 * 4, () => cv.HoughLines(column, 1, Math.PI / 4, 19)),
      [7, 0],
    );
  }),
);

test(
  "integers are added exactly, and a total that does not fit is an error",
  CORE,
  onCard(async (gpu, drawn) => {
    const rng = seeded(1);
    for (const [Integers, width, least] of [
      [Int32Array, 1, -(2 ** 25)],
      [Uint32Array, 3, 0],
    ]) {
      const numbers = (length) => Integers.from(range(length, () => rng.int(least, 2 ** 25)));
      const [target, values] = [numbers(50 * width), numbers(2000 * width)];
      const indices = Int32Array.from(
        range(2000, (i) => (i % 9 ? rng.int(0, 49) : rng.pick([-1, 50, 1431655766, -(2 ** 31)]))),
      );
      const streams = [gpu.stream(target, [50, width]), gpu.stream(indices), gpu.stream(values, [2000, width])];
      same(
        drawn(pointsFor(gpu, values.length), () => scatterAdd(...streams, { mode: "drop" })),
        sumsOf(target, indices, values),
      );
      await failure(() => scatterAdd(...streams).read(), CheckError, /out of range/);
    }
    const add = (dtype, start, ...terms) =>
      scatterAdd(
        gpu.stream([start], null, dtype),
        terms.map(() => 0),
        gpu.stream(terms, null, dtype),
      );
    for (const [dtype, end, step] of [
      ["int32", 2 ** 31 - 1, 1],
      ["int32", -(2 ** 31), -1],
      ["uint32", 2 ** 32 - 1, 1],
    ]) {
      same(add(dtype, end - 2 * step, step, step), [end]);
      await failure(() => add(dtype, end - step, step, step).read(), CheckError, /does not fit/);
      await failure(() => add(dtype, end, end, end).read(), CheckError, /does not fit/);
    }
  }),
);

test(
  "the most integers that are blended, all with full bytes and in one bin, are not taken for an overflow",
  ["slow"],
  onCard((gpu, drawn, blends) => {
    // A sort of so many would be slow.
    const length = blends && pointsFor(gpu, 2 ** 23) ? 2 ** 23 : 100;
    const streams = [gpu.full([1], -1, "int32"), gpu.full([length], 0, "int32"), gpu.full([length], -1, "int32")];
    same(
      drawn(length, () => scatterAdd(...streams, { mode: "drop" })),
      [-1 - length],
    );
  }),
);

test(
  "floats are added as well as a tree adds them, whatever the other bins hold, and repeat",
  CORE,
  onCard((gpu, drawn) => {
    const rng = seeded(2);
    const indices = Int32Array.from(range(6000, () => rng.int(0, 59)));
    const values = Float32Array.from(
      indices,
      (bin) => (bin % 2 ? -1 : 1) * (bin % 3 ? rng() ** 4 : 0.1) * 2 ** (3.5 * bin - 95),
    );
    const add = () => scatterAdd(gpu.zeros([61]), gpu.stream(indices), gpu.stream(values));
    const sums = drawn(pointsFor(gpu, 6000, 2), add).readSync();
    close(sums, sumsOf(new Float32Array(61), indices, values), 2 ** -22);
    same(add(), sums);
    const most = 3.4028234663852886e38;
    const bins = [
      [1, NaN],
      [Infinity, 1],
      [-Infinity, -Infinity],
      [Infinity, -Infinity],
      [most, most],
      [most, -most],
      [most, 0],
      [2 ** -126, 2 ** -125],
      [Math.fround(1.2345678e-37), 0],
      [2 ** 24 - 2, 1],
    ];
    same(
      scatterAdd(
        gpu.zeros([bins.length]),
        range(2 * bins.length, (i) => i >> 1),
        gpu.stream(bins.flat()),
      ),
      bins.map(([a, b]) => Math.fround(a + b)),
    );
  }),
);

test(
  "a crowded bin loses nothing",
  ["slow-on-gpu"],
  onCard((gpu, drawn) => {
    // The target is too large to be copied for speed's sake, so only exactness makes copies of it.
    const [length, bins] = [2 ** 17, 2 ** 15];
    const indices = gpu.full([length], 3, "int32");
    const third = (value, dtype) =>
      scatterAdd(gpu.zeros([bins], dtype), indices, gpu.full([length], value, dtype)).slice(3, 4);
    same(
      drawn(pointsFor(gpu, length), () => third(16_383, "int32")),
      [16_383 * length],
    );
    close(
      drawn(pointsFor(gpu, length, 2), () => third(0.1, "float32")),
      [Math.fround(0.1) * length],
      2 ** -22,
    );
  }),
);

test(
  "a count past 2²⁴ is exact, and is drawn in short submissions",
  ["slow"],
  onCard((gpu, _, blends) => {
    // Without blending, this many would be a long sort.
    const length = blends ? 2 ** 24 + 3 : 1003;
    const [{ counts }, draws] = watchingPoints(() => histogram(gpu.full([length], 1, "uint8"), [0, 1, 2]));
    same(counts, [0, length]);
    assert.equal(draws.length > 0, blends);
    assert.isAtMost(Math.max(0, ...draws), 2 ** 19);
  }),
);

test("a failure travels through the points", CORE, async (_, open) => {
  await installFaults(open);
  await onCard(async (gpu, drawn) => {
    const x = gpu.stream([1, 2, 2]);
    const count = (data) => drawn(3, () => histogram(data, [0, 2, 4]).counts);
    await failure(() => count(x.assert(x.lt(2), "too large")).read(), CheckError, /too large/);
    const dropped = await failing(
      () => "drop",
      () => count(x),
    );
    if (gpu.backend !== "cpu") await failure(() => dropped.read(), LimitError, /dropped part/);
    same(count(x), [1, 2]);
  })(_, open);
});

test("a device that fails the probe, or has no blending, sorts", async (_, open) => {
  for (const floatBlend of [true, false]) {
    const { gpu, blends } = await openCard(open, { floatBlend });
    const add = () => scatterAdd(gpu.zeros([2]), [1, 1, 0], gpu.stream([1, 2, 4]));
    const [first, probed] = watchingPoints(add, true);
    const [second, later] = watchingPoints(add);
    assert.equal(probed.length > 0, blends);
    assert.isEmpty(later);
    for (const sums of [first, second]) same(sums, [4, 3]);
    gpu.dispose();
  }
});
