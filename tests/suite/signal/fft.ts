import { ArgumentError, ShapeError } from "brooklet";
import { complex, fft, fft2, ifft, ifft2, irfft, magnitude, phase, rfft } from "brooklet/signal";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { uniform } from "../linalg/reference.ts";
import { dft, dftAlong, near } from "./reference.ts";

const it = group("signal", ["slow-on-gpu"]);

function checkLength(gpu, n) {
  const z = uniform([n, 2], n);
  gpu.scope(() => {
    const spectrum = fft(gpu.stream(z, [n, 2]));
    near(spectrum, dft(z), 1e-6, `fft of ${n}`);
    near(ifft(spectrum), z, 1e-6, `ifft of ${n}`);
  });
}

group("signal, in brief", ["slow-on-gpu"])("fft of a length with an odd and an even factor", ["core"], (gpu) =>
  checkLength(gpu, 24),
);

it("fft and ifft at every kind of length", (gpu) => {
  for (const n of [1, 2, 3, 4, 5, 7, 8, 11, 13, 16, 17, 32, 45, 60, 64, 97, 1000, 1024, 1031]) checkLength(gpu, n);
});

for (const [n, bound] of [
  [2 ** 20, 1e-6],
  [1_048_573, 2e-6],
]) {
  it(`fft's error at ${n} is under ${bound}, in n log n`, n > 2 ** 19 ? ["slow"] : [], (gpu) => {
    const [z, next] = [uniform([n, 2], 1), seeded(n)];
    const bins = [0, 1, n - 1, ...range(45, () => next.int(0, n - 1))];
    const { draws } = gpu.stats();
    const values = gpu.scope(() => fft(gpu.stream(z, [n, 2])).readSync());
    near(
      bins.flatMap((k) => [values[2 * k], values[2 * k + 1]]),
      dft(z, bins),
      bound,
    );
    if (gpu.info.limits.maxTextureSize >= 2048) assert.isBelow(gpu.stats().draws - draws, 200);
  });
}

it("large batches, whose passes are tiled, agree too", (gpu) => {
  for (const [batch, n, inner] of [
    [65, 512, 1],
    [129, 128, 2],
    [3, 192, 57],
    [33, 1024, 1],
  ]) {
    const line = uniform([n, inner, 2], n);
    const x = gpu.stream(line, [1, n, inner, 2]).mul(gpu.arange(batch).reshape([batch, 1, 1, 1]));
    const expected = dftAlong(line, [1, n, inner], -1);
    near(
      fft(x, { axis: 1 }),
      range(batch * line.length, (i) => Math.floor(i / line.length) * expected[i % line.length]),
      1e-6,
      `${n}`,
    );
  }
});

it("fft runs along any axis of a batch, and fft2 along two", (gpu) => {
  const shape = [3, 8, 17];
  const z = uniform([...shape, 2], 2);
  const x = gpu.stream(z, [...shape, 2]);
  for (const [axis, grouped] of [
    [0, [1, 3, 136]],
    [-2, [3, 8, 17]],
    [2, [24, 17, 1]],
  ])
    near(fft(x, { axis }), dftAlong(z, grouped, -1), 1e-6);
  const both = fft2(x);
  near(both, dftAlong(dftAlong(z, [24, 17, 1], -1), shape, -1), 1e-6);
  near(ifft2(both), z, 1e-6);
  same(fft2(gpu.stream([3, 4], [1, 1, 2])), [3, 4]);
  assert.deepEqual(fft(gpu.zeros([0, 4, 2])).shape, [0, 4, 2]);
});

it("n pads or cuts, and norm scales, as in NumPy", (gpu) => {
  const ones = complex(gpu.ones([4]));
  close(fft(ones, { n: 2 }), [2, 0, 0, 0], 0, 1e-7);
  near(fft(ones, { n: 8 }), dft(range(16, (i) => Number(i < 8 && i % 2 === 0))), 1e-6);
  const first = (run) => ["backward", "ortho", "forward"].map((norm) => run(ones, { norm }).readSync()[0]);
  same([...first(fft), ...first(ifft)], [4, 2, 1, 1, 2, 4]);
});

it("rfft and irfft, at odd and even lengths and along any axis", (gpu) => {
  for (const n of [1, 2, 3, 8, 15, 34, 128]) {
    const x = uniform([2, n], n);
    const row = (i) =>
      dft(
        [...x.subarray(i * n, (i + 1) * n)].flatMap((value) => [value, 0]),
        range((n >> 1) + 1),
      );
    const bins = rfft(gpu.stream(x, [2, n]));
    near(bins, [...row(0), ...row(1)], 1e-6, `rfft of ${n}`);
    near(irfft(bins, n % 2 ? { n } : {}), x, 1e-6, `irfft of ${n}`);
    if (n !== 8) continue;
    const columns = rfft(gpu.stream(x, [2, n]).transpose(), { axis: 0 });
    near(columns.transpose([1, 0, 2]), [...row(0), ...row(1)], 1e-6);
    near(irfft(columns, { axis: 0 }).transpose(), x, 1e-6);
  }
  same(irfft(gpu.stream([2, 9, 0, 9], [2, 2])), [1, 1]);
});

it("complex numbers have parts, and a real signal is not mistaken for them", async (gpu) => {
  const z = complex(gpu.stream([3, -3]), gpu.stream([4]));
  same(z, [3, 4, -3, 4]);
  close(magnitude(z), [5, 5], 1e-6);
  close(phase(z), [Math.atan2(4, 3), Math.atan2(4, -3)], 1e-6);
  await failure(() => fft(gpu.ones([8])), ShapeError, /ends in \[n, 2\], not \[8\]; complex\(x\)/);
  await failure(() => fft2(z), ShapeError, /\[height, n, 2\]/);
  await failure(() => fft(gpu.zeros([0, 2])), ShapeError, /no samples/);
  await failure(() => fft(z, { n: 2.5 }), ArgumentError, /'n' must be a whole/);
  await failure(() => fft(z, 4), ArgumentError, /such as \{ n \}/);
});
