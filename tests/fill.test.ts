// What a card gets for a large job: enough fragments in each draw, and the right answer from the passes that gives.
// @module-tag slow
import { createDevice } from "brooklet";
import { argsort, cumsum, sort } from "brooklet/algorithms";
import * as cv from "brooklet/cv";
import { matmul } from "brooklet/linalg";
import { fft } from "brooklet/signal";
import { afterAll, describe, expect, test } from "vitest";
import { close, range, same, seeded, sizeOf } from "./support/check.ts";
import { drawsOf } from "./support/draws.js";

const FULL = 65_536;
const M = 2 ** 20;
const SOURCE = `
  kernel void spin(float x<>, out float r<>) { for (r = x; r > 1; r /= 2); }
  kernel void blur(float x[][], out float r<>) { r = x[instance().y][instance().x] + x[instance().y + 1][instance().x]; }
  kernel void total(int n, float x<>, out float r<>) { for (int i = 0; i < n; i++) r += x * i; }
  reduce void compose(uint2 f<>, reduce uint2 r<>) { r = uint2(r.x * f.x, r.y * f.x + f.y); }`;

const devices = {};
for (const profile of ["desktop", "mobile", "software"])
  devices[profile] = await createDevice({ backend: "webgl2", profile });
afterAll(() => {
  for (const gpu of Object.values(devices)) gpu.dispose();
});
const kernels = new Map(Object.values(devices).map((gpu) => [gpu, gpu.compile(SOURCE)]));
const own = (x) => kernels.get(x.device);

/** The draws of a job on streams of these shapes, without the probes of its first run. */
function drawsFor(gpu, job, shapes, dtype) {
  return gpu.scope(() => {
    const inputs = shapes.map((shape) => gpu.zeros(shape, dtype).compute());
    const run = () => drawsOf(() => gpu.scope(() => void job(...inputs).compute()), { isDry: true });
    run();
    // A draw of one texel is the device's check that the others ran.
    return run().filter(({ fragments }) => fragments > 1);
  });
}

const product = (m, k, n) => [`a product of ${m} × ${k} × ${n}`, matmul, [m, k], [k, n]];

describe.each(["desktop", "mobile"])("on a %s device", (profile) => {
  const gpu = devices[profile];

  test.each([
    ...[1e6, M, 4 * M - 1, 16 * M].map((n) => [`a sum of ${n}`, (x) => x.sum(), [n]]),
    ["a dot product", (x, y) => x.mul(y).sum(), [4 * M], [4 * M]],
    ["argmax", (x) => x.argmax(), [4 * M]],
    ["sums of rows", (x) => x.sum(1), [1001, 1001]],
    ["sums of short rows", (x) => x.sum(1), [FULL, 16]],
    ["sums of columns", (x) => x.sum(0), [2048, 2048]],
    ["sums along a middle axis", (x) => x.sum(1), [100, 3500, 3]],
    ["the status of a loop", (x) => own(x).spin(x), [1e6]],
    ["a tile", (x) => own(x).blur.tile([8, 4]).over(x.shape)(x), [1000, 1000]],
    ["a heavy kernel", (x) => own(x).total(4000, x), [1e6]],
    ["a scan", cumsum, [1e6]],
    ["a scan of columns", (x) => cumsum(x, { axis: 0 }), [1024, 1024]],
    ["a sort", sort, [1e6]],
    ["argsort", argsort, [M]],
    ...[1e6, M].map((n) => [`an FFT of ${n}`, fft, [n, 2]]),
    product(1024, 1024, 1024),
    product(1000, 999, 1001),
    product(64, 16_384, 64),
    product(1000, 1000, 1),
    product(4096, 4096, 1),
    product(1, 1000, 1000),
    product(1, 4096, 4096),
  ])("each pass of %s over a million numbers fills it", (_, job, ...shapes) => {
    const large = drawsFor(gpu, job, shapes).filter(({ largestInput }) => largestInput >= 1e6);
    expect(large.length).toBeGreaterThan(0);
    expect(large.map(({ fragments }) => fragments).filter((count) => count < FULL)).toEqual([]);
  });

  test.each([
    ["GaussianBlur", (x) => cv.GaussianBlur(x, [5, 5], 0)],
    ["medianBlur", (x) => cv.medianBlur(x, 3)],
    ["erode", (x) => cv.erode(x)],
    ["bilateralFilter", (x) => cv.bilateralFilter(x, 9, 50, 50)],
  ])("%s fills it", (name, job) => {
    const draws = drawsFor(gpu, job, [[1080, 1920]], "uint8").filter(({ largestInput }) => largestInput >= 1e6);
    // A border that is reflected takes a pass over the few columns at the edges.
    const whole = draws.slice(name === "GaussianBlur" ? 1 : 0);
    expect(whole.length).toBeGreaterThan(0);
    for (const { fragments } of whole) expect(fragments).toBeGreaterThanOrEqual(FULL);
  });

  test("a band that would risk the watchdog is cut, though it then does not fill the device", () => {
    const bands = drawsFor(gpu, (x) => own(x).total(60_000, x), [[M]]).filter(({ source }) => /while/.test(source));
    expect(bands[0].fragments).toBeLessThan(FULL);
    // Each iteration has at least four products and four sums.
    expect(bands[0].fragments * 60_000 * 8).toBeLessThanOrEqual(2 ** 35);
  });
});

