import { ArgumentError, LimitError, ShapeError } from "brooklet";
import { butter, sosfilt, sosfiltfilt, sosfiltZi } from "brooklet/signal";
import { assert } from "chai";
import SCIPY from "../../reference/filters.json" with { type: "json" };
import { close, failure, range, same, seeded, withDoubles } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { uniform } from "../linalg/reference.ts";
import { filtered, isThinned, near, samples, variants } from "./reference.ts";

const it = group("recursive filters", ["slow-on-gpu"]);
const design = (order, cutoff, btype, fs) => butter(order, cutoff, { btype, fs, output: "sos" });
const N = 12_000;

it("butter gives SciPy's sections, in its order", () => {
  for (const [order, cutoff, options, sos] of SCIPY.butter)
    close(butter(order, cutoff, { ...options, output: "sos" }).flat(), sos, 1e-12, 1e-15, `${[order, cutoff]}`);
  const { b, a } = butter(3, 0.2);
  close([...b, ...a], SCIPY.ba.flat(), 1e-13);
  close(sosfiltZi(design(3, 0.2)).flat(), SCIPY.sosfiltZi, 1e-13, 1e-15);
});

it("sosfilt takes an axis and a state, and gives SciPy's results and last state", (gpu) => {
  const { y, zf } = sosfilt(design(3, [0.1, 0.4], "band"), samples(gpu, 2, 21, 3), {
    axis: 1,
    zi: samples(gpu, 3, 2, 2, 3),
  });
  assert.deepEqual([y.shape, y.dtype, zf.shape, zf.dtype], [[2, 21, 3], "float32", [3, 2, 2, 3], "float64"]);
  near(y, SCIPY.sosfilt.y, 1e-6);
  near(zf, SCIPY.sosfilt.zf, 1e-6);
});

it("sosfiltfilt pads as SciPy does", (gpu, _, device) => {
  for (const [options, y] of variants(device, SCIPY.sosfiltfilt, 0))
    near(sosfiltfilt(design(3, 0.2), samples(gpu, 21, 2).add(3), { axis: 0, ...options }), y, 3e-7, options.padtype);
});

it("float32 keeps its digits where a direct form loses them", (gpu) => {
  const x = uniform([N], 1);
  for (const filter of [
    [4, 0.5, "high", 360],
    [8, 20, "high", 48_000],
    [20, 100, "low", 48_000],
    [4, [999, 1001], "band", 8000],
    [3, [0.5, 170], "band", 360],
    [8, [0.01, 0.5], "stop"],
  ])
    near(sosfilt(design(...filter), gpu.stream(x)), filtered(design(...filter), x), 4e-6, `${filter}`);
});

it("a large offset does not drown what is left of it, in one call or block by block", (gpu) => {
  const [sos, x] = [design(4, 2, "high", 360), uniform([N], 2).map((u) => Math.fround(u + 1e5))];
  const expected = filtered(sos, x);
  near(sosfilt(sos, gpu.stream(x)).slice(N / 2), expected.slice(N / 2), 2e-6);
  let zi = sosfiltZi(sos).map((pair) => pair.map((z) => z * x[0]));
  const settled = filtered(
    sos,
    x.map((u) => u - x[0]),
  );
  for (let at = 0; at < 150; at += 50) {
    const { y, zf } = sosfilt(sos, gpu.stream(x.slice(at, at + 50)), { zi });
    near(y, settled.slice(at, at + 50), 2e-6);
    zi = zf;
  }
});

it("random sections agree with the recurrence, at any length", (gpu, _, device) => {
  const next = seeded(7);
  const signed = () => 2 * next() - 1;
  function section() {
    const [p, q] = [0.99 * signed(), next.pick([0, 0.99 * signed()])];
    const poles = next.pick([
      [-p - q, p * q],
      [-2 * p, p * p],
      [2 * p * signed(), p * p],
    ]);
    return [1 + next(), signed(), signed(), 1, ...poles];
  }
  for (const n of variants(device, [1, 15, 16, 17, 64, 65, 257, 1030], 6)) {
    const [sos, x] = [range(next.int(1, 2), section), uniform([2 * n], n)];
    const expected = [0, n].flatMap((at) => [...filtered(sos, x.slice(at, at + n))]);
    near(sosfilt(sos, gpu.stream(x, [2, n])), expected, 4e-6, `${n}: ${sos}`);
  }
  same(
    sosfilt([1, 0, 0, 1, -1, 0], gpu.ones([100], "int16")),
    range(100, (i) => i + 1),
  );
  same(sosfilt(gpu.stream([[0, 0, 0, 1, 0.5, 0]], null, "float64"), gpu.ones([3])), [0, 0, 0]);
});

