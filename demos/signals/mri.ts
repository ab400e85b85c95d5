import { ifft2, magnitude } from "brooklet/signal";

/** Shepp and Logan's head, with Toft's contrasts: each ellipse's density, half axes, centre, and turn in degrees. */
export const ELLIPSES = [
  [1, 0.69, 0.92, 0, 0, 0],
  [-0.8, 0.6624, 0.874, 0, -0.0184, 0],
  [-0.2, 0.11, 0.31, 0.22, 0, -18],
  [-0.2, 0.16, 0.41, -0.22, 0, 18],
  [0.1, 0.21, 0.25, 0, 0.35, 0],
  [0.1, 0.046, 0.046, 0, 0.1, 0],
  [0.1, 0.046, 0.046, 0, -0.1, 0],
  [0.1, 0.046, 0.023, -0.08, -0.605, 0],
  [0.1, 0.023, 0.023, 0, -0.606, 0],
  [0.1, 0.023, 0.046, 0.06, -0.605, 0],
];

/** The Fourier transform of the unit disc, 2π J₁(x) / x: a series near 0, and the asymptotic form beyond. */
function disc(x) {
  const phase = x - 0.75 * Math.PI;
  if (x > 15)
    return (
      Math.sqrt((8 * Math.PI) / x ** 3) * ((1 + 15 / (128 * x * x)) * Math.cos(phase) - (3 / (8 * x)) * Math.sin(phase))
    );
  let sum = 0;
  for (let k = 1, term = Math.PI; k < 40; k++) [sum, term] = [sum + term, (-term * x * x) / (4 * k * (k + 1))];
  return sum;
}

/** What a scanner would measure of the head, from the formula and so with no image in between. */
function frequenciesOf(n) {
  const samples = new Float32Array(2 * n * n);
  for (const [density, a, b, x, y, degrees] of ELLIPSES) {
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
    for (let i = 0; i < n * n; i++) {
      const u = Math.PI * (((i + n / 2) % n) - n / 2);
      const v = -Math.PI * (((Math.floor(i / n) + n / 2) % n) - n / 2);
      const size = (density * a * b * disc(Math.hypot(a * (u * cos + v * sin), b * (v * cos - u * sin)))) / 4;
      // The picture's first pixel is its top left corner.
      const phase = -(u * (x + 1) + v * (y - 1));
      samples[2 * i] += size * Math.cos(phase);
      samples[2 * i + 1] += size * Math.sin(phase);
    }
  }
  return samples;
}

/** The samples so far, and beside them the image that they give. */
export function mri(gpu, n, { scanned }) {
  const state = { samples: gpu.stream(frequenciesOf(n), [n, n, 2]) };
  const rebuild = (rows) => magnitude(ifft2(scanned(state.samples, rows), { norm: "forward" }));
  let time = 0;
  function next() {
    const rows = Math.floor((time++ % 260) ** 2 / 200);
    const known = magnitude(scanned(state.samples, rows))
      .roll([n / 2, n / 2], [0, 1])
      .log10()
      .add(5.2)
      .div(3.6);
    return known.concatenate(rebuild(rows).mul(1.7), 1).pad([
      [n / 8, n / 8],
      [0, 0],
    ]);
  }
  return { state, next, rebuild };
}
