// An MRI scan: a head's spatial frequencies arrive row by row, and an inverse Fourier transform gives its image.
import type { Device, Kernels, Stream } from "brooklet";
import { ifft2, magnitude } from "brooklet/signal";
import type { Plot, View } from "./plots.ts";

/** The width of the image, in centimetres. */
const FIELD = 24;
/** Brings out the soft tissue, at the cost of the skull's detail. */
export const BRIGHTNESS = 1.7;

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
function disc(x: number): number {
  const phase = x - 0.75 * Math.PI;
  if (x > 15)
    return (
      Math.sqrt((8 * Math.PI) / x ** 3) * ((1 + 15 / (128 * x * x)) * Math.cos(phase) - (3 / (8 * x)) * Math.sin(phase))
    );
  let sum = 0;
  let term = Math.PI;
  for (let k = 1; k < 40; k++) {
    sum += term;
    term *= (-x * x) / (4 * k * (k + 1));
  }
  return sum;
}

/** What a scanner would measure of the head, from the formula and so with no image in between. */
function frequenciesOf(n: number): Float32Array {
  const samples = new Float32Array(2 * n * n);
  for (const [density, a, b, x, y, degrees] of ELLIPSES) {
    const cos = Math.cos((degrees * Math.PI) / 180);
    const sin = Math.sin((degrees * Math.PI) / 180);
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

function plotsOf(n: number): Plot[] {
  const highest = n / 2 / FIELD;
  const frequency = { step: n / 64, unit: "/cm" };
  const place = { step: 10, unit: "cm" };
  // With an even count, there is one sample fewer after the middle than before it.
  const last = 1 - 2 / n;
  return [
    {
      title: "Frequencies",
      box: [0.125, 0.19, 0.485, 0.766],
      x: { from: -highest, to: last * highest, ...frequency },
      y: { from: highest, to: -last * highest, ...frequency },
    },
    {
      title: "Image",
      box: [0.62, 0.19, 0.98, 0.766],
      x: { from: -FIELD / 2, to: (last * FIELD) / 2, ...place },
      y: { from: FIELD / 2, to: (-last * FIELD) / 2, ...place },
    },
  ];
}

/** The samples so far, and beside them the `n` × `n` image that they give. */
export function mri(gpu: Device, n: number, { scanned }: Kernels): View {
  const samples = gpu.stream(frequenciesOf(n), [n, n, 2]);
  let time = 0;
  return {
    state: { samples },
    plots: plotsOf(n),
    next() {
      const rows = Math.floor((time++ % 260) ** 2 / 200);
      const known: Stream = scanned(samples, rows);
      const spectrum = magnitude(known).roll([n / 2, n / 2], [0, 1]);
      const image = magnitude(ifft2(known, { norm: "forward" }));
      return [spectrum.maximum(1e-9).log10().add(5.2).div(3.6), image.mul(BRIGHTNESS)];
    },
    caption: () => "A scanner measures a head's spatial frequencies, row by row. Their inverse transform is its image.",
  };
}