test("a launch is cut into bands by the length of its own loops, and not by their constant bounds", () => {
  const draws = drawsFor(devices.software, (x) => cv.bilateralFilter(x, 5, 50, 50), [[1080, 1920]], "uint8");
  expect(draws.length).toBeLessThan(20);
});

describe("a card's passes give the right answer", () => {
  const gpu = devices.desktop;
  const random = seeded(16);
  const digits = (count) => new Float32Array(count).map(() => random.int(-3, 3));
  const run = (job, ...inputs) => gpu.scope(() => job(...inputs.map((args) => gpu.stream(...args))).readSync());

  test.each([
    [1, 1_000_003, 1],
    [1001, 1001, 1],
    [1, 1001, 1001],
    [66_000, 16, 1],
  ])("for sums over the middle of %i × %i × %i", (outer, length, inner) => {
    const x = digits(outer * length * inner);
    const sums = new Float64Array(outer * inner);
    for (let i = 0; i < x.length; i++) sums[Math.floor(i / length / inner) * inner + (i % inner)] += x[i];
    same(
      run((s) => s.sum(1), [x, [outer, length, inner]]),
      sums,
    );
  });

  test("for a reduction whose order matters", () => {
    const maps = new Uint32Array(2e6).map(() => 2 * random.int(0, 2 ** 30) + 1);
    let [scale, shift] = [1, 0];
    for (let i = 0; i < maps.length; i += 2)
      [scale, shift] = [Math.imul(scale, maps[i]), Math.imul(shift, maps[i]) + maps[i + 1]];
    same(
      run((s) => own(s).compose(s), [maps, [1e6, 2]]),
      [scale >>> 0, shift >>> 0],
    );
  });

  test("for a scan and a sort", () => {
    const x = digits(1e6 + 1);
    let sum = 0;
    same(
      run(cumsum, [x]),
      x.map((value) => (sum += value)),
    );
    const keys = x.map(() => random());
    same(run(sort, [keys]), keys.toSorted());
  });

  test("for the FFT of an impulse", () => {
    const [n, at] = [1e6, 12_345];
    const angle = (k) => (-2 * Math.PI * ((k * at) % n)) / n;
    const expected = new Float64Array(2 * n).map((_, i) => (i % 2 ? Math.sin : Math.cos)(angle(i >> 1)));
    close(run(fft, [new Float32Array(2 * n).with(2 * at, 1), [n, 2]]), expected, 0, 2e-6);
  });

  test.each([
    [1001, 1001, 1, false],
    [1, 1001, 1001, false],
    [1, 1001, 1001, true],
    [5, 1001, 1001, false],
    [7, 150_001, 3, true],
  ])("for a product of %i × %i × %i", (m, k, n, transposeB) => {
    const [a, b] = [digits(m * k), digits(k * n)];
    const expected = range(m * n, (i) => {
      let sum = 0;
      for (let p = 0; p < k; p++)
        sum += a[Math.floor(i / n) * k + p] * b[transposeB ? (i % n) * k + p : p * n + (i % n)];
      return sum;
    });
    same(
      run((x, y) => matmul(x, y, { transposeB }), [a, [m, k]], [b, transposeB ? [n, k] : [k, n]]),
      expected,
    );
  });

  test.each([
    ["filter2D", 7, 7, 3],
    ["sepFilter2D", 7, 7, 3],
    ["sepFilter2D", 23, 1, 4],
    ["dilate", 7, 7, 4],
  ])("for %s of %i × %i, whose window keeps a loop", (name, width, height, channels) => {
    const shape = [130, 400, channels];
    const [image, across, down] = [digits(sizeOf(shape)), [...digits(width)], [...digits(height)]];
    const rows = down.map((y) => across.map((x) => (name === "sepFilter2D" ? x * y : random.int(0, 2))));
    const reflect = (i, n) => Math.min(Math.abs(i), 2 * n - 2 - i);
    const expected = image.map((_, at) => {
      const [y, x] = [Math.floor(at / channels / shape[1]), Math.floor(at / channels) % shape[1]];
      let result = name === "dilate" ? -Infinity : 0;
      for (let j = 0; j < height; j++)
        for (let i = 0; i < width; i++) {
          const pixel = reflect(y + j - (height >> 1), shape[0]) * shape[1] + reflect(x + i - (width >> 1), shape[1]);
          const tap = image[pixel * channels + (at % channels)];
          result = name !== "dilate" ? result + rows[j][i] * tap : rows[j][i] ? Math.max(result, tap) : result;
        }
      return result;
    });
    const filters = {
      filter2D: (x) => cv.filter2D(x, -1, rows),
      sepFilter2D: (x) => cv.sepFilter2D(x, -1, [across], [down]),
      dilate: (x) => cv.dilate(x, rows, [-1, -1], 1, cv.BORDER_DEFAULT),
    };
    same(run(filters[name], [image, shape]), expected);
  });
});
