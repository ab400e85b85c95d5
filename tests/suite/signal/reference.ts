// Float64, on interleaved complex numbers.
import { assert } from "chai";

/** The definition, for these bins. */
export function dft(z, bins = Array.from({ length: z.length / 2 }, (_, k) => k), sign = -1) {
  const n = z.length / 2;
  const [cos, sin] = [Math.cos, Math.sin].map((f) =>
    new Float64Array(n).map((_, k) => f((sign * 2 * Math.PI * k) / n)),
  );
  return bins.flatMap((k) => {
    let [re, im] = [0, 0];
    for (let j = 0, at = 0; j < n; j++, at = at + k < n ? at + k : at + k - n) {
      re += z[2 * j] * cos[at] - z[2 * j + 1] * sin[at];
      im += z[2 * j] * sin[at] + z[2 * j + 1] * cos[at];
    }
    return [re, im];
  });
}

/** Along the middle axis of `[batch, n, inner]`. */
export function dftAlong(z, [batch, n, inner], sign) {
  const result = new Float64Array(z.length);
  for (let line = 0; line < batch * inner; line++) {
    const place = (i) => 2 * ((Math.floor(line / inner) * n + (i >> 1)) * inner + (line % inner)) + (i & 1);
    const values = dft(
      Array.from({ length: 2 * n }, (_, i) => z[place(i)]),
      undefined,
      sign,
    );
    for (const [i, value] of values.entries()) result[place(i)] = value;
  }
  return result;
}

/** The relative error in the Euclidean norm is below `bound`. */
export function near(actual, expected, bound, label = "") {
  const values = actual.readSync?.() ?? actual;
  assert.equal(values.length, expected.length, label);
  let [error, size] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    error += (values[i] - expected[i]) ** 2;
    size += expected[i] ** 2;
  }
  assert.isBelow(Math.sqrt(error / size), bound, label);
}

export function fullConvolution(x, taps) {
  const y = new Float64Array(x.length + taps.length - 1);
  for (let i = 0; i < x.length; i++) for (let j = 0; j < taps.length; j++) y[i + j] += x[i] * taps[j];
  return y;
}

/** The input of tests/reference/filters.py. */
export const samples = (gpu, ...shape) =>
  gpu.stream(
    new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => ((i * i * 31 + i * 17) % 257) / 128 - 1),
    shape,
  );

/** The sections one after another, in the transposed direct form. `state` is updated. */
export function filtered(sos, x, state = sos.map(() => [0, 0])) {
  const y = Float64Array.from(x);
  for (const [k, [b0, b1, b2, , a1, a2]] of sos.entries()) {
    let [z1, z2] = state[k];
    for (let i = 0; i < y.length; i++) {
      const input = y[i];
      y[i] = b0 * input + z1;
      z1 = b1 * input - a1 * y[i] + z2;
      z2 = b2 * input - a2 * y[i];
    }
    state[k] = [z1, z2];
  }
  return y;
}

/** Shaders are slow to compile, so the two GPU devices that run every case at each change get fewer variants. */
export const isThinned = (device) => ["webgl2", "webgl2-swiftshader"].includes(device);

/** All of a list, or on those devices only the entries at `kept`. */
export const variants = (device, list, ...kept) => (isThinned(device) ? kept.map((i) => list[i]) : list);
