import { ArgumentError, ShapeError } from "brooklet";
import { convolve, correlate, fftn, fftshift, ifftn } from "brooklet/signal";
import { assert } from "chai";
import SCIPY from "../../reference/filters.json" with { type: "json" };
import { close, failure, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { uniform } from "../linalg/reference.ts";
import { dftAlong, isThinned, near, samples, variants } from "./reference.ts";

const it = group("several axes", ["slow-on-gpu"]);

function fullConvolution(x, [count, height, width], taps, [rows, columns]) {
  const [tall, wide] = [height + rows - 1, width + columns - 1];
  const y = new Float64Array(count * tall * wide);
  for (const [i, sample] of x.entries()) {
    const corner = (Math.floor(i / width / height) * tall + (Math.floor(i / width) % height)) * wide + (i % width);
    for (const [j, tap] of taps.entries()) y[corner + Math.floor(j / columns) * wide + (j % columns)] += sample * tap;
  }
  return y;
}

it("fftn transforms every axis, or those given", async (gpu) => {
  const z = samples(gpu, 2, 3, 4, 2);
  const groupings = [
    [6, 4, 1],
    [2, 3, 4],
    [1, 2, 12],
  ];
  near(
    fftn(z),
    groupings.reduce((values, shape) => dftAlong(values, shape, -1), z.readSync()),
    3e-7,
  );
  near(fftn(z, { s: [4, 2], axes: [2, 0], norm: "ortho" }), SCIPY.fftn, 3e-7);
  near(ifftn(fftn(z)), samples(gpu, 2, 3, 4, 2).readSync(), 3e-7);
  same(fftshift(fftn(z)), fftshift(fftn(z), { complex: true }).readSync());
  assert.deepEqual(fftn(z, { s: [4, 2] }).shape, [2, 4, 2, 2]);
  await failure(() => fftn(z, { s: [4], axes: [0, 1] }), ArgumentError, /as long as 'axes'/);
  await failure(() => fftn(z, { axes: [3] }), ShapeError, /no axis 3/);
});

it("taps of two axes give SciPy's convolution and correlation, by either method", async (gpu, _, device) => {
  const [x, taps] = [samples(gpu, 4, 5), samples(gpu, 2, 4)];
  for (const method of ["direct", "fft"]) {
    for (const [name, mode, expected] of variants(device, SCIPY.convolve, 3))
      close({ convolve, correlate }[name](x, taps, { mode, method }), expected, 0, 1e-6, `${[name, mode, method]}`);
    if (isThinned(device)) continue;
    close(convolve(taps, x, { mode: "valid", method }), SCIPY.convolve[2][2], 0, 1e-6);
    close(
      convolve(taps, x, { mode: "same", method }),
      SCIPY.convolve[0][2].filter((_, i) => i >= 8 && i < 24 && i % 8 >= 2 && i % 8 < 6),
      0,
      1e-6,
    );
  }
  same(convolve(gpu.ones([70, 71]), gpu.ones([70, 70]), { mode: "valid", method: "direct" }), [4900, 4900]);
  await failure(() => convolve(x, gpu.ones([5, 4]), { mode: "valid" }), ShapeError, /must fit inside/);
  await failure(() => convolve(gpu.ones([5]), taps), ShapeError, /an 'x' of two or more/);
  await failure(() => convolve(gpu.ones([5, 6, 3]), taps), ShapeError, /an image's channels/);
  await failure(() => convolve(x, gpu.ones([1, 1, 1])), ShapeError, /one axis or two/);
});

it("in a batch of images, a NaN, an infinity or a fill value reaches only the sums that it is in", (gpu) => {
  const [x, taps] = [uniform([40], 1).with(0, NaN).with(19, -Infinity).with(27, 1e20), uniform([8], 2)];
  for (const weights of [taps, taps.with(1, Infinity)])
    for (const method of ["direct", "fft"]) {
      const y = convolve(gpu.stream(x, [2, 4, 5]), gpu.stream(weights, [2, 4]), { method });
      close(y, fullConvolution(x, [2, 4, 5], weights, [2, 4]), 1e-6, 1e-6, method);
    }
});

it("under many taps, an image may fade over many powers of ten, and a fill value still stays in its own sums", (gpu, _, device) => {
  if (isThinned(device)) return;
  const x = new Float32Array(48 * 48).map((_, i) => (i < 96 ? 1e12 : Math.exp(-Math.abs(Math.floor(i / 48) - 12))));
  const taps = uniform([33 * 32], 3);
  const y = convolve(gpu.stream(x, [48, 48]), gpu.stream(taps, [33, 32]), { method: "fft" });
  near(y.slice(34), fullConvolution(x, [1, 48, 48], taps, [33, 32]).slice(34 * 79), 2e-6);
});
