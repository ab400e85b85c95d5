// Sides and positions past 16 bits, where OpenCV cannot be the reference, and totals past 32 bits.
import { CheckError, LimitError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { clamp, close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { randomImage, upload } from "../../support/oracle.ts";
import { some } from "./common.ts";

const test = group("cv, large images");
const modulo = (i, n) => ((i % n) + n) % n;
const BORDERS = {
  [ours.BORDER_CONSTANT]: (i, n) => (i >= 0 && i < n ? i : Number.NaN),
  [ours.BORDER_REPLICATE]: (i, n) => clamp(i, 0, n - 1),
  [ours.BORDER_REFLECT]: (i, n) => Math.min(modulo(i, 2 * n), modulo(-1 - i, 2 * n)),
  [ours.BORDER_WRAP]: modulo,
  [ours.BORDER_REFLECT_101]: (i, n) => Math.min(modulo(i, 2 * n - 2), modulo(-i, 2 * n - 2)),
};
const keys = (d) => (d <= 1 ? 1.25 * d ** 3 - 2.25 * d ** 2 + 1 : -0.75 * d ** 3 + 3.75 * d ** 2 - 6 * d + 3);

/** The value at a position, in float64. */
function sampleAt({ data, shape: [height, width] }, [x, y], method, border) {
  const taps = (place) => {
    if (method === ours.INTER_NEAREST) return [[Math.round(place), 1]];
    const places = (method === ours.INTER_LINEAR ? [0, 1] : [-1, 0, 1, 2]).map((k) => Math.floor(place) + k);
    return places.map((i) => [i, method === ours.INTER_LINEAR ? 1 - Math.abs(i - place) : keys(Math.abs(i - place))]);
  };
  let sum = 0;
  for (const [j, down] of taps(y))
    for (const [i, across] of taps(x))
      sum += down * across * (data[BORDERS[border](j, height) * width + BORDERS[border](i, width)] ?? 0);
  return sum;
}

const placesOf = (m, [width, height]) =>
  range(width * height, (i) => {
    const [x, y, w] = m.map(([a, b, c]) => a * (i % width) + b * Math.floor(i / width) + c);
    return [x / w, y / w];
  });

/** Runs all three operators. Positions are multiples of 1/4, but no halves, so nothing depends on how they are rounded. */
function requireWarps(gpu, picture, m, size, method, border) {
  const [src, places] = [upload(gpu, picture), placesOf(m, size)];
  const map = Float32Array.from(places.flat());
  const check = (name, result, at) =>
    close(
      result,
      at.map((place) => sampleAt(picture, place, method, border)),
      0,
      1e-5,
      `${name} ${[m, method, border]}`,
    );
  const flags = method | ours.WARP_INVERSE_MAP;
  check("warpAffine", ours.warpAffine(src, m.slice(0, 2), size, flags, border), places);
  const scaled = m.map((row) => row.map((x) => 0.7 * x));
  check("warpPerspective", ours.warpPerspective(src, scaled, size, flags, border), places);
  if (map.some((x) => Math.abs(x) >= 2 ** 22)) return;
  check("remap", ours.remap(src, gpu.stream(map, [size[1], size[0], 2]), null, method, border), places);
}

test("warpAffine wraps a 32 × 32 image over 60,000 rows", ["smoke"], (gpu) => {
  const { data, shape } = randomImage(1, [32, 32]);
  same(
    ours.warpAffine(gpu.stream(data, shape), [1, 0, 0, 0, 1, 0], [2, 60_000], ours.INTER_LINEAR, ours.BORDER_WRAP),
    range(120_000, (i) => data[32 * ((i >> 1) % 32) + (i % 2)]),
  );
});

test("the warps and remap reach far pixels, with each border and interpolation", ["slow"], (gpu) => {
  const next = seeded(3);
  const [long, small] = [
    [2, 70_001],
    [5, 7],
  ].map((shape) => randomImage(2, shape, 1, "float32"));
  // Each pair is a shader of its own, so a GPU gets one interpolation for each border.
  for (const border of some(gpu, [4, 1, 2, 0, 3], 2))
    for (const method of gpu.backend === "cpu" ? [0, 1, 2] : [[0, 2, 0, 1, 1][border]]) {
      const run = (picture, across, down, size) =>
        gpu.scope(() => requireWarps(gpu, picture, [across, down, [0, 0, 1]], size, method, border));
      run(long, [1751, next.int(1, 9), -40.25], [0, 1, -0.75], [43, 3]);
      run(long, [1, 0, 69_990.75], [0, 1, 0.25], [20, 2]);
      run(small, [next.int(9e3, 9e4), 3, 0.25], [-70_001, 1, -0.25], [30, 4]);
      run(small, [1, 0, 12_345_678.25], [0, 1, -9_876_543.75], [9, 4]);
      if (method === 1) run(small, [0, 1, 0.75], [1, 0, -33_000.25], [40_000, 1]);
    }
});

test("a perspective far from the origin picks the pixels that float64 does", ["slow"], (gpu) => {
  const m = [
    [1.3, 0.2, 11],
    [0, 1, 0],
    [1.1e-6, 1e-4, 1],
  ];
  const [width, size] = [400_000, [300_000, 1]];
  const result = ours.warpPerspective(gpu.arange(width).reshape([1, width]), m, size, ours.WARP_INVERSE_MAP);
  close(
    result,
    placesOf(m, size).map(([x]) => x),
    0,
    0.5001,
  );
});

test("a side of millions keeps its borders and its positions", ["slow"], (gpu) => {
  const width = 2 ** 23 + 11;
  if (gpu.info.maxLength < 4 * width) return;
  const src = gpu.arange(width).and(255).astype("uint8").reshape([1, width]).compute();
  const moved = ours.warpAffine(src, [1, 0, 5 * width - 2, 0, 1, 0], [4, 1], ours.WARP_INVERSE_MAP, ours.BORDER_WRAP);
  same(moved, [9, 10, 0, 1]);
  const shifted = ours.filter2D(src, -1, [0, 0, 1], [-1, -1], 0, ours.BORDER_WRAP);
  same(shifted.slice([0, -4]), [8, 9, 10, 0]);
  const stripes = gpu.arange(width).and(1).astype("float32").reshape([1, width]);
  const place = (i) => ((i + 0.5) * width) / 7 - 0.5;
  close(
    ours.resize(stripes, [7, 1]),
    range(7, (i) => 1 - Math.abs((place(i) % 2) - 1)),
    0,
    1e-6,
  );
});

test("positions that cannot be held are refused", async (gpu) => {
  const image = gpu.ones([2, 2], "uint8");
  same(ours.warpAffine(image, [1, 0, 1e15, 0, 1, 0], [2, 2]), [0, 0, 0, 0]);
  await failure(() => ours.warpAffine(image, [1e12, -1e12, 0, 0, 1, 0], [2, 2], 16), LimitError, /nearly singular/);
  const long = gpu.full([1, 2 ** 24 + 2], 0, "uint8");
  await failure(() => ours.resize(long, [2, 1]), LimitError, /resize: an image of 16777218 × 1/);
  await failure(() => ours.pyrDown(long), LimitError, /pyrDown: an image of 16777218 × 1/);
});

test("an integral that does not fit int32 is an error that names the cure", ["smoke"], async (gpu) => {
  const image = gpu.full([2, 2], 1e9, "int32");
  same(ours.integral(image.slice(0, 1), ours.CV_32S), [0, 0, 0, 0, 1e9, 2e9]);
  await failure(
    () => ours.integral(image, ours.CV_32S).read(),
    CheckError,
    /do not fit int32.*'sdepth' of CV_(64|32)F/,
  );
});

test("the measures of a white photograph of 9 megapixels", ["slow"], async (gpu) => {
  const [side, count] = [3000, 9e6];
  if (gpu.info.maxLength < 4 * count) return;
  const white = gpu.full([side, side], 255, "uint8");
  await failure(() => ours.integral(white).read(), CheckError, /do not fit int32/);
  assert.equal(ours.countNonZero(white), count);
  assert.include(ours.moments(white), { m00: 255 * count, m10: (255 * count * (side - 1)) / 2 });
  close(Object.values(ours.meanStdDev(white, white)).flat(), [255, 0], 1e-6, 1e-4);
  same(ours.calcHist([white], [0], null, [2], [0, 256]), [0, count]);
  const { stats, centroids } = ours.connectedComponentsWithStats(white);
  same(stats.take(1, 0), [0, 0, side, side, count]);
  close(centroids.take(1, 0), [1499.5, 1499.5], 1e-6);
});

test("totals of more bits than a float32 has are exact", ["core", "slow-on-gpu"], (gpu) => {
  const image = gpu.full([1, 2], 65_535, "uint16");
  same(ours.boxFilter(image, ours.CV_32S, [19, 19], [-1, -1], false), [361 * 65_535, 361 * 65_535]);
  const stamps = gpu.stream(Int32Array.from(range(4, (i) => 1_700_000_001 + i)), [2, 2]);
  const { mean, stddev } = ours.meanStdDev(stamps);
  close([...mean, ...stddev], [1_700_000_002.5, Math.sqrt(1.25)], 0, 1e-6);
  same(ours.normalize(stamps, 0, 255, ours.NORM_MINMAX, ours.CV_8U), [0, 85, 170, 255]);
  same(
    ours.add(stamps, 1.25),
    range(4, (i) => 1_700_000_002 + i),
  );
  same(ours.multiply(stamps, stamps, 1, ours.CV_16U), [65_535, 65_535, 65_535, 65_535]);
  same(ours.resize(stamps, [1, 1], 0, 0, ours.INTER_NEAREST), [1_700_000_001]);
  assert.include(ours.moments(stamps.neg()), { m00: -6_800_000_010, m10: -3_400_000_006 });
});

test("a constant border takes no more draws than another", ["core"], (gpu) => {
  const image = gpu.full([256, 256, 3], 1).compute();
  const [constant, reflected] = [ours.BORDER_CONSTANT, ours.BORDER_REFLECT].map((border) => {
    const { draws } = gpu.stats();
    const [corner] = ours.filter2D(image, -1, [[1, 1, 1]], [-1, -1], 0, border).readSync();
    return { corner, draws: gpu.stats().draws - draws };
  });
  assert.deepEqual([constant.corner, reflected.corner], [2, 3]);
  assert.equal(constant.draws, reflected.draws);
});
