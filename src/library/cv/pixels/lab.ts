// The tables that OpenCV converts sRGB and CIE Lab with.

import { cvRound } from "../image.js";

const TO_XYZ = [
  [0.412453, 0.35758, 0.180423].map((weight) => weight / 0.950456),
  [0.212671, 0.71516, 0.072169],
  [0.019334, 0.119193, 0.950227].map((weight) => weight / 1.088754),
];

const { fround } = Math;
const srgbToLinear = (x: number): number => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
const linearToSrgb = (x: number): number => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);
const labF = (x: number): number => (x < 216 / 24389 ? (841 / 108) * x + 16 / 116 : Math.cbrt(x));
const tabulate = (length: number, entry: (i: number) => number): Float32Array =>
  new Float32Array(length).map((_, i) => entry(i));

/** Turkowski's rational approximation of the cube root on [1/8, 1], with coefficients from the highest power down. */
const CBRT_NUMERATOR = [
  45.2548339756803, 192.2798368355061, 119.16548242855816, 13.432501390862399, 0.16361612265857542,
];
const CBRT_DENOMINATOR = [14.808840932191346, 151.97140510444356, 168.52544141015682, 33.99059413502156, 1];

/** `labF` with OpenCV's exact rounding, since a difference in the last bit can change an entry of `labGrid`. */
function openCvLabF(x: number): number {
  if (x <= fround(216 / 24389)) return fround(x * fround(841 / 108) + fround(16 / 116));
  const power = Math.floor(Math.log2(x) / 3) + 1;
  const [above, below] = [CBRT_NUMERATOR, CBRT_DENOMINATOR].map((terms) =>
    terms.reduce((sum, term) => (sum * x) / 8 ** power + term),
  );
  const ulp = 2 ** (Math.floor(Math.log2(above / below)) - 23);
  return Math.floor(above / below / ulp) * ulp * 2 ** power;
}

/** L, a and b in 14 bits, on a grid of 33³ colours. */
function labGrid(): Float32Array {
  const table = new Float32Array(3 * 33 ** 3);
  for (let i = 0; i < 33 ** 3; i++) {
    const rgb = [1, 33, 1089].map((stride) => fround(srgbToLinear((Math.floor(i / stride) % 33) / 32)));
    const xyz = TO_XYZ.map((row) =>
      row.reduceRight((sum, weight, k) => fround(sum + fround(fround(weight) * rgb[k])), 0),
    );
    const [x, y, z] = xyz.map(openCvLabF);
    const light = xyz[1] > fround(216 / 24389) ? fround(116 * y) - 16 : fround(24389 / 27) * xyz[1];
    const [l, a, b] = [light, 500 * fround(x - y), 200 * fround(y - z)].map(fround);
    table.set([fround((16384 * l) / 100), 64 * fround(a + 128), 64 * fround(b + 128)].map(cvRound), 3 * i);
  }
  return table;
}

/**
 * Four tables indexed by a byte, in 14-bit fixed point: Y and f(Y) by L, and the terms of f(X) by a and f(Z) by b. Then
 * the sRGB byte for each 12-bit linear value.
 */
function fromLabByteTables(): Float32Array {
  const rootOf = (l: number): number => (l <= 20 ? (5 * l) / 1479 : (100 * l) / 255 / 116) + 16 / 116;
  const parts: ((byte: number) => number)[] = [
    (l) => cvRound(16384 * (l <= 20 ? (180 * l) / (17 * 29 ** 3) : rootOf(l) ** 3)),
    (l) => cvRound(16384 * rootOf(l)),
    (a) => ((268_435 * a + 128) >> 13) - 4194,
    (b) => ((41_943 * b + 16) >> 9) - 10_484,
  ];
  return tabulate(1024 + 4096, (i) =>
    i < 1024 ? parts[i >> 8](i & 255) : cvRound(255 * linearToSrgb((i - 1024) / 4096)),
  );
}

/** The four coefficients of each piece of a natural cubic spline. */
function gammaSpline(): Float32Array {
  const pieces = 1024;
  const f = tabulate(pieces + 1, (i) => linearToSrgb(i / pieces));
  const [factors, sides] = [new Float64Array(pieces), new Float64Array(pieces)];
  for (let i = 1; i < pieces; i++) {
    factors[i] = 1 / (4 - factors[i - 1]);
    sides[i] = (3 * (f[i + 1] - 2 * f[i] + f[i - 1]) - sides[i - 1]) * factors[i];
  }
  const table = new Float32Array(4 * pieces);
  for (let i = pieces - 1, next = 0; i >= 0; i--) {
    const bend = sides[i] - factors[i] * next;
    table.set([f[i], f[i + 1] - f[i] - (next + 2 * bend) / 3, bend, (next - bend) / 3], 4 * i);
    next = bend;
  }
  return table;
}

const MAKERS: Readonly<Record<string, () => Float32Array>> = {
  "toLab float32": labGrid,
  // The 11-bit linear value of each sRGB byte, and then `labF` of each such value, in 15 bits.
  "toLab uint8": () =>
    tabulate(256 + 2048, (i) => cvRound(i < 256 ? 2040 * srgbToLinear(i / 255) : 32768 * labF((i - 256) / 2040))),
  "fromLab float32": gammaSpline,
  "fromLab uint8": fromLabByteTables,
};

const made = new Map<string, Float32Array>();

/** The table that a function of colour.br needs for a dtype, if any. */
export function tableFor(conversion: string, dtype: string): Float32Array | undefined {
  const key = `${conversion} ${dtype}`;
  if (MAKERS[key] && !made.has(key)) made.set(key, MAKERS[key]());
  return made.get(key);
}