it("a NaN or an infinity spoils no earlier result, and no other signal", (gpu) => {
  const [sos, x] = [
    design(4, 0.1),
    uniform([3 * 257], 3)
      .with(100, NaN)
      .with(257 + 199, Infinity),
  ];
  const y = sosfilt(sos, gpu.stream(x, [3, 257])).readSync();
  for (const [row, good] of [100, 199, 257].entries()) {
    near(y.slice(257 * row, 257 * row + good), filtered(sos, x.slice(257 * row, 257 * row + good)), 1e-6);
    assert.isFalse(y.slice(257 * row + good, 257 * (row + 1)).some(Number.isFinite));
  }
});

it("float64 is computed in float64, as are sections whose given order float32 cannot follow", async (gpu, _, device) => {
  const [x, wide] = [uniform([60], 4), design(4, [0.01, 0.5], "stop")];
  near(sosfilt(wide, gpu.stream(x)), filtered(wide, x), 4e-6, "in a better order");
  if (isThinned(device)) return;
  await withDoubles(gpu, () =>
    near(sosfilt(design(4, 0.1), gpu.stream(Float64Array.from(x))), filtered(design(4, 0.1), x), 1e-14),
  );
  const run = () => sosfilt(wide, gpu.stream(x), { zi: range(4, () => [0, 0]) }).y;
  if (gpu.backend === "webgl1") await failure(run, LimitError, /need float64/);
  else near(run(), filtered(wide, x), 1e-7);
});

it("bad filters and shapes are refused, and nothing leaks", async (gpu) => {
  const [sos, x] = [design(2, 0.1), gpu.stream(uniform([9], 5))];
  const rounded = gpu.stream(sos);
  const { liveBytes } = gpu.stats();
  for (const [run, type, message] of [
    [() => sosfilt(butter(5, 0.1), x), ArgumentError, /output: "sos"/],
    [() => sosfilt(rounded, x), ArgumentError, /too few digits/],
    [() => sosfilt(x, sos), ArgumentError, /rows of six/],
    [() => sosfilt([[1, 0, 0, 2, 0, 0]], x), ArgumentError, /sos\[0\]\[3\]' must be 1/],
    [() => sosfilt([[NaN, 0, 0, 1, 0, 0]], x), ArgumentError, /must be finite/],
    [() => sosfilt([[1, 0, 0, 1, -2, 0]], x), ArgumentError, /unstable/],
    [() => sosfilt(sos, x, { zi: [0, 0] }), ShapeError, /must have the shape \[1, 2\]/],
    [() => sosfilt(sos, x, { axis: 1 }), ShapeError, /no axis 1/],
    [() => sosfilt(sos, gpu.zeros([0])), ShapeError, /no samples/],
    [() => sosfiltfilt(sos, x), ShapeError, /longer than 'padlen', which is 9/],
    [() => sosfiltfilt([1, 0, 0, 1, -1, 0], x), ArgumentError, /pole at 1/],
    [() => butter(4, 200, { fs: 360 }), ArgumentError, /between 0 and 180/],
    [() => butter(4, [0.1, 0.2]), ArgumentError, /one frequency/],
    [() => butter(4, 1e-12), ArgumentError, /float64 cannot hold/],
    [() => butter(4, 0.1, { analog: true }), ArgumentError, /no option 'analog'/],
  ])
    await failure(run, type, message);
  for (const filter of [sosfilt, sosfiltfilt]) assert.deepEqual(filter(sos, gpu.zeros([0, 20])).shape, [0, 20]);
  for (const y of [sosfiltfilt(sos, x, { padlen: 3 }), ...Object.values(sosfilt(sos, x, { zi: [[1, 2]] }))])
    y.dispose();
  assert.equal(gpu.stats().liveBytes, liveBytes);
  same(x, uniform([9], 5));
});
